"""What the rest of Syntrace knows of this analysis."""

from typing import ClassVar

from syntrace.analysis.analyses.influence.state import InfluenceStudy
from syntrace.analysis.analyses.influence.step import INFLUENCE
from syntrace.analysis.analyses.influence.tables import influence_tables
from syntrace.analysis.analyses.influence.tasks import influence_tasks
from syntrace.analysis.study.analysis import Analysis


class DirectedInfluence(InfluenceStudy, frozen=True):
    analysis: ClassVar[Analysis] = Analysis(
        "Brain",
        tasks=influence_tasks,
        tables={INFLUENCE: influence_tables},
    )
