"""The LSTM's section, and the figures of its stored results."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from syntrace.analysis.lstm.ablation import Curve, GroupTest, Sweep
from syntrace.analysis.lstm.syntax import DepthRegression
from syntrace.analysis.progress import Progress
from syntrace.analysis.report import references
from syntrace.analysis.report.agreement import add_agreement
from syntrace.analysis.report.connections import add_connections
from syntrace.analysis.report.decoding import add_decoding
from syntrace.analysis.report.drawing import BLUE, GREY, ORANGE, PALE, brief, legend
from syntrace.analysis.report.lstm_view import look, lstm_view
from syntrace.analysis.report.parts import Departure, Exhibit, Section, Sheet, current
from syntrace.analysis.report.traces import add_traces, syntax_traces
from syntrace.analysis.steps.lstm import CURVE, RANDOM_GROUPS, SWEEP, SYNTAX
from syntrace.analysis.steps.lstm_views import KEY
from syntrace.analysis.stimuli.agreement_items import (
    condition_label,
)
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.survey import Survey
from syntrace.analysis.wording import counted, listed

_MOST_MARKED = 6


def lstm_section(store: ResultStore, survey: Survey, progress: Progress) -> Section:
    study, section = survey.study, Section("LSTM")
    lstm, number_units, fit = study.lstm, [], None
    if study.agreement.items:
        with section.attempting("Agreement by condition"):
            add_agreement(section, study, progress.part(0, 0.3))
    for task, record in current(survey, SWEEP, CURVE, RANDOM_GROUPS, SYNTAX):
        result = store.read(record.key, task.step.result)
        if isinstance(result, Sweep):
            exhibit, number_units = _sweep(result), result.number_units
            items, scored = study.agreement.of(lstm.sweep.task).items, result.item_margins.shape[1]
            section.methods.append(f"The sweep scored {counted(scored, 'agreement item')}.")
            if lost := len(items) - scored:
                section.exclusions.append(
                    f"The sweep left out {counted(lost, 'item')} with an unknown verb form."
                )
        elif isinstance(result, Curve):
            exhibit = _curve(result)
        elif isinstance(result, GroupTest):
            exhibit = _random_groups(result)
            tests = counted(len(result.conditions), "test")
            section.tests.append(f"Random groups: {tests}, one per condition, uncorrected.")
        else:
            exhibit, fit = _regression(result), result
            section.methods.append(f"Word frequency came from {result.frequency_source}.")
            if unknown := ", ".join(result.unknown_words):
                section.exclusions.append(f"The regression read these as <unk>: {unknown}.")
            if result.warning:
                section.departures.append(
                    Departure("Tree-depth sample", result.warning, "balanced for position")
                )
        section.exhibits.append(replace(exhibit, shows=[record.key]))
    if fit:
        with section.attempting("Activity and tree depth"):
            section.exhibits.append(syntax_traces(study, fit, progress))
    if study.agreement.items:
        with section.attempting("LSTM traces, decoding and connections"):
            _add_units(section, study, number_units, progress.part(0.3, 1))
    if not section.exhibits:
        return section
    model = f"the one in {lstm.model.name}" if lstm.model else "Syntrace's own small one"
    warm_up = counted(len(lstm.source.warm_up), "token")
    section.methods.insert(0, f"The LSTM was {model}. It first read a warm-up of {warm_up}.")
    if not lstm.model:
        used = (
            "Syntrace's small model, trained with a penalty that encourages single units to carry "
            "information, so its number units are no evidence about other models"
        )
        section.departures.append(Departure("LSTM", used, "Gulordava et al. (2018), 2 × 650 units"))
    section.references += [references.LAKRETZ]
    return section


def _add_units(section: Section, study: Study, found: list[int], progress: Progress) -> None:
    view = lstm_view(study, found, progress)
    with section.attempting("LSTM traces"):
        add_traces(section, view, study.lstm.ablated, progress.part(0, 0.4))
    with section.attempting("Decoding"):
        add_decoding(section, view, progress.part(0.4, 0.9))
    with section.attempting("Connections"):
        add_connections(section, view, progress.part(0.9, 1))


def _names(conditions: Sequence[tuple[str, str]]) -> list[str]:
    return [brief(f"{task} {condition_label(name)}") for task, name in conditions]


def _sweep(swept: Sweep) -> Exhibit:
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
        "Number units, whose loss costs more than 10 points in some condition: "
        f"{listed(map(str, swept.number_units), 20) or 'none'}. The worst are "
        f"numbered above the map. {KEY}"
    )
    sheets = [Sheet("sweep", (*columns, "intact_margin"), rows)]
    return Exhibit("Agreement without each unit", caption, sheets, draw, 1.5 + 0.13 * len(names))


def _curve(curve: Curve) -> Exhibit:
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


def _random_groups(test: GroupTest) -> Exhibit:
    names, group = _names(test.conditions), listed(map(str, test.units), 20)
    low, middle, high = np.quantile(test.random_accuracy, [0.025, 0.5, 0.975], axis=0)

    def draw(figure: Figure) -> None:
        axes, places = figure.subplots(), np.arange(len(names))
        errors = 100 * np.array([middle - low, high - middle])
        label = "Without random groups: median, middle 95%"
        axes.errorbar(100 * middle, places - 0.15, xerr=errors, fmt="s", color=GREY, label=label)
        axes.plot(100 * test.accuracy, places + 0.15, "o", color=ORANGE, label="Without the group")
        for place, p in enumerate(test.p):
            axes.text(104, place, f"p = {p:.3g}", va="center", fontsize=7)
        axes.set_yticks(places, names)
        axes.set(xlabel="Accuracy (%)", xlim=(-2, 102), ylim=(len(names) - 0.5, -0.5))
        legend(axes)

    numbers = np.column_stack([test.intact_accuracy, test.accuracy, low, middle, high, test.p])
    rows = [[*c, *row] for c, row in zip(test.conditions, numbers.tolist(), strict=True)]
    columns = ("task", "condition", "intact_accuracy", "accuracy")
    sheet = Sheet("tests", (*columns, "random_2.5", "random_median", "random_97.5", "p"), rows)
    caption = (
        f"The group is {group}. Its p is the share of groups that do as much harm, among itself "
        f"and {len(test.random_units):,} random ones. It is uncorrected, and too small if the "
        f"group was chosen on these same items. {KEY}"
    )
    return Exhibit("A group against random groups", caption, [sheet], draw, 1.3 + 0.17 * len(names))


def _regression(fit: DepthRegression) -> Exhibit:
    folds, units = np.arange(1, len(fit.r2) + 1), np.arange(1, len(fit.weights) + 1)

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        left.bar(folds - 0.27, fit.r2, 0.25, color=BLUE, label="Trained")
        left.bar(folds, fit.untrained_r2, 0.25, color=GREY, label="Untrained")
        left.bar(folds + 0.27, fit.frequency_r2, 0.25, color=PALE, label="Frequency only")
        left.set(xlabel="Fold", ylabel="R², held out", xticks=folds)
        right.plot(units, fit.weights, "o", color=GREY, markersize=2)
        for at, unit in enumerate(sorted(fit.syntax_units)):
            right.plot(unit, fit.weights[unit - 1], "o", color=ORANGE)
            point, shift = (unit, fit.weights[unit - 1]), (0, -9 if at % 2 else 4)
            right.annotate(str(unit), point, shift, textcoords="offset points", ha="center", size=7)
        right.margins(y=0.15)
        right.set(xlabel="Unit", ylabel="Open nodes per SD")
        legend(left)

    scores = list(zip(folds, fit.r2, fit.untrained_r2, fit.frequency_r2, strict=True))
    weights = list(zip(units, fit.weights, fit.weight_spread, fit.z, strict=True))
    trained, untrained = (np.ma.masked_invalid(r2).mean() for r2 in (fit.r2, fit.untrained_r2))
    caption = (
        f"Mean R² {trained:.3f} over {counted(len(fit.predicted), 'word')}; untrained, "
        f"{untrained:.3f}. Syntax units, whose weight lies beyond 3 SD: "
        f"{listed(map(str, fit.syntax_units), 20) or 'none'}. {fit.warning}"
    )
    sheets = [
        Sheet("folds", ("fold", "r2", "untrained_r2", "frequency_r2"), scores),
        Sheet("weights", ("unit", "weight", "sd_over_folds", "z"), weights),
    ]
    return Exhibit("Tree depth from hidden states", caption, sheets, draw, 2.6)
