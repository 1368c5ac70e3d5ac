"""What the rest of Syntrace knows of this analysis."""

from collections.abc import Iterator

from pydantic import Field

from syntrace.analysis.analyses.regression_power.plots import slope_power_plot
from syntrace.analysis.analyses.regression_power.step import (
    COLUMNS,
    LIMITS,
    SLOPE_POWER,
    SlopePlan,
    SlopePower,
    SlopePowerSettings,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.state import EffectsStudy
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study import references
from syntrace.analysis.study.analysis import Analysis
from syntrace.analysis.study.current import current_result
from syntrace.analysis.study.frames import Parts, rows_table
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.report_parts import Exhibit, Finding, Section, Sheet, current
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task

_SECONDS_PER_VALUE = 2e-8


class _State(EffectsStudy, frozen=True):
    regression_power: SlopePlan = Field(
        default=SlopePlan(), exclude_if=lambda given: given == SlopePlan()
    )


def _tasks(plan: Plan[_State]) -> Iterator[Task]:
    study, own, problem = plan.study, plan.study.regression_power, ""
    if SLOPE_POWER.name not in study.wanted:
        return
    try:
        own.check()
    except InputError as error:
        problem = str(error)
    settings = SlopePowerSettings(plan=own, group=study.group, item_test=study.item_test)
    cost = 1 + _SECONDS_PER_VALUE * own.studies * sum(own.sizes) * sum(own.item_counts)
    yield Task(SLOPE_POWER, settings, "", problem=problem, cost=cost)


def _tables(result: SlopePower, *_: object) -> Parts:
    return {"power": rows_table(COLUMNS, result.rows()), "answer": result.verdict()}


def _figure(snapshot: Snapshot) -> Plot:
    return slope_power_plot(current_result(snapshot, SLOPE_POWER))


def _report(section: Section, store: ResultStore, standing: StudyStatus, _: Progress) -> None:
    for _task, record in current(standing, SLOPE_POWER):
        result = store.read(record.key, SlopePower)
        plot, rows = slope_power_plot(result), result.rows()
        caption, sheet = f"{result.verdict()} {LIMITS}", Sheet("curves", COLUMNS, rows, len(rows))
        section.exhibits.append(
            curves := Exhibit(plot.title, caption, [sheet], True, [record.key], plot)
        )
        section.findings.append(Finding(result.verdict(), curves, simulated=True, main=True))
        section.references += [references.CAMERON_2008, references.CAMERON_2011]


def _printed(store: ResultStore, standing: StudyStatus) -> Iterator[str]:
    for _, record in current(standing, SLOPE_POWER):
        yield store.read(record.key, SlopePower).verdict()


class RegressionPlanning(_State, frozen=True):
    analysis = Analysis(
        "Planning",
        tasks=_tasks,
        tables={SLOPE_POWER: _tables},
        report=_report,
        figures={"regression power": _figure},
        printed=_printed,
    )
