"""Every unit's mean and spread over the words of a set of sentences, by condition."""

from dataclasses import dataclass

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.activity import SIGNALS, Signal, record
from syntrace.analysis.models.lstm.model import Lstm
from syntrace.analysis.models.lstm.recurrence import Lesion
from syntrace.analysis.stimuli.sets import AgreementSet

_SENTENCES_AT_ONCE = 250


@dataclass(frozen=True, eq=False)
class Traces:
    conditions: tuple[str, ...]
    counts: tuple[int, ...]
    mean: np.ndarray  # (conditions, signals, words, units)
    deviation: np.ndarray  # across sentences; 0 for a single one

    def of(self, condition: str, signal: Signal, unit: int) -> tuple[np.ndarray, np.ndarray]:
        place = np.s_[self.conditions.index(condition), SIGNALS.index(signal), :, unit - 1]
        return self.mean[place], self.deviation[place]


def mean_traces(model: Lstm, items: AgreementSet, ablated: Lesion, progress: Progress) -> Traces:
    """The items must be aligned."""
    sentences: dict[str, list[tuple[str, ...]]] = {}
    for item, sentence in zip(items.items, items.sentences, strict=True):
        sentences.setdefault(item.condition, []).append(sentence)
    means, deviations = [], []
    for group, part in progress.each(list(sentences.values())):
        count = len(group)
        ordered = sorted(group)  # so that a chunk shares more prefixes
        sums = np.zeros((2, len(SIGNALS), len(group[0]), len(model.units)))
        for first, bar in part.each(range(0, count, _SENTENCES_AT_ONCE)):
            chunk = ordered[first : first + _SENTENCES_AT_ONCE]
            activity = record(model.network, chunk, model.warm_up, bar, ablated)
            for index, signal in enumerate(SIGNALS):
                values = activity[signal].astype(np.float64)
                sums[:, index] += values.sum(axis=0), np.square(values).sum(axis=0)
        means.append(sums[0] / count)
        squares = np.maximum(sums[1] - count * means[-1] ** 2, 0)
        deviations.append(np.sqrt(squares / max(count - 1, 1)))
    counts = tuple(map(len, sentences.values()))
    return Traces(tuple(sentences), counts, np.array(means), np.array(deviations))
