"""One or two sentences word by word, for any number of models."""

import math
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from syntrace.analysis.analyses.surprisal.curve_plots import SYMBOLS
from syntrace.analysis.plots.colours import GREY, nth_colour
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.names import brief
from syntrace.analysis.stimuli.words import bare

_LETTERS, _MOST_ROWS, _FEWEST_COLUMNS = 150, 3, 6  # letters that fit along a row
_FEWEST_IN_A_ROW, _MOST_IN_A_ROW = 14, 20


class Column(NamedTuple):
    words: tuple[int | None, ...]  # each sentence's word here, from 0
    label: str
    differs: bool = False


class Line(NamedTuple):
    model: str
    sentence: int
    words: Sequence[str]
    values: np.ndarray  # (words,)

    def at(self, column: Column) -> float:
        word = column.words[self.sentence]
        return np.nan if word is None else float(self.values[word])


def aligned(sentences: Sequence[Sequence[str]]) -> list[Column]:
    """The words that two sentences share stand in one column."""
    if len(sentences) == 1:
        return [Column((at,), word) for at, word in enumerate(sentences[0])]
    forms, columns = [[bare(word) for word in words] for words in sentences], []
    matcher = SequenceMatcher(None, forms[0], forms[1], autojunk=False)
    for _, start, stop, first, last in matcher.get_opcodes():
        for pair in zip_longest(range(start, stop), range(first, last)):
            words = [
                "–" if at is None else own[at] for own, at in zip(sentences, pair, strict=True)
            ]
            differs = None in pair or words[0].casefold() != words[1].casefold()
            columns.append(Column(pair, " / ".join(words) if differs else words[0], differs))
    return columns


def pages(columns: Sequence[Column]) -> list[list[range]]:
    """The columns of each row of each page."""
    longest = max(len(column.label) for column in columns)
    most = min(max(_LETTERS // longest, _FEWEST_IN_A_ROW), _MOST_IN_A_ROW)
    size = math.ceil(len(columns) / math.ceil(len(columns) / most))
    rows = [range(at, min(at + size, len(columns))) for at in range(0, len(columns), size)]
    return [rows[at : at + _MOST_ROWS] for at in range(0, len(rows), _MOST_ROWS)]


def sentence_plot(
    quantity: str, columns: Sequence[Column], lines: Sequence[Line], page: int, chosen: int | None
) -> Plot:
    """Its numbers are those of every page."""
    every, models = pages(columns), list(dict.fromkeys(line.model for line in lines))
    rows, pair = every[min(page, len(every) - 1)], len(columns[0].words) > 1
    title = f"{quantity.partition(' (')[0]} of each word" + (
        f", by {models[0]}" if not models[1:] else ""
    )
    if len(every) > 1:
        title += f", words {rows[0].start + 1:,} to {rows[-1].stop:,} of {len(columns):,}"
    plot, width = Plot(title, height=1.0 + 1.6 * len(rows)), max(len(rows[0]), _FEWEST_COLUMNS)
    heights = [[line.at(column) for column in columns] for line in lines]
    top = max(filter(math.isfinite, np.ravel(heights)), default=1.0)
    low = min([0, *filter(math.isfinite, np.ravel(heights))])
    for at, row in enumerate(rows):
        labels = [columns[index].label for index in row] + [""] * (width - len(row))
        axes, x = plot.axes("", quantity, words=labels, at=(at, 0)), np.arange(len(row))
        for place in (place for place in x if columns[row[place]].differs):
            axes.shade("The sentences differ", x=(place - 0.5, place + 0.5), colour=GREY + "28")
        for index, (line, own) in enumerate(zip(lines, heights, strict=True)):
            y, model = np.array(own[row.start : row.stop]), models.index(line.model)
            which = ("First sentence", "Second sentence")[line.sentence] if pair else ""
            name = ", ".join(
                filter(None, [brief(line.model) if models[1:] or not pair else "", which])
            )
            if len(lines) == 1:
                axes.bars(name, x, y, listed=False)
            else:
                # A line passes over the other sentence's words, and breaks at a blank.
                known = np.array([columns[n].words[line.sentence] is not None for n in row])
                colour = nth_colour(model if models[1:] else index)
                symbol = SYMBOLS[line.sentence if pair else model % len(SYMBOLS)]
                dash = line.sentence if models[1:] else 0
                axes.line(name, x[known], y[known], colour, dash=dash, symbol=symbol)
        if chosen is not None and chosen in row:
            axes.cursor(chosen - row.start)
        axes.limits(y=(low, max(top, low + 1)))
    plot.numbers = _numbers(quantity, lines)
    return plot


def _numbers(quantity: str, lines: Sequence[Line]) -> tuple[list[str], list[list[str | float]]]:
    rows: list[list[str | float]] = [
        [line.model, line.sentence + 1, at, word, value]
        for line in lines
        for at, (word, value) in enumerate(zip(line.words, line.values.tolist(), strict=True), 1)
    ]
    return ["model", "sentence", "position", "word", quantity], rows
