"""Agreement by condition: intact, without each unit, without the top units, and without groups."""

import math

import numpy as np

from syntrace.analysis.analyses.agreement.live import Scores
from syntrace.analysis.analyses.lstm.conditions import condition_look, condition_names
from syntrace.analysis.analyses.lstm.plots import MOST_RANKED, draw_ranking
from syntrace.analysis.analyses.units.names import UnitName, names_in
from syntrace.analysis.models.ablation import Curve, GroupTest, Sweep
from syntrace.analysis.models.language_model import unit_list
from syntrace.analysis.plots.colours import GREY, INK, ORANGE, PALE
from syntrace.analysis.plots.description import Plot, joined
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.stimuli.agreement_items import condition_label

MOST_CONDITIONS = 48
MOST_P_VALUES = 8  # that are written out side by side
_MOST_ACROSS = 4


def agreement_plot(found: Scores) -> Plot:
    drawn = found.intact[:MOST_CONDITIONS]
    plot = Plot("Agreement by condition", height=1.2 + 0.16 * len(drawn))
    names = condition_names([(score.task, score.condition) for score in drawn])
    axes = plot.axes("", "Accuracy (%)", words=names, sideways=True)
    looks = ("Intact", INK), (f"Without {unit_list(found.off)}", ORANGE)
    for at, scores in enumerate(found.runs.values()):
        mean, low, high = (
            100 * np.array([(s.accuracy, s.low, s.high) for s in scores[: len(drawn)]]).T
        )
        places = np.arange(len(drawn)) + 0.36 * (at - (len(found.runs) - 1) / 2)
        axes.points(looks[at][0], places, mean, looks[at][1], errors=(low, high))
    for place in range(1, len(drawn)):
        if drawn[place].task != drawn[place - 1].task:
            axes.rule(x=place - 0.5, colour=PALE, dash=0)
    axes.rule("Chance", y=50)
    axes.limits(y=(0, 100))
    return plot


def sweep_plot(
    swept: Sweep, task: str = "", note: str = "", selected: UnitName | None = None
) -> Plot:
    """The conditions of one set, or with no name of all."""
    rows = [row for row, condition in enumerate(swept.conditions) if task in ("", condition.task)]
    lost, names = (
        100 * (swept.intact_accuracy - swept.accuracy).T[rows],
        condition_names(swept.conditions),
    )
    reach = max(10.0, float(np.abs(np.nan_to_num(lost)).max()))
    sides = (
        Side("Unit", list(map(str, swept.units))),
        Side("Condition", [names[row] for row in rows]),
    )
    plot = Plot("Accuracy lost without each unit" + (f" ({note})" if note else ""))
    heat = plot.heat(lost, *sides, "Points lost", (-reach, reach), diverging=True)
    if isinstance(selected, int) and selected in swept.units:
        heat.point_at(selected - swept.units[0])
    return plot.known_as("sweep", task=task)


def in_set(swept: Sweep, task: str) -> Sweep:
    """With no name, all of it."""
    return swept.among(np.array([task in ("", each.task) for each in swept.conditions]))


def ranked_sweep_plot(
    swept: Sweep, task: str = "", note: str = "", selected: UnitName | None = None
) -> Plot:
    """Beside the ranking by the conditions that make number units, which therefore come first."""
    plot, shown = sweep_plot(swept, task, note, selected), in_set(swept, task)
    if (counted := shown.among(shown.counts)).conditions:
        top, names = counted.ranking[:MOST_RANKED], condition_names(counted.conditions)
        rows = np.searchsorted(counted.units, top)
        lost, worst = 100 * counted.worst_loss[rows], counted.worst_condition[rows]
        where = [f"in {names[at]}" for at in worst]
        quantity, found = "Most points lost", counted.number_units
        draw_ranking(plot, "Unit", top, lost, quantity, selected, found, where)
        plot.column_ratios = (3, 1)
    return plot.known_as("ranked sweep", task=task)


