"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.constraints.figures import correlation
from syntrace.analysis.analyses.constraints.live import LIVE
from syntrace.analysis.analyses.constraints.report import constraints_section
from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.study.analysis import Analysis


class Constraints(MeasuresStudy, frozen=True):
    analysis = Analysis(
        "BERT", live=LIVE, report=constraints_section, figures={"correlation": correlation}
    )
