"""An encoding model's scores as tables, for a script."""

from typing import Any

from syntrace.analysis.analyses.encoding.layers import NETWORKS
from syntrace.analysis.analyses.encoding.step import Encoded
from syntrace.analysis.analyses.regression.tables import places_of
from syntrace.analysis.effects.tables import group_tables
from syntrace.analysis.study.frames import Parts, from_one, long_table, rows_table
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task


def encoding_tables(result: Encoded, snapshot: Snapshot, task: Task) -> Parts:
    parts, times = group_tables(result, snapshot, task), {"time_ms": result.times_ms}
    networks: dict[str, Any] = {"network": NETWORKS}
    people: dict[str, Any] = {"participant": result.participants, **times}
    points = {"place": places_of(result, snapshot.space), **times}
    ends = {"ci_low": result.estimates - result.margin, "ci_high": result.estimates + result.margin}
    of_layers = {"r": result.layer_r, "partial_r": result.layer_partial_r}
    of_chosen = {"r": result.chosen_r, "partial_r": result.chosen_partial_r}
    trials = zip(result.participants, result.trials, strict=True)
    return parts | {
        "design": parts["design"].assign(df=result.df, **result.further_columns),
        "gains": long_table(
            points, partial_r=result.estimates, se=result.se, t=result.values, **ends
        ),
        "layers": long_table({**networks, "layer": result.layers, **people}, **of_layers),
        "tested": long_table(networks | people, **of_chosen, controls_r=result.controls_r),
        "chosen": long_table({**networks, "fold": from_one(result.chosen[0])}, layer=result.chosen),
        "ceiling": long_table(times, r=result.ceiling),
        "participants": rows_table(("participant", "trials"), trials),
        # As a table, each participant's map of a cortex would take gigabytes.
        "partial_r": result.each,
    }
