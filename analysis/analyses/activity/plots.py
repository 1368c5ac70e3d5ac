"""Every unit over one sentence, what comes next, and chosen units' traces by condition."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from syntrace.analysis.analyses.activity.live import Reading, SetTraces
from syntrace.analysis.analyses.lstm.conditions import condition_look
from syntrace.analysis.models.language_model import Unit, unit_list
from syntrace.analysis.models.lstm.activity import SIGNAL_NAMES, Signal
from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import BLUE, GREY, INK, nth_colour
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.stimuli.agreement_items import condition_label
from syntrace.analysis.stimuli.sets import AgreementSet

_FADED = "80"  # opacity, appended to a colour


class Column(NamedTuple):
    unit: Unit
    run: Literal["intact", "ablated", "both"]


def unit_order(reading: Reading, selectivity: np.ndarray | None) -> np.ndarray:
    """(units,) their numbers, as the map has them from the top."""
    if selectivity is None:
        return 1 + np.arange(reading.activity["cell"].shape[1])
    return 1 + np.argsort(-np.abs(selectivity), kind="stable")


def units_plot(
    reading: Reading, signal: Signal, selectivity: np.ndarray | None, selected: Unit | None
) -> Plot:
    order, name = unit_order(reading, selectivity), SIGNAL_NAMES[signal]
    values, down = reading.activity[signal].T[order - 1], Side("Unit", list(map(str, order)))
    if selectivity is not None:
        labels = [f"{unit} (r = {selectivity[unit - 1]:+.2f})".replace("-", "−") for unit in order]
        down = Side("Unit (r with plural subject)", labels)
    gate = signal in ("input", "forget", "output")
    # A few cells grow without bound, and would wash out the rest.
    reach = max(1.0, float(np.quantile(np.abs(values), 0.98))) if signal == "cell" else 1.0
    note = f" ({_without(reading)})" if reading.off else ""
    plot, limits = Plot(f"{name} of each unit{note}", height=6), (0 if gate else -reach, reach)
    heat = plot.heat(values, Side("Word", reading.words), down, name, limits, diverging=not gate)
    if selected:
        heat.outline([(order.tolist().index(selected.number), 0, 1, len(reading.words))])
    return plot


def surprisal_plot(reading: Reading) -> Plot:
    plot, surprisal = Plot("Surprisal", _without(reading)), reading.predictions.surprisal
    axes = plot.axes("Word", "Surprisal (nats)", words=reading.words)
    axes.bars("Surprisal", range(len(surprisal)), surprisal, GREY, listed=False)
    return plot.known_as("prediction", words=[*reading.words], after=None)


def expected_plot(reading: Reading, word: int) -> Plot:
    plot = Plot(f"Expected after “{reading.words[word]}”", _without(reading))
    axes = plot.axes("Next word", "Probability", words=reading.predictions.next_words[word])
    chances = reading.predictions.next_probabilities[word]
    axes.bars("Probability", range(len(chances)), chances, BLUE, listed=False)
    return plot.known_as("prediction", words=[*reading.words], after=int(word))


def _without(reading: Reading) -> str:
    return f"without {unit_list(reading.off, 4)}" if reading.off else ""


def glance_plot(reading: Reading, unit: int, note: str) -> Plot:
    """Each word's surprisal, above one unit's cell state."""
    plot, words = Plot("Word by word", note, height=4), reading.words
    above = plot.axes("Word", "Surprisal (nats)", words=words, heading="Surprisal")
    above.bars("Surprisal", range(len(words)), reading.predictions.surprisal, GREY, listed=False)
    above.in_stack(bottom=False)
    below = plot.axes("Word", "Cell state", words=words, heading=f"Unit {unit}", at=(1, 0))
    cell = reading.activity["cell"][:, unit - 1]
    below.line(f"Unit {unit}", range(len(words)), cell, BLUE, symbol="o", listed=False)
    below.rule(y=0)
    below.in_stack()
    # Even about zero, so that a change of sign shows as one.
    reach = max(1.0, float(np.abs(cell).max()))
    below.limits(y=(-reach, reach))
    return plot


def sentence_plot(
    runs: Mapping[str, Reading], units: Sequence[int], signals: Sequence[Signal]
) -> Plot:
    """A line for each unit, not in the colours of number. With units off, intact ones are faint."""
    now = runs.get("ablated", runs["intact"])
    plot, places = Plot("One sentence", _without(now)), range(len(now.words))
    plot.height = max(3, 1.3 + 0.85 * len(signals))
    for down, signal in enumerate(signals):
        axes = plot.axes("Word", SIGNAL_NAMES[signal], words=now.words, at=(down, 0))
        axes.in_stack(bottom=down == len(signals) - 1)
        for (index, unit), (run, reading) in product(enumerate(units), runs.items()):
            values, colour = reading.activity[signal][:, unit - 1], nth_colour(index + 2)
            if reading is now:
                axes.line(f"Unit {unit}", places, values, colour, symbol="o")
            else:
                axes.line(f"Unit {unit} {run}", places, values, colour + _FADED, dash=1, width=1.4)
        _show_whole_range(axes, signal)
    return plot


def traces_plot(
    title: str,
    found: SetTraces,
    columns: Sequence[Column],
    signals: Sequence[Signal],
    items: AgreementSet,
) -> Plot:
    """`items` are those of `found` whose conditions are drawn."""
    compared = any(column.run == "both" for column in columns)
    note = f"switched off: {unit_list(found.off, 3)}" if compared else ""
    plot, stacked = Plot(title, note), len(signals) > 1
    plot.height = 1.3 + 0.85 * len(signals if stacked else columns)
    conditions = list(dict.fromkeys(item.condition for item in items.items))
    # Faint lines always mean the intact run, unless no unit in view has an ablated one.
    faint = any(column.unit.number not in found.off for column in columns)
    gone = found.off[0] if len(found.off) == 1 else f"{len(found.off)} units"
    for first, signal in enumerate(signals):
        of_unit: dict[Unit, list[Axes]] = {}
        for second, column in enumerate(columns):
            # Units go side by side under all their signals, and one above another for just one.
            down, across = at = (first, second) if stacked else (second, 0)
            heading = f"Unit {column.unit}" + (
                f", without {gone}" if column.run == "ablated" else ""
            )
            axes = plot.axes(
                "Word", SIGNAL_NAMES[signal], words=items.sentences[0], heading=heading, at=at
            )
            last = down == len(signals if stacked else columns) - 1
            axes.in_stack(heading=not (stacked and down), bottom=last, left_name=not across)
            _draw_unit(axes, found, column, signal, conditions, faint)
            of_unit.setdefault(column.unit, []).append(axes)
        for own in of_unit.values():
            plot.share("y", *own)
    return plot


def _draw_unit(
    axes: Axes, found: SetTraces, column: Column, signal: Signal, conditions: list[str], faint: bool
) -> None:
    unit, words = column.unit.number, range(len(axes.words))
    runs = dict(found.runs) if column.run == "both" else {"": found.runs[column.run]}
    if column.run == "both" and unit in found.off:
        flat = runs.pop("ablated").of(conditions[0], signal, unit)[0]  # alike in every condition
        axes.line("Switched off", words, flat, INK, width=1.2, symbol="x")
    for (index, condition), (run, traces) in product(enumerate(conditions), runs.items()):
        colour, dash = condition_look(condition, index)
        name, (mean, sd) = (
            f"{condition_label(condition)} {run}".rstrip(),
            traces.of(condition, signal, unit),
        )
        if run == "intact" and faint:
            axes.line(name, words, mean, colour + _FADED, dash=dash, width=1.4)
        else:
            axes.line(name, words, mean, colour, dash=dash, band=(mean - sd, mean + sd))
    _show_whole_range(axes, signal)


def _show_whole_range(axes: Axes, signal: Signal) -> None:
    if signal != "cell" and (span := axes.extent("y")):
        floor = -1 if signal in ("candidate", "hidden") else 0
        axes.limits(y=(min(floor, span[0]), max(1, span[1])))
