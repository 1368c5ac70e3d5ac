"""The LSTM's stored results, for a script."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from syntrace.analysis.analyses.measures.word_measure import unknown_note
from syntrace.analysis.models.ablation import Curve, GroupTest, Sweep
from syntrace.analysis.models.agreement import Condition
from syntrace.analysis.models.lstm.syntax import DepthRegression
from syntrace.analysis.study.frames import Parts, from_one, long_table, rows_table


def sweep_tables(sweep: Sweep, *_: object) -> Parts:
    scores = _by_condition(
        {"unit": sweep.units},
        sweep.conditions,
        accuracy=sweep.accuracy,
        margin=sweep.margin,
        intact_accuracy=sweep.intact_accuracy,
        intact_margin=sweep.intact_margin,
    )
    loss = dict(zip(sweep.units.tolist(), sweep.worst_loss.tolist(), strict=True))
    ranking = rows_table(["unit", "worst_loss"], ((unit, loss[unit]) for unit in sweep.ranking))
    return {"scores": scores, "ranking": ranking}


def curve_tables(curve: Curve, *_: object) -> Parts:
    scores = _by_condition(
        {"removed": range(len(curve.accuracy))},
        curve.conditions,
        n=curve.counts,
        accuracy=curve.accuracy,
        margin=curve.margin,
    )
    ranking = long_table({"rank": from_one(curve.units)}, unit=curve.units)
    return {"scores": scores, "ranking": ranking}


def random_group_tables(test: GroupTest, *_: object) -> Parts:
    conditions, groups = test.conditions, {"group": from_one(test.random_accuracy)}
    return {
        "tests": _by_condition(
            {},
            conditions,
            intact_accuracy=test.intact_accuracy,
            accuracy=test.accuracy,
            p=test.p,
            corrected_p=test.corrected_p,
        ),
        "null": _by_condition(groups, conditions, accuracy=test.random_accuracy),
        "groups": long_table(groups | {"member": from_one(test.units)}, unit=test.random_units),
    }


def tree_depth_tables(fit: DepthRegression, *_: object) -> Parts:
    baselines = {"untrained_r2": fit.untrained_r2, "frequency_r2": fit.frequency_r2}
    units = {"unit": from_one(fit.weights)}
    return {
        "folds": long_table({"fold": from_one(fit.r2)}, r2=fit.r2, **baselines),
        "units": long_table(units, weight=fit.weights, sd=fit.weight_spread, z=fit.z),
        "notes": [*filter(None, [fit.warning]), *unknown_note("Read as <unk>", fit.unknown_words)],
    }


def _by_condition(
    axes: dict[str, Any], conditions: Iterable[Condition], **columns: np.ndarray
) -> pd.DataFrame:
    sets, names = zip(*conditions, strict=True)
    table = long_table({**axes, "at": range(len(sets))}, set=sets, condition=names, **columns)
    return table.drop(columns="at")
