"""Agreement and its ablations as tables, for a script and for files."""

from collections.abc import Iterable
from dataclasses import astuple
from typing import Any

import numpy as np

from syntrace.analysis.analyses.agreement.live import score_agreement
from syntrace.analysis.analyses.lstm.inputs import items_of
from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.analyses.units.names import names_in
from syntrace.analysis.models.ablation import Curve, GroupTest, Sweep
from syntrace.analysis.models.agreement import Condition
from syntrace.analysis.study.frames import Parts, from_one, long_table, rows_table
from syntrace.analysis.study.snapshot import Snapshot

SCORE_COLUMNS = ("condition", "n", "accuracy", "ci_low", "ci_high", "margin")
SWEEP_COLUMNS = ("accuracy", "intact_accuracy", "margin", "intact_margin")


def agreement_tables(snapshot: Snapshot[LstmStudy]) -> Parts:
    lstm, items, progress = snapshot.study.lstm, items_of(snapshot.study, ""), snapshot.progress
    found = score_agreement(lstm.source.open(progress), items, lstm.ablated, progress)
    rows = [(run, *astuple(score)) for run, scores in found.runs.items() for score in scores]
    return {"scores": rows_table(("network", "set", *SCORE_COLUMNS), rows)}


def sweep_rows(sweep: Sweep) -> list[list[Any]]:
    """The unit, the set, the condition, and the `SWEEP_COLUMNS`."""
    parts = np.broadcast_arrays(*(getattr(sweep, name) for name in SWEEP_COLUMNS))
    return [
        [unit, *condition, *(part[row, at] for part in parts)]
        for row, unit in enumerate(names_in(sweep, sweep.units))
        for at, condition in enumerate(sweep.conditions)
    ]


def sweep_tables(sweep: Sweep, *_: object) -> Parts:
    scores = _by_condition(
        {"unit": names_in(sweep, sweep.units)},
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
    ranking = long_table({"rank": from_one(curve.units)}, unit=names_in(curve, curve.units))
    return {"scores": scores, "ranking": ranking}


def group_test_columns(test: GroupTest) -> dict[str, np.ndarray]:
    """Each is (conditions,). A p with no score in its name is that of accuracy."""
    columns = {"intact_accuracy": test.intact_accuracy, "accuracy": test.accuracy}
    columns |= {"p": test.p, "corrected_p": test.corrected_p}
    if margin := test.scores.get("margin"):
        columns |= {"intact_margin": margin.intact, "margin": margin.own}
        columns |= {"margin_p": margin.p, "margin_corrected_p": margin.corrected_p}
    return columns


def random_group_tables(test: GroupTest, *_: object) -> Parts:
    conditions, groups = test.conditions, {"group": from_one(test.random_accuracy)}
    members = np.reshape(names_in(test, test.random_units.ravel()), test.random_units.shape)
    null = {name: score.random for name, score in sorted(test.scores.items())}
    return {
        "tests": _by_condition({}, conditions, **group_test_columns(test)),
        "null": _by_condition(groups, conditions, **null),
        "groups": long_table(groups | {"member": from_one(test.units)}, unit=members),
    }


def _by_condition(
    axes: dict[str, Any], conditions: Iterable[Condition], **columns: np.ndarray
) -> Any:
    sets, names = zip(*conditions, strict=True)
    table = long_table({**axes, "at": range(len(sets))}, set=sets, condition=names, **columns)
    return table.drop(columns="at")
