"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.stimuli.report import stimuli_section
from syntrace.analysis.study.analysis import Analysis
from syntrace.analysis.study.state import BaseStudy


class Stimuli(BaseStudy, frozen=True):
    analysis = Analysis("Stimuli", report=stimuli_section)
