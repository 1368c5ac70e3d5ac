"""Which units agreement depends on: each alone, the most important together, or a chosen group.

The results are stored, so they hold each unit by its number.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from typing import Self

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.agreement import AgreementScorer, Condition
from syntrace.analysis.models.language_model import (
    LanguageModel,
    Unit,
    numbered_units,
    unit_numbers,
)
from syntrace.analysis.stats.fitting import numberless

NUMBER_UNIT_LOSS = 0.10
# The least intact accuracy at which losing those points is losing agreement, and not luck.
ABOVE_CHANCE = 0.5 + NUMBER_UNIT_LOSS


@dataclass(frozen=True, eq=False)
class Sweep:
    units: np.ndarray
    conditions: tuple[Condition, ...]
    intact_accuracy: np.ndarray  # (conditions,)
    intact_margin: np.ndarray
    accuracy: np.ndarray  # (units, conditions), each unit ablated alone
    margin: np.ndarray
    item_margins: np.ndarray  # (1 + units, items), intact first; for the cumulative curve
    kinds: tuple[str, ...] = ("unit",)  # of the units that were swept
    by_margin: bool = False  # whether they are ranked by `margin_loss`
    # These are empty unless a screen picked the units: its estimate of every neuron's
    # `margin_loss`, (layers, neurons); and (items,) true for those that it used.
    attribution: np.ndarray = field(default_factory=partial(np.empty, (0, 0)))
    screened_on: np.ndarray = field(default_factory=partial(np.empty, 0, bool))

    @property
    def margin_loss(self) -> np.ndarray:
        """(units,) in nats, averaged over the conditions."""
        return np.nanmean(self.intact_margin - self.margin, axis=1)

    @property
    def worst_loss(self) -> np.ndarray:
        """(units,) the accuracy lost in the condition that loses most."""
        return _worst_loss(self.intact_accuracy, self.accuracy)

    @property
    def worst_condition(self) -> np.ndarray:
        """(units,) indices into `conditions`."""
        return np.nanargmax(self.intact_accuracy - self.accuracy, axis=1)

    @property
    def ranking(self) -> list[int]:
        """Unless `by_margin`, by worst loss of accuracy, and its many ties by that of margin."""
        if self.by_margin:
            return self.units[np.argsort(-self.margin_loss, kind="stable")].tolist()
        order = np.lexsort((-_worst_loss(self.intact_margin, self.margin), -self.worst_loss))
        return self.units[order].tolist()

    @property
    def number_units(self) -> list[int]:
        """Those whose loss costs over 10 points in a condition done above chance, worst first."""
        losses = (self.intact_accuracy - self.accuracy).round(12)
        costly = (losses[:, self.counts] > NUMBER_UNIT_LOSS).any(axis=1)
        found = set(self.units[costly].tolist())
        return [unit for unit in self.ranking if unit in found]

    @property
    def counts(self) -> np.ndarray:
        """(conditions,) true for those that can make a number unit."""
        return self.intact_accuracy >= ABOVE_CHANCE

    def among(self, kept: np.ndarray) -> Self:
        """With just the conditions that are true in `kept`. The items' margins stay whole."""
        names = "intact_accuracy", "intact_margin", "accuracy", "margin"
        parts = {name: getattr(self, name)[..., kept] for name in names}
        return replace(self, conditions=tuple(compress(self.conditions, kept)), **parts)


@dataclass(frozen=True, eq=False)
class Curve:
    """Row k is without the first k units, so row 0 is intact."""

    units: np.ndarray  # as ranked on the items that are not scored here
    conditions: tuple[Condition, ...]
    counts: np.ndarray  # (conditions,) items scored
    accuracy: np.ndarray  # (1 + units, conditions); NaN where no item is scored
    margin: np.ndarray

    @property
    def overall(self) -> np.ndarray:
        """(1 + units,) the accuracy over all items scored."""
        return np.nan_to_num(self.accuracy) @ self.counts / self.counts.sum()

    @property
    def lost(self) -> np.ndarray:
        """(units,) the harm done by the first 1, 2 ... of them."""
        return self.overall[0] - self.overall[1:]

    @property
    def enough(self) -> int:
        """How few of the units do nine tenths of the most harm that is done."""
        lost = self.lost
        return 1 + int(np.argmax(lost >= 0.9 * lost.max())) if lost.max() > 0 else len(lost)


