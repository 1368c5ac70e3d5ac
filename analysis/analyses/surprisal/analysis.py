"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.surprisal import live
from syntrace.analysis.analyses.surprisal.report import surprisal_section
from syntrace.analysis.analyses.surprisal.state import SurprisalStudy
from syntrace.analysis.study.analysis import Analysis


class Surprisal(SurprisalStudy, frozen=True):
    analysis = Analysis(
        "Surprisal",
        live=live.LIVE,
        report=surprisal_section,
        figures={
            "word conditions": live.curves_figure,
            "people": live.scatter_figure,
            "sentence words": live.sentence_figure,
        },
    )
