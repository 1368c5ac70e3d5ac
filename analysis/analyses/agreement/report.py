"""Agreement and its ablations in the report."""

from dataclasses import astuple, replace

import numpy as np

from syntrace.analysis.analyses.agreement.live import score_agreement
from syntrace.analysis.analyses.agreement.plots import (
    MOST_CONDITIONS,
    agreement_plot,
    curve_plot,
    random_groups_plot,
    sweep_overview,
)
from syntrace.analysis.analyses.agreement.steps import CURVE, RANDOM_GROUPS, SWEEP
from syntrace.analysis.analyses.agreement.tables import (
    SCORE_COLUMNS,
    SWEEP_COLUMNS,
    group_test_columns,
    sweep_rows,
)
from syntrace.analysis.analyses.lstm.conditions import KEY, key_for
from syntrace.analysis.analyses.units.names import names_in
from syntrace.analysis.analyses.units.state import UnitsStudy
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, span
from syntrace.analysis.models.ablation import Curve, GroupTest, Sweep
from syntrace.analysis.models.language_model import unit_list
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.report_parts import Exhibit, Finding, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def agreement_section(
    section: Section, store: ResultStore, standing: StudyStatus[UnitsStudy], progress: Progress
) -> None:
    study = standing.study
    if study.agreement.items and not study.shown_transformer:
        with section.attempting("Agreement by condition"):
            _add_scores(section, study, progress)
    for task, record in current(standing, SWEEP, CURVE, RANDOM_GROUPS):
        result = store.read(record.key, task.step.result)
        if isinstance(result, GroupTest):
            add_group_test(section, result, random_groups_plot(result, sideways=True), record.key)
            continue
        exhibit = _sweep_exhibit(result) if isinstance(result, Sweep) else _curve_exhibit(result)
        section.exhibits.append(exhibit := replace(exhibit, shows=[record.key]))
        if isinstance(result, Sweep):
            scored = result.item_margins.shape[1]
            section.methods.append(f"The sweep scored {counted(scored, 'agreement item')}.")
            if lost := len(study.agreement.of(study.lstm.sweep.task).items) - scored:
                section.exclusions.append(
                    f"The sweep left out {counted(lost, 'item')} with an unknown verb form."
                )
            section.findings.append(Finding(_sweep_finding(result), exhibit, main=True))


def add_group_test(section: Section, test: GroupTest, plot: Plot, key: str) -> None:
    """Of any model."""
    tests = counted(len(test.conditions), "test")
    each = " of the margin and as many of accuracy" if "margin" in test.scores else ""
    section.tests.append(
        f"Random groups: {tests}{each}, one per condition, corrected across the conditions."
    )
    section.exhibits.append(exhibit := replace(_random_groups_exhibit(test, plot), shows=[key]))
    section.findings.append(Finding(_random_groups_finding(test), exhibit))


def _add_scores(section: Section, study: UnitsStudy, progress: Progress) -> None:
    lstm, items = study.lstm, study.agreement
    found = score_agreement(lstm.source.open(progress), items, lstm.ablated, progress)
    off = {"intact": "", "ablated": " ".join(map(str, found.off))}
    rows = [[off[run], *astuple(score)] for run, scores in found.runs.items() for score in scores]
    sheet = Sheet("accuracy", ("switched_off", "task", *SCORE_COLUMNS), rows)
    caption = "The share of items whose correct verb is the likelier, with Wilson's 95% interval. "
    if len(found.intact) > MOST_CONDITIONS:
        caption += f"The first {MOST_CONDITIONS} conditions are drawn. "
    plot = agreement_plot(found)
    section.exhibits.append(exhibit := Exhibit(plot.title, caption + KEY, [sheet], plot=plot))
    percent = span(round(100 * score.accuracy) for score in found.intact if score.n)
    text = f"The intact LSTM preferred the correct verb in {percent}% of each condition's items."
    section.findings.append(Finding(text, exhibit))
    scored = counted(len(found.scorer.items), "item")
    method = f"Agreement was scored on {scored} in {counted(len(items.tasks), 'set')}"
    if found.off:
        zeroed = ", ".join(map(str, found.off))
        method += f", intact and with all weights of these units zeroed: {zeroed}"
    if any(item.wrong_context for item in found.scorer.items):
        method += (
            ". Where two sentences differed before their verb, it was scored after each prefix"
        )
    section.methods.append(f"{method}.")
    section.exclusions += [f"Agreement: {warning}" for warning in found.scorer.warnings()]


