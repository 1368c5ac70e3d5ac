"""One predictor's gain with its verdict, and the kernels of its model."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.regression.tables import places_of
from syntrace.analysis.core.wording import short
from syntrace.analysis.effects.gains import Gains
from syntrace.analysis.effects.slopes import signed
from syntrace.analysis.effects.tables import group_tables
from syntrace.analysis.io.tables import exported_line
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.study.frames import Parts, long_table, rows_table
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task

KERNEL_COLUMNS = "participant", "predictor", "place", "lag_ms", "weight", "unit", "data"


@dataclass(frozen=True, eq=False, kw_only=True)
class Response(Gains):
    """Its map has one time, which stands for all the lags."""

    lags_ms: np.ndarray
    names: list[str]  # of the kernels: the tested predictor's, word onset's and the controls'
    units: list[str]
    kernels: np.ndarray  # (names, sources, lags)
    margins: np.ndarray  # so much to each side gives the 95% interval
    # (names, participants, sources, lags). Only a model's first predictor keeps more than its own.
    kernels_each: np.ndarray
    penalties: np.ndarray  # (participants,): the folds' median, as a share of a column's squares
    r: np.ndarray  # (participants, sources): of the held-out signal with the whole model's

    def lag_at(self, ms: float) -> int:
        return int(abs(self.lags_ms - ms).argmin())

    def peak_lag(self, source: int, kernel: int = 0) -> int:
        return int(np.nan_to_num(abs(self.kernels[kernel, source])).argmax())

    def period_of(self, samples: np.ndarray, source: int, peak: int) -> tuple[float, float, float]:
        """The peak is the kernel's."""
        start, end, highest = self.lags_ms[[0, -1, self.peak_lag(source)]].tolist()
        return start, end, highest

    def weight_at(self, source: int, lag: int, kernel: int = 0) -> str:
        """Such as "−0.57 µV per nat (95% CI −0.86 to −0.28)"."""
        value, margin = (float(each[kernel, source, lag]) for each in (self.kernels, self.margins))
        ends = " to ".join(signed(end) for end in (value - margin, value + margin))
        return f"{signed(value)} {self.units[kernel]} (95% CI {ends})"

    def mean_r(self, source: int) -> str:
        return short(float(self.r[:, source].mean())).replace("-", "−")


def gain_columns(result: Response) -> dict[str, np.ndarray]:
    """Each (places,)."""
    maps = {"gain": result.estimates, "se": result.se, "t": result.values}
    return {name: own[:, 0] for name, own in maps.items()} | {"model_r": result.r.mean(axis=0)}


def response_tables(result: Response, snapshot: Snapshot, task: Task) -> Parts:
    parts, places = group_tables(result, snapshot, task), places_of(result, snapshot.space)
    parts["design"] = parts["design"].assign(df=result.df, **result.further_columns)
    parts["gains"] = long_table({"place": places}, **gain_columns(result))
    parts["kernels"] = long_table(
        {"predictor": result.names, "place": places, "lag_ms": result.lags_ms},
        weight=result.kernels,
        ci_low=result.kernels - result.margins,
        ci_high=result.kernels + result.margins,
        unit=np.array(result.units, object)[:, None, None],
    )
    own = result.participants, result.trials, result.penalties
    parts["participants"] = rows_table(("participant", "words", "penalty"), zip(*own, strict=True))
    # As a table, each participant's kernel on a cortex would take gigabytes.
    parts["weights"] = result.kernels_each[0]
    return parts


def kernel_lines(result: Response, space: Space) -> Iterator[str]:
    """Under KERNEL_COLUMNS, a place at a time, since a cortex has millions of rows."""
    layout = "".join(f"\0\t{lag:.10g}\t%.7g\t\1" for lag in result.lags_ms)
    places = places_of(result, space)
    for name, unit, kernels in zip(result.names, result.units, result.kernels_each, strict=False):
        after = exported_line([unit, "simulated" if result.simulated else ""])
        for person, kernel in zip(result.participants, kernels, strict=True):
            for place, weights in zip(places, kernel, strict=True):
                text = (layout % tuple(weights.tolist())).replace("\tnan\t", "\t\t")
                before = exported_line([person, name, place]).removesuffix("\n")
                yield text.replace("\1", after).replace("\0", before)
