"""The map of heads, the screen of neurons, and the curve and the test without several units."""

from collections.abc import Collection

import numpy as np

from syntrace.analysis.analyses.agreement.plots import random_groups_plot
from syntrace.analysis.analyses.heads.steps import HeadCurve, HeadGroupTest, HeadSweep
from syntrace.analysis.analyses.lstm.conditions import condition_look
from syntrace.analysis.analyses.lstm.plots import MOST_RANKED, draw_ranking
from syntrace.analysis.analyses.units.names import UnitName, names_in
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.units.layout import HEAD, NEURON
from syntrace.analysis.plots.colours import GREY, INK, ORANGE, WHITE
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.plots.marks import Guide, Style
from syntrace.analysis.stimuli.agreement_items import condition_label

_LOST = "Margin lost (nats)"
_MOST_NAMED = 16  # points of a curve
_MOST_NEURONS = 30


def in_condition(swept: HeadSweep, condition: str) -> HeadSweep:
    """By its label; with none, all of them."""
    kept = np.array([condition in ("", condition_label(own.name)) for own in swept.conditions])
    if not kept.any():
        raise InputError(f'The result no longer covers the condition "{condition}".')
    return swept.among(kept)


def head_map(
    swept: HeadSweep,
    condition: str = "",
    note: str = "",
    selected: UnitName | None = None,
    off: Collection[UnitName] = (),
) -> Plot:
    """Layers by heads, beside the ranking. Only the window marks those selected or off."""
    shown, layout = in_condition(swept, condition), swept.layout
    lost, reach = shown.margin_loss, float(np.abs(shown.margin_loss).max()) or 1
    where = f"{swept.conditions[0].task} {condition}".rstrip()
    title = f"{swept.model}: margin lost without each head, {where}, {swept.ablation} ablation"
    plot = Plot(title, note, height=max(3.2, 1.2 + 0.14 * layout.layers), column_ratios=(7, 3))
    sides = Side("Head", _counting(layout.heads)), Side("Layer", _counting(layout.layers))
    values = lost.reshape(layout.layers, layout.heads)
    heat = plot.heat(values, *sides, _LOST, (-reach, reach), diverging=True)
    for unit in layout.of_kind(HEAD):
        if unit.label == selected:
            heat.outline([(unit.layer - 1, unit.index - 1, 1, 1)])
        if unit.label in off:
            x, y = np.array([[unit.index - 1.0], [unit.layer - 1.0]])
            dark = abs(values[unit.layer - 1, unit.index - 1]) > 0.6 * reach
            heat.add(
                Guide(
                    x=x,
                    y=y,
                    style=Style(WHITE if dark else INK, symbol="x", size=12),
                    screen_only=True,
                )
            )
    top = np.array(shown.ranking[:MOST_RANKED], int)
    draw_ranking(plot, "Head", names_in(swept, top), lost[top - 1], _LOST, selected)
    return plot.known_as("head sweep", model=swept.model, condition=condition)


def attributions(screened: HeadSweep) -> np.ndarray:
    """(units,) what the screen expected each of its neurons to cost."""
    return screened.attribution.ravel()[screened.units - screened.layout.numbers(NEURON).start]


def neurons_plot(screened: HeadSweep, note: str = "", selected: UnitName | None = None) -> Plot:
    """The screen's estimate beside real ablation, the costliest first."""
    order = np.argsort(-screened.margin_loss, kind="stable")[:_MOST_NEURONS]
    names, places = names_in(screened, screened.units[order]), np.arange(len(order))
    task, lost = screened.conditions[0].task, screened.margin_loss[order]
    title = f"{screened.model}: margin lost without a neuron, {task}, {screened.ablation} ablation"
    plot = Plot(title, note, height=1.4 + 0.14 * len(order))
    axes = plot.axes("Neuron", _LOST, words=[*map(str, names)], sideways=True)
    axes.bars("Really ablated", places, lost, ORANGE)
    expected = attributions(screened)[order]
    axes.points("Expected by attribution", places, expected, INK, symbol="d", hollow=True, size=8)
    if selected in names:
        axes.ring("", [names.index(selected)], [lost[names.index(selected)]])
    axes.rule(y=0)
    return plot.known_as("neuron screen", model=screened.model)


def head_curve_plot(curve: HeadCurve, note: str = "") -> Plot:
    names, kind = names_in(curve, curve.units), curve.layout[curve.units[0] - 1].kind
    title = (
        f"{curve.model} without its top {kind}s, on {curve.counts.sum():,} held-out items of "
        f"{curve.conditions[0].task}, {curve.ablation} ablation"
    )
    plot, places = Plot(title, note, height=4.6), range(1 + len(names))
    labels = ["intact", *(f"+{name}" for name in names)]
    words = labels if len(names) <= _MOST_NAMED else []
    quantities = {"Accuracy (%)": 100 * curve.accuracy, "Margin (nats)": curve.margin}
    for row, (quantity, values) in enumerate(quantities.items()):
        across = f"{kind.capitalize()}s removed together"
        axes = plot.axes(across, quantity, words=words, counted=not words, at=(row, 0))
        axes.in_stack(bottom=bool(row))
        for at, (_, condition) in enumerate(curve.conditions):
            colour, dash = condition_look(condition, at)
            axes.line(
                condition_label(condition),
                places,
                values[:, at],
                colour,
                dash=dash,
                symbol="o" if words else None,
                labels=[] if words else labels,
            )
        axes.rule("Chance", y=0 if row else 50, colour=GREY)
    plot.all_axes[0].limits(y=(0, 100))
    return plot.known_as("transformer curve", model=curve.model)


def head_groups_plot(test: HeadGroupTest, note: str = "", sideways: bool = False) -> Plot:
    plot = random_groups_plot(test, note, sideways)
    plot.title = f"{test.model}, {test.conditions[0].task}. {plot.title}"
    return plot.known_as("transformer random groups", model=test.model)


def _counting(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]