@dataclass(frozen=True, eq=False)
class AgainstRandom:
    """One score, which harm lowers."""

    intact: np.ndarray  # (conditions,)
    own: np.ndarray  # (conditions,) without the group
    random: np.ndarray  # (groups, conditions)

    @property
    def p(self) -> np.ndarray:
        """(conditions,) how often a random group does at least as much harm; never zero."""
        return (1 + (self.random <= self.own).sum(axis=0)) / (1 + len(self.random))

    @property
    def random_range(self) -> np.ndarray:
        """(3, conditions) the 2.5th, 50th and 97.5th centile of the random groups."""
        return np.quantile(self.random, [0.025, 0.5, 0.975], axis=0)

    @property
    def corrected_p(self) -> np.ndarray:
        """(conditions,) how often a group has as small a p in any condition (Westfall-Young)."""
        groups = np.vstack([self.own, self.random])
        ranks = np.array([np.searchsorted(np.sort(own), own, "right") for own in groups.T])
        return (ranks.min(axis=0) <= ranks[:, :1]).mean(axis=1)


@dataclass(frozen=True, eq=False)
class GroupTest:
    units: np.ndarray
    conditions: tuple[Condition, ...]
    intact_accuracy: np.ndarray  # (conditions,)
    accuracy: np.ndarray  # (conditions,) without the group
    random_units: np.ndarray  # (groups, size)
    random_accuracy: np.ndarray  # (groups, conditions)
    # (2 + groups, conditions): intact, without the group, and without each random one. It is empty
    # unless the model's units are ranked by the margin.
    margins: np.ndarray = field(default_factory=partial(np.empty, (0, 0)))

    @property
    def scores(self) -> dict[str, AgainstRandom]:
        """Of "accuracy", after that of "margin" if it was tested."""
        found = {}
        if self.margins.size:
            found["margin"] = AgainstRandom(self.margins[0], self.margins[1], self.margins[2:])
        found["accuracy"] = AgainstRandom(self.intact_accuracy, self.accuracy, self.random_accuracy)
        return found

    @property
    def p(self) -> np.ndarray:
        """Of accuracy."""
        return self.scores["accuracy"].p

    @property
    def corrected_p(self) -> np.ndarray:
        """Of accuracy."""
        return self.scores["accuracy"].corrected_p


def sweep(
    scorer: AgreementScorer,
    units: Sequence[Unit] | None,
    threads: int,
    progress: Progress,
    off: Sequence[Unit] = (),
) -> Sweep:
    """Ablates each of the units in turn; by default, all of an LSTM's, or a transformer's heads.

    Those that are `off` are so throughout, and in what counts as intact.
    """
    model = scorer.model
    if units is None:
        units = numbered_units(model, model.numbers(model.units[0].kind))
    chosen = list(dict.fromkeys(units))
    progress.update(0, "Ablating each unit")
    groups = [tuple(off), *(tuple(dict.fromkeys((*off, unit))) for unit in chosen)]
    margins = scorer.prepared.margins(groups, threads, progress)
    swept = _summary(scorer, np.array(unit_numbers(chosen), int), margins)
    return replace(swept, kinds=tuple(dict.fromkeys(unit.kind for unit in chosen)))


def cumulative_curve(
    scorer: AgreementScorer, swept: Sweep, most: int, seed: int, threads: int, progress: Progress
) -> Curve:
    """Removes the top 0, 1 ... `most` units. Ranking and scoring on the same items flatters."""
    ranks = swept.screened_on if swept.screened_on.size else ranking_half(scorer, seed)
    if ranks.all():
        raise InputError(
            "The curve ranks units on some items and scores them on others, but all items begin "
            "with the same words. Add items."
        )
    order = _summary(scorer, swept.units, swept.item_margins, ranks).ranking[:most]
    progress.update(0, "Removing the top units")
    top = numbered_units(scorer.model, order)
    margins = scorer.prepared.margins([top[:k] for k in range(len(order) + 1)], threads, progress)
    return Curve(
        np.array(order, int),
        scorer.conditions,
        np.bincount(scorer.condition_of[~ranks], minlength=len(scorer.conditions)),
        scorer.by_condition(margins > 0, ~ranks),
        scorer.by_condition(margins, ~ranks),
    )


