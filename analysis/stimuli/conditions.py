"""Splitting items by condition, alike in every plot."""

from collections.abc import Sequence

import numpy as np

MOST_CONDITIONS = 6  # no more colours can be told apart


def conditions_of(own: Sequence[str], among: Sequence[str] = ()) -> dict[str, np.ndarray]:
    """Each condition's rows in `own`. `among` fixes their order, and so their colours."""
    names = list(dict.fromkeys([*among, *own]))
    if len(names) > MOST_CONDITIONS or not any(names):
        return {"All items": np.arange(len(own))}
    conditions = np.array(own, object)
    return {name or "No condition": np.flatnonzero(conditions == name) for name in names}
