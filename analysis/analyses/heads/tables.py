"""A transformer's ablations as tables, for a script, for files and for the report."""

from dataclasses import astuple
from typing import Any

import numpy as np

from syntrace.analysis.analyses.agreement.live import score_agreement
from syntrace.analysis.analyses.agreement.tables import SCORE_COLUMNS, sweep_tables
from syntrace.analysis.analyses.heads.plots import attributions
from syntrace.analysis.analyses.heads.steps import HeadSweep
from syntrace.analysis.analyses.lstm.inputs import items_of
from syntrace.analysis.analyses.units.inputs import set_of, transformer_of
from syntrace.analysis.analyses.units.names import names_in
from syntrace.analysis.analyses.units.state import UnitsStudy
from syntrace.analysis.study.frames import Parts, from_one, long_table, rows_table
from syntrace.analysis.study.snapshot import Snapshot


def score_tables(snapshot: Snapshot[UnitsStudy], *, set: str = "") -> Parts:
    study, progress = snapshot.study, snapshot.progress
    own, items = transformer_of(study), items_of(study, set or set_of(study))
    model = own.source.open(progress)
    found = score_agreement(model, items, own.ablated, progress, snapshot.threads)
    rows = [(run, *astuple(score)) for run, scores in found.runs.items() for score in scores]
    scores = rows_table(("network", "set", *SCORE_COLUMNS), rows)
    return {"scores": scores, "notes": found.scorer.warnings()}


def ranking_rows(swept: HeadSweep) -> tuple[list[str], list[list[Any]]]:
    """The columns and the rows, the costliest unit first."""
    columns = {"margin_loss": swept.margin_loss, "worst_loss": swept.worst_loss}
    if swept.attribution.size:
        columns["attribution"] = attributions(swept)
    names, order = names_in(swept, swept.units), np.argsort(-swept.margin_loss, kind="stable")
    rows = [[names[at], *(float(own[at]) for own in columns.values())] for at in order]
    return ["unit", *columns], rows


def head_sweep_tables(swept: HeadSweep, *_: object) -> Parts:
    parts = sweep_tables(swept) | {"ranking": rows_table(*ranking_rows(swept))}
    if (every := swept.attribution).size:
        places = {"layer": from_one(every), "neuron": from_one(every.T)}
        parts["attribution"] = long_table(places, attribution=every)
    return parts
