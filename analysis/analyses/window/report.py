"""Tests of windows and comparisons of models, in the report's Brain section."""

from syntrace.analysis.analyses.window.plots import models_plot, window_plot
from syntrace.analysis.analyses.window.results import (
    COLUMNS,
    MODEL_COLUMNS,
    NO_RANKING,
    WindowResult,
    comparison_tasks,
    load_comparison,
    load_window,
)
from syntrace.analysis.analyses.window.state import WindowStudy
from syntrace.analysis.analyses.window.step import WINDOW
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.study import references
from syntrace.analysis.study.report_parts import Exhibit, Finding, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_HIDDEN = ("test", "se", "p_participants", "p_items", "tested_over", "rows", "note")
_CHOSEN = "The p holds only if the window was chosen before these data were seen."


def window_section(
    section: Section, store: ResultStore, standing: StudyStatus[WindowStudy], _: Progress
) -> None:
    windows = {key: each for each in standing.study.windows for key in each.effects}
    for task, record in current(standing, WINDOW):
        result = load_window(store, standing, task)
        plot, found = window_plot(result), result.found
        sheets = [Sheet("test", COLUMNS, [result.row], 1, _HIDDEN), Sheet("drawn", *plot.table())]
        controls = (asked := windows[result.key]).controls
        text = result.answer + (f" The controls were {listed(controls, 20)}." if controls else "")
        caption = f"{text} {_CHOSEN}" if asked.where else text
        exhibit = Exhibit(plot.title, caption, sheets, found.simulated, [record.key], plot)
        _add(section, exhibit, text, result, result.holds, bool(asked.baseline_ms))
    for asked in standing.study.model_comparisons:
        tasks = comparison_tasks(standing, asked)
        if not tasks or any(standing.status[task].state != "current" for task in tasks):
            continue
        compared = load_comparison(store, standing, asked)
        plot, first = models_plot(compared), compared.first
        sheet = Sheet("tests", MODEL_COLUMNS, compared.rows, len(tasks), _HIDDEN)
        text = f"Models were compared{asked.where}. {compared.answer}"
        keys = [task.key for task in tasks]
        exhibit = Exhibit(
            plot.title, f"{text} {NO_RANKING}", [sheet], first.found.simulated, keys, plot
        )
        holds = any(each.holds for each in compared.tests.values())
        _add(section, exhibit, text, first, holds, bool(asked.baseline_ms))


def _add(
    section: Section, exhibit: Exhibit, text: str, test: WindowResult, holds: bool, baseline: bool
) -> None:
    section.exhibits.append(exhibit)
    section.findings.append(Finding(text, exhibit, exhibit.simulated, main=holds))
    section.references += [references.SMITH, references.CAMERON_2008]
    if test.found.items and len(test.found.participants) > 1:
        section.references.append(references.CAMERON_2011)
    if baseline:
        section.references.append(references.ALDAY)
