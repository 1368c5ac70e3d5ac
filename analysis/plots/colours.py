"""Okabe and Ito's colours, which stay apart for colour-blind readers."""

BLUE, ORANGE, GREEN, GREY, INK = "#0072b2", "#d55e00", "#009e73", "#8c8c8c", "#202020"
PURPLE, YELLOW, SKY = "#cc79a7", "#e69f00", "#56b4e9"
PALE = "#c8c8c8"
CONDITION_COLOURS = (ORANGE, BLUE, GREEN, PURPLE, YELLOW, SKY)  # alike in the window and the report
