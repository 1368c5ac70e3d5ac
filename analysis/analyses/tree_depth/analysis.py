"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.analyses.tree_depth import figures
from syntrace.analysis.analyses.tree_depth.commands import add_commands
from syntrace.analysis.analyses.tree_depth.report import tree_depth_section
from syntrace.analysis.analyses.tree_depth.step import SYNTAX, tree_depth_tables, tree_depth_tasks
from syntrace.analysis.study.analysis import Analysis


class TreeDepth(LstmStudy, frozen=True):
    analysis = Analysis(
        "LSTM",
        tasks=tree_depth_tasks,
        tables={SYNTAX: tree_depth_tables},
        report=tree_depth_section,
        figures={
            "depth regression": figures.depth_regression,
            "tree": figures.tree,
            "tree counts": figures.tree_counts,
            "depth traces": figures.depth_traces,
        },
        commands=add_commands,
    )
