"""What the rest of Syntrace knows of this analysis."""

from collections.abc import Iterator

from syntrace.analysis.analyses.window import tables
from syntrace.analysis.analyses.window.report import window_section
from syntrace.analysis.analyses.window.results import load_comparison, load_window
from syntrace.analysis.analyses.window.state import WindowStudy
from syntrace.analysis.analyses.window.step import MODEL_TEST, WINDOW
from syntrace.analysis.analyses.window.tasks import window_tasks
from syntrace.analysis.stats.verdict import Tails
from syntrace.analysis.study.analysis import Analysis, Live, Method
from syntrace.analysis.study.report_parts import current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def _printed(store: ResultStore, standing: StudyStatus[WindowStudy]) -> Iterator[str]:
    mark = " (Simulated data.)" if standing.simulated else ""
    for task, _ in current(standing, WINDOW):
        yield load_window(store, standing, task).answer + mark
    for asked in standing.study.model_comparisons:
        yield asked.name
        yield f"  {load_comparison(store, standing, asked).answer}{mark}"


class Windows(WindowStudy, frozen=True):
    analysis = Analysis(
        "Brain",
        tasks=window_tasks,
        tables={WINDOW: tables.window_tables, MODEL_TEST: tables.window_tables},
        live={
            "language models": Live(tables.models_tables, needs=tables.models_needs, corrected=True)
        },
        report=window_section,
        figures={"window test": tables.window_figure, "language models": tables.models_figure},
        point_methods=(
            Method(
                "window",
                lambda study: [key for each in study.windows for key in each.effects],
                WINDOW,
                lambda controlled: "Estimate",
                tails=lambda settings: Tails.TWO,
            ),
            Method(
                "compared model",
                lambda study: [key for each in study.model_comparisons for key in each.effects],
                MODEL_TEST,
                lambda controlled: "Slope",
                tails=lambda settings: Tails.TWO,
            ),
        ),
        printed=_printed,
    )
