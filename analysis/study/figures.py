"""The figures that the user has collected for a paper. They refer to plots and hold no numbers."""

from collections.abc import Sequence
from itertools import count
from typing import Self

from pydantic import Field

from syntrace.analysis.core.settings import Settings
from syntrace.analysis.plots.page import MOST_PANELS, Page
from syntrace.analysis.plots.reference import Reference


class FigurePanel(Settings, frozen=True):
    title: str  # as it was when added; it only names a panel that cannot be drawn now
    plot: Reference


class PaperFigure(Settings, frozen=True):
    name: str
    panels: tuple[FigurePanel, ...] = Field(default=(), max_length=MOST_PANELS)
    page: Page = Page()

    def edited(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def with_measure_renamed(self, old: str, new: str) -> Self:
        panels = (FigurePanel(title=p.title, plot=p.plot.renamed(old, new)) for p in self.panels)
        return self.edited(panels=tuple(panels))


def free_name(figures: Sequence[PaperFigure]) -> str:
    taken = {figure.name for figure in figures}
    return next(name for number in count(1) if (name := f"Figure {number}") not in taken)
