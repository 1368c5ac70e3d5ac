"""A power curve, for a script."""

from syntrace.analysis.analyses.power import step as power
from syntrace.analysis.study.frames import Parts, rows_table


def power_tables(result: power.Power, *_: object) -> Parts:
    return {"power": rows_table(power.COLUMNS, result.rows("")).drop(columns=["note", "methods"])}
