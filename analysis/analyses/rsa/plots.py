"""The figures of RDMs, and of how alike the models are."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.analyses.rsa.rdms import ModelRdms
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.measure import Categories, Measure


def model_plot(name: str, measure: Measure, rdm: np.ndarray, items: Sequence[Item]) -> Plot:
    unit = "Absolute difference" if measure.values.ndim == 1 else "Cosine distance"
    if isinstance(measure, Categories):
        unit, rdm = "Same (0) or different (1)", np.sign(rdm)
    caption = "Items, by condition" if any(item.condition for item in items) else "Items"
    plot = Plot(f"Model: {name}").known_as("model rdm", measure=name)
    return _rdm_plot(plot, rdm, items, unit, caption)


def data_plot(
    title: str, rdm: np.ndarray, items: Sequence[Item], place: str, simulated: bool
) -> Plot:
    plot = Plot(title, "simulated" if simulated else "")
    return _rdm_plot(plot, rdm, items, "1 − Pearson r", f"Patch at {place}")


def correlation_plot(models: ModelRdms) -> Plot:
    side = Side("", list(models.measures))
    plot = Plot("Correlations between model RDMs", height=1.2 + 0.25 * len(side.labels))
    look = {"numbers": "z.2f", "pairwise": True, "numbered": True}
    plot.heat(models.correlations, side, side, "Spearman ρ", (-1, 1), diverging=True, **look)
    return plot.known_as("model correlations")


def _rdm_plot(plot: Plot, rdm: np.ndarray, items: Sequence[Item], unit: str, caption: str) -> Plot:
    plot.rdm(rdm, [item.id for item in items], [item.condition for item in items], unit, caption)
    return plot
