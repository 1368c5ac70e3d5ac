"""Between a study's settings, the test over participants and sets, and its stored result."""

from typing import TYPE_CHECKING, Any

from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings

if TYPE_CHECKING:
    from syntrace.analysis.stats.regression_clusters import Flipping, TwoWayTest


def flipping(group: GroupSettings, items: ItemSettings, threads: int) -> "Flipping":
    from syntrace.analysis.stats.regression_clusters import Flipping

    counts = group.permutations, items.shuffles
    return Flipping(group.vertex_p, *counts, group.seed, items.seed, threads)


def cluster_fields(test: "TwoWayTest", group: GroupSettings) -> dict[str, Any]:
    """The fields of `Group` that the test gives."""
    return {
        "threshold": test.threshold,
        "labellings": test.participant_flips,
        "labels": test.labels,
        "masses": test.masses,
        "p_participants": test.p_participants,
        "p_items": test.p_sets,
        "cluster_p": group.cluster_p,
    }
