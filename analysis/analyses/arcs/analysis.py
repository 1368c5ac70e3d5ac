"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.arcs.figures import arcs
from syntrace.analysis.analyses.arcs.live import LIVE
from syntrace.analysis.analyses.arcs.report import arcs_section
from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.study.analysis import Analysis


class Arcs(MeasuresStudy, frozen=True):
    analysis = Analysis("BERT", live=LIVE, report=arcs_section, figures={"arcs": arcs})
