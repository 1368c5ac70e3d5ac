"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.erp.live import LIVE, erp_figure, erp_section
from syntrace.analysis.analyses.erp.state import ErpStudy
from syntrace.analysis.study.analysis import Analysis


class Erps(ErpStudy, frozen=True):
    analysis = Analysis("Brain", live=LIVE, report=erp_section, figures={"erps": erp_figure})
