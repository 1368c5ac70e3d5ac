"""A region as one pattern: a measure's fit by layer and time, beside the noise ceiling."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import sparse

from syntrace.analysis.analyses.rsa.cohort import Cohort, windows_in
from syntrace.analysis.analyses.rsa.item_test import item_notes
from syntrace.analysis.analyses.rsa.rdms import fit_label
from syntrace.analysis.analyses.rsa.recorded import LARGEST_PATCH, read_recorded
from syntrace.analysis.analyses.rsa.settings import BrainSettings
from syntrace.analysis.analyses.rsa.step import checked_rdm
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import check_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import setting
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.effects.group_settings import NOW_OVER_ITEMS
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.stats.verdict import Verdict, least_within, too_few_flips
from syntrace.analysis.stimuli.measure import Measure

if TYPE_CHECKING:
    from syntrace.analysis.analyses.region_fit.ceiling import RegionRdms
    from syntrace.analysis.stats.item_test import ItemEvidence

COLUMNS = (
    *("measure", "region", "epoch", "layer", "time_ms", "mean_fit", "sem", "t", "cluster"),
    *("cluster_p", "p_participants", "p_items", "significant", "ceiling_low", "ceiling_high"),
    "note",
)
_UNTESTED = "It is not tested, since the region was chosen for its fit in these very data."


class RegionChoice(NamedTuple):
    """The region is one of the atlas, or else a tested measure's significant clusters."""

    measure: str
    region: str
    epoch: str = ""
    from_clusters: bool = False

    @property
    def place(self) -> str:
        return f"the clusters of {self.region}" if self.from_clusters else self.region

    @property
    def name(self) -> str:
        return f"{self.measure} in {self.place}"

    @property
    def key(self) -> EffectKey:
        return EffectKey(self.name, self.epoch)

    def uses(self, measure: str) -> bool:
        return measure == self.measure or (self.from_clusters and measure == self.region)


class RegionSettings(BrainSettings, frozen=True):
    choice: RegionChoice = setting(RegionChoice("", ""), "Choice", "")


@dataclass(frozen=True)
class RegionRequest:
    cohort: Cohort
    vertices: np.ndarray
    measures: Sequence[Measure]  # named after their layers; one, if the measure has none
    layered: bool
    notes: Sequence[str] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class RegionFit(Verdict):
    """Its places are layers. A region that was taken from these data's clusters has NaN for p."""

    layers: Sequence[str]  # one blank, for a measure that has none
    times_ms: np.ndarray
    vertices: np.ndarray  # the region's sources, in the space's numbering
    fits: np.ndarray  # (participants, layers, times)
    ceiling: np.ndarray  # (2, times): the lower bound and the upper
    t: np.ndarray  # (layers, times)
    controls: Sequence[str]
    simulated: bool
    notes: Sequence[str]
    analysed: Mapping[str, Sequence[int]] = field(default_factory=dict)  # see `Recorded.counts`

    @property
    def mean(self) -> np.ndarray:
        return self.fits.mean(axis=0)

    @property
    def sem(self) -> np.ndarray:
        return self.fits.std(axis=0, ddof=1) / np.sqrt(len(self.fits))

    @property
    def peak(self) -> tuple[int, int]:
        """The row and the sample of the highest mean fit."""
        row, sample = np.unravel_index(np.nanargmax(self.mean), self.mean.shape)
        return int(row), int(sample)

    @property
    def fit_label(self) -> str:
        return fit_label(bool(self.controls))

    def verdict(self) -> str:
        row, sample = self.peak
        found = _UNTESTED if np.isnan(self.p_participants).any() else super().verdict()
        if len(self.significant):
            best = self.leading[0] - 1
            found += (
                f" The best has p = {self.p_participants[best]:.2g} over participants and "
                f"{self.p_items[best]:.2g} over items."
            )
        layer = f" in layer {self.layers[row]}" if any(self.layers) else ""
        low, high = self.ceiling[:, sample]
        return (
            f"{found} The mean fit peaks at "
            f"{self.mean[row, sample]:.3f}{layer} at {self.times_ms[sample]:g} ms, where the noise "
            f"ceiling is {low:.3f} to {high:.3f}; choosing the peak tends to inflate it."
        )

    @property
    def p_at_points(self) -> dict[str, np.ndarray]:
        """(layers, times) for each p of the point's cluster, by its column; NaN outside them."""
        every = {"p": self.p, **self.hurdles}
        return {name: np.append(np.nan, p)[self.labels] for name, p in every.items()}

    def rows(self, choice: RegionChoice, note: str) -> list[list[str | float]]:
        """Under COLUMNS."""
        mean, sem, inside, p = self.mean, self.sem, self.inside, self.p_at_points
        return [
            [
                *(choice.measure, choice.place, choice.epoch, self.layers[at[0]]),
                *map(float, (self.times_ms[at[1]], mean[at], sem[at], self.t[at])),
                *(int(self.labels[at]) or "", *(float(each[at]) for each in p.values())),
                bool(inside[at]),
                *(*self.ceiling[:, at[1]].tolist(), note),
            ]
            for at in np.ndindex(mean.shape)
        ]


