"""What the rest of Syntrace knows of this analysis."""

from typing import ClassVar

from syntrace.analysis.analyses.power.report import power_section
from syntrace.analysis.analyses.power.state import PowerStudy
from syntrace.analysis.analyses.power.step import POWER
from syntrace.analysis.analyses.power.tables import power_tables
from syntrace.analysis.analyses.power.tasks import power_tasks
from syntrace.analysis.study.analysis import Analysis


class Planning(PowerStudy, frozen=True):
    analysis: ClassVar[Analysis] = Analysis(
        "Planning",
        tasks=power_tasks,
        tables={POWER: power_tables},
        report=power_section,
    )
