"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.depths import figures
from syntrace.analysis.analyses.depths.commands import add_commands
from syntrace.analysis.analyses.depths.live import LIVE
from syntrace.analysis.analyses.depths.report import depths_section
from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.study.analysis import Analysis


class Depths(MeasuresStudy, frozen=True):
    analysis = Analysis(
        "BERT",
        live=LIVE,
        report=depths_section,
        figures={"depths": figures.depths},
        commands=add_commands,
        locations=("model_folder",),
    )
