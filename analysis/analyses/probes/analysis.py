"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.analyses.probes.commands import add_commands
from syntrace.analysis.analyses.probes.figures import arc_scores, probe_scores
from syntrace.analysis.analyses.probes.live import LIVE
from syntrace.analysis.analyses.probes.report import probes_section
from syntrace.analysis.study.analysis import Analysis


class DepthProbes(MeasuresStudy, frozen=True):
    analysis = Analysis(
        "BERT",
        report=probes_section,
        figures={"probe scores": probe_scores, "arc scores": arc_scores},
        live=LIVE,
        commands=add_commands,
    )
