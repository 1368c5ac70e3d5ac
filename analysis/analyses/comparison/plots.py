"""Two measures against each other: the maps of their four tests, on one scale."""

from collections.abc import Sequence
from dataclasses import replace

from syntrace.analysis.analyses.comparison.step import LETTERED, Comparison
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.plots.description import Plot


def comparison_plot(comparison: Comparison, tests: Sequence[EffectResults], note: str = "") -> Plot:
    """The tests are in the order of its questions."""
    one, other, epoch = comparison
    plot = Plot(EffectKey(f"{one} (A) against {other} (B)", epoch).heading, note, height=4.6)
    overlays = [own.mass_overlay(letters) for letters, own in zip(LETTERED, tests, strict=True)]
    high = max(overlay.high for overlay in overlays)
    for at, overlay in enumerate(overlays):
        # One mark of simulated data is enough, and leaves the other titles their room.
        shown = replace(overlay, high=high, simulated=overlay.simulated and at == 1)
        plot.map(tests[0].space, shown, at=divmod(at, 2))
    return plot.known_as("comparison", measure=one, other=other, epoch=epoch)
