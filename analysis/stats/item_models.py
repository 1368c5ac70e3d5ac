"""A measure's RDM under other choices of items, each as a direction to multiply mean ranks by."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import squareform

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import spread
from syntrace.analysis.stats.control_products import BeyondControls
from syntrace.analysis.stats.fitting import numbered
from syntrace.analysis.stats.rdm import rdm_to_rank
from syntrace.analysis.stats.residuals import VectorsGiven, categories_given, orders_given
from syntrace.analysis.stats.shuffles import shuffles_of
from syntrace.analysis.stats.spearman import RankedModels, centred_ranks

MOST_PARTS = 100  # of a jackknife; beyond it, sets are left out several at a time
_VARIANTS_AT_ONCE, _VALUES_AT_ONCE = 250, 2**23
_PRODUCTS_AT_ONCE = 4 * 10**9  # between two looks at Cancel
_SAME_DIRECTION = 1 - 1e-5


@dataclass(frozen=True, eq=False)
class ItemDesign:
    """The items of the mean ranks, in their order."""

    sets: Sequence[str]
    controls: Sequence[np.ndarray] = ()  # each (items,) or (items, k)

    @cached_property
    def numbers(self) -> np.ndarray:
        return numbered(self.sets)

    def ranked_controls(self, rows: np.ndarray) -> RankedModels:
        """Being of one set is a control too: such items are alike in the brain for many reasons."""
        rdms = [rdm_to_rank(control[rows]) for control in self.controls]
        if (apart := rdm_to_rank(self.numbers[rows]) > 0).any() and not apart.all():
            rdms.append(apart)
        return RankedModels(np.empty((0, 0)), np.array(rdms, float), len(rows))

    def pairs_among(self, rows: np.ndarray) -> np.ndarray:
        """The places of those rising rows' pairs in a condensed RDM of all the items."""
        first, second = (rows[side].astype(np.int64) for side in np.triu_indices(len(rows), 1))
        return np.asarray(first * (2 * len(self.sets) - first - 3) // 2 + second - 1)


class Variants(ABC):
    """Made a few at a time, since with many items they would not fit in memory."""

    count: int

    @abstractmethod
    def fill(self, variant: int, direction: np.ndarray) -> None:
        """Write into (pairs,) zeros."""

    def fits(self, ranks: np.ndarray, threads: int, progress: Progress) -> np.ndarray:
        """float32 (variants, ...), from (..., pairs) mean ranks."""
        flat, pairs = ranks.reshape(-1, ranks.shape[-1]), ranks.shape[-1]
        fits = np.empty((self.count, len(flat)), np.float32)
        size = max(1, min(_VARIANTS_AT_ONCE, _VALUES_AT_ONCE // pairs))
        points = max(1, _PRODUCTS_AT_ONCE // (size * pairs))

        def multiply(first: int) -> None:
            directions = np.zeros((min(size, self.count - first), pairs), np.float32)
            for variant, direction in enumerate(directions, first):
                progress.check()
                self.fill(variant, direction)
            for start in range(0, len(flat), points):
                progress.check()
                some = slice(start, start + points)
                fits[first : first + size, some] = directions @ flat[some].T

        spread(multiply, range(0, self.count, size), threads, progress)
        return fits.reshape(self.count, *ranks.shape[:-1])


class Shuffled(Variants):
    """The observed order, and then shuffles of what the controls leave of the measure."""

    def __init__(self, values: np.ndarray, design: ItemDesign, count: int, seed: int) -> None:
        shuffles = shuffles_of(design.sets, count, seed)
        kept, self._orders = shuffles.kept, shuffles.orders
        self.count, self.items = count, len(kept)
        self._pairs = slice(None) if len(kept) == len(values) else design.pairs_among(kept)
        self._values, ranked = _narrow(values[kept]), design.ranked_controls(kept)
        self._direction: Callable[[np.ndarray], np.ndarray] = ranked.direction_of_ranks
        self._vectors: VectorsGiven | None = None
        if controls := [control[kept] for control in design.controls]:
            sets = numbered([design.sets[row] for row in kept])
            if values.ndim == 1:
                self._orders = orders_given(self._values, controls, sets, self._orders)
            elif np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all():
                self._orders = categories_given(values[kept], controls, sets, self._orders)
            else:
                self._vectors = VectorsGiven(
                    values[kept].astype(float), controls, sets, self._orders
                )
                rdms = ranked.ranks[:, : len(kept) * (len(kept) - 1) // 2]
                self._direction = BeyondControls(self._vectors.basis, rdms).direction
        ranks = centred_ranks(rdm_to_rank(self._values))
        self._observed, self._ranks = self._direction(ranks), squareform(ranks)
        self._unchanged: set[int] = set()

    @property
    def least_p(self) -> float:
        """Once `fits` has run: the share of the orders that leave the RDM as it is."""
        return len(self._unchanged) / self.count if self._observed.any() else 1.0

    def fill(self, variant: int, direction: np.ndarray) -> None:
        order = self._orders[variant]
        if self._vectors:
            ranks = centred_ranks(rdm_to_rank(self._vectors.under(order)))
        else:  # ranks move with their items
            ranks = squareform(self._ranks.take(order, 0).take(order, 1), checks=False)
        own = self._direction(ranks)
        if own @ self._observed > _SAME_DIRECTION:
            self._unchanged.add(variant)
        direction[self._pairs] = own


class Jackknifed(Variants):
    """One measure's fit less another's: on all items, and then without each set in turn."""

    def __init__(self, one: np.ndarray, other: np.ndarray, design: ItemDesign, seed: int) -> None:
        sets = design.numbers
        self._parts = np.random.default_rng(seed).permutation(sets.max() + 1)[sets] % MOST_PARTS
        self._rdms = [rdm_to_rank(values) for values in (one, other)]
        self._design, self.count = design, self._parts.max() + 2

    def fill(self, variant: int, direction: np.ndarray) -> None:
        rows = np.flatnonzero(self._parts != variant - 1)
        if len(rows) < 3:
            return
        pairs, controls = self._design.pairs_among(rows), self._design.ranked_controls(rows)
        one, other = (controls.direction(rdm[pairs]) for rdm in self._rdms)
        # The mean ranks have their length over all pairs, and fewer pairs hold less of it.
        direction[pairs] = (one - other) * np.sqrt(len(direction) / len(pairs))


def _narrow(values: np.ndarray) -> np.ndarray:
    """With the same angles, and no more columns than there are items."""
    values = np.asarray(values, np.float64)
    wide = values.ndim > 1 and values.shape[1] > len(values)
    return np.linalg.qr(values.T).R.T if wide else values
