"""What something adds to held-out prediction, with its verdict over participants and segments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
from syntrace.analysis.effects.sign_flips import cluster_means, cohens_d
from syntrace.analysis.effects.slopes import Slopes
from syntrace.analysis.effects.two_way import cluster_fields, flipping
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stats.regression import Estimate
from syntrace.analysis.stats.verdict import too_few_flips


@dataclass(frozen=True, eq=False, kw_only=True)
class Gains(Slopes):
    """`sets` counts the segments. Only a gain above zero can be significant."""

    signed: ClassVar[bool] = False
    set_noun: str = "segment"  # or "set", where the items are sentences

    @property
    def scope(self) -> str:
        people, segments = len(self.participants), counted(self.sets, self.set_noun)
        if people == 1:
            return f"one participant's {segments}"
        return f"{counted(people, 'participant')} and {segments}"

    @property
    def further_columns(self) -> dict[str, str]:
        over = "one participant's" if self.marks else "participants and"
        return {"unit": self.unit, "tested_over": f"{over} {self.set_noun}s"}


def tested_gains(
    gains: Estimate,
    space: Space,
    vertices: np.ndarray,
    participants: Sequence[str],
    settings: tuple[GroupSettings, ItemSettings],
    notes: Sequence[str],
    threads: int,
    progress: Progress,
    noun: str = "segment",
) -> dict[str, Any]:
    """The fields of `Gains` that follow from a `SegmentTable`'s estimate.

    The caller adds start_ms, step_ms, simulated, items, trials, quantity and unit.
    """
    from syntrace.analysis.stats.gains import gain_test

    assert gains.sets
    (group, over_items), segments = settings, len(gains.sets.values)
    progress.update(0, "Cluster test")
    how = flipping(group, over_items, threads)
    test = gain_test(gains, space.adjacency(vertices) if len(vertices) > 1 else None, how, progress)
    notes = list(notes)
    if untested := int(np.isnan(gains.t).sum()):
        notes.append(f"Left out {counted(untested, 'point')} that are NaN or never vary.")
    if test.participant_flips:
        notes.append(too_few_flips(test.participant_flips, len(participants), group.cluster_p))
    least_p = (2 if test.set_flips == 2**segments else 1) / test.set_flips
    if least_p >= group.cluster_p:
        remedy = f"{noun}s" if test.set_flips == 2**segments else "shuffles"
        notes.append(
            f"With {counted(segments, noun)} in {counted(test.set_flips, 'flip')}, no cluster "
            f"can reach p < {group.cluster_p:g} over {noun}s; that takes more {remedy}."
        )
    means = cluster_means(gains.slopes, test.labels)
    return {
        **space.stored(vertices),
        "values": gains.t,
        "mesh": space.digest,
        "participants": list(participants),
        **cluster_fields(test, group),
        "least_p_items": least_p,
        "effect_sizes": means.mean(axis=0),
        "cohens_d": cohens_d(means) if len(participants) > 1 else test.masses * np.nan,
        "notes": [*filter(None, notes)],
        "sets": segments,
        "set_noun": noun,
        "basis": "items",
        "estimates": gains.values,
        "se": gains.se,
        "margin": gains.margin.astype(np.float32),
        "df": float(gains.df),
        "each": gains.slopes.astype(np.float32),
    }


def gain_methods(
    group: GroupSettings, items: ItemSettings, *, one_participant: bool, noun: str = "segment"
) -> str:
    """The test, for a methods section."""
    flips = [f"up to {items.shuffles:,} of {noun}s (seed {items.seed})"]
    variance = f"There was one participant, so the mean gain's t was over that person's {noun}s."
    if not one_participant:
        flips.insert(0, f"up to {group.permutations:,} of participants (seed {group.seed})")
        variance = (
            f"The mean gain's t used the two-way variance over participants and {noun}s (Cameron, "
            "Gelbach and Miller 2011)."
        )
    return (
        f"{variance} The variance over {noun}s was enlarged, by at most 2, for the training data "
        f"that they share (Nadeau and Bengio 2003). Points whose one-tailed t passed p < "
        f"{group.vertex_p:g} were joined with their neighbours. Each cluster's summed t was "
        "compared with the largest under sign flips (a wild bootstrap; Cameron, Gelbach and Miller "
        f"2008): {' and '.join(flips)}. {'Its' if one_participant else 'The larger'} p had to be "
        f"below {group.cluster_p:g}."
    )
