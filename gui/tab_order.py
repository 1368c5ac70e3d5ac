"""The order in which the Tab key visits controls."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget


def order_tabs(container: QWidget) -> None:
    """As they are laid out. Qt goes by age, so controls that are added later would come last."""
    for one, other in pairwise(_stops(container)):
        QWidget.setTabOrder(one, other)


def _stops(widget: QWidget | None) -> Iterator[QWidget]:
    if isinstance(widget, QScrollArea):
        yield from _stops(widget.widget())
    elif widget and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield widget
    elif widget and (layout := widget.layout()) is not None:
        children = [child for child in widget.children() if isinstance(child, QWidget)]
        for child in _laid_out(layout, children):
            yield from _stops(child)


def _laid_out(layout: QLayout, widgets: list[QWidget]) -> Iterator[QWidget]:
    # Not by `itemAt`: PySide keeps its wrappers after Qt has deleted the items, and later frees
    # whatever has taken their addresses.
    inner = [child for child in layout.children() if isinstance(child, QLayout)]
    parts: list[QWidget | QLayout] = [*widgets, *inner]
    places = {layout.indexOf(part): part for part in parts}
    for place in sorted(places.keys() - {-1}):
        part = places[place]
        yield from _laid_out(part, widgets) if isinstance(part, QLayout) else [part]
