"""The regression of tree depth on activity, and its units beside one tree."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from syntrace.analysis.analyses.lstm.report_view import word_ticks
from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.models.lstm.activity import record
from syntrace.analysis.models.lstm.syntax import DepthRegression
from syntrace.analysis.plots.colours import BLUE, CONDITION_COLOURS, GREY, INK, ORANGE, PALE
from syntrace.analysis.plots.drawing import colour, legend
from syntrace.analysis.stats.fitting import standardised
from syntrace.analysis.study.report_parts import Exhibit, Sheet

_EXAMPLE_WORDS = 12


def regression_exhibit(fit: DepthRegression) -> Exhibit:
    folds, units = np.arange(1, len(fit.r2) + 1), np.arange(1, len(fit.weights) + 1)

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        left.bar(folds - 0.27, fit.r2, 0.25, color=BLUE, label="Trained")
        left.bar(folds, fit.untrained_r2, 0.25, color=GREY, label="Untrained")
        left.bar(folds + 0.27, fit.frequency_r2, 0.25, color=PALE, label="Frequency only")
        left.set(xlabel="Fold", ylabel="R², held out", xticks=folds)
        right.plot(units, fit.weights, "o", color=GREY, markersize=2)
        for at, unit in enumerate(sorted(fit.syntax_units)):
            right.plot(unit, fit.weights[unit - 1], "o", color=ORANGE)
            point, shift = (unit, fit.weights[unit - 1]), (0, -9 if at % 2 else 4)
            right.annotate(str(unit), point, shift, textcoords="offset points", ha="center", size=7)
        right.margins(y=0.15)
        right.set(xlabel="Unit", ylabel="Open nodes per SD")
        legend(left)

    scores = list(zip(folds, fit.r2, fit.untrained_r2, fit.frequency_r2, strict=True))
    weights = list(zip(units, fit.weights, fit.weight_spread, fit.z, strict=True))
    trained, untrained = (np.ma.masked_invalid(r2).mean() for r2 in (fit.r2, fit.untrained_r2))
    caption = (
        f"Mean R² {trained:.3f} over {counted(len(fit.predicted), 'word')}; untrained, "
        f"{untrained:.3f}. Syntax units, whose weight lies beyond 3 SD: "
        f"{listed(map(str, fit.syntax_units), 20) or 'none'}. {fit.warning}"
    )
    sheets = [
        Sheet("folds", ("fold", "r2", "untrained_r2", "frequency_r2"), scores),
        Sheet("weights", ("unit", "weight", "sd_over_folds", "z"), weights),
    ]
    return Exhibit("Tree depth from hidden states", caption, sheets, draw, 2.6)


def syntax_traces(study: LstmStudy, fit: DepthRegression, progress: Progress) -> Exhibit:
    source = study.lstm.source
    sentence = min(study.trees.sentences, key=lambda each: abs(len(each.words) - _EXAMPLE_WORDS))
    units = fit.syntax_units[: len(CONDITION_COLOURS)] or [int(abs(fit.weights).argmax()) + 1]
    network, words = source.network(progress), tuple(sentence.words)
    activity = record(network, [words], source.warm_up, signals=["hidden"], units=units)
    hidden = standardised(activity["hidden"][0])[0]

    def draw(figure: Figure) -> None:
        above, below = figure.subplots(2, sharex=True, height_ratios=(2, 1))
        for at, unit in enumerate(units):
            above.plot(hidden[:, at], "o-", color=colour(at), label=f"Unit {unit}")
        below.plot(sentence.depths, "s-", color=INK)
        above.set_ylabel("Hidden (z)")
        below.set_ylabel("Open nodes")
        below.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        word_ticks(below, words, len(words) > 9)
        figure.align_ylabels()
        legend(above, 6)

    rows = [
        [at, word, depth, *own]
        for at, (word, depth, own) in enumerate(zip(words, sentence.depths, hidden, strict=True), 1)
    ]
    names = ("position", "word", "open_nodes", *(f"unit {unit}" for unit in units))
    which = "strongest syntax units" if fit.syntax_units else "unit with the largest weight"
    caption = (
        f"The regression's {which}, standardised within one tree sentence: the first whose length "
        f"is nearest to {_EXAMPLE_WORDS} words. This is an example, and not a test."
    )
    return Exhibit("Activity and tree depth", caption, [Sheet("traces", names, rows)], draw, 3)
