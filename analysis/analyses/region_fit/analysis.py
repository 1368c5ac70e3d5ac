"""What the rest of Syntrace knows of this analysis."""

from collections.abc import Iterator

from syntrace.analysis.analyses.region_fit import figures
from syntrace.analysis.analyses.region_fit.circularity import circularity
from syntrace.analysis.analyses.region_fit.report import region_section
from syntrace.analysis.analyses.region_fit.state import RegionFitStudy
from syntrace.analysis.analyses.region_fit.step import REGION_FIT, RegionFit
from syntrace.analysis.analyses.region_fit.tables import region_fit_tables
from syntrace.analysis.analyses.region_fit.tasks import region_tasks
from syntrace.analysis.study.analysis import Analysis
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def _printed(store: ResultStore, standing: StudyStatus[RegionFitStudy]) -> Iterator[str]:
    for choice in standing.study.region_fits:
        [task] = standing.tasks(REGION_FIT.name, *choice.key)
        region = store.read(task.key, RegionFit)
        yield choice.key.name
        yield f"  {region.verdict()}{' (Simulated data.)' if region.simulated else ''}"
        if warning := circularity(store, standing, choice, region.vertices):
            yield f"  {warning}"


class RegionFits(RegionFitStudy, frozen=True):
    analysis = Analysis(
        "Comparisons",
        tasks=region_tasks,
        tables={REGION_FIT: region_fit_tables},
        report=region_section,
        figures={"region fit": figures.region_fit},
        printed=_printed,
    )
