"""Does the model prefer the verb that agrees with its subject?"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.models.language_model import LanguageModel, Unit
from syntrace.analysis.stats.fitting import numbered
from syntrace.analysis.stimuli.agreement_items import AgreementItem

_Z_95 = 1.959963984540054


class Condition(NamedTuple):
    task: str
    name: str


@dataclass(frozen=True)
class ConditionScore:
    task: str
    condition: str
    n: int
    accuracy: float
    low: float  # Wilson's 95% interval
    high: float
    margin: float  # mean of log p(correct) - log p(wrong)


class AgreementScorer:
    """Items made ready to be scored under any lesion. Several threads may use one at once."""

    def __init__(
        self, model: LanguageModel, items: Sequence[AgreementItem], progress: Progress | None = None
    ) -> None:
        self.model = model
        self.unknown_verbs = model.unknown(chain.from_iterable(map(_deciding, items)))
        unknown = set(self.unknown_verbs)
        self.items = tuple(i for i in items if unknown.isdisjoint(_deciding(i)))
        self.left_out = tuple(i for i in items if not unknown.isdisjoint(_deciding(i)))
        if not items:
            raise InputError("There are no agreement items. Generate or import some.")
        if not self.items:
            raise InputError(
                f"No item can be scored: {model.name} lacks a verb form of each, or a word in "
                f"which its prefixes differ ({listed(self.unknown_verbs)}). Use other words, or "
                "check the vocabulary."
            )
        self.unknown_words = model.unknown(
            w for i in self.items for w in (*i.context, *i.wrong_context)
        )
        named = [Condition(item.task, item.condition) for item in self.items]
        self.conditions = tuple(dict.fromkeys(named))
        self.condition_of = numbered(named)
        self.prepared = model.prepare(self.items, progress or Progress())

    def warnings(self) -> list[str]:
        """What the user should know about these items, such as words outside the vocabulary."""
        notes = []
        if self.left_out:
            what = "a verb form"
            if any(item.wrong_context for item in self.left_out):
                what += ", or a word in which two prefixes differ,"
            notes.append(
                f"{counted(len(self.left_out), 'item')} left out for {what} that the model does "
                f"not know: {listed(self.unknown_verbs)}."
            )
        in_warm_up = self.model.unknown(self.model.warm_up)
        for words, place in ((self.unknown_words, "items"), (in_warm_up, "warm-up")):
            if words:
                count = counted(len(words), "unknown word")
                notes.append(f"{count} in the {place} read as <unk>: {listed(words)}.")
        return [*notes, *self.prepared.notes]

    def margins(
        self, ablated: Collection[Unit] = (), progress: Progress | None = None, threads: int = 1
    ) -> np.ndarray:
        """(items,) log p(correct) - log p(wrong). An item scores where this is above zero."""
        return self.prepared.margins([ablated], threads, progress or Progress())[0]

    def by_condition(self, values: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        """(..., conditions) means of (..., items) values; NaN where `among` marks no item."""
        means = np.full((*values.shape[:-1], len(self.conditions)), np.nan)
        for column in range(len(self.conditions)):
            chosen = (self.condition_of == column) & (True if among is None else among)
            if chosen.any():
                means[..., column] = values[..., chosen].mean(axis=-1, dtype=np.float64)
        return means

    def scores(self, margins: np.ndarray) -> list[ConditionScore]:
        columns = zip(
            self.conditions,
            np.bincount(self.condition_of).tolist(),
            self.by_condition(margins > 0).tolist(),
            self.by_condition(margins).tolist(),
            strict=True,
        )
        return [
            ConditionScore(*condition, n, accuracy, *wilson_interval(accuracy, n), margin)
            for condition, n, accuracy, margin in columns
        ]


def _deciding(item: AgreementItem) -> list[str]:
    """The words that make the contrast. Read as <unk>, they would make another one, or none."""
    differing = {*item.context} ^ {*item.wrong_context} if item.wrong_context else ()
    return [item.correct, item.wrong, *sorted(differing)]


def wilson_interval(share: float, n: int) -> tuple[float, float]:
    """The 95% interval of a proportion; unlike the normal one, it has a width at 0 and 1."""
    prior = _Z_95**2 / n
    centre = (share + prior / 2) / (1 + prior)
    half = math.sqrt(prior * share * (1 - share) + prior**2 / 4) / (1 + prior)
    # Rounding must not leave the share outside its own interval.
    return max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half))
