"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.balance.report import balance_section
from syntrace.analysis.analyses.balance.results import LIVE, differences_figure, values_figure
from syntrace.analysis.analyses.balance.state import BalanceStudy
from syntrace.analysis.study.analysis import Analysis


class ConditionBalance(BalanceStudy, frozen=True):
    analysis = Analysis(
        "Stimuli",
        live={"balance": LIVE},
        report=balance_section,
        figures={"balance": differences_figure, "balance items": values_figure},
    )
