"""The lags, places, segments and columns that all listeners share, and each one's design."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np

from syntrace.analysis.analyses.response.model import WORD_ONSET, Lags, ResponseModel
from syntrace.analysis.analyses.stories.listeners import Listener, Part
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import check_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.stats.response_functions.design import Design, Inseparable, design_of
from syntrace.analysis.stats.response_functions.moments import (
    Moments,
    Stretch,
    Track,
    halved,
    moments_memory,
    moments_of,
)
from syntrace.analysis.stats.response_functions.ridge import LEAST_FOLDS, folds_of
from syntrace.analysis.stimuli.categories import category, levels_of

MOST_SEGMENTS, MOST_COLUMNS = 20, 4000
_DRIFT_S, _SLACK, _MOST_SIGNALS = 10, 1e-3, 400
_SMALLER = "Choose fewer predictors or lags, or resample the recordings to a lower rate."


def lags_of(asked: Lags, rate: float) -> range:
    """In samples, reaching at least as far as was asked."""
    first, last = (ms * rate / 1000 for ms in (asked.start_ms, asked.end_ms))
    return range(math.floor(first + _SLACK), math.ceil(last - _SLACK) + 1)


def check_model(model: ResponseModel) -> None:
    """Refuse what is wrong whatever the values."""
    if not model.predictors:
        raise InputError("The response function has no predictor. Choose at least one.")
    for name in set(model.predictors) & set(model.controls):
        raise InputError(f'"{name}" is both a predictor and a control. Make it one or the other.')
    if WORD_ONSET in model.names:
        raise InputError(f'"{WORD_ONSET}" is always in the model. Rename the column of that name.')


def check_size(predictors: int, lags: int, places: int, participants: int) -> None:
    """`predictors` counts word onset too."""
    job = f"A model of {counted(predictors, 'predictor')} at {counted(lags, 'lag')}"
    if (columns := predictors * lags) > MOST_COLUMNS:
        raise InputError(f"{job} has more than {MOST_COLUMNS:,} columns. {_SMALLER}")
    kernels = places * columns * (12 * participants + 4 * MOST_SEGMENTS + 100)
    fitting = moments_memory(MOST_SEGMENTS, columns, min(places, _MOST_SIGNALS))
    check_memory(kernels + fitting, job, _SMALLER)


class Frame:
    """Predictors are numbered as `names` has them, which are those of the design's columns."""

    def __init__(self, model: ResponseModel, listeners: Sequence[Listener]) -> None:
        check_model(model)
        self.model, self.listeners, first = model, listeners, listeners[0]
        for other in (each for each in listeners if not math.isclose(each.rate, first.rate)):
            raise InputError(
                f"{other.name} has {other.rate:.6g} samples a second, but {first.name} has "
                f"{first.rate:.6g}. Resample them all to the lowest rate."
            )
        for other in (each for each in listeners if each.unit != first.unit):
            raise InputError(
                f"{other.name} is in {other.unit}, but {first.name} in {first.unit}. A group needs "
                "one kind of channel."
            )
        self.rate, self.lags = first.rate, lags_of(model, first.rate)
        counts = np.bincount(np.concatenate([each.places for each in listeners]))
        self.places = np.flatnonzero(counts == len(listeners))
        if not len(self.places):
            raise InputError("The participants share no source. Morph them to one mesh.")
        parts = [part for each in listeners for part in each.parts]
        numbers = sorted({own.number for part in parts for own in part.segments})
        self.segments = min(len(numbers), MOST_SEGMENTS)  # neighbours join, where there are more
        self._segment = {n: at * self.segments // len(numbers) for at, n in enumerate(numbers)}
        self.folds = folds_of(self.segments)
        self._continuous = [name for name in model.names if name in parts[0].continuous]
        of_words = (name for name in model.names if name not in self._continuous)
        self.levels = {name: _levels(model, name, parts) for name in of_words}
        # A column for each number, and for each level of a category but the last.
        self._coded = [(n, level) for n, own in self.levels.items() for level in own[:-1] or [""]]
        self.names = [*(name for name, _ in self._coded), *self._continuous]
        self.notes: list[str] = []
        if (most := max(len(each.places) for each in listeners)) > len(self.places):
            self.notes.append(f"Used the {len(self.places):,} places that all have, of {most:,}.")

    @property
    def drawn(self) -> list[str]:
        """Those with one kernel."""
        return [name for name in self.model.names if self.names.count(name) == 1]

    def design(self, listener: Listener) -> Design:
        tracks = [self._track(listener, part) for part in listener.parts]
        having = {
            self.folds[at]
            for t in tracks
            for at, start, stop in t.stretches
            if t.good[start:stop].any()
        }
        if len(having) < LEAST_FOLDS:
            raise InputError(
                f"{listener.name} has usable samples in only {counted(len(having), 'segment')} of "
                f"the story, and cross-validation takes {LEAST_FOLDS}. Use a longer story, or "
                "leave that participant out."
            )
        optional = [at for at, name in enumerate(self.names) if name not in self.drawn]
        with self.naming_faults(listener):
            return design_of(tracks, optional)

    def halves(self, listener: Listener, tracks: Sequence[Track], progress: Progress) -> Moments:
        """It reads the recording. The tracks are those of its design."""
        basis, shape = listener.basis(), (2 * self.segments, len(self.places))
        if basis is not None:
            basis = basis[np.isin(listener.places, self.places)]
        drift = round(_DRIFT_S * self.rate)
        return moments_of(halved(tracks, self.segments), self.lags, shape, drift, progress, basis)

    @contextmanager
    def naming_faults(self, listener: Listener) -> Iterator[None]:
        try:
            yield
        except Inseparable as error:
            name = WORD_ONSET if error.predictor is None else self.names[error.predictor]
            others = listed(n for n in (WORD_ONSET, *self.model.names) if n != name)
            raise InputError(
                f'In the usable words of {listener.name}, "{name}" never varies, or cannot be told '
                f"from the rest of the model ({others}). Take it out, or what repeats it."
            ) from None

    def _track(self, listener: Listener, part: Part) -> Track:
        values = np.empty((len(part.words), len(self._coded)))
        for at, (name, level) in enumerate(self._coded):
            own = part.values[name]
            own = np.array([*map(category, own.tolist())]) if level else own
            values[:, at] = np.where(own == "", np.nan, own == level) if level else own
        signals = np.array([part.continuous[name] for name in self._continuous])
        stretches, before = [], None
        for number, start, stop in part.segments:
            fold = self.folds[segment := self._segment[number]]
            gap = len(self.lags) if before not in (None, fold) else 0
            stretches.append(Stretch(segment, min(start + gap, stop), stop))
            before = fold
        read = partial(_read, listener, part, np.isin(listener.places, self.places))
        continuous = signals.reshape(-1, part.samples).T
        return Track(part.onset_samples, values, continuous, part.good, stretches, read)


def _read(listener: Listener, part: Part, kept: np.ndarray, start: int, stop: int) -> np.ndarray:
    signals = part.read_components(start, stop)
    return signals[kept] if listener.basis() is None else signals


def _levels(model: ResponseModel, name: str, parts: Sequence[Part]) -> tuple[str, ...]:
    """None for a number."""
    kinds = {part.values[name].dtype.kind == "U" for part in parts}
    if kinds == {False}:
        return ()
    if len(kinds) > 1:
        raise InputError(f'"{name}" holds numbers in one table and text in another. Correct one.')
    levels = levels_of(text for part in parts for text in part.values[name].tolist())
    if len(levels) < 2 or (len(levels) > 2 and name in model.predictors):
        raise InputError(
            f'"{name}" holds categories: {listed(levels) or "none"}. A predictor is a number or '
            "has two categories, and a control may have more. Change it, or take it out."
        )
    return levels
