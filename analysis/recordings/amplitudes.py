"""How far each trial's signals swing, and which trials are rejected for it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.choices import AMPLITUDE_UNITS, CHANNEL_WORDS, Channels
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.stages.stage import SensorStage


class Swing(NamedTuple):
    """The largest peak-to-peak amplitude among one kind of channel."""

    size: float  # in that kind's unit
    channel: str


Swings = dict[Channels, Swing]
Moment = tuple[int, float]  # a trial, and the onset in ms of the word that it is cut at
SwingsOf = Callable[[Recording, Sequence[Moment]], list[Swings]]


def kinds_read(stage: SensorStage) -> np.ndarray:
    """For each of the stage's rows. FieldTrip's EEG may be of no kind in the file."""
    types = np.array(stage.info.get_channel_types())[stage.rows]
    return np.where(np.isin(types, ["mag", "grad"]), types, "eeg")


def referenced(trial: np.ndarray, stage: SensorStage) -> tuple[np.ndarray, np.ndarray]:
    """From (file's rows, samples) to the stage's rows with its reference; and their kinds."""
    signals, kinds = trial[stage.rows], kinds_read(stage)
    whole = np.isfinite(signals).all(axis=1)  # NaN is screened for by itself
    eeg = whole & (kinds == "eeg")
    if stage.reference:
        signals[eeg] -= np.nan_to_num(trial[list(stage.reference)]).mean(axis=0)
    elif stage.averages and eeg.any():
        signals[eeg] -= signals[eeg].mean(axis=0)
    return signals, np.where(whole, kinds, "")


def swings(trial: np.ndarray, stage: SensorStage) -> Swings:
    """Of (file's rows, samples) in V or T, over the channels and reference that are analysed."""
    signals, kinds = referenced(trial, stage)
    found: Swings = {}
    for kind, (_, per_unit) in AMPLITUDE_UNITS.items():
        if len(rows := np.flatnonzero(kinds == kind)):
            sizes = np.ptp(signals[rows], axis=1)
            name = stage.info.ch_names[stage.rows[rows[sizes.argmax()]]]
            found[kind] = Swing(float(sizes.max() / per_unit), name)
    return found


def exceeding(recording: Recording, found: Sequence[Swings]) -> list[str]:
    """For each trial, a channel that is over its limit; "" if none is."""
    limits, present = recording.rejection.limits, {kind for own in found for kind in own}
    if present and (absent := limits.keys() - present):
        raise InputError(
            f"No {CHANNEL_WORDS[min(absent)]} channel of {recording.path} is analysed, so their "
            "limit would reject nothing. Give one for the kind that is."
        )
    over = ([s.channel for k, s in own.items() if s.size > limits.get(k, np.inf)] for own in found)
    return [channels[0] if channels else "" for channels in over]


def limits_in_words(recording: Recording) -> str:
    limits = recording.rejection.limits.items()
    return " or ".join(f"{limit:g} {AMPLITUDE_UNITS[kind][0]}" for kind, limit in limits)
