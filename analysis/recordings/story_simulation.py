"""A simulated listener, from a recipe: overlapping responses to words, in drifting noise."""

from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.formats.opened import Mark, Opened
from syntrace.analysis.recordings.stages.channels import montage_places
from syntrace.analysis.spaces.sensors import channel_key

MONTAGE = "biosemi32"
# Any first few are spread over the head.
CHANNELS = (
    *("Cz", "Pz", "Fz", "C3", "C4", "Oz", "T7", "T8", "F3", "F4", "P3", "P4", "Fp1", "Fp2"),
    *("P7", "P8", "F7", "F8", "O1", "O2", "FC1", "FC2", "CP1", "CP2", "FC5", "FC6", "CP5"),
    *("CP6", "AF3", "AF4", "PO3", "PO4"),
)
WORD_ONSET = ""  # as a response's predictor: every word alike
_REST_S = 2.0  # before each part, and after it
_LONGEST_S, _LONGEST_LAG_S = 4 * 3600, 1.5
_SPREAD_M = 0.06


class Response(BaseModel, frozen=True, allow_inf_nan=False):
    """A Gaussian bump after each word, which scales with a predictor."""

    predictor: str = WORD_ONSET
    peak_ms: float = Field(default=400, ge=0, le=1200)
    width_ms: float = Field(default=70, gt=0, le=300)  # its SD
    microvolts: float = -2  # at its peak and its channel, per unit of the predictor
    channel: str = "Pz"

    def kernel(self, channels: int, lags_ms: np.ndarray) -> np.ndarray:
        """(channels, lags) in µV, for the first so many of CHANNELS."""
        points = positions(len(CHANNELS))
        apart = np.linalg.norm(points[:channels] - points[CHANNELS.index(self.channel)], axis=1)
        bump = np.exp(-0.5 * np.square((lags_ms - self.peak_ms) / self.width_ms)) * (lags_ms >= 0)
        return self.microvolts * np.outer(np.exp(-0.5 * np.square(apart / _SPREAD_M)), bump)


class SimulatedPart(BaseModel, frozen=True):
    event: str  # that starts it
    onsets: tuple[FiniteFloat, ...] = Field(min_length=1)  # in seconds
    values: dict[str, tuple[FiniteFloat, ...]] = {}  # by predictor


class StorySimulation(BaseModel, frozen=True, allow_inf_nan=False):
    seed: int = Field(ge=0)
    parts: tuple[SimulatedPart, ...] = Field(min_length=1, max_length=100)
    responses: tuple[Response, ...] = Field(default=(), max_length=20)
    channels: int = Field(default=len(CHANNELS), ge=4, le=len(CHANNELS))
    rate_hz: float = Field(default=100, ge=20, le=250)
    noise_uv: float = Field(default=5, ge=0, le=1000)  # the SD of noise that lasts about 30 ms
    drift_uv: float = Field(default=5, ge=0, le=1000)  # and of a drift that lasts about 20 s
    spread: float = Field(default=0.25, ge=0, le=1)  # of a response's size between people

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if sum(max(part.onsets) for part in self.parts) > _LONGEST_S:
            raise ValueError("the story is too long")
        for part in self.parts:
            if min(part.onsets) < 0:
                raise ValueError("an onset is negative")
            for own in self.responses:
                values = part.values.get(own.predictor, ()) if own.predictor else part.onsets
                if len(values) != len(part.onsets) or own.channel not in CHANNELS:
                    raise ValueError("a response needs a channel, and a value for each word")
        return self


def positions(channels: int) -> np.ndarray:
    """(channels, 3) in metres."""
    known = montage_places(MONTAGE)
    return np.array([known[channel_key(name)] for name in CHANNELS[:channels]])


def simulated_signal(recipe: StorySimulation) -> tuple[np.ndarray, list[int]]:
    """(channels, samples) in µV, and the sample at which each part starts."""
    random, rate = np.random.default_rng(recipe.seed), recipe.rate_hz
    lengths = [round((max(part.onsets) + 2 * _REST_S) * rate) for part in recipe.parts]
    starts = (round(_REST_S * rate) + np.cumsum([0, *lengths[:-1]])).tolist()
    shape = recipe.channels, sum(lengths)
    noise = recipe.noise_uv * autoregressive(random, shape, 0.03 * rate)
    noise += recipe.drift_uv * autoregressive(random, shape, 20 * rate)
    points = positions(recipe.channels)
    mixing = np.exp(-np.square(np.linalg.norm(points[:, None] - points, axis=2) / _SPREAD_M))
    signal = mixing / np.linalg.norm(mixing, axis=1, keepdims=True) @ noise
    lags_ms = 1000 * np.arange(round(_LONGEST_LAG_S * rate)) / rate
    for response in recipe.responses:
        gain = 1 + recipe.spread * random.uniform(-1, 1)
        kernel = gain * response.kernel(recipe.channels, lags_ms)
        for part, start in zip(recipe.parts, starts, strict=True):
            sizes = part.values.get(response.predictor) or [1] * len(part.onsets)
            for onset, size in zip(part.onsets, sizes, strict=True):
                at = start + int(onset * rate + 0.5001)
                signal[:, at : at + len(lags_ms)] += size * kernel
    return signal, starts


def autoregressive(random: np.random.Generator, shape: tuple[int, ...], span: float) -> np.ndarray:
    """Of unit variance. Along the last axis, its correlation falls to 1/e in `span` steps."""
    from scipy.signal import lfilter

    kept, white = np.exp(-1 / span), random.standard_normal(shape)
    white[..., 1:] *= np.sqrt(1 - kept**2)
    return lfilter([1], [1, -kept], white)


def open_simulated_story(path: Path) -> Opened:
    import mne

    try:
        recipe = StorySimulation.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(
            f"{path} is damaged ({error.errors()[0]['msg']}). Make the simulation again."
        ) from error
    signal, starts = simulated_signal(recipe)
    info = mne.create_info(list(CHANNELS[: recipe.channels]), recipe.rate_hz, "eeg")
    raw = mne.io.RawArray(1e-6 * signal, info, verbose="warning")
    raw.set_montage(MONTAGE, verbose="warning")
    pairs = zip(starts, recipe.parts, strict=True)
    marks = [Mark(start / recipe.rate_hz, 0, part.event) for start, part in pairs]
    return Opened(raw, marks, simulated=True)
