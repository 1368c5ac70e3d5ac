"""Cutting an epoch at a word's onset: the sound delay, the sentence's baseline, and resampling."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.choices import Cut
from syntrace.analysis.recordings.recording import Contents
from syntrace.analysis.recordings.store import Fetch

_SLACK = 1e-4  # of a sample, for times that files keep in single precision
_FILTER_REACH = 10  # resample_poly's filter, in new samples each side


@dataclass(frozen=True, eq=False)
class Cutter:
    cut: Cut
    stored: Contents
    events_are_words: bool = False

    def __post_init__(self) -> None:
        if self.cut.end_ms < self.cut.start_ms:
            raise InputError(
                f"The epoch would end at {self.cut.end_ms:g} ms, before its start at "
                f"{self.cut.start_ms:g} ms. Change one of them."
            )
        if not self._ratio:
            raise InputError(f"{self.cut.rate_hz:g} Hz is too slow. The unit is Hz; raise it.")

    @cached_property
    def _ratio(self) -> Fraction:
        """New samples to old. Never above 1: more samples would hold nothing more."""
        wanted = self.cut.rate_hz * self.stored.step_ms / 1000
        return min(Fraction(wanted or 1).limit_denominator(2000), Fraction(1))

    @cached_property
    def step_ms(self) -> float:
        own = self.stored.step_ms
        asked = 1000 / self.cut.rate_hz if self.cut.rate_hz else own
        return asked if self._ratio < 1 or math.isclose(asked, own, rel_tol=1e-5) else own

    @cached_property
    def _grid(self) -> range:
        """The new samples, counted from the onset. Rounded outwards, to keep the margins."""
        first = math.floor(self.cut.start_ms / self.step_ms + _SLACK)
        return range(first, math.ceil(self.cut.end_ms / self.step_ms - _SLACK) + 1)

    def times(self) -> dict[str, float | int]:
        """The fields of `Contents` that the cut changes."""
        start_ms = self._grid[0] * self.step_ms
        return {"start_ms": start_ms, "step_ms": self.step_ms, "samples": len(self._grid)}

    def fits(self, trial: int, onset_ms: float) -> bool:
        """Whether the epoch and its baseline lie in the unbroken stretch around the event."""
        low, high = self._limits(trial)
        return all(low <= first and stop <= high for first, stop in self.stretches(onset_ms))

    def stretches(self, onset_ms: float) -> list[tuple[int, int]]:
        """The file's samples in the epoch and in any baseline: the first, and one past the last."""
        zero = self._sample(onset_ms)
        first = zero + math.floor(self._grid[0] / self._ratio)
        epoch = first, zero + math.ceil(self._grid[-1] / self._ratio) + 1
        return [epoch, self._baseline(onset_ms)] if self.cut.baseline_ms else [epoch]

    @property
    def baseline_fault(self) -> str:
        """Why no trial of an epoched file has room for the baseline, if that is so."""
        fixed = self.cut.baseline_ms and not (self.cut.role and self._before == "word")
        if not (self.stored.samples and fixed and self._baseline(0)[0] < 0):
            return ""
        held = math.floor(round(self.cut.delay_ms - self.stored.start_ms, 2))
        asked = f"before the {self._before}, and the baseline is {self.cut.baseline_ms:g} ms"
        if held <= 0:
            return (
                f"hold nothing {asked}. Set the baseline to 0, or save trials that start earlier."
            )
        return (
            f"hold only {held} ms {asked}. Shorten the baseline to {held} ms, or to 0 if they are "
            "baseline-corrected already."
        )

    @property
    def misfit(self) -> str:
        """What a trial that does not fit has."""
        if self.baseline_fault:
            return "a baseline that starts before the trial"
        if self.stored.samples:
            return "an epoch or baseline outside the trial"
        return "a bad stretch, a pause or the data's edge in the baseline, the epoch or between"

    def apply(self, fetch: Fetch, trial: int, onset_ms: float) -> np.ndarray:
        """(rows, new samples) less the baseline, in the file's unit."""
        zero, grid = self._sample(onset_ms), self._grid
        if self._ratio == 1:
            epoch = fetch(zero + grid[0], zero + grid[-1] + 1).astype(float)
        else:
            epoch = self._resampled(fetch, trial, zero)
        if self.cut.baseline_ms:
            before = fetch(*self._baseline(onset_ms))
            epoch -= before.mean(axis=1, keepdims=True, dtype=float)
        return epoch

    def notes(self) -> list[str]:
        cut = self.cut
        point = f"the onset of {cut.role}" if cut.role else "each event"
        delay = f"a sound delay of {cut.delay_ms:g} ms" if cut.delay_ms else "no sound delay"
        notes = [f"Epochs ran from {cut.start_ms:g} to {cut.end_ms:g} ms at {point}, with {delay}."]
        if cut.baseline_ms:
            notes.append(f"The baseline was the {cut.baseline_ms:g} ms before the {self._before}.")
        if self._ratio < 1:
            rates = f"{1000 / self.stored.step_ms:.6g} to {cut.rate_hz:g} Hz"
            notes.append(f"The data were low-pass filtered and resampled from {rates}.")
        return notes

    def _resampled(self, fetch: Fetch, trial: int, zero: int) -> np.ndarray:
        from scipy.signal import resample_poly

        up, down = self._ratio.as_integer_ratio()
        # Starting a whole number of `down` samples from the onset puts a new sample on it.
        blocks = (self._grid[0] - _FILTER_REACH) // up
        first = zero + blocks * down
        stop = zero + math.ceil((self._grid[-1] + _FILTER_REACH) / self._ratio) + 1
        low, high = self._limits(trial)
        known = fetch(max(first, low), min(stop, high)).astype(float)
        lacking = (max(low - first, 0), max(stop - high, 0))
        # The filter's phases differ slightly in gain, which would turn an offset into ripple.
        mean = known.mean(axis=1, keepdims=True)
        padded = np.pad(known - mean, ((0, 0), lacking), "reflect", reflect_type="odd")
        start = self._grid[0] - blocks * up
        return resample_poly(padded, up, down, axis=1)[:, start : start + len(self._grid)] + mean

    @property
    def _before(self) -> str:
        return "word" if self.events_are_words else self.cut.baseline_before

    def _baseline(self, onset_ms: float) -> tuple[int, int]:
        """Its first sample, and one past its last."""
        end = onset_ms if self._before == "word" else 0
        return self._sample(end - self.cut.baseline_ms), self._sample(end) + 1

    def _sample(self, after_sound_ms: float) -> int:
        place = (after_sound_ms + self.cut.delay_ms - self.stored.start_ms) / self.stored.step_ms
        return math.floor(place + 0.5 + _SLACK)

    def _limits(self, trial: int) -> tuple[int, int]:
        return self.stored.clear[trial] if self.stored.clear else (0, self.stored.samples)
