"""From a saved reference to its plot. A study chooses only among the declared makers."""

from dataclasses import replace
from typing import NamedTuple

from pydantic import ValidationError

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import options_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.reference import Reference
from syntrace.analysis.study.analysis import figure_makers
from syntrace.analysis.study.figures import FigurePanel
from syntrace.analysis.study.snapshot import Snapshot

_UNKNOWN = "This version of Syntrace cannot draw it. Remove the panel and add the plot again."


class Rebuilt(NamedTuple):
    plot: Plot  # if there is a fault, an empty one that says so
    fault: str = ""


def rebuild(snapshot: Snapshot, reference: Reference) -> Plot:
    """It is refused if a result behind it is stale, or is no longer there."""
    if (make := figure_makers(snapshot.study).get(reference.kind)) is None:
        raise InputError(_UNKNOWN)
    try:
        options = dict(options_of(make).model_validate(reference.options))
    except ValidationError:
        raise InputError(_UNKNOWN) from None
    plot = make(snapshot, **options)
    return replace(plot, camera=reference.camera.restored()) if reference.camera else plot


def rebuild_panel(snapshot: Snapshot, panel: FigurePanel) -> Rebuilt:
    try:
        return Rebuilt(rebuild(snapshot, panel.plot))
    except InputError as error:
        gap = Plot(height=1.5)
        axes = gap.axes("", "", frame="none")
        axes.limits(x=(-1, 1), y=(-1, 1))
        axes.text("Cannot be drawn now", 0, 0, (0.5, 0.5))
        return Rebuilt(gap, str(error))