def sweep_overview(swept: Sweep) -> Plot:
    """The map beside intact accuracy, with the worst units numbered above it."""
    names, left, right = condition_names(swept.conditions), Plot(), sweep_plot(swept)
    intact = left.axes("", "Intact (%)", words=names, sideways=True)
    intact.bars("", range(len(names)), 100 * swept.intact_accuracy, GREY)
    intact.limits(y=(0, 100))
    [heat] = right.all_axes
    heat.in_stack(left_name=False)
    heat.ticks(y={})
    level, before = 0, -math.inf
    for unit in sorted(swept.number_units[:6]):  # among a thousand, a column is too thin to see
        level = level + 1 if unit - before < 0.06 * len(swept.units) else 1
        heat.text(str(unit), unit - swept.units[0], -0.5, (0.5, 1.1 * level))
        before = unit
    height = 1.5 + 0.13 * len(names)
    return joined("Agreement without each unit", {(0, 0): left, (0, 1): right}, height, (1, 5))


def curve_plot(curve: Curve, task: str = "", note: str = "") -> Plot:
    """Of one set, or with no name of each."""
    tasks = [task] if task else list(dict.fromkeys(each.task for each in curve.conditions))
    names = list(dict.fromkeys(each.name for each in curve.conditions))
    units, height = curve.units.tolist(), 0.9 + 1.6 * math.ceil(len(tasks) / _MOST_ACROSS)
    plot = Plot(f"{task or 'Agreement'} without the top units", note, height)
    labels = ["intact", *(f"adds unit {unit}" for unit in units)]
    for place, shown in enumerate(tasks):
        at, heading = divmod(place, _MOST_ACROSS), "" if task else shown
        axes = plot.axes("Units removed", "Accuracy (%)", counted=True, heading=heading, at=at)
        axes.shows_left_name = at[1] == 0
        for (own, name), accuracy in zip(curve.conditions, 100 * curve.accuracy.T, strict=True):
            if own == shown:
                colour, dash = condition_look(name, names.index(name))
                axes.line(
                    condition_label(name),
                    range(len(accuracy)),
                    accuracy,
                    colour,
                    dash=dash,
                    symbol="o" if task and len(units) <= 30 else None,
                    labels=labels,
                    keys=[0, *units],
                )
        axes.rule("Chance", y=50)
        axes.limits(y=(0, 100))
    return plot.known_as("curve", task=task)


def random_groups_plot(test: GroupTest, note: str = "", sideways: bool = False) -> Plot:
    """A row for each score that was tested."""
    names, places = condition_names(test.conditions), np.arange(len(test.conditions))
    group, scores = f"Without {unit_list(names_in(test, test.units), 5)}", test.scores
    height = len(scores) * (1.3 + 0.17 * len(names))
    plot = Plot(f"{group}, and without random groups", note, height if sideways else None)
    random = f"{len(test.random_units):,} random groups: median, middle 95%"
    for row, (name, score) in enumerate(scores.items()):
        quantity, scale = ("Margin (nats)", 1) if name == "margin" else ("Accuracy (%)", 100)
        axes = plot.axes("Condition", quantity, words=names, sideways=sideways, at=(row, 0))
        if len(scores) > 1:
            axes.in_stack(bottom=sideways or name == "accuracy")
        (low, middle, high), own = scale * score.random_range, scale * score.own
        least, most = (min(0, *low, *own), max(0, *high, *own)) if name == "margin" else (0, 100)
        reach = most - least or 1
        axes.points(random, places - 0.12, middle, GREY, errors=(low, high), symbol="s")
        labels = [f"p = {p:.3g}" for p in score.corrected_p]
        axes.points(group, places + 0.12, own, ORANGE, size=9, labels=labels)
        for place, (label, p) in enumerate(zip(labels, score.corrected_p, strict=True)):
            if sideways:
                axes.text(label, place, most + 0.035 * reach)  # it runs on into the margin
            elif len(places) <= MOST_P_VALUES:
                axes.text(label, place + 0.12, own[place], (0.5, -0.2))
            elif p < 0.05:
                axes.text("*", place + 0.12, own[place], (0.5, -0.2))
        axes.limits(y=(least if sideways else least - 0.05 * len(scores) * reach, most))
    return plot.known_as("random groups")
