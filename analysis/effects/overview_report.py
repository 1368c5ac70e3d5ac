"""All the group tests of a study, in the report."""

import math
from collections.abc import Sequence

import numpy as np

from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects import overview
from syntrace.analysis.effects.group_settings import BOTH_TESTS, ONE_TEST
from syntrace.analysis.effects.overview import Outcome
from syntrace.analysis.effects.state import EffectKey, EffectsStudy
from syntrace.analysis.effects.views import CAUTION
from syntrace.analysis.plots.colours import BLUE, INK, ORANGE
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.stats.verdict import Verdict
from syntrace.analysis.study.report_parts import Exhibit, Finding, Section, Sheet
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def add_overview(section: Section, store: ResultStore, standing: StudyStatus[EffectsStudy]) -> None:
    method, level = standing.study.reporting.correction, standing.study.group.cluster_p
    # A test that is out of date still counts in the correction, but shows no number.
    outcomes = [
        o if o.state == "current" else Outcome(o.effect, o.method, o.state)
        for o in overview.overview(store, standing)
    ]
    outcomes = overview.with_correction(outcomes, method)
    summary = overview.summary(outcomes, method, level)
    summary = f"{summary} {overview.out_of_reach(outcomes, method, level)}".strip()
    section.tests.append(f"Brain: {summary}")
    every = (step for analysis in standing.study.analyses() for step in analysis.tables)
    steps = {step.name for step in every if issubclass(step.result, Verdict)}
    planned = {task.slot for task in standing.status}
    slots = {r.slot for r in store.records().values() if r.slot[0] in steps} - planned
    if dropped := sorted(EffectKey(slot[1], *slot[3:]).name for slot in slots):
        section.tests.append(
            f"Also run, since removed from the study, and in no correction: {'; '.join(dropped)}."
        )
    rows = [
        row if o.state == "current" else [*row[:3], "", "", *row[5:]]
        for o, row in zip(outcomes, overview.table_rows(outcomes, method), strict=True)
    ]
    hidden = ["start_ms", "end_ms", "peak_region", "tests", "correction", "data"]
    sheets = [Sheet("tests", overview.COLUMNS, rows, len(rows), hidden)]
    caption = f"{summary} A test with no cluster has p = 1. {BOTH_TESTS} {CAUTION}"
    if any(o.has_one_test for o in outcomes):
        caption += f" {ONE_TEST}"
    plot, simulated = _p_plot(outcomes, method, level), any(o.simulated for o in outcomes)
    exhibit = Exhibit(plot.title, caption, sheets, simulated=simulated, plot=plot)
    section.exhibits.append(exhibit)
    text = f"The study has {summary}"
    if dropped:
        text += f" No correction counts {counted(len(dropped), 'test')} run and then removed."
    nothing_holds = not any(o.corrected_p < level for o in outcomes)
    section.findings.append(Finding(text, exhibit, simulated, main=nothing_holds))


def _p_plot(outcomes: Sequence[Outcome], method: str, level: float) -> Plot:
    """On a logarithmic scale."""
    names = [
        o.effect.name + o.marked + ("" if o.state == "current" else f" ({o.state})")
        for o in outcomes
    ]
    plot, places = Plot("All group tests", height=1.4 + 0.3 * len(names)), np.arange(len(names))
    axes = plot.axes("", "p of the test's best cluster", words=names, sideways=True)
    participants, items, corrected = np.log10(
        [(o.p_participants, o.p_items, o.corrected_p) for o in outcomes]
    ).T
    axes.points("Over participants", places - 0.2, participants, BLUE, hollow=True)
    axes.points("Over items", places, items, ORANGE, symbol="s", hollow=True)
    if method != "none":
        axes.points(f"Corrected ({method})", places + 0.2, corrected, INK, symbol="d")
    axes.rule(f"p = {level:g}", y=math.log10(level))
    least = math.floor(min(-2, *(axes.extent("y") or ())))
    axes.limits(y=(least, 0))
    axes.ticks(y={power: f"{10.0**power:g}" for power in range(least, 1)})
    return plot
