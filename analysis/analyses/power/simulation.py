"""Statistical power: the share of simulated studies in which the cluster test finds an effect."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
from scipy import sparse
from scipy.optimize import brentq

from syntrace.analysis.analyses.power.results import Outcomes
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import single_threaded_blas, spread
from syntrace.analysis.recordings.simulation import Effect, Simulation, simulated_trials
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.stats.clusters import cluster_test
from syntrace.analysis.stats.item_models import ItemDesign
from syntrace.analysis.stats.item_test import MeasureTest, Resampling
from syntrace.analysis.stats.mean_ranks import Grid, Person, summed_ranks
from syntrace.analysis.stats.rdm import model_rdm
from syntrace.analysis.stats.searchlight import Noise, searchlight
from syntrace.analysis.stats.verdict import Verdict, least_within

_PILOTS, _STUDIES = 0, 1  # streams of seeds, so that no pilot takes part in a study
# The signal's variances over the noise's at which the wanted fit is first looked for.
_VARIANCES = tuple(4.0**step for step in range(-3, 4))


@dataclass(frozen=True, eq=False)
class Design:
    """One effect, and the searchlight that looks for it among these sources and times."""

    values: np.ndarray  # the measure's, for each item
    sets: Sequence[str]
    effect: Effect  # its strength is left to `strength_for`
    sources: np.ndarray  # among the simulator's
    times: int  # that are fitted, from 0 ms
    step_ms: float
    radius_mm: float
    radius_samples: int
    noise: Noise
    seed: int

    def planted(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows and the columns of a map in which the effect lies."""
        effect, times = self.effect, self.step_ms * np.arange(self.times)
        near = fsaverage().within(np.array([effect.centre]), effect.radius_mm).indices
        during = (times >= effect.start_ms) & (times <= effect.end_ms)
        return np.flatnonzero(np.isin(self.sources, near)), np.flatnonzero(during)

    @cached_property
    def model(self) -> np.ndarray:
        return model_rdm(self.values)

    def trials(
        self, person: tuple[int, ...], strength: float, sources: np.ndarray, progress: Progress
    ) -> np.ndarray:
        """(items, sources, samples) of the participant whom those numbers stand for."""
        items = range(len(self.effect.features))
        seed = np.random.SeedSequence(self.seed, spawn_key=person).generate_state(1, np.uint64)
        recipe = Simulation(
            seed=int(seed[0]),
            ids=tuple(map(str, items)),
            start_ms=-self.step_ms * self.radius_samples,
            step_ms=self.step_ms,
            samples=self.times + 2 * self.radius_samples,
            effects=(self.effect.model_copy(update={"strength": strength}),),
        )
        data = np.empty((len(items), len(sources), recipe.samples), np.float32)
        with single_threaded_blas():
            for item, trial in enumerate(simulated_trials(recipe, items, sources)):
                progress.check()
                data[item] = trial
        return data

    def fits(
        self, data: np.ndarray, patches: sparse.csr_array, threads: int, progress: Progress
    ) -> np.ndarray:
        """(patches, times)."""
        fits = searchlight(
            data,
            patches,
            self.radius_samples,
            self.model[None],
            noise=self.noise,
            threads=threads,
            progress=progress,
        )[0]
        if np.isnan(fits).any():
            raise InputError(
                "The searchlight is too small for the simulated sources, so some fits are "
                "undefined. Raise the patch radius or the time radius in Analysis."
            )
        return fits


