"""The verdict on a measure: its clusters, tested over participants and over items."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from syntrace.analysis.analyses.rsa.cohort import Cohort
from syntrace.analysis.analyses.rsa.item_test import ItemPass
from syntrace.analysis.analyses.rsa.settings import BrainSettings
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.group_settings import NOW_OVER_ITEMS
from syntrace.analysis.effects.sign_flips import MapsRequest, sign_flips
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.stimuli.measure import Measure


@dataclass(frozen=True)
class GroupRequest:
    cohort: Cohort
    measure: Measure
    fits: Mapping[str, SourceMap]  # by participant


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
            sign_flips(settings.group, MapsRequest(each.fits, cohort.space), threads, bar)
            for each, bar in part.part(0, 0.15).each(own)
        ]
        over_items = ItemPass(settings, cohort, ids, threads)
        tests = [over_items.of_measure(each.measure) for each in own]
        evidence = over_items.run(tests, flipped[0], part.part(0.15, 1))
        for index, clusters, each in zip(indices, flipped, evidence, strict=True):
            found[index] = Group(**over_items.verdict_fields(clusters, each))
        while done in found:  # at once, so that a stopped run keeps it
            yield found.pop(done)
            done += 1


def _methods(settings: BrainSettings) -> str:
    return settings.test_methods(settings.shuffle_methods)


GROUP = Step(
    "group", 2, Group, _run, _methods, remote=True, revised=NOW_OVER_ITEMS, title="Group test"
)
