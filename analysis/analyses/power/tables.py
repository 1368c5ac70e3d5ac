"""A power curve, for a script."""

from syntrace.analysis.analyses.power.results import COLUMNS, Power
from syntrace.analysis.study.frames import Parts, rows_table


def power_tables(result: Power, *_: object) -> Parts:
    return {"power": rows_table(COLUMNS, result.rows("")).drop(columns=["note", "methods"])}
