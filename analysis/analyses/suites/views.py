"""Suites' scores as a plot, sentences and tables."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.analyses.suites.scoring import ALL, Score, Scored
from syntrace.analysis.analyses.surprisal.curve_plots import SYMBOLS
from syntrace.analysis.core.wording import counted
from syntrace.analysis.plots.colours import nth_colour
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.names import brief
from syntrace.analysis.study.report_parts import Sheet


def claim_names(scored: Scored) -> list[str]:
    names = [claim.name for claim in scored.claims]
    return [ALL, *names] if len(scored.suite.predictions) > 1 else names


def scores_plot(found: Sequence[Scored]) -> Plot:
    """Of one suite by its predictions, or of several by their names."""
    suites = list(dict.fromkeys(scored.suite.name for scored in found))
    models, several = list(dict.fromkeys(scored.model for scored in found)), len(suites) > 1
    names = suites if several else claim_names(found[0])
    title = "Test suites" if several else suites[0]
    plot = Plot(f"{title}: scores, with 95% intervals", height=1.4 + 0.25 * len(names))
    axes = plot.axes("", "Items for which it holds (%)", words=names, sideways=True)
    for index, model in enumerate(models):
        own = [scored for scored in found if scored.model == model]
        scores = [s.score() for s in own] if several else [own[0].score(name) for name in names]
        share, low, high = 100 * np.array([score[2:] for score in scores]).T
        x = np.arange(len(names)) + (index - (len(models) - 1) / 2) * min(0.2, 0.7 / len(models))
        colour, symbol = nth_colour(index), SYMBOLS[index % len(SYMBOLS)]
        axes.points(brief(model), x, share, colour, errors=(low, high), symbol=symbol, size=9)
    if all(scored.suite.kind == "BLiMP" for scored in found):
        axes.rule("Chance", y=50)
    axes.limits(y=(0, 100))
    return plot


def _stated(score: Score) -> str:
    return (
        f"{100 * score.share:.1f}% ({score.held:,} of {score.n:,}; 95% interval "
        f"{100 * score.low:.0f} to {100 * score.high:.0f}%)"
    )


def answer(found: Sequence[Scored]) -> str:
    """Of one suite, for each model."""
    suite = found[0].suite
    parts = [
        f"{own.model} scores {_stated(score)}"
        if (score := own.score()).n
        else f"{own.model} could score no item"
        for own in found
    ]
    if suite.kind == "BLiMP":
        return f"On {suite.name}, {', and '.join(parts)} for preferring the acceptable sentence."
    counts = (
        ", counting the items for which every prediction holds" if suite.predictions[1:] else ""
    )
    return f"On {suite.name}, {', and '.join(parts)}{counts}."


def notes(found: Sequence[Scored], boundary: bool) -> list[str]:
    said = []
    for own in found:
        if faults := [each for each in own.outcomes if each.fault]:
            first = f"{faults[0].label}, since {faults[0].fault}"
            said.append(f"{own.model}: {counted(len(faults), 'item')} not scored, such as {first}.")
    if (suite := found[0].suite).metric != "sum":
        said.append(f"A region's {suite.metric} is over words; SyntaxGym's is over word pieces.")
    if boundary:
        said.append("To compare with published scores, untick Word boundary.")
    return said


def methods(scored: Scored) -> str:
    suite, size = scored.suite, len(scored.outcomes)
    interval = "Intervals of scores are Wilson's."
    if suite.kind == "BLiMP":
        return (
            f"In {counted(size, 'minimal pair')} of {suite.name} (BLiMP; Warstadt et al., 2020), a "
            "model was right if the acceptable sentence had the lower surprisal, summed over all "
            f"its words. {interval}"
        )
    return (
        f"The SyntaxGym suite {suite.name} (Gauthier et al., 2020) had {counted(size, 'item')}, "
        f"whose regions were joined by spaces. A region's surprisal was the {suite.metric} over "
        "its words, in bits. The score was the share of items for which every prediction held. "
        f"{interval}"
    )


def item_table(found: Sequence[Scored]) -> tuple[list[str], list[list[str | float]]]:
    """Of one suite: each verdict as 1 or 0, then the bits that the predictions compare."""
    suite, claims = found[0].suite, claim_names(found[0])
    terms = suite.terms()
    values = [f"{term.condition} at {suite.region_name(term)}, bits" for term in terms]
    rows: list[list[str | float]] = []
    for own in found:
        for each in own.outcomes:
            verdicts = [int(each.holds[claim]) if each.holds else np.nan for claim in claims]
            bits = [each.bits.get(term, np.nan) for term in terms]
            rows.append(
                [own.model, each.label, *verdicts, *bits, each.items[0].sentence, each.fault]
            )
    return ["model", "item", *claims, *values, "first sentence", "not scored since"], rows


def sheets(found: Sequence[Scored]) -> list[Sheet]:
    """Of one suite."""
    texts = {claim.name: claim.text for claim in found[0].claims}
    scores = [
        [own.suite.name, own.model, name, texts.get(name, ""), *own.score(name)]
        for own in found
        for name in claim_names(own)
    ]
    columns = (
        "suite",
        "model",
        "prediction",
        "claim",
        "held",
        "items",
        "score",
        "ci_low",
        "ci_high",
    )
    return [Sheet("scores", columns, scores, 24, ("suite",)), Sheet("items", *item_table(found))]
