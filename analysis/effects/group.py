"""The verdict on a measure: its clusters, tested over participants and over items."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Deferred, Step
from syntrace.analysis.effects.cohort import Cohort
from syntrace.analysis.effects.group_settings import NOW_OVER_ITEMS, BrainSettings
from syntrace.analysis.effects.item_test import ItemPass, item_notes
from syntrace.analysis.effects.sign_flips import Clusters, MapsRequest, sign_flips
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.stats.verdict import Verdict, for_tails, least_within
from syntrace.analysis.stimuli.measure import Measure

if TYPE_CHECKING:
    from syntrace.analysis.stats.item_test import ItemEvidence


@dataclass(frozen=True)
class GroupRequest:
    cohort: Cohort
    measure: Measure
    fits: Mapping[str, SourceMap]  # by participant


@dataclass(frozen=True, eq=False, kw_only=True)
class Group(Clusters, Verdict):
    least_p_items: float  # that the items and the shuffles allow

    @classmethod
    def fields_of(
        cls,
        settings: BrainSettings,
        clusters: Clusters,
        evidence: "ItemEvidence",
        over_items: ItemPass,
        tails: int = 1,
    ) -> dict[str, Any]:
        cluster_p, least_p = settings.group.cluster_p, float(for_tails(evidence.least_p, tails))
        notes = item_notes(settings, over_items.cohort, over_items.ids, evidence.items, least_p)
        return vars(clusters) | {
            "p_items": for_tails(least_within(clusters.labels, evidence.p), tails),
            "items": len(over_items.ids),
            "sets": over_items.cohort.count_sets(over_items.ids),
            "least_p_items": least_p,
            "cluster_p": cluster_p,
            "notes": [*clusters.notes, *notes],
        }


def _run(
    settings: BrainSettings, requests: Sequence[GroupRequest], threads: int, progress: Progress
) -> Iterator[Group]:
    """The requests share their cohort, and those with the same blanks a pass over its data."""
    cohort = requests[0].cohort
    passes: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, request in enumerate(requests):
        passes[cohort.items_of([request.measure])].append(index)
    found: dict[int, Group] = {}
    done = 0
    for (ids, indices), part in progress.each(list(passes.items())):
        own = [requests[index] for index in indices]
        flipped = [
            sign_flips(settings.group, MapsRequest(_once(each.fits), cohort.mesh), threads, bar)
            for each, bar in part.part(0, 0.15).each(own)
        ]
        over_items = ItemPass(settings, cohort, ids, threads)
        tests = [over_items.of_measure(each.measure) for each in own]
        evidence = over_items.run(tests, flipped[0], part.part(0.15, 1))
        for index, clusters, each in zip(indices, flipped, evidence, strict=True):
            found[index] = Group(**Group.fields_of(settings, clusters, each, over_items))
        while done in found:  # at once, so that a stopped run keeps it
            yield found.pop(done)
            done += 1


def _once(fits: Mapping[str, SourceMap]) -> Mapping[str, SourceMap]:
    """A copy that loads for itself, so that one measure's fits are let go before the next's."""
    return Deferred(fits.loaders) if isinstance(fits, Deferred) else fits


def _methods(settings: BrainSettings) -> str:
    return settings.test_methods(settings.shuffle_methods)


GROUP = Step("group", 2, Group, _run, _methods, remote=True, revised=NOW_OVER_ITEMS)