def ranking_half(scorer: AgreementScorer, seed: int) -> np.ndarray:
    """(items,) true for about half of each condition. Items that share a context stay together,
    whatever the numbers of its words.
    """
    unknown = set(scorer.unknown_words)

    def read(words: Sequence[str]) -> tuple[str, ...]:
        return tuple(numberless("<unk>" if word in unknown else word) for word in words)

    # The lesser of two prefixes, so that an item stays with its mirror image.
    contexts = [min(read(i.context), read(i.wrong_context or i.context)) for i in scorer.items]
    shuffled = np.random.default_rng(seed).permutation(len(contexts))
    ranks: dict[tuple[str, ...], bool] = {}
    for item in shuffled[np.argsort(scorer.condition_of[shuffled], kind="stable")]:
        ranks.setdefault(contexts[item], len(ranks) % 2 == 0)
    return np.array([ranks[context] for context in contexts])


def against_random_groups(
    scorer: AgreementScorer,
    units: Sequence[Unit],
    groups: int,
    seed: int,
    threads: int,
    progress: Progress,
    among: np.ndarray | None = None,
) -> GroupTest:
    """`among` is true for the items to score, such as those that did not choose the units."""
    scored = np.unique(scorer.condition_of if among is None else scorer.condition_of[among])
    if not scored.size:
        raise InputError("No item is held out, since all begin with the same words. Add items.")
    if not (chosen := sorted(set(unit_numbers(units)))):
        raise InputError("No units are chosen. Choose the group to test.")
    drawn = _random_groups(scorer.model, chosen, groups, seed)
    lesions = [(), tuple(chosen), *map(tuple, drawn)]
    row_of = {lesion: row for row, lesion in enumerate(dict.fromkeys(lesions))}
    progress.update(0, "Ablating random groups")
    distinct = [numbered_units(scorer.model, lesion) for lesion in row_of]
    margins = scorer.prepared.margins(distinct, threads, progress)
    rows = [row_of[lesion] for lesion in lesions]
    accuracy, margin = (
        scorer.by_condition(v, among)[rows][:, scored] for v in (margins > 0, margins)
    )
    conditions = tuple(scorer.conditions[at] for at in scored.tolist())
    test = GroupTest(
        np.array(chosen), conditions, accuracy[0], accuracy[1], np.array(drawn), accuracy[2:]
    )
    if scorer.model.ranks_by_margin:
        return replace(test, margins=margin)
    return test


def _random_groups(
    model: LanguageModel, chosen: Sequence[int], groups: int, seed: int
) -> list[list[int]]:
    """Each has as many of each kind, drawn from all of that kind, the chosen ones among them."""
    random, counts = (
        np.random.default_rng(seed),
        Counter(u.kind for u in numbered_units(model, chosen)),
    )
    pools = [(model.numbers(kind), count) for kind, count in counts.items()]
    return [
        sorted(pool[at] for pool, n in pools for at in random.choice(len(pool), n, replace=False))
        for _ in range(groups)
    ]


def _summary(
    scorer: AgreementScorer, units: np.ndarray, margins: np.ndarray, among: np.ndarray | None = None
) -> Sweep:
    accuracy, margin = scorer.by_condition(margins > 0, among), scorer.by_condition(margins, among)
    parts = accuracy[0], margin[0], accuracy[1:], margin[1:], margins
    return Sweep(units, scorer.conditions, *parts, by_margin=scorer.model.ranks_by_margin)


def _worst_loss(intact: np.ndarray, ablated: np.ndarray) -> np.ndarray:
    # Rounded, or 0.8 - 0.7 would be more than 10 points and equal losses would not tie.
    return np.nanmax(intact - ablated, axis=1).round(12)
