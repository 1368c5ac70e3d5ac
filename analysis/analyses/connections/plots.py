"""Units' weights out to the verbs, and into their gates."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from syntrace.analysis.analyses.lstm.conditions import NUMBER_COLOURS
from syntrace.analysis.analyses.lstm.plots import draw_units
from syntrace.analysis.models.language_model import unit_list
from syntrace.analysis.models.lstm.activity import GATES, SIGNAL_NAMES
from syntrace.analysis.models.lstm.connections import OUTLIER_Z, GateWeights, VerbWeights
from syntrace.analysis.plots.description import Plot

NAMED = 3  # of the units that stand out


def separation_plot(verbs: VerbWeights, selected: int | None = None) -> Plot:
    plot = Plot("Plural minus singular verbs")
    axes = plot.axes("Unit (last layer)", "Separation (SD)", counted=True)
    draw_units(axes, verbs.units, verbs.separation, verbs.ranking[:NAMED], "", selected)
    return plot


def verbs_plot(verbs: VerbWeights, units: Sequence[int]) -> Plot:
    """One unit's singular and plural verbs side by side, or else a pair for each unit."""
    plot, alone = Plot(f"From unit {unit_list(units)} to the verbs"), len(units) == 1
    across, words = ("Verb", list(NUMBER_COLOURS)) if alone else ("Unit", list(map(str, units)))
    axes, forms = (
        plot.axes(across, "Output weight", words=words),
        (verbs.singular_verbs, verbs.plural_verbs),
    )
    if units[0] not in verbs.units:
        axes.text("Only the last layer\nreaches the verbs.", 0.5, 0, (0.5, 0.5))
        axes.limits(y=(-1, 1))
        return plot
    for (place, unit), (side, number) in product(enumerate(units), enumerate(NUMBER_COLOURS)):
        weights = verbs.of(unit)[side]
        x = side + np.linspace(-0.2, 0.2, len(weights))
        name, x = ("", x) if alone else (f"{number.capitalize()} verbs", place + 0.4 * (x - 0.5))
        axes.points(name, x, weights, NUMBER_COLOURS[number], labels=forms[side])
    axes.rule(y=0)
    return plot


def gates_plot(title: str, units: Sequence[GateWeights], across: int, most_named: int) -> Plot:
    """Each unit's four gates in turn, `across` to a row."""
    rows = len(units) * len(GATES) // across
    plot = Plot(title, height=1 + 1.3 * rows)
    for place, (own, gate) in enumerate(product(units, range(len(GATES)))):
        at = divmod(place, across)
        quantity = "z" if len(units) == 1 else f"Into unit {own.unit} (z)"
        axes = plot.axes(
            "Sending unit", quantity, counted=True, heading=SIGNAL_NAMES[GATES[gate]], at=at
        )
        # Units of different layers have different senders, so every unit's last row shows them.
        axes.in_stack(
            heading=place < len(GATES), bottom=gate >= len(GATES) - across, left_name=not at[1]
        )
        reason = f"|z| > {OUTLIER_Z:g}"
        draw_units(axes, own.senders, own.z[gate], own.outliers[gate], reason, None, most_named)
        for edge in (-OUTLIER_Z, OUTLIER_Z):
            axes.rule(y=edge, dash=2)
    for first in range(0, len(plot.parts), across):
        plot.share("y", *plot.all_axes[first : first + across])
    return plot
