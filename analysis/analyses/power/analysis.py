"""What the rest of Syntrace knows of this analysis."""

from collections.abc import Iterator

from syntrace.analysis.analyses.power import figures
from syntrace.analysis.analyses.power.report import power_section
from syntrace.analysis.analyses.power.results import Power, power_tables
from syntrace.analysis.analyses.power.state import PowerStudy
from syntrace.analysis.analyses.power.step import POWER
from syntrace.analysis.analyses.power.tasks import power_tasks
from syntrace.analysis.study.analysis import Analysis
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def _printed(store: ResultStore, standing: StudyStatus[PowerStudy]) -> Iterator[str]:
    for task in standing.tasks(POWER.name, ""):
        power = store.read(task.key, Power)
        yield f"Plan for {power.measure}"
        yield f"  {power.summary}"


class Planning(PowerStudy, frozen=True):
    analysis = Analysis(
        "Planning",
        tasks=power_tasks,
        tables={POWER: power_tables},
        report=power_section,
        figures={"power": figures.power},
        printed=_printed,
    )
