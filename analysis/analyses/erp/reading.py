"""Reading signals for the views, one participant at a time, and keeping the latest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from syntrace.analysis.analyses.erp.request import ErpRequest
from syntrace.analysis.analyses.regression.frame import Signals
from syntrace.analysis.analyses.trials.observed import Observed
from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.processor import check_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import digest

_SMALLER = "Cut shorter epochs, or choose a lower sampling rate or a coarser grid."


class Averages(NamedTuple):
    each: np.ndarray  # (participants, waves, places, times); NaN where there is no trial
    counts: np.ndarray  # (participants, waves) of trials
    notes: list[str]


class Trials(NamedTuple):
    rows: np.ndarray  # (trials,): their places in the arrays of `Observed`
    data: np.ndarray  # (trials, times), the mean of some places


_GROUP, _ALONE = Memo[Averages](), Memo[Averages]()  # so that neither pushes the other out
_SIGNALS, _TRIALS = Memo[Signals](), Memo[list[Trials]]()


def read_averages(
    request: ErpRequest,
    people: Sequence[Observed],
    codes: Sequence[np.ndarray],
    waves: int,
    progress: Progress,
) -> Averages:
    """`codes` give each trial's wave."""

    def read() -> Averages:
        shape = len(people), waves, *request.frame.shape
        _check_size(request, 2 * 4 * int(np.prod(shape)))
        each, counts = np.full(shape, np.nan, np.float32), np.zeros(shape[:2], int)
        notes: list[str] = []
        for (at, person), part in progress.each([*enumerate(people)]):
            signals = _signals(request, person, part)
            own = codes[at][signals.rows]
            for wave in np.unique(own[own >= 0]):
                inside = own == wave
                each[at, wave] = signals.data.mean(0, float, where=inside[:, None, None])
                counts[at, wave] = inside.sum()
            notes += (f"{person.name}: {note}" for note in signals.notes)
            del signals
        return Averages(each, counts, notes)

    key = request.signals_key, waves, digest([own.tolist() for own in codes])
    return (_GROUP if len(people) > 1 else _ALONE).get(key, read, progress)


def read_trials(
    request: ErpRequest, people: Sequence[Observed], rows: Sequence[int], progress: Progress
) -> list[Trials]:
    """Each participant's, at the mean of those rows of the places."""

    def of(person: Observed, part: Progress) -> Trials:
        signals = _signals(request, person, part)
        return Trials(signals.rows, signals.data[:, list(rows)].mean(axis=1, dtype=float))

    def read() -> list[Trials]:
        _check_size(request, 16 * sum(len(p.items) for p in people) * request.frame.shape[1])
        return [of(person, part) for person, part in progress.each(people)]

    return _TRIALS.get((request.signals_key, *rows), read, progress)


def _signals(request: ErpRequest, person: Observed, progress: Progress) -> Signals:
    """A lone participant's are kept, since each click on a channel needs them again."""
    progress.update(0, f"Reading {person.name}")
    if len(request.source.people) > 1:
        return request.frame.read(person, progress)
    return _SIGNALS.get(request.signals_key, lambda: request.frame.read(person, progress), progress)


def _check_size(request: ErpRequest, kept: int) -> None:
    trials = max(
        len(each.moments) * len(each.vertices) * each.value_bytes for each in request.source.people
    )
    check_memory(kept + 2 * trials * request.frame.shape[1], "Drawing these ERPs", _SMALLER)
