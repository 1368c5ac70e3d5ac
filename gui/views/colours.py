"""Okabe and Ito's colours, which stay apart for colour-blind readers."""

BLUE, ORANGE, GREEN, GREY, INK = "#0072b2", "#d55e00", "#009e73", "#8c8c8c", "#202020"
PURPLE, YELLOW, SKY = "#cc79a7", "#e69f00", "#56b4e9"
PALE = "#c8c8c8"
DIVERGING = ("#053061", "#4393c3", "#f7f7f7", "#d6604d", "#67001f")

_SERIES = (BLUE, ORANGE, GREEN, PURPLE, YELLOW, SKY, INK)


def nth_colour(index: int) -> str:
    return _SERIES[index % len(_SERIES)]
