"""The constraints and the correlations, as tables for a script."""

from pydantic import NonNegativeInt

from syntrace.analysis.analyses.bert.constraints import item_constraints, item_inputs
from syntrace.analysis.analyses.constraints.correlations import (
    COLUMNS,
    compare,
    quantities_of,
    variables_of,
)
from syntrace.analysis.analyses.depths.live import MODEL, depth_inputs
from syntrace.analysis.analyses.depths.view import script_view
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.study.analysis import Live
from syntrace.analysis.study.frames import Parts, rows_table, table_by_id
from syntrace.analysis.study.snapshot import Snapshot


def _correlations(snapshot: Snapshot, *, measure: str, neighbours: NonNegativeInt = 0) -> Parts:
    view = script_view(snapshot, 0, neighbours)
    variables, quantities = variables_of(view), quantities_of(view)
    if measure not in (known := [*quantities, *variables]):
        raise InputError(f'There is no "{measure}". Choose among {listed(known, len(known))}.')
    compared = compare(view, quantities.get(measure, measure), variables, snapshot.progress)
    return {"correlations": rows_table(COLUMNS, compared.rows())}


def _constraints(snapshot: Snapshot) -> Parts:
    rows, names = item_constraints(snapshot.study), snapshot.study.constraint_names
    return {"values": table_by_id([row.values for row in rows], [row.id for row in rows], names)}


_READ = (
    *("bert", "correlation", "constraints", "depth_measures"),
    *("propose_sets", "real_values", "column_kinds"),
)
LIVE = {
    "correlations": Live(_correlations, (*MODEL, *_READ), depth_inputs),
    "constraints": Live(_constraints, ("bert", "constraints"), item_inputs),
}
