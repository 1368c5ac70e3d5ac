"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.suites.live import LIVE, scores_figure
from syntrace.analysis.analyses.suites.report import suites_section
from syntrace.analysis.analyses.suites.state import SuitesStudy
from syntrace.analysis.study.analysis import Analysis


class Suites(SuitesStudy, frozen=True):
    analysis = Analysis(
        "Surprisal", live=LIVE, report=suites_section, figures={"suite": scores_figure}
    )