def check_region_memory(
    choice: RegionChoice, people: int, items: int, sources: int, samples: int
) -> None:
    needed = samples * items * (items * (2 * people + 8) + 16 * sources)
    check_memory(needed, f'"{choice.name}"', "Choose fewer items, or a shorter period.")


def _run(
    settings: RegionSettings, request: RegionRequest, threads: int, progress: Progress
) -> RegionFit:
    from syntrace.analysis.analyses.region_fit.ceiling import RegionRdms, noise_ceiling, window_rdms
    from syntrace.analysis.stats.clusters import cluster_test
    from syntrace.analysis.stats.searchlight import normalised

    cohort, measures, group = request.cohort, request.measures, settings.group
    searchlight = settings.searchlight.model_copy(update={"radius_mm": 0.0})
    frame, notes = cohort.frame(searchlight)
    vertices = _sources(settings.choice, request, cohort.space.sources_of(frame, ""))
    everyone, people, fits, analysed = cohort.items_of(measures), [], [], {}
    most = max(len(person.match.trials) for person in cohort.people)
    check_region_memory(settings.choice, len(cohort.people), most, *frame.values.shape)
    for person, part in progress.part(0, 0.7).each(cohort.people):
        recorded = read_recorded(searchlight, person, part.part(0, 0.5))
        used = recorded.only(recorded.shared_by([*measures, *cohort.controls]))
        analysed[person.name] = recorded.counts([*measures, *cohort.controls])
        models = [checked_rdm(measure, used.ids, person.name) for measure in measures]
        if not (inside := np.isin(cohort.space.centre_of(used.vertices), vertices)).any():
            raise InputError(
                f"{person.name} has no signal in {settings.choice.place}. Choose another region."
            )
        patterns = normalised(used.data[:, inside], searchlight.noise)
        rdms = window_rdms(patterns, used.radius, part.part(0.5, 1))[windows_in(frame, used)]
        rows = np.searchsorted(everyone, used.ids)
        people.append(RegionRdms.of(rows, rdms, cohort.control_rdms(used)))
        fits.append(people[-1].fits(models))
    if np.isnan(np.mean(fits, axis=0)).all():
        raise InputError(
            f"No time has a fit in {settings.choice.place} for everyone. Choose a larger region or "
            "time radius, or remove a control that explains the measure wholly."
        )
    progress.update(0.7, "Noise ceiling")
    ceiling = noise_ceiling(people, len(everyone), progress.part(0.7, 0.8)).mean(axis=1)
    layers = [measure.name if request.layered else "" for measure in measures]
    numbers = np.array([int(layer or 0) for layer in layers])
    adjacency = sparse.csr_array(np.abs(numbers - numbers[:, None]) == 1)
    test = cluster_test(
        np.array(fits),
        adjacency,
        vertex_p=group.vertex_p,
        permutations=group.permutations,
        seed=group.seed,
        threads=threads,
        progress=progress.part(0.8, 0.8),
    )
    p_participants = p_items = np.full(len(test.p), np.nan)
    if not settings.choice.from_clusters:
        progress.update(0.8, "Test over items")
        evidence = _over_items(settings, request, people, adjacency, threads, progress.part(0.8, 1))
        p_participants, p_items = test.p, least_within(test.labels, evidence.p)
        notes += filter(None, [too_few_flips(len(test.null), len(people), group.cluster_p)])
        notes += item_notes(settings, cohort, everyone, evidence.items, evidence.least_p)
    return RegionFit(
        layers=layers,
        participants=[person.name for person in cohort.people],
        items=len(everyone),
        sets=cohort.count_sets(everyone),
        times_ms=frame.times_ms,
        vertices=vertices,
        fits=np.array(fits),
        ceiling=ceiling,
        t=test.t,
        labels=test.labels,
        p_participants=p_participants,
        p_items=p_items,
        cluster_p=group.cluster_p,
        controls=[control.name for control in cohort.controls],
        simulated=cohort.simulated,
        notes=[*request.notes, *notes],
        analysed=analysed,
    )


