"""Agreement without each unit, without the top units, and without random groups."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from syntrace.analysis.analyses.lstm.report_view import look
from syntrace.analysis.analyses.lstm.views import KEY
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.ablation import Curve, GroupTest, Sweep
from syntrace.analysis.plots.colours import GREY, ORANGE
from syntrace.analysis.plots.drawing import brief, legend
from syntrace.analysis.stimuli.agreement_items import (
    condition_label,
)
from syntrace.analysis.study.report_parts import Exhibit, Sheet

_MOST_MARKED = 6


def _names(conditions: Sequence[tuple[str, str]]) -> list[str]:
    return [brief(f"{task} {condition_label(name)}") for task, name in conditions]


def sweep_exhibit(swept: Sweep) -> Exhibit:
    lost = 100 * (swept.intact_accuracy - swept.accuracy).T
    names, units = _names(swept.conditions), swept.units

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2, sharey=True, width_ratios=(1, 5))
        left.barh(range(len(names)), 100 * swept.intact_accuracy, color=GREY)
        left.set(xlabel="Intact (%)", xlim=(0, 100))
        reach = max(10, np.abs(np.nan_to_num(lost)).max())
        extent = (units[0] - 0.5, units[-1] + 0.5, len(names) - 0.5, -0.5)
        image = right.imshow(
            lost, "RdBu_r", aspect="auto", interpolation="none", extent=extent, clim=(-reach, reach)
        )
        left.set_yticks(range(len(names)), names)
        right.set_xlabel("Unit")
        # Among a thousand units, one column is too thin to see.
        marked = swept.number_units[:_MOST_MARKED]
        right.secondary_xaxis("top").set_xticks(marked, list(map(str, marked)), size=6, rotation=90)
        right.xaxis.set_major_locator(MaxNLocator(integer=True))
        figure.colorbar(image, label="Points of accuracy lost")

    parts = np.broadcast_arrays(
        swept.accuracy, swept.intact_accuracy, swept.margin, swept.intact_margin
    )
    rows = [
        [unit, *condition, *(part[row, at] for part in parts)]
        for row, unit in enumerate(units.tolist())
        for at, condition in enumerate(swept.conditions)
    ]
    columns = ("unit", "task", "condition", "accuracy", "intact_accuracy", "margin")
    caption = (
        "Number units, whose loss costs more than 10 points in some condition above chance: "
        f"{listed(map(str, swept.number_units), 20) or 'none'}. The worst are "
        f"numbered above the map. {KEY}"
    )
    sheets = [Sheet("sweep", (*columns, "intact_margin"), rows)]
    return Exhibit("Agreement without each unit", caption, sheets, draw, 1.5 + 0.13 * len(names))


def curve_exhibit(curve: Curve) -> Exhibit:
    tasks = list(dict.fromkeys(task for task, _ in curve.conditions))
    across = min(len(tasks), 4)
    down = math.ceil(len(tasks) / across)

    def draw(figure: Figure) -> None:
        for place, task in enumerate(tasks):
            axes = figure.add_subplot(down, across, place + 1)
            own = [(at, name) for at, (of, name) in enumerate(curve.conditions) if of == task]
            for index, (at, name) in enumerate(own):
                axes.plot(100 * curve.accuracy[:, at], **look(name, index))
            labels = [brief(condition_label(name), 12) for _, name in own]
            axes.legend(list(axes.lines), labels, ncols=2, fontsize=6, loc="lower left")
            axes.axhline(50, color=GREY, lw=0.5)
            below = 22 * math.ceil(len(own) / 2)  # room for the legend
            axes.set(title=brief(task, 24), xlabel="Units removed", ylim=(-below, 103))
            axes.set(yticks=[0, 50, 100], ylabel="Accuracy (%)" * (place % across == 0))
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))

    rows = [
        [removed, unit, *condition, curve.counts[at], curve.accuracy[removed, at]]
        for removed, unit in enumerate(["", *curve.units.tolist()])
        for at, condition in enumerate(curve.conditions)
    ]
    columns = ("units_removed", "last_unit", "task", "condition", "n", "accuracy")
    caption = (
        f"Removed in the order {listed(map(str, curve.units), 20)}, and scored on items that had "
        f"no part in that order. The grey line is chance. {KEY}"
    )
    sheets = [Sheet("curve", columns, rows)]
    return Exhibit("Agreement without the top units", caption, sheets, draw, 0.4 + 1.8 * down)


def random_groups_exhibit(test: GroupTest) -> Exhibit:
    names, group = _names(test.conditions), listed(map(str, test.units), 20)
    low, middle, high = np.quantile(test.random_accuracy, [0.025, 0.5, 0.975], axis=0)

    def draw(figure: Figure) -> None:
        axes, places = figure.subplots(), np.arange(len(names))
        errors = 100 * np.array([middle - low, high - middle])
        label = "Without random groups: median, middle 95%"
        axes.errorbar(100 * middle, places - 0.15, xerr=errors, fmt="s", color=GREY, label=label)
        axes.plot(100 * test.accuracy, places + 0.15, "o", color=ORANGE, label="Without the group")
        for place, p in enumerate(test.corrected_p):
            axes.text(104, place, f"p = {p:.3g}", va="center", fontsize=7)
        axes.set_yticks(places, names)
        axes.set(xlabel="Accuracy (%)", xlim=(-2, 102), ylim=(len(names) - 0.5, -0.5))
        legend(axes)

    numbers = np.column_stack(
        [test.intact_accuracy, test.accuracy, low, middle, high, test.p, test.corrected_p]
    )
    rows = [[*c, *row] for c, row in zip(test.conditions, numbers.tolist(), strict=True)]
    columns = ("task", "condition", "intact_accuracy", "accuracy")
    sheet = Sheet(
        "tests", (*columns, "random_2.5", "random_median", "random_97.5", "p", "corrected_p"), rows
    )
    caption = (
        f"The group is {group}. Its p is the share of groups that do as much harm, among itself "
        f"and {len(test.random_units):,} random ones. It is corrected across conditions, and "
        f"is small by construction for a group that was chosen for its harm. {KEY}"
    )
    return Exhibit("A group against random groups", caption, [sheet], draw, 1.3 + 0.17 * len(names))
