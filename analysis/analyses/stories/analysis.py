"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.stories.report import story_section
from syntrace.analysis.analyses.stories.state import StoriesStudy
from syntrace.analysis.study.analysis import Analysis


class Stories(StoriesStudy, frozen=True):
    analysis = Analysis("Brain", report=story_section)
