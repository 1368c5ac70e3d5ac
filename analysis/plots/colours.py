"""Okabe and Ito's colours, which stay apart for colour-blind readers."""

BLUE, ORANGE, GREEN, GREY, INK = "#0072b2", "#d55e00", "#009e73", "#8c8c8c", "#202020"
PURPLE, YELLOW, SKY = "#cc79a7", "#e69f00", "#56b4e9"
PALE = "#c8c8c8"
CONDITION_COLOURS = (ORANGE, BLUE, GREEN, PURPLE, YELLOW, SKY)  # alike in the window and the report

DIVERGING = ("#053061", "#4393c3", "#f7f7f7", "#d6604d", "#67001f")
DASHES = ((), (4, 2.5), (1, 2), (5, 2, 1, 2))  # on and off, in line widths
WHITE = "#ffffff"
BAND_OPACITY = "26"

_SERIES = (BLUE, ORANGE, GREEN, PURPLE, YELLOW, SKY, INK)


def nth_colour(index: int) -> str:
    return _SERIES[index % len(_SERIES)]


def condition_colour(index: int) -> str:
    return CONDITION_COLOURS[index % len(CONDITION_COLOURS)]


def ink_on(red: float, green: float, blue: float) -> str:
    """Black or white, whichever can be read on that colour, whose parts run from 0 to 1."""
    return "#000000" if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else WHITE
