"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.regression import figures
from syntrace.analysis.analyses.regression.command import add_commands
from syntrace.analysis.analyses.regression.report import regression_section
from syntrace.analysis.analyses.regression.state import RegressionStudy
from syntrace.analysis.analyses.regression.step import REGRESSION
from syntrace.analysis.analyses.regression.tables import regression_tables
from syntrace.analysis.analyses.regression.tasks import regression_tasks
from syntrace.analysis.stats.verdict import Tails
from syntrace.analysis.study.analysis import Analysis, Method


class Regressions(RegressionStudy, frozen=True):
    analysis = Analysis(
        "Brain",
        tasks=regression_tasks,
        tables={REGRESSION: regression_tables},
        report=regression_section,
        figures={"regression": figures.regression},
        commands=add_commands,
        method=Method(
            "regression term",
            lambda study: [effect for each in study.regressions for effect in each.effects],
            REGRESSION,
            lambda controlled: "Estimate",
            tails=lambda settings: Tails.TWO,
        ),
    )
