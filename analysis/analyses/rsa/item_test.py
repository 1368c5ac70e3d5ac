"""The test over items of an epoch's recordings. It is the other half of the verdict."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from syntrace.analysis.analyses.rsa.cohort import Cohort, windows_in
from syntrace.analysis.analyses.rsa.costs import check_verdict
from syntrace.analysis.analyses.rsa.recorded import patches_of, read_recorded
from syntrace.analysis.analyses.rsa.settings import BrainSettings
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.sign_flips import Clusters
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.stats.verdict import Tails, least_within
from syntrace.analysis.stimuli.measure import Measure

if TYPE_CHECKING:
    from syntrace.analysis.stats.item_test import DifferenceTest, ItemEvidence, MeasureTest
    from syntrace.analysis.stats.mean_ranks import Person


class ItemPass:
    """Any number of tests of the same items share one pass over the recordings."""

    def __init__(
        self, settings: BrainSettings, cohort: Cohort, ids: Sequence[str], threads: int
    ) -> None:
        from syntrace.analysis.stats.item_test import Resampling

        check_verdict(settings, cohort.people, threads)
        self.cohort, self.ids, self._settings = cohort, ids, settings
        self._design, items = cohort.design(ids), settings.item_test
        self._how = Resampling(settings.group.vertex_p, items.shuffles, items.seed, threads)

    def of_measure(self, measure: Measure, beyond: Sequence[Measure] = ()) -> "MeasureTest":
        """`beyond` are controls of this test alone."""
        from syntrace.analysis.stats.item_test import MeasureTest

        controls = [*self._design.controls, *(each.of(self.ids) for each in beyond)]
        design = replace(self._design, controls=controls)
        return MeasureTest(measure.of(self.ids), design, self._how)

    def of_difference(self, one: Measure, other: Measure) -> "DifferenceTest":
        from syntrace.analysis.stats.item_test import DifferenceTest

        return DifferenceTest(one.of(self.ids), other.of(self.ids), self._design, self._how)

    def run(
        self, tests: Sequence["MeasureTest | DifferenceTest"], frame: SourceMap, progress: Progress
    ) -> list["ItemEvidence"]:
        """Each test's evidence, at the frame's sources and times."""
        from syntrace.analysis.stats.mean_ranks import Grid, Person, summed_ranks

        space, people, settings = self.cohort.space, self.cohort.people, self._settings.searchlight
        vertices = space.sources_of(frame)
        radius = settings.radius_samples(frame.step_ms)
        grid = Grid.over(
            patches_of(space, vertices, settings.patch_mm),
            space.adjacency(vertices),
            space.positions[vertices],
            frame.values.shape[1],
            radius,
        )
        centres, row_of = vertices[grid.centres], {item: at for at, item in enumerate(self.ids)}

        def read(index: int, part: Progress) -> "Person":
            recorded = read_recorded(settings, people[index], part)
            used = recorded.only([item for item in recorded.ids if item in row_of])
            part.update(1, f"Test over items: {people[index].name}")
            picks = sparse.csr_array(_picking(centres, used.centres))
            rows = np.array([row_of[item] for item in used.ids])
            return Person(used.data, picks @ used.patches, rows, windows_in(frame, used).start)

        for count, sums in summed_ranks(
            read,
            len(people),
            self._design,
            grid,
            radius_samples=radius,
            noise=settings.noise,
            shuffles=self._how.count,
            threads=self._how.threads,
            progress=progress.part(0, 0.9),
        ):
            for test in tests if count == len(people) else ():
                progress.update(0, "Test over items: shuffling")
                test.add(sums, progress.part(0, 0))
        found = [
            test.evidence(grid.adjacency, part) for test, part in progress.part(0.9, 1).each(tests)
        ]
        return [replace(each, p=grid.spread(each.p)) for each in found]

    def verdict_fields(
        self, clusters: Clusters, evidence: "ItemEvidence", tails: Tails = Tails.ONE
    ) -> dict[str, Any]:
        """Those of a `Group`, from both halves of the verdict."""
        least_p = float(tails.adjusted(evidence.least_p))
        notes = item_notes(self._settings, self.cohort, self.ids, evidence.items, least_p)
        return vars(clusters) | {
            "p_items": tails.adjusted(least_within(clusters.labels, evidence.p)),
            "items": len(self.ids),
            "sets": self.cohort.count_sets(self.ids),
            "least_p_items": least_p,
            "cluster_p": self._settings.group.cluster_p,
            "notes": [*clusters.notes, *notes],
        }


def _picking(wanted: np.ndarray, own: np.ndarray) -> sparse.coo_array:
    """(wanted, own): true where they are the same vertex."""
    _, rows, columns = np.intersect1d(wanted, own, return_indices=True)
    return sparse.coo_array((np.ones(len(rows), bool), (rows, columns)), (len(wanted), len(own)))


def item_notes(
    settings: BrainSettings, cohort: Cohort, ids: Sequence[str], used: int, least_p: float
) -> list[str]:
    """Which items were tested, and a warning if not even the strongest effect could pass."""
    sets, level = cohort.count_sets(ids), settings.group.cluster_p
    notes = list(cohort.notes)
    if used < len(ids):
        notes.append(
            f"Few sets share a size, so the shuffles cut the larger ones, and used {used:,} of "
            f"{len(ids):,} items."
        )
    if least_p >= level:
        few = 2 / settings.item_test.shuffles >= level
        remedy = "shuffles" if few else "items, in more sets, that differ beyond any controls"
        notes.append(
            f"With {counted(len(ids), 'item')} in {counted(sets, 'set')} and "
            f"{settings.item_test.shuffles:,} shuffles, no cluster can reach p < {level:g} over "
            f"items; that takes more {remedy}."
        )
    return notes