def _sweep_finding(swept: Sweep) -> str:
    cost = "cost more than 10 points of accuracy in a condition that was above chance"
    if not (units := swept.number_units):
        return f"Of {counted(len(swept.units), 'unit')} removed one at a time, none {cost}."
    return (
        f"Of {counted(len(swept.units), 'unit')} removed one at a time, {len(units)} {cost}: "
        f"{unit_list(units, 20)}. This describes them and is not a test."
    )


def _random_groups_finding(test: GroupTest) -> str:
    group = unit_list(names_in(test, test.units), 20)
    if (drawn := len(test.random_units)) < 20:
        return (
            f"The group {group} was compared with {counted(drawn, 'random group')}, which is too "
            "few for any p under 0.05."
        )
    conditions = counted(len(test.conditions), "condition")
    harm = " and ".join(
        f"the {name} in {(score.corrected_p < 0.05).sum()} of {conditions}"
        for name, score in test.scores.items()
    )
    return (
        f"More than removing random groups did, removing the group {group} lowered {harm} "
        "(p < 0.05, corrected across them). That p is small by construction for a group that was "
        "chosen for its harm."
    )


def _sweep_exhibit(swept: Sweep) -> Exhibit:
    caption = (
        "Number units, whose loss costs more than 10 points in some condition above chance: "
        f"{unit_list(swept.number_units, 20)}. The worst are numbered above the map. {KEY}"
    )
    sheet = Sheet("sweep", ("unit", "task", "condition", *SWEEP_COLUMNS), sweep_rows(swept))
    plot = sweep_overview(swept)
    return Exhibit(plot.title, caption, [sheet], plot=plot)


def _curve_exhibit(curve: Curve) -> Exhibit:
    rows = [
        [removed, unit, *condition, curve.counts[at], curve.accuracy[removed, at]]
        for removed, unit in enumerate(["", *curve.units.tolist()])
        for at, condition in enumerate(curve.conditions)
    ]
    columns = ("units_removed", "last_unit", "task", "condition", "n", "accuracy")
    caption = (
        f"Removed in the order {unit_list(curve.units, 20)}, and scored on items that had "
        f"no part in that order. The grey line is chance. {KEY}"
    )
    plot = curve_plot(curve)
    return Exhibit(plot.title, caption, [Sheet("curve", columns, rows)], plot=plot)


def _random_groups_exhibit(test: GroupTest, plot: Plot) -> Exhibit:
    group = unit_list(names_in(test, test.units), 20)
    centiles = "random_2.5", "random_median", "random_97.5"
    columns = {"intact_accuracy": test.intact_accuracy, "accuracy": test.accuracy}
    columns |= zip(centiles, test.scores["accuracy"].random_range, strict=True)
    columns |= group_test_columns(test)
    numbers = np.column_stack([*columns.values()])
    rows = [[*c, *row] for c, row in zip(test.conditions, numbers.tolist(), strict=True)]
    sheet = Sheet("tests", ("task", "condition", *columns), rows)
    caption = (
        f"The group is {group}. Its p is the share of groups that do as much harm, among itself "
        f"and {len(test.random_units):,} random ones. It is corrected across conditions, and "
        f"is small by construction for a group that was chosen for its harm. "
        + key_for(each.name for each in test.conditions)
    ).strip()
    return Exhibit("A group against random groups", caption, [sheet], plot=plot)
