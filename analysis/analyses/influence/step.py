"""Directed influence between two effects: their factors, and the Granger links among those."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from syntrace.analysis.analyses.influence.settings import MOST_FACTORS, InfluenceSettings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.core.wording import counted, p_text
from syntrace.analysis.effects.sign_flips import MapsRequest, common_points
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stats import factors as nmf
from syntrace.analysis.stats.granger import OBSERVATIONS_PER_COEFFICIENT, highest_order
from syntrace.analysis.stats.links import DIRECTION_P, TAIL_P, TESTS, Links, Test, find_links

LETTERS = "AB"  # of the first effect's factors, and the second's


@dataclass(frozen=True)
class InfluenceRequest:
    effects: Mapping[str, Mapping[str, SourceMap]]  # the two, by name: fits by participant
    space: Space


@dataclass(frozen=True)
class Link:
    sender: int
    receiver: int
    causality: float
    p: float
    direction_p: float
    q: float

    @property
    def ends(self) -> tuple[int, int]:
        return self.sender, self.receiver


@dataclass(frozen=True, eq=False, kw_only=True)
class Influence:
    """The first effect's factors come first. Links have a row for each of TESTS."""

    effects: Sequence[str]
    participants: Sequence[str]
    mesh: str  # its digest
    simulated: bool
    vertices: np.ndarray
    times_ms: np.ndarray
    owners: np.ndarray  # (factors,): 0 or 1
    maps: np.ndarray  # (factors, sources)
    courses: np.ndarray  # (factors, participants, times)
    choice: str
    counts: np.ndarray  # the numbers of factors tried
    errors: np.ndarray  # (effects, counts): held out, or else the residual
    criteria: np.ndarray  # (tests, orders)
    causality: np.ndarray  # (tests, from, to), as are the next three
    p: np.ndarray
    direction_p: np.ndarray
    q: np.ndarray
    false_discovery_rate: float
    notes: Sequence[str]
    methods: str

    @property
    def lettered(self) -> list[str]:
        return [f"{letter}: {name}" for letter, name in zip(LETTERS, self.effects, strict=True)]

    @property
    def names(self) -> list[str]:
        """Such as A1, A2, B1."""
        owners = self.owners.tolist()
        return [f"{LETTERS[o]}{owners[: at + 1].count(o)}" for at, o in enumerate(owners)]

    @property
    def peaks(self) -> np.ndarray:
        """Each factor's mesh vertex of greatest weight."""
        return self.vertices[self.maps.argmax(axis=1)]

    @property
    def step_ms(self) -> float:
        return round(float(self.times_ms[1] - self.times_ms[0]), 3)

    def under(self, test: Test) -> Links:
        at = TESTS.index(test)
        parts = (self.criteria, self.causality, self.p, self.direction_p, self.q)
        return Links(*(part[at] for part in parts))

    def links(self, test: Test) -> list[Link]:
        """All of them, the most significant first."""
        found, factors = self.under(test), range(len(self.owners))
        figures = np.dstack([found.causality, found.p, found.direction_p, found.q])
        links = [Link(a, b, *figures[a, b].tolist()) for a in factors for b in factors if a != b]
        return sorted(links, key=lambda link: (link.q, link.p, -link.causality))

    def significant(self, test: Test) -> list[Link]:
        return [link for link in self.links(test) if link.q < self.false_discovery_rate]

    def in_words(self, link: Link) -> list[str]:
        """Its name, and then each of its numbers."""
        name = " → ".join(self.names[at] for at in link.ends)
        return [name, f"{link.causality:.3f}", *map(p_text, (link.p, link.direction_p, link.q))]

    def between(self, test: Test) -> np.ndarray:
        """(from effect, to effect): how many links are significant."""
        counts = np.zeros((2, 2), int)
        for link in self.significant(test):
            counts[self.owners[link.sender], self.owners[link.receiver]] += 1
        return counts

    def verdict(self, test: Test) -> str:
        counts, total = self.between(test), len(self.links(test))
        rate = f"a false discovery rate of {self.false_discovery_rate:g}"
        if not counts.any():
            return f"None of the {total:,} links is significant at {rate}."
        return (
            f"Of {total:,} links, {counts.sum():,} passed {rate}: {counts[0, 1]} from A to B, "
            f"{counts[1, 0]} from B to A and {counts.trace()} within an effect."
        )


