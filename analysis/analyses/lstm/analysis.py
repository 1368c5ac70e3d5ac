"""What the rest of Syntrace knows of this analysis."""

from typing import ClassVar

from syntrace.analysis.analyses.lstm.commands import add_commands
from syntrace.analysis.analyses.lstm.live import LIVE_LSTM
from syntrace.analysis.analyses.lstm.report import lstm_section
from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.analyses.lstm.steps import CURVE, RANDOM_GROUPS, SWEEP, SYNTAX
from syntrace.analysis.analyses.lstm.tables import (
    curve_tables,
    random_group_tables,
    sweep_tables,
    tree_depth_tables,
)
from syntrace.analysis.analyses.lstm.tasks import lstm_tasks
from syntrace.analysis.study.analysis import Analysis


class Lstm(LstmStudy, frozen=True):
    analysis: ClassVar[Analysis] = Analysis(
        "LSTM",
        tasks=lstm_tasks,
        tables={
            SWEEP: sweep_tables,
            CURVE: curve_tables,
            RANDOM_GROUPS: random_group_tables,
            SYNTAX: tree_depth_tables,
        },
        live=LIVE_LSTM,
        report=lstm_section,
        commands=add_commands,
    )
