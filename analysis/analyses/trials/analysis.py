"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.trials.report import participants_section
from syntrace.analysis.analyses.trials.state import TrialsStudy
from syntrace.analysis.study.analysis import Analysis


class Trials(TrialsStudy, frozen=True):
    analysis = Analysis("Brain", report=participants_section)
