"""Which wave each trial belongs to: its condition, or its bin of a number."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.analyses.erp.request import ErpRequest
from syntrace.analysis.analyses.trials.observed import Observed
from syntrace.analysis.core.errors import InputError


def levels_of(
    request: ErpRequest, people: Sequence[Observed]
) -> tuple[list[str], list[np.ndarray]]:
    """The waves' names, and for each participant (trials,) numbers of waves, or -1."""
    if not (by := request.predictor):
        name = "All averages" if request.averaged else "All trials"
        return [name], [np.zeros(len(each.items), int) for each in people]
    values = [each.values[by.name] for each in people]
    if by.categorical:
        at = {name: number for number, name in enumerate(request.choices.levels)}
        return [*at], [np.array([at.get(text, -1) for text in own], int) for own in values]
    pooled = np.concatenate([own[:1] if by.level == "participant" else own for own in values])
    if not len(pooled := pooled[np.isfinite(pooled)]):
        raise InputError(f'"{by.name}" is blank in all of these trials. Choose another predictor.')
    lows, highs = bin_ends(pooled, request.choices.bins)
    codes = [np.where(np.isfinite(own), np.searchsorted(highs, own), -1) for own in values]
    return _named(lows, highs), codes


def bin_ends(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest value in each bin. Equal values stay together, so some may merge."""
    distinct = np.unique(values)
    if len(distinct) <= count:
        return distinct, distinct
    cuts = np.quantile(values, np.arange(1, count) / count)
    lasts = np.searchsorted(distinct, cuts, side="right") - 1
    lasts = np.unique([*lasts.clip(max=len(distinct) - 2), len(distinct) - 1])
    return distinct[[0, *(lasts[:-1] + 1)]], distinct[lasts]


def _named(lows: np.ndarray, highs: np.ndarray) -> list[str]:
    def text(value: float, digits: int) -> str:
        return np.format_float_positional(value, digits, fractional=False, trim="-")

    for digits in range(3, 18):
        ends = ((text(a, digits), text(b, digits)) for a, b in zip(lows, highs, strict=True))
        names = [" to ".join(dict.fromkeys(own)).replace("-", "−") for own in ends]
        if len(set(names)) == len(names):
            break
    return names