def strength_for(
    design: Design, fit: float, pilots: int, threads: int, progress: Progress
) -> float:
    """The strength at which the mean fit over the effect's sources and times is `fit`."""
    if fit == 0:
        return 0
    mesh, (rows, columns) = fsaverage(), design.planted()
    # Only the effect's patches matter, and the neighbours that their noise is mixed from.
    patches = mesh.within(design.sources[rows], design.radius_mm)[:, design.sources]
    members = np.unique(patches.indices)
    kept = np.union1d(members, mesh.adjacency(design.sources)[members].indices)
    sources, patches = design.sources[kept], patches[:, kept]

    @cache
    def mean_fit(variance: float) -> float:
        means, still = np.empty(pilots), progress.part(0, 0)

        def pilot(number: int) -> None:
            data = design.trials((_PILOTS, number), math.sqrt(variance), sources, still)
            fits = design.fits(data, patches, 1, still)
            means[number] = fits[:, columns].mean(dtype=np.float64)

        spread(pilot, range(pilots), threads, still)
        return float(means.mean())

    def excess(variance: float) -> float:
        # The same pilots' fit in noise alone is 0 on average, so taking it off only removes error.
        return mean_fit(variance) - mean_fit(0.0) - fit

    low = 0.0
    for high in _VARIANCES:
        if excess(high) >= 0:
            return math.sqrt(brentq(excess, low, high, rtol=0.01))
        low = high
    most = fit + max(map(excess, _VARIANCES))
    raise InputError(
        f"No simulated effect fits as well as ρ = {fit:g}; the most is about {most:.2g} for this "
        "measure, region and period. Choose a smaller effect size."
    )


@single_threaded_blas()  # once, since setting the limit takes milliseconds
def simulate_studies(
    design: Design,
    strength: float,
    sizes: Sequence[int],
    studies: int,
    *,
    permutations: int,
    cluster_p: float,
    flip_seed: int,
    over_items: Resampling,
    progress: Progress,
) -> Outcomes:
    """Studies share no participant, so counts over them are binomial. Within a study, a smaller
    group is the first part of the largest."""
    mesh, sources, planted = fsaverage(), design.sources, np.ix_(*design.planted())
    patches, adjacency = mesh.patches(sources, design.radius_mm), mesh.adjacency(sources)
    grid = Grid.over(
        patches, adjacency, mesh.surfaces["white"][sources], design.times, design.radius_samples
    )
    found, anywhere = np.zeros((2, studies, len(sizes)), bool)
    means, variances = np.empty((studies, max(sizes))), np.empty(studies)
    maps = np.empty((max(sizes), len(sources), design.times), np.float32)
    items, threads = ItemDesign(design.sets), over_items.threads

    def read(study: int, fitted: set[int], person: int, part: Progress) -> Person:
        data = design.trials((_STUDIES, study, person), strength, sources, part)
        if person not in fitted:
            maps[person] = design.fits(data, patches, threads, part)
            fitted.add(person)
        return Person(data, patches[grid.centres], np.arange(len(data)))

    for study, part in progress.each(range(studies)):
        part.update(0, f"Simulated study {study + 1} of {studies}")
        shuffled = {size: MeasureTest(design.values, items, over_items) for size in sizes}
        for size, sums in summed_ranks(
            partial(read, study, set()),
            len(maps),
            items,
            grid,
            radius_samples=design.radius_samples,
            noise=design.noise,
            shuffles=over_items.count,
            threads=threads,
            progress=part.part(0, 0.9),
        ):
            if size in shuffled:
                shuffled[size].add(sums, part.part(0, 0))
        inside = np.array([each[planted] for each in maps], np.float64)
        means[study], variances[study] = inside.mean(axis=(1, 2)), inside.var(0, ddof=1).mean()
        for (place, size), own in part.part(0.9, 1).each([*enumerate(sizes)]):
            test = cluster_test(
                maps[:size],
                adjacency,
                vertex_p=over_items.vertex_p,
                permutations=permutations,
                seed=flip_seed,
                threads=threads,
                progress=own,
            )
            item_p = grid.spread(shuffled[size].evidence(grid.adjacency, own).p)
            verdict = Verdict(
                participants=[*map(str, range(size))],
                items=len(design.sets),
                sets=len(set(design.sets)),
                labels=test.labels,
                p_participants=test.p,
                p_items=least_within(test.labels, item_p),
                cluster_p=cluster_p,
            )
            found[study, place] = verdict.inside[planted].any()
            anywhere[study, place] = verdict.inside.any()
    return Outcomes(found, anywhere, means, math.sqrt(variances.mean()))
