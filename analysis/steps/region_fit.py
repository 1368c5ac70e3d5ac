"""A region as one pattern: a measure's fit by layer and time, beside the noise ceiling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from syntrace.analysis.errors import InputError
from syntrace.analysis.processor import check_memory
from syntrace.analysis.progress import Progress
from syntrace.analysis.settings import setting
from syntrace.analysis.steps.cohort import BrainSettings, Cohort, windows_in
from syntrace.analysis.steps.group import too_few_flips
from syntrace.analysis.steps.measure import Measure
from syntrace.analysis.steps.rdms import fit_label
from syntrace.analysis.steps.recorded import LARGEST_PATCH, read_recorded
from syntrace.analysis.steps.rsa import checked_rdm
from syntrace.analysis.steps.step import Step, one_by_one
from syntrace.analysis.wording import counted

COLUMNS = (
    *("measure", "region", "epoch", "layer", "time_ms", "mean_fit", "sem", "t", "cluster"),
    *("cluster_p", "ceiling_low", "ceiling_high", "note"),
)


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


class ParticipantFits:
    fits: np.ndarray  # (participants, ...)

    @property
    def mean(self) -> np.ndarray:
        return self.fits.mean(axis=0)

    @property
    def sem(self) -> np.ndarray:
        return self.fits.std(axis=0, ddof=1) / np.sqrt(len(self.fits))


@dataclass(frozen=True, eq=False)
class RegionFit(ParticipantFits):
    layers: Sequence[str]  # one blank, for a measure that has none
    participants: Sequence[str]
    times_ms: np.ndarray
    vertices: np.ndarray  # the region's sources, in the mesh's shared numbering
    fits: np.ndarray  # (participants, layers, times)
    ceiling: np.ndarray  # (2, times): the lower bound and the upper
    t: np.ndarray  # (layers, times)
    labels: np.ndarray  # (layers, times): 0, or a cluster's number
    p: np.ndarray
    cluster_p: float
    controls: Sequence[str]
    simulated: bool
    notes: Sequence[str]

    @property
    def significant(self) -> np.ndarray:
        """(layers, times): whether a significant cluster includes it."""
        return np.isin(self.labels, 1 + np.flatnonzero(self.p < self.cluster_p))

    @property
    def peak(self) -> tuple[int, int]:
        """The row and the sample of the highest mean fit."""
        row, sample = np.unravel_index(np.nanargmax(self.mean), self.mean.shape)
        return int(row), int(sample)

    @property
    def fit_label(self) -> str:
        return fit_label(bool(self.controls))

    def verdict(self) -> str:
        (row, sample), found = self.peak, int((self.p < self.cluster_p).sum())
        layer, (low, high) = (
            f" in layer {self.layers[row]}" * any(self.layers),
            self.ceiling[:, sample],
        )
        return (
            f"{counted(found, 'cluster')} with p < {self.cluster_p:g} in "
            f"{counted(len(self.participants), 'participant')}. The mean fit peaks at "
            f"{self.mean[row, sample]:.3f}{layer} at {self.times_ms[sample]:g} ms, where the noise "
            f"ceiling is {low:.3f} to {high:.3f}; choosing the peak tends to inflate it."
        )

    def rows(self, choice: RegionChoice, note: str) -> list[list[str | float]]:
        """Under COLUMNS."""
        mean, sem, p = self.mean, self.sem, np.append(np.nan, self.p)
        return [
            [
                *(choice.measure, choice.place, choice.epoch, self.layers[at[0]]),
                *map(float, (self.times_ms[at[1]], mean[at], sem[at], self.t[at])),
                *(int(self.labels[at]) or "", float(p[self.labels[at]])),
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
    from syntrace.analysis.brain.ceiling import RegionRdms, noise_ceiling, window_rdms
    from syntrace.analysis.brain.clusters import cluster_test
    from syntrace.analysis.brain.searchlight import normalised

    cohort, measures, group = request.cohort, request.measures, settings.group
    searchlight = settings.searchlight.model_copy(update={"radius_mm": 0.0})
    frame, notes = cohort.frame(searchlight)
    vertices = _sources(settings.choice, request, cohort.mesh.locate(frame.left, frame.right, ""))
    everyone, people, fits = sorted({i for p in cohort.people for i in p.match.trials}), [], []
    most = max(len(person.match.trials) for person in cohort.people)
    check_region_memory(settings.choice, len(cohort.people), most, *frame.values.shape)
    for person, part in progress.part(0, 0.7).each(cohort.people):
        recorded = read_recorded(searchlight, person, part.part(0, 0.5))
        used = recorded.only(recorded.shared_by([*measures, *cohort.controls]))
        models = [checked_rdm(measure, used.ids, person.name) for measure in measures]
        if not (inside := np.isin(used.vertices, vertices)).any():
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
    ceiling = noise_ceiling(people, len(everyone), progress.part(0.7, 0.95)).mean(axis=1)
    layers = [measure.name * request.layered for measure in measures]
    numbers = np.array([int(layer or 0) for layer in layers])
    test = cluster_test(
        np.array(fits),
        sparse.csr_array(np.abs(numbers - numbers[:, None]) == 1),
        vertex_p=group.vertex_p,
        permutations=group.permutations,
        seed=group.seed,
        threads=threads,
        progress=progress.part(0.95, 1),
    )
    notes += filter(None, [too_few_flips(len(test.null), len(people), group.cluster_p)])
    return RegionFit(
        layers,
        [person.name for person in cohort.people],
        frame.times_ms,
        vertices,
        np.array(fits),
        ceiling,
        test.t,
        test.labels,
        test.p,
        group.cluster_p,
        [control.name for control in cohort.controls],
        cohort.simulated,
        [*request.notes, *notes],
    )


def _sources(choice: RegionChoice, request: RegionRequest, common: np.ndarray) -> np.ndarray:
    vertices = np.intersect1d(request.vertices, common)
    if not 0 < len(vertices) <= LARGEST_PATCH:
        raise InputError(
            f"There are {len(vertices):,} sources in {choice.place}, and a region needs from 1 to "
            f"{LARGEST_PATCH:,}. Choose another region."
        )
    return vertices


def _methods(settings: RegionSettings) -> str:
    searchlight, group = settings.searchlight, settings.group
    return (
        f"All sources in {settings.choice.place}, by the samples within {searchlight.radius_ms:g} "
        f"ms, formed one pattern (noise normalisation: {searchlight.noise}). Its 1 - Pearson "
        f'distances were compared with those of "{settings.choice.measure}", in every layer that '
        "it has, by Spearman's correlation, partial where there were controls. The noise ceiling "
        "is each participant's mean fit to the mean ranks of the others (lower bound) and of "
        "everyone (upper bound; Nili et al. 2014). Points whose one-tailed t passed p < "
        f"{group.vertex_p:g} were joined across neighbouring layers and times, and each cluster's "
        f"summed t was compared with the largest of up to {group.permutations:,} sign flips (seed "
        f"{group.seed}). A cluster's p says nothing exact about its layers or onset."
    )


REGION_FIT = Step("region fit", 1, RegionFit, one_by_one(_run), _methods, remote=True)
