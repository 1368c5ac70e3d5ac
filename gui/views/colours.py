"""The colours of the window's plots."""

from syntrace.analysis.plots.colours import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    PURPLE,
    SKY,
    YELLOW,
)

__all__ = ["BLUE", "GREEN", "GREY", "INK", "ORANGE", "PALE", "PURPLE", "SKY", "YELLOW"]

DIVERGING = ("#053061", "#4393c3", "#f7f7f7", "#d6604d", "#67001f")

_SERIES = (BLUE, ORANGE, GREEN, PURPLE, YELLOW, SKY, INK)


def nth_colour(index: int) -> str:
    return _SERIES[index % len(_SERIES)]
