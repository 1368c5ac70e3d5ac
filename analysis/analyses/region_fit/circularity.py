"""Whether a region may have been chosen from the very data that it is tested on."""

import numpy as np

from syntrace.analysis.analyses.region_fit.step import RegionChoice
from syntrace.analysis.core.wording import listed
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.results import group_task, space_of
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_HARM = "its fits, noise ceiling and p are too optimistic, and only describe the data"


def circularity_mark(choice: RegionChoice, warning: str) -> str:
    """The warning in short, for a figure's title and a table's rows."""
    if choice.from_clusters:
        return "circular"
    return "circular if chosen by these data" if warning else ""


def circularity(
    store: ResultStore, standing: StudyStatus, choice: RegionChoice, vertices: np.ndarray
) -> str:
    """A warning, or nothing. Only the user knows why an atlas's region was chosen."""
    if choice.from_clusters:
        return (
            "This region was chosen from the same data, so its fits and noise ceiling are too high."
        )
    space, reaching = space_of(standing, choice.epoch), []
    for effect in standing.study.tests:
        task = group_task(standing, effect) if effect.epoch == choice.epoch else None
        record = standing.status[task].record if task else None
        if task and record and record.values.get("mesh") == space.digest:
            group: Group = store.read(record.key, task.step.result)
            inside = group.inside.any(axis=1)
            reached = space.centre_of(space.sources_of(group, effect.name)[inside])
            if np.isin(reached, vertices).any():
                reaching.append(f'"{effect.measure}"')
    if not reaching:
        return ""
    return (
        f"A cluster of {listed(reaching, 2)} reaches this region in the same data. If it was "
        f"chosen after seeing that, {_HARM}."
    )
