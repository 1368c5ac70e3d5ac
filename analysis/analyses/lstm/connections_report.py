"""Units' weights: out to the verbs, and into their gates."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from syntrace.analysis.analyses.lstm.report_view import NUMBER_COLOURS, LstmView
from syntrace.analysis.analyses.lstm.views import SIGNAL_NAMES
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.lstm.activity import GATES
from syntrace.analysis.models.lstm.connections import (
    OUTLIER_Z,
    GateWeights,
    VerbWeights,
    gate_weights,
    peak_activity,
    verb_weights,
)
from syntrace.analysis.plots.colours import GREEN, GREY
from syntrace.analysis.plots.drawing import legend
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet

_NAMED = 3


def add_connections(section: Section, view: LstmView, progress: Progress) -> None:
    verbs = verb_weights(view.network, *view.items.verbs)
    peaks = peak_activity(view.source.activity(view.items, "hidden", progress))
    why = view.why or "No unit is pinned, so this is the one that best separates the verbs."
    gates = [gate_weights(view.network, unit, peaks) for unit in view.units or verbs.ranking[:1]]
    section.exhibits += [_verbs(view, verbs), _gates(gates, why)]
    section.methods.append(
        "Weights into a gate were multiplied by the sender's largest absolute hidden state in the "
        f'set "{view.task}", and standardised within the gate.'
    )
    if unknown := ", ".join(verbs.unknown_verbs):
        section.exclusions.append(f"The output weights leave out these unknown verbs: {unknown}.")


def _draw_units(axes: Axes, units: np.ndarray, values: np.ndarray, named: Sequence[int]) -> None:
    axes.plot(units, values, "o", color=GREY, ms=2, mew=0)
    for at, unit in enumerate(sorted(named)):
        point = unit, values[units == unit][0]
        axes.plot(*point, "o", color=GREEN)
        # The outer labels point outwards and a middle one away from zero, so that none meet.
        across = 1 if at == len(named) - 1 else -1 if at == 0 else 0
        shift = 3 * across, 0 if across else 6 * np.sign(point[1])
        side = ("right", "center", "left")[across + 1]
        axes.annotate(
            str(unit), point, shift, "data", "offset points", ha=side, va="center", size=6
        )
    axes.margins(0.14, 0.14)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))


def _verbs(view: LstmView, verbs: VerbWeights) -> Exhibit:
    best = verbs.ranking[:_NAMED]
    shown = list(dict.fromkeys([*(unit for unit in view.units if unit in verbs.units), *best]))

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        _draw_units(left, verbs.units, verbs.separation, best)
        left.set(xlabel="Unit (last layer)", ylabel="Plural minus singular (SD)")
        for place, unit in enumerate(shown):
            for shift, own, (name, ink) in zip(
                (-0.2, 0.2), verbs.of(unit), NUMBER_COLOURS.items(), strict=True
            ):
                across, label = place + shift + np.linspace(-0.1, 0.1, len(own)), f"{name} verbs"
                right.plot(across, own, "o", color=ink, mew=0, label=label.capitalize())
        right.axhline(0, color=GREY, lw=0.5)
        right.set_xticks(range(len(shown)), list(map(str, shown)))
        right.set(xlabel="Unit", ylabel="Output weight")
        legend(right)

    forms = verbs.singular_verbs, verbs.plural_verbs
    weights = [
        [unit, number, verb, weight]
        for unit in shown
        for number, names, own in zip(NUMBER_COLOURS, forms, verbs.of(unit), strict=True)
        for verb, weight in zip(names, own, strict=True)
    ]
    separations = list(zip(verbs.units, verbs.separation, strict=True))
    sheets = [
        Sheet("separation", ("unit", "separation"), separations),
        Sheet("weights", ("unit", "number", "verb", "weight"), weights),
    ]
    caption = (
        "Left: how far each unit's weights part the plural from the singular verbs of the set "
        f'"{view.task}", in pooled SDs; the {len(best)} furthest are numbered. Right: one point '
        "per verb, for those and the units of the traces. Only the last layer reaches the verbs."
    )
    return Exhibit("Weights out to the verbs", caption, sheets, draw, 2.6)


def _gates(units: Sequence[GateWeights], why: str) -> Exhibit:
    def draw(figure: Figure) -> None:
        plots = figure.subplots(len(units), len(GATES), sharey="row", squeeze=False)
        for row, own in zip(plots, units, strict=True):
            for axes, z, outliers in zip(row, own.z, own.outliers, strict=True):
                for edge in (-OUTLIER_Z, OUTLIER_Z):
                    axes.axhline(edge, color=GREY, lw=0.5, ls=":")
                _draw_units(axes, own.senders, z, outliers[:_NAMED])
            row[0].set_ylabel(f"Into unit {own.unit} (z)")
        for top, bottom, gate in zip(plots[0], plots[-1], GATES, strict=True):
            top.set_title(SIGNAL_NAMES[gate])
            bottom.set_xlabel("Sending unit")
        figure.align_ylabels()

    rows = [
        [own.unit, gate, *numbers]
        for own in units
        for at, gate in enumerate(GATES)
        for numbers in zip(own.senders, own.weights[at], own.scaled[at], own.z[at], strict=True)
    ]
    sheet = Sheet("weights", ("unit", "gate", "sender", "weight", "scaled", "z"), rows)
    caption = (
        "Each weight is scaled by its sender's peak activity. The senders are the unit's own layer "
        f"and any layer below. Up to {_NAMED} beyond {OUTLIER_Z:g} SD (dotted) are numbered; this "
        f"describes them and is not a test. {why}"
    )
    names = listed(str(own.unit) for own in units)
    title = f"Weights into the gates of unit{'s' * (len(units) > 1)} {names}"
    return Exhibit(title, caption, [sheet], draw, 0.8 + 1.3 * len(units))
