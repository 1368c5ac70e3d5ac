"""What the rest of Syntrace knows of this analysis, and its part of the report."""

from syntrace.analysis.analyses.patching.plots import patching_figure, patching_plot
from syntrace.analysis.analyses.patching.step import (
    COLUMNS,
    PATCHING,
    Patched,
    patching_rows,
    patching_tables,
    patching_tasks,
)
from syntrace.analysis.analyses.units.inputs import SECTION
from syntrace.analysis.analyses.units.state import UnitsStudy
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study.analysis import Analysis
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

READING = (
    "Activity is copied from a sentence into its minimal pair, at one place. At 1 that alone "
    "makes the model choose as in the first sentence, and at 0 it changes nothing."
)


def _report(
    section: Section, store: ResultStore, standing: StudyStatus[UnitsStudy], progress: Progress
) -> None:
    for _, record in current(standing, PATCHING):
        found = store.read(record.key, Patched)
        plot, sheet = patching_plot(found), Sheet("shares", COLUMNS, patching_rows(found))
        caption = " ".join([READING, *found.notes])
        section.exhibits.append(
            Exhibit(plot.title, caption, [sheet], shows=[record.key], plot=plot)
        )


class ActivityPatching(UnitsStudy, frozen=True):
    analysis = Analysis(
        SECTION,
        tasks=patching_tasks,
        tables={PATCHING: patching_tables},
        report=_report,
        figures={"patching": patching_figure},
    )
