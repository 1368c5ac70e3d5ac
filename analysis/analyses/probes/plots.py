"""The depth and distance probes' scores in each layer, beside two controls."""

from syntrace.analysis.analyses.bert.state import NEIGHBOURS
from syntrace.analysis.models.transformer.distance_probes import DistanceCard
from syntrace.analysis.models.transformer.probes import ProbeCard
from syntrace.analysis.plots.colours import BLUE, GREY, ORANGE
from syntrace.analysis.plots.description import Plot

_SCORES = {"root_accuracy": "Root accuracy", "spearman": "Spearman ρ with true depth"}
_RANDOM = "Random weights ({0.trained:,} sentences, scored on {0.scored:,})"


def scores_plot(card: ProbeCard, selected: int | None = None) -> Plot:
    plot = Plot(f"Depth probes of {card.model}", height=2.6)
    layers, best = range(len(card.scores)), card.best_layer
    near = max(best - NEIGHBOURS, 0) - 0.5, min(best + NEIGHBOURS, layers[-1]) + 0.5
    for place, (score, title) in enumerate(_SCORES.items()):
        axes = plot.axes("Layer (0 is the embedding)", title, counted=True, at=(0, place))
        axes.shade(x=near, colour=BLUE + "18")
        own = axes.line("Probes", layers, [getattr(s, score) for s in card.scores], symbol="o")
        axes.ring(f"Best layer; shaded, ± {NEIGHBOURS}", [best], [own.y[best]], screen_only=False)
        if control := card.random:
            name = _RANDOM.format(control)
            axes.line(name, layers, [getattr(s, score) for s in control.scores], ORANGE, symbol="s")
        if card.position:
            level = [getattr(card.position, score)] * len(layers)
            axes.line("Word position alone", layers, level, GREY, dash=1)
        if selected is not None:
            axes.cursor(selected)
        axes.limits(y=(min(0, *(min(marks.y) for marks in axes.marks)), 1))
    return plot.known_as("probe scores")


def uuas_plot(model: str, card: DistanceCard, selected: int | None = None) -> Plot:
    plot = Plot(f"Distance probes of {model}", height=2.6)
    layers, best = range(len(card.uuas)), card.best_layer
    axes = plot.axes("Layer (0 is the embedding)", "True arcs found (UUAS)", counted=True)
    axes.line("Probes", layers, card.uuas, symbol="o")
    axes.ring("Best layer", [best], [card.uuas[best]], screen_only=False)
    if card.random:
        axes.line(_RANDOM.format(card.random), layers, card.random.uuas, ORANGE, symbol="s")
    axes.line("Chain of adjacent words", layers, [card.chain] * len(layers), GREY, dash=1)
    if selected is not None:
        axes.cursor(selected)
    axes.limits(y=(0, 1))
    return plot.known_as("arc scores")
