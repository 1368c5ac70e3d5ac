"""RDMs to look at: the models', how alike they are, and one patch's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import cast

import numpy as np

from syntrace.analysis.analyses.rsa.cohorts import searchlight_of
from syntrace.analysis.analyses.rsa.recorded import Recorded, read_recorded
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.analyses.rsa.sources import heard_words
from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.analyses.rsa.step import FitRequest
from syntrace.analysis.analyses.rsa.tasks import sources_in_use
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.rdm import model_rdm
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.stimuli.word_ids import item_and_position
from syntrace.analysis.study.enrolment import compared_people
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import MeasureSource, Task

TWINS = "Nearly the same, so the brain can hardly tell them apart"
_NEARLY_THE_SAME = 0.9  # Spearman's ρ between two models' RDMs


def fit_label(controlled: bool) -> str:
    return "Partial Spearman ρ" if controlled else "Spearman ρ"


def compared_items(standing: StudyStatus) -> list[Item]:
    """The analysed items. Where trials are words, each of those stands as an item."""
    items, people = standing.study.sentences, compared_people(standing.study, standing.enrolments)
    if any(person.recording.story for person in people):
        items = standing.study.items.analysed()
    if not (heard := heard_words(people)):
        return list(items)
    row_of = {item.id: row for row, item in enumerate(items)}
    places = sorted((row_of[item], at, w) for w in heard for item, at in [item_and_position(w)])
    words = [Item(word, condition=items[row].condition) for row, _, word in places]
    return words if all(person.match.by_word for person in people) else [*items, *words]


def by_condition(standing: StudyStatus) -> list[Item]:
    """In the order that RDMs are drawn in."""
    return sorted(compared_items(standing), key=lambda item: item.condition)


def square_model(measure: Measure, ids: Sequence[str]) -> np.ndarray:
    """(items, items) in that order; NaN for items with no value."""
    filled = measure.filled()
    own = [item for item in ids if item in filled]
    return _placed(model_rdm(measure.of(own)), own, ids)


def rank_correlation(one: np.ndarray, other: np.ndarray) -> float:
    """Spearman's ρ of two square RDMs, over the pairs that both have."""
    from scipy.stats import rankdata

    both = np.triu(np.isfinite(one + other), 1)
    if not both.any() or np.ptp(one[both]) == 0 or np.ptp(other[both]) == 0:
        return np.nan
    return float(np.corrcoef(rankdata(one[both]), rankdata(other[both]))[0, 1])


@dataclass(frozen=True, eq=False)
class ModelRdms:
    """The RDMs themselves are large, so `square_model` makes each as it is wanted."""

    measures: dict[str, Measure]
    correlations: np.ndarray  # (measures, measures): Spearman's ρ

    @property
    def near_twins(self) -> list[tuple[str, str, float]]:
        """The most alike first."""
        names, table = list(self.measures), self.correlations
        pairs = np.argwhere(np.triu(np.abs(table) >= _NEARLY_THE_SAME, 1))
        found = [(names[one], names[other], float(table[one, other])) for one, other in pairs]
        return sorted(found, key=lambda twins: -abs(twins[2]))


def current_sources(
    standing: StudyStatus[RsaStudy], store: ResultStore
) -> dict[str, MeasureSource]:
    """Of the tested measures and the controls that are computed."""
    done = {task.key for task, status in standing.status.items() if status.state == "current"}
    sources = sources_in_use(standing.study, store, standing.enrolments).items()
    return {n: s for n, s in sources if s.load and all(task.key in done for task in s.needs)}


def model_rdms(
    sources: dict[str, MeasureSource], ids: Sequence[str], progress: Progress
) -> ModelRdms:
    measures = {}
    for name, source in sources.items():
        if not source.load:
            raise InputError(source.problem)
        measures[name] = source.load()
    table, each = np.eye(len(measures)), list(measures.values())
    for (one, other), _ in progress.each(list(combinations(range(len(each)), 2))):
        rdms = (square_model(each[index], ids) for index in (one, other))
        table[one, other] = table[other, one] = rank_correlation(*rdms)
    return ModelRdms(measures, table)


@dataclass(frozen=True, eq=False)
class PatchPatterns:
    """One participant's patch over the epoch, normalised just as the searchlight has it."""

    ids: Sequence[str]
    values: np.ndarray  # (items, sources, samples)
    radius: int
    start_ms: float
    step_ms: float

    def nearest_time(self, time_ms: float) -> float:
        """That has a whole window around it."""
        steps = round((time_ms - self.start_ms) / self.step_ms)
        last = self.values.shape[2] - 2 * self.radius - 1
        return round(self.start_ms + self.step_ms * min(max(steps, 0), last), 3)

    def rdm(self, time_ms: float, ids: Sequence[str]) -> np.ndarray:
        """(items, items) of 1 - Pearson in that order; NaN for what the participant lacks."""
        from scipy.spatial.distance import pdist

        first, window = round((time_ms - self.start_ms) / self.step_ms), 2 * self.radius + 1
        if not 0 <= first <= self.values.shape[2] - window or not self.values.size:
            return np.full((len(ids), len(ids)), np.nan)
        patterns = self.values[:, :, first : first + window].reshape(len(self.ids), -1)
        return _placed(pdist(patterns, "correlation"), self.ids, ids)


def read_patches(
    standing: StudyStatus[RsaStudy],
    fits: Sequence[Task],
    vertex: int,
    progress: Progress,
    kept: Memo[Recorded] | None = None,
) -> list[PatchPatterns]:
    """From the recordings behind those fits. `kept` holds the last one for the next call."""
    settings, kept, patches = searchlight_of(standing), kept or Memo(), []
    for task, part in progress.each(fits):
        if task.problem:  # a fit stays current while its recording's drive is away
            raise InputError(task.problem)
        request = cast(FitRequest, task.request())
        key = settings, task.inputs["the recording"], task.inputs["the matched items"]
        read = partial(read_recorded, settings, request.participant, part)
        recorded = kept.get((*key, request.participant.space), read, part)
        patches.append(patch_patterns(settings, request, recorded, vertex))
    return list(filter(None, patches))


def patch_patterns(
    settings: SearchlightSettings, request: FitRequest, recorded: Recorded, vertex: int
) -> PatchPatterns | None:
    """None if the participant has no usable source at that mesh vertex."""
    from syntrace.analysis.stats.searchlight import normalised

    used = recorded.only(recorded.shared_by([request.measure, *request.controls]))
    if not len(centre := np.flatnonzero(used.centres == vertex)):
        return None
    values = normalised(used.data[:, used.patches[centre].indices], settings.noise)
    step_ms = request.participant.contents.step_ms
    return PatchPatterns(used.ids, values, used.radius, used.start_ms, step_ms)


def mean_rdm(patches: Sequence[PatchPatterns], time_ms: float, ids: Sequence[str]) -> np.ndarray:
    """(items, items): each pair's mean over the participants who have it."""
    total, count = np.zeros((2, len(ids), len(ids)))
    for patch in patches:
        rdm = patch.rdm(time_ms, ids)
        total += np.nan_to_num(rdm)
        count += np.isfinite(rdm)
    return total / np.where(count, count, np.nan)


def _placed(condensed: np.ndarray, own: Sequence[str], ids: Sequence[str]) -> np.ndarray:
    from scipy.spatial.distance import squareform

    row_of = {item: row for row, item in enumerate(own)}
    rows = [row_of.get(item, -1) for item in ids]
    square = squareform(condensed, checks=False) if own else np.empty((0, 0))
    return np.pad(square, (0, 1), constant_values=np.nan)[np.ix_(rows, rows)]
