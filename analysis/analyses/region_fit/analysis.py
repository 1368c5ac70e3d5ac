"""What the rest of Syntrace knows of this analysis."""

from typing import ClassVar

from syntrace.analysis.analyses.region_fit.state import RegionFitStudy
from syntrace.analysis.analyses.region_fit.step import REGION_FIT
from syntrace.analysis.analyses.region_fit.tables import region_fit_tables
from syntrace.analysis.analyses.region_fit.tasks import region_tasks
from syntrace.analysis.study.analysis import Analysis


class RegionFits(RegionFitStudy, frozen=True):
    analysis: ClassVar[Analysis] = Analysis(
        "Comparisons",
        tasks=region_tasks,
        tables={REGION_FIT: region_fit_tables},
    )
