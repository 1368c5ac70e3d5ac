"""Estimating some terms of a design, in one pass over the participants' signals."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.regression.design import Design, TermDesign
from syntrace.analysis.analyses.regression.frame import Signals
from syntrace.analysis.analyses.regression.model import Term
from syntrace.analysis.analyses.trials.observed import Observed
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.stats.least_squares import NotEstimable, basis_of, coefficient, residual
from syntrace.analysis.stats.regression import Estimate, Trials, TwoWay

_POOLING_BYTES = 2**27  # of the sums of sets that are each one participant's alone
_BINS = 6

Reader = Callable[[Observed, Progress], Signals]


@dataclass(frozen=True, eq=False)
class Fitted:
    design: TermDesign
    estimate: Estimate
    base: np.ndarray  # (places, times): the term without its last column; for a predictor, the mean
    bins: np.ndarray  # (3, bins) at a lone point: the predictor, the response and its SEM
    trials: list[int]  # of each participant who counts
    items: int
    sets: int
    notes: list[str]


def fit_terms(
    design: Design,
    terms: Sequence[Term],
    read: Reader,
    shape: tuple[int, int],
    threads: int,
    progress: Progress,
) -> list[Fitted]:
    """`read` gives a participant's signals, of (places, times) `shape`. One is held at a time."""
    failed: dict[Term, set[int]] = {term: set() for term in terms}
    slots, pooled = set_slots(design, shape[0] * shape[1])
    while True:
        before = sum(map(len, failed.values()))
        fits = {
            term: _Fit(design, design.of_term(term, failed[term]), slots, shape) for term in terms
        }
        notes = list(pooled)
        everyone = sorted({at for fit in fits.values() for at in fit.own.people})
        for at, part in progress.each(everyone):
            person = design.people[at]
            part.update(0, f"Regression: {person.name}")
            signals = usable_signals(read(person, part.part(0, 0.7)), design.usable[at])
            notes += [f"{person.name}: {note}" for note in signals.notes]
            for term, bar in part.part(0.7, 1).each([t for t in terms if at in fits[t].own.people]):
                try:
                    fits[term].add(at, signals, threads, bar)
                except NotEstimable:  # only the reading could show it, and it changes all weights
                    failed[term].add(at)
            del signals
        if sum(map(len, failed.values())) == before:
            return [fit.result(notes) for fit in fits.values()]
        del fits


def set_slots(design: Design, points: int) -> tuple[list[np.ndarray], list[str]]:
    """Each trial's set as a number from 0, for each participant; and any note.

    Sets that nobody shares would take memory for every trial of everyone. They are then joined
    across participants, which is as valid as any coarser choice of sets.
    """
    names = [person.sets[kept] for person, kept in zip(design.people, design.usable, strict=True)]
    having = Counter(name for own in names for name in np.unique(own).tolist())
    shared = sorted(name for name, count in having.items() if count > 1)
    lone = len(having) - len(shared)
    pooling = lone > max(map(len, names)) and 4 * lone * points > _POOLING_BYTES
    slots, common = [], shared if pooling else sorted(having)
    for own, kept in zip(names, design.usable, strict=True):
        order = dict.fromkeys([*common, *own.tolist()])
        number = {name: at for at, name in enumerate(order)}
        slots.append(np.full(len(kept), -1))
        slots[-1][kept] = [number[name] for name in own.tolist()]
    note = f"To spare memory, {counted(lone, 'set')} that nobody shared were joined across people."
    return slots, [note] if pooling else []


def usable_signals(signals: Signals, usable: np.ndarray) -> Signals:
    kept = usable[signals.rows]
    if kept.all():
        return signals._replace(data=np.ascontiguousarray(signals.data))
    baseline = None if signals.baseline is None else signals.baseline[kept]
    return Signals(signals.rows[kept], signals.data[kept], baseline, signals.notes)


class _Fit:
    def __init__(
        self, design: Design, own: TermDesign, slots: list[np.ndarray], shape: tuple[int, int]
    ) -> None:
        self._design, self.own, self._slots = design, own, slots
        self._averaged = design.people[0].averaged
        sets = 0 if self._averaged else 1 + max(int(each.max()) for each in slots)
        self._sums, self._base = TwoWay(own.matrix, sets, shape), np.zeros(shape)
        self._trials: list[int] = []
        self._items: set[str] = set()
        self._adjusted: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, at: int, signals: Signals, threads: int, progress: Progress) -> None:
        (rows, data, baseline, _), within = signals, self.own.within
        if not len(rows):
            raise NotEstimable
        tested, others = self._design.columns(at, rows, within)
        sets = None if self._averaged else self._slots[at][rows]
        self._sums.add(Trials(data, tested, others, sets, baseline), threads, progress)
        self._trials.append(len(rows))
        self._items.update(self._design.people[at].items[rows].tolist())
        if self.own.between:
            return
        self._base += coefficient(data, *self._design.columns(at, rows, within[:-1]), baseline)
        if data[0].size == 1 and len(within) == 1:
            basis = basis_of(others if baseline is None else np.hstack([others, baseline]))
            left, response = residual(tested, basis), residual(data.ravel(), basis)
            slope = left @ response / (left @ left)
            self._adjusted.append((tested, response + slope * (tested - left)))

    def result(self, notes: list[str]) -> Fitted:
        own, estimate = self.own, self._sums.estimate()
        base = self._base / len(own.people)
        if own.between:
            order = [part for part, columns in own.columns.items() for _ in columns.T]
            weights = np.linalg.pinv(own.matrix)[order.index(own.between[:-1])]
            base = np.tensordot(weights, estimate.slopes, 1)
        bins = np.empty((3, 0))
        if self._adjusted:
            centre = self._design.codings[own.within[0]].centre.item()
            bins = _binned(self._adjusted) + np.array([[centre], [base.item()], [0]])
        items = 0 if self._averaged else len(self._items)
        sets = len(estimate.sets.values) if estimate.sets else 0
        every = [*self._design.notes, *own.notes, *notes]
        return Fitted(own, estimate, base, bins, self._trials, items, sets, every)


def _binned(people: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """From each participant's predictor and response. One person's SEM is over trials."""
    x, y = (np.concatenate(each) for each in zip(*people, strict=True))
    edges = np.unique(x)
    if len(edges) > _BINS:
        edges = np.unique(np.quantile(x, np.arange(_BINS) / _BINS, method="lower"))
    owners = np.repeat(np.arange(len(people)), [len(own) for own, _ in people])
    owners = owners if len(people) > 1 else np.arange(len(x))
    numbers, found = np.digitize(x, edges), []
    for inside in (numbers == number for number in np.unique(numbers)):
        counts = np.bincount(owners[inside])
        means = np.bincount(owners[inside], y[inside])[counts > 0] / counts[counts > 0]
        sem = means.std(ddof=1) / np.sqrt(len(means)) if len(means) > 1 else np.nan
        found.append((x[inside].mean(), means.mean(), sem))
    return np.array(found).T
