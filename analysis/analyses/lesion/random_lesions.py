"""Random lesions to set a chosen one against."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, combinations, product

import numpy as np

from syntrace.analysis.models.lstm.network import Network


def matched_lesions(
    network: Network, units: Sequence[int], count: int, seed: int
) -> list[tuple[int, ...]]:
    """Distinct groups of other units, with as many from each layer; all, if there are no more."""
    sizes = sorted(Counter(network.unit_place(unit)[0] for unit in units).items())
    pools = [(sorted({*network.layer_units(layer)} - {*units}), size) for layer, size in sizes]
    if math.prod(math.comb(len(pool), size) for pool, size in pools) <= count:
        every = product(*(combinations(pool, size) for pool, size in pools))
        return [tuple(chain.from_iterable(parts)) for parts in every]
    random, drawn = np.random.default_rng(seed), dict[tuple[int, ...], None]()
    while len(drawn) < count:
        parts = (sorted(random.choice(pool, size, replace=False).tolist()) for pool, size in pools)
        drawn[tuple(chain.from_iterable(parts))] = None
    return list(drawn)