def _run(
    settings: InfluenceSettings, request: InfluenceRequest, threads: int, progress: Progress
) -> Influence:
    request = replace(request, effects={name: dict(own) for name, own in request.effects.items()})
    participants, vertices, times, fits, notes = _common_fits(request)
    counts = settings.counts(len(participants), len(times))
    step_ms = float(times[1] - times[0])
    lags = int(settings.longest_lag_ms / step_ms + 1e-3)
    if not lags:
        raise InputError(
            f"The longest lag, {settings.longest_lag_ms:g} ms, is less than one sample "
            f"({step_ms:g} ms). Raise it."
        )
    found, errors = [], []
    for place, part in progress.part(0, 0.9).each((0, 1)):
        part.update(0, f"Factors of {list(request.effects)[place]}")
        factors, curve = _factors(settings, nmf.rectified(fits[place]), counts, threads, part)
        found.append(factors)
        errors.append(curve)
    courses = np.concatenate([each.courses for each in found])
    if settings.choice == "held-out" and any(len(e.maps) == counts[-1] > 2 for e in found):
        notes.append(
            f"The choice took all {counts[-1]} factors, which may split one region. If its curve "
            "is nearly flat, fix a smaller number."
        )
    progress.update(0.9, "Granger causality")
    tests = [
        find_links(
            courses,
            test,
            most_order=min(lags, highest_order(*courses.shape)),
            surrogates=settings.surrogates,
            seed=settings.seed,
            threads=threads,
            progress=part,
        )
        for test, part in progress.part(0.9, 1).each(TESTS)
    ]
    return Influence(
        effects=list(request.effects),
        participants=participants,
        mesh=request.space.digest,
        simulated=any(fit.simulated for own in request.effects.values() for fit in own.values()),
        vertices=vertices,
        times_ms=times,
        owners=np.repeat([0, 1], [len(each.maps) for each in found]),
        maps=np.concatenate([each.maps for each in found]),
        courses=courses,
        choice=settings.choice,
        counts=np.array(counts),
        errors=np.array(errors),
        criteria=np.array([each.criteria for each in tests]),
        causality=np.array([each.causality for each in tests]),
        p=np.array([each.p for each in tests]),
        direction_p=np.array([each.direction_p for each in tests]),
        q=np.array([each.q for each in tests]),
        false_discovery_rate=settings.false_discovery_rate,
        notes=notes + _limits(settings, counts, len(courses), len(participants)),
        methods=_methods(settings),
    )


def _common_fits(
    request: InfluenceRequest,
) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray, list[str]]:
    """Participants, vertices, times, (2, participants, sources, times) fits, and what was lost."""
    first, second = request.effects.values()
    participants = sorted(first.keys() & second.keys())
    if not participants:
        raise InputError("No participant has fits of both effects. Run the study first.")
    maps = {
        f"{person} ({name})": own[person]
        for name, own in request.effects.items()
        for person in participants
    }
    vertices, times, fits, notes = common_points(MapsRequest(maps, request.space))
    for name, own in zip(maps, fits, strict=True):
        known = own[np.isfinite(own)]
        if not known.size or known.max() <= max(0, known.min()):
            raise InputError(f"{name} has no positive fit that varies. Choose another measure.")
    if undefined := int(np.isnan(fits).sum()):
        notes.append(f"Took {counted(undefined, 'undefined fit')} as 0.")
    return participants, vertices, times, fits.reshape(2, -1, *fits.shape[1:]), notes


def _factors(
    settings: InfluenceSettings,
    data: np.ndarray,
    counts: list[int],
    threads: int,
    progress: Progress,
) -> tuple[nmf.Factors, np.ndarray]:
    """The chosen factors, and the error of each count."""

    def best_of(counts: list[int], progress: Progress) -> list[nmf.Factors]:
        starts, seed = settings.starts, settings.seed
        return nmf.factorise(
            data, counts, starts=starts, seed=seed, threads=threads, progress=progress
        )

    if settings.choice == "held-out":
        errors = nmf.held_out_errors(
            data, counts, seed=settings.seed, threads=threads, progress=progress.part(0, 0.75)
        )
        return best_of([counts[errors.argmin()]], progress.part(0.75, 1))[0], errors
    found = best_of(counts, progress)
    errors = np.array([each.residual for each in found])
    return found[errors.argmin()], errors


def _limits(
    settings: InfluenceSettings, counts: list[int], factors: int, participants: int
) -> list[str]:
    notes = []
    if counts[-1] < MOST_FACTORS.get(settings.choice, 0):
        notes.append(f"The observations support at most {counts[-1]} factors of each effect.")
    pairings = np.arange(1.0, min(participants, 20) + 1).prod()
    if factors * (factors - 1) / pairings >= settings.false_discovery_rate:
        notes.append(
            f"With {participants} participants, a lone link cannot pass the calibrated test."
        )
    return notes


def _methods(settings: InfluenceSettings) -> str:
    number = {
        "held-out": "the number of factors, from 2 to 8, whose mean time courses best predicted "
        f"left-out participants in {nmf.FOLDS} folds",
        "fixed": counted(settings.count, "factor"),
        "published search": "the number of factors, from 2 to 50, with the least residual",
    }[settings.choice]
    return (
        "Each effect's unthresholded fits were divided by each participant's SD, joined along "
        f"time, set to 0 where negative, and factorised by {nmf.UPDATES} multiplicative updates "
        f"(best of {settings.starts} starts, seed {settings.seed}) with {number}. "
        "Pairwise-conditional Granger causality among all factors took participants as trials. "
        f"The order was chosen by AIC, up to {settings.longest_lag_ms:g} ms and with at least "
        f"{OBSERVATIONS_PER_COEFFICIENT} observations per coefficient. In the published test, "
        f"{settings.surrogates:,} surrogates shuffled blocks of the sender as long as the order. "
        "In the calibrated test, each participant's level and multiple of the group's mean time "
        "course were first removed, and the surrogates exchanged the sender's whole time course "
        "among participants; a link counted only if it also exceeded the same link in reversed "
        f"time (one-tailed paired t across participants, p < {DIRECTION_P:g}). "
        f"A p below {TAIL_P:g} was refined by a generalised Pareto tail, and "
        f"the false discovery rate over all links was held at {settings.false_discovery_rate:g}. "
        "Both effects were significant over participants and items. The links generalise over "
        "participants."
    )


INFLUENCE = Step("influence", 1, Influence, one_by_one(_run), _methods, remote=True)
