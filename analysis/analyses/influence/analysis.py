"""What the rest of Syntrace knows of this analysis."""

from collections.abc import Iterator

from syntrace.analysis.analyses.influence import figures
from syntrace.analysis.analyses.influence.report import influence_section
from syntrace.analysis.analyses.influence.state import InfluenceStudy
from syntrace.analysis.analyses.influence.step import INFLUENCE, Influence
from syntrace.analysis.analyses.influence.tables import influence_tables
from syntrace.analysis.analyses.influence.tasks import influence_tasks
from syntrace.analysis.study.analysis import Analysis
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def _printed(store: ResultStore, standing: StudyStatus[InfluenceStudy]) -> Iterator[str]:
    for task in standing.tasks(INFLUENCE.name, ""):
        if task.unfounded:
            yield task.unfounded
            continue
        result = store.read(task.key, Influence)
        yield f"Directed influence, calibrated test. {'; '.join(result.lettered)}"
        yield f"  {' '.join([result.verdict('calibrated'), *result.notes])}"


class DirectedInfluence(InfluenceStudy, frozen=True):
    analysis = Analysis(
        "Brain",
        tasks=influence_tasks,
        tables={INFLUENCE: influence_tables},
        report=influence_section,
        figures={"influence": figures.influence},
        printed=_printed,
    )