def _over_items(
    settings: RegionSettings,
    request: RegionRequest,
    people: Sequence["RegionRdms"],
    adjacency: sparse.csr_array,
    threads: int,
    progress: Progress,
) -> "ItemEvidence":
    """All layers get the same shuffles, so that their clusters can join."""
    from syntrace.analysis.stats.item_test import MeasureTest, Resampling

    ids, items = request.cohort.items_of(request.measures), settings.item_test
    design = request.cohort.design(ids)
    sums = np.zeros((len(people[0].ranks), len(ids) * (len(ids) - 1) // 2), np.float32)
    for own in people:
        ranks = design.ranked_controls(own.rows).direction_of_ranks(own.ranks)
        sums[:, design.pairs_among(own.rows)] += ranks
    how = Resampling(settings.group.vertex_p, items.shuffles, items.seed, threads)
    test = MeasureTest(request.measures[0].of(ids), design, how)
    for measure, part in progress.each(request.measures):
        if measure is not request.measures[0]:
            test.turn_to(measure.of(ids))
        test.add(sums[None], part)
    return test.evidence(adjacency, progress)


def _sources(choice: RegionChoice, request: RegionRequest, common: np.ndarray) -> np.ndarray:
    vertices = np.intersect1d(request.vertices, common)
    if not 0 < len(vertices) <= LARGEST_PATCH:
        raise InputError(
            f"There are {len(vertices):,} sources in {choice.place}, and a region needs from 1 to "
            f"{LARGEST_PATCH:,}. Choose another region."
        )
    return vertices


def _methods(settings: RegionSettings) -> str:
    searchlight, tests = settings.searchlight, _UNTESTED
    if not settings.choice.from_clusters:
        tests = (
            f"{settings.group.methods('neighbouring layers')} For its p over items, participants' "
            f"ranked RDMs were averaged. {settings.shuffle_methods} {settings.verdict_methods}"
        )
    return (
        f"All sources in {settings.choice.place}, by the samples within {searchlight.radius_ms:g} "
        f"ms, formed one pattern (noise normalisation: {searchlight.noise}). Its 1 - Pearson "
        f'distances were compared with those of "{settings.choice.measure}", in every layer that '
        "it has, by Spearman's correlation, partial where there were controls. The noise ceiling "
        "is each participant's mean fit to the mean ranks of the others (lower bound) and of "
        f"everyone (upper bound; Nili et al. 2014). {tests}"
    )


REGION_FIT = Step(
    "region fit", 2, RegionFit, one_by_one(_run), _methods, remote=True, revised=NOW_OVER_ITEMS
)
