"""How a predictor's values become columns of a model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.regression.model import Regression
from syntrace.analysis.analyses.trials.predictors import Predictor
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed, short

_LOW_AND_HIGH = 10, 90  # percentiles
_IN_NATS = ("Surprisal (", "Entropy (")


@dataclass(frozen=True, eq=False)
class Coding:
    """Numbers are centred. Two contrasted levels are 0.5 and -0.5, so that a unit is their gap."""

    name: str
    contrast: tuple[str, ...]  # the two levels; none for a number or a control
    others: tuple[str, ...]  # of a control's levels, those after the first
    centre: np.ndarray  # (columns,)
    ends: dict[str, float]  # a high and a low value as coded, by their names in a legend

    @classmethod
    def of(cls, name: str, values: np.ndarray, contrast: tuple[str, ...]) -> "Coding":
        """`values` are those of everyone's usable trials, or one for each participant."""
        if contrast:
            ends = dict(zip(contrast, (0.5, -0.5), strict=True))
            return cls(name, contrast, (), np.zeros(1), ends)
        if values.dtype.kind == "U":
            others = np.unique(values)[1:]
            return cls(name, (), (*others.tolist(),), (values[:, None] == others).mean(axis=0), {})
        low, high = np.percentile(values, _LOW_AND_HIGH)
        low, high = (low, high) if low < high else (values.min(), values.max())
        sides = (("High", high), ("Low", low))
        ends = {f"{side} {name} ({short(at)})": float(at - values.mean()) for side, at in sides}
        return cls(name, (), (), values.mean(keepdims=True), ends)

    def columns(self, values: np.ndarray) -> np.ndarray:
        """(values, columns); NaN for one that is not usable."""
        if self.contrast:
            coded = (values == self.contrast[0])[:, None] - 0.5
        elif values.dtype.kind == "U":
            coded = (values[:, None] == np.array(self.others, str)) - self.centre
        else:
            coded = values[:, None] - self.centre
        return np.where(usable(values, self.contrast)[:, None], coded, np.nan)


def usable(values: np.ndarray, contrast: tuple[str, ...]) -> np.ndarray:
    if contrast:
        return np.isin(values, contrast)
    return np.asarray(values != "" if values.dtype.kind == "U" else np.isfinite(values))


def unit_of(predictor: Predictor) -> str:
    """Only what Syntrace computed is known to be in nats."""
    return "nat" if not predictor.editable and predictor.column.startswith(_IN_NATS) else "unit"


def check_model(model: Regression, predictors: Mapping[str, Predictor]) -> None:
    """Refuse what is wrong whatever the values."""
    tested = {name for term in model.terms for name in term}
    if not tested:
        raise InputError("The regression has no predictor. Choose at least one.")
    for name in set(model.predictors) & set(model.controls):
        raise InputError(f'"{name}" is both a predictor and a control. Make it one or the other.')
    for term in (term for term in model.interactions if len(set(term)) < len(term)):
        raise InputError(f"{' × '.join(term)} names one column twice. Choose different ones.")
    for name in model.levels.keys() - predictors.keys():
        raise InputError(f'Levels are given for "{name}", which is not in the model. Remove them.')
    for name, predictor in predictors.items():
        chosen, offered = model.levels.get(name, ()), listed(predictor.levels, 12)
        if chosen and not predictor.categorical:
            raise InputError(
                f'"{name}" is read as a number, so it has no levels to contrast. If it holds '
                "categories, say so under Predictors in the Recordings panel."
            )
        if predictor.categorical and name in tested and len(set(chosen)) < 2:
            raise InputError(
                f'"{name}" holds categories. Choose two different levels to contrast, among '
                f"{offered}; the estimate is the first less the second."
            )
        for level in (level for level in chosen if level not in predictor.levels):
            raise InputError(f'"{name}" has no level "{level}". Choose among {offered}.')
