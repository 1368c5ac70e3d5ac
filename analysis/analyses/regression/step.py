"""The stored result of one term: its estimates, its clusters and their verdict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.analyses.regression.coding import unit_of
from syntrace.analysis.analyses.regression.design import Design
from syntrace.analysis.analyses.regression.fitting import Fitted, fit_terms, set_slots
from syntrace.analysis.analyses.regression.frame import Frame, frame_of
from syntrace.analysis.analyses.regression.model import Regression, Term
from syntrace.analysis.analyses.regression.settings import RegressionSettings
from syntrace.analysis.analyses.trials.observed import Observed
from syntrace.analysis.analyses.trials.predictors import Predictor
from syntrace.analysis.core.processor import check_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.sign_flips import cluster_means, cohens_d
from syntrace.analysis.effects.slopes import Basis, Slopes
from syntrace.analysis.effects.two_way import cluster_fields, flipping
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.stats.cluster_cost import RUN_BYTES
from syntrace.analysis.stats.regression import Estimate, two_way_memory
from syntrace.analysis.stats.verdict import too_few_flips

if TYPE_CHECKING:
    from syntrace.analysis.stats.regression_clusters import TwoWayTest

_BYTES_AT_ONCE = 3 * 2**29  # of the sums of the terms that share one reading of the recordings
_SMALLER = "Choose a shorter period, a lower sampling rate or a coarser grid."


@dataclass(frozen=True, eq=False, kw_only=True)
class Regressed(Slopes):
    term: list[str]  # the columns within participants come first
    base: np.ndarray  # (sources, times): what the term's last column adds to
    base_quantity: str
    ends: dict[str, float]  # that column's high and low value as coded, by their names
    centre: float  # what was taken from that column
    between: bool  # whether it is a participant's, so that `each` is of the term without it
    moderator: list[float]  # each participant's value of it, if so
    bins: np.ndarray  # see `Fitted`
    is_contrast: bool  # whether that column is one

    def fitted(self, row: int) -> dict[str, np.ndarray]:
        """(times,) at that source, for the high and the low value."""
        return {name: self.base[row] + at * self.estimates[row] for name, at in self.ends.items()}


@dataclass(frozen=True, eq=False)
class RegressionRequest:
    term: Term
    predictors: Mapping[str, Predictor]
    people: Sequence[Observed]
    notes: Sequence[str]


def basis_of_test(people: Sequence[Participant]) -> Basis:
    if people and people[0].contents.averaged:
        return "averages"
    return "items" if all(any(each.contents.trial_ids) for each in people) else "trials"


def check_size(frame: Frame, people: Sequence[Participant], sets: int) -> int:
    """Refuse what would not fit. Gives the bytes that each term takes."""
    points, samples = frame.shape[0] * frame.shape[1], frame.samples(people[0])
    values = (len(each.moments) * len(each.vertices) * each.value_bytes for each in people)
    trials = 2 * max(values) * (samples.stop - samples.start)  # with a copy of those that count
    each = two_way_memory(len(people), sets, points)
    job = f"A regression on {counted(points, 'point')} and {counted(sets, 'set')}"
    check_memory(max(trials, min(RUN_BYTES, 1000 * points)) + each, job, _SMALLER)
    return each


def _run(
    settings: RegressionSettings,
    requests: Sequence[RegressionRequest],
    threads: int,
    progress: Progress,
) -> Iterator[Regressed]:
    """The requests differ only in their term."""
    first = requests[0]
    design, people = Design(settings.model, first.predictors, first.people), _people(first.people)
    design.warnings()  # so that no term is refused after another has been read for
    frame = frame_of(settings.model, people)
    slots, _ = set_slots(design, frame.shape[0] * frame.shape[1])
    at_once = max(1, _BYTES_AT_ONCE // check_size(frame, people, 1 + max(map(max, slots))))
    terms = [request.term for request in requests]
    passes = [terms[start : start + at_once] for start in range(0, len(terms), at_once)]
    read = partial(frame.read, threads=threads)
    for some, part in progress.each(passes):
        fits = fit_terms(design, some, read, frame.shape, threads, part.part(0, 0.6))
        for _, bar in part.part(0.6, 1).each(some):
            yield tested_term(settings, design, frame, fits.pop(0), first.notes, threads, bar)


def _people(observed: Sequence[Observed]) -> list[Participant]:
    return [each.participant for each in observed]


def tested_term(
    settings: RegressionSettings,
    design: Design,
    frame: Frame,
    fit: Fitted,
    notes: Sequence[str],
    threads: int,
    progress: Progress,
) -> Regressed:
    from syntrace.analysis.stats.regression_clusters import two_way_test

    own, estimate = fit.design, fit.estimate
    people = _people([design.people[at] for at in own.people])
    space, term = people[0].space, [*own.within, *own.between]
    progress.update(0, "Cluster test")
    how = flipping(settings.group, settings.item_test, threads)
    adjacency = space.adjacency(frame.vertices) if len(frame.vertices) > 1 else None
    test = two_way_test(estimate, adjacency, how, progress)
    notes = [*fit.notes, *notes, *frame.notes, *flip_notes(settings, estimate, test)]
    means = cluster_means(estimate.slopes, test.labels)
    last, unit = design.codings[term[-1]], people[0].unit[0]
    return Regressed(
        **space.stored(frame.vertices),
        **cluster_fields(test, settings.group),
        start_ms=float(frame.times_ms[0]),
        step_ms=people[0].contents.step_ms,
        values=estimate.t,
        simulated=any(each.contents.simulated for each in people),
        mesh=space.digest,
        participants=[each.name for each in people],
        least_p_items=1 / test.set_flips if test.set_flips else 0,
        effect_sizes=cluster_means(estimate.values[None], test.labels)[0],
        cohens_d=test.masses * np.nan if own.between or len(people) < 2 else cohens_d(means),
        notes=[*filter(None, notes)],
        items=fit.items,
        sets=fit.sets,
        basis=basis_of_test(people),
        trials=fit.trials,
        by_word=all(each.match.by_word for each in people),
        estimates=estimate.values,
        se=estimate.se,
        margin=estimate.margin.astype(np.float32),
        df=float(estimate.df),
        each=estimate.slopes.astype(np.float32),
        unit=_unit(design, term, unit),
        quantity=_quantity(design.model, term),
        term=term,
        base=fit.base.astype(np.float32),
        base_quantity=f"{design.model.described(term[:-1]) if term[:-1] else 'Fitted response'} "
        f"({_unit(design, term[:-1], unit)})",
        ends=last.ends,
        centre=last.centre.item(),
        between=bool(own.between),
        moderator=(own.matrix[:, 0] + last.centre).tolist() if len(own.between) == 1 else [],
        bins=fit.bins,
        is_contrast=bool(last.contrast),
    )


def flip_notes(settings: RegressionSettings, estimate: Estimate, test: "TwoWayTest") -> list[str]:
    """On what could not be tested, and a warning if not even the strongest effect could pass."""
    group, over_items, notes = settings.group, settings.item_test, []
    sets = len(estimate.sets.values) if estimate.sets else 0
    if untested := int(np.isnan(estimate.t).sum()):
        notes.append(f"Left out {counted(untested, 'point')} that are NaN or never vary.")
    if test.participant_flips:
        notes.append(too_few_flips(test.participant_flips, len(estimate.slopes), group.cluster_p))
    if 0 < test.set_flips * group.cluster_p <= 1:
        remedy = "shuffles" if test.set_flips == over_items.shuffles else "sets"
        notes.append(
            f"With {counted(sets, 'set')} in {counted(test.set_flips, 'flip')}, no cluster can "
            f"reach p < {group.cluster_p:g} over items; that takes more {remedy}."
        )
    return [*filter(None, notes)]


def _unit(design: Design, term: Sequence[str], unit: str) -> str:
    numbers = (design.predictors[name] for name in term if name not in design.model.levels)
    return " per ".join([unit, *map(unit_of, numbers)])


def _quantity(model: Regression, term: Sequence[str]) -> str:
    if len(term) > 1:
        return "Interaction"
    return "Difference" if term[0] in model.levels else "Slope"


REGRESSION = Step("regression", 1, Regressed, _run, RegressionSettings.methods, remote=True)
