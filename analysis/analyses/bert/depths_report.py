"""BERT's depths: in one sentence, by position, over the words heard, and as components."""

import numpy as np
from matplotlib.figure import Figure

from syntrace.analysis.analyses.bert.report_view import BertView, heard_axis
from syntrace.analysis.analyses.bert.views import IMPORTANCE_SHUFFLES, OVER_SETS
from syntrace.analysis.models.transformer.quantities import (
    USUAL_AXES,
    Quantity,
    components,
    position_importance,
)
from syntrace.analysis.plots.colours import CONDITION_COLOURS, GREY, INK
from syntrace.analysis.plots.drawing import brief, colour, legend, strips
from syntrace.analysis.stats.condition_tests import summarise
from syntrace.analysis.stats.correlation import median
from syntrace.analysis.study.report_parts import Exhibit, Sheet

_DEPTH = "Parse depth (root = 0)"
_MARKERS = "^sD*px"


def depth_exhibits(view: BertView) -> list[Exhibit]:
    return [each for make in (_sentence, _positions, _course, _components) if (each := make(view))]


def _sentence(view: BertView) -> Exhibit | None:
    heard = view.stops[-1]
    if not (sentence := next((s for s in view.table.sentences if heard in s.roles), None)):
        return None
    words, known = sentence.words[: sentence.roles[heard] + 1], view.table.depths
    ends = [end for end in range(1, len(words) + 1) if words[:end] in known]
    depths = np.full((len(ends), len(words)), np.nan)
    for row, end in zip(depths, ends, strict=True):
        row[:end] = known[words[:end]][view.layer]

    def draw(figure: Figure) -> None:
        axes, names = figure.subplots(), [brief(word, 12) for word in words]
        top = np.nanmax(depths)
        image = axes.imshow(depths, "Blues", aspect="auto", interpolation="none", clim=(0, top))
        for (row, column), depth in np.ndenumerate(depths):
            if np.isfinite(depth):
                ink = "white" if depth > 0.6 * top else INK
                axes.text(column, row, f"{depth:.1f}", color=ink, ha="center", va="center", size=7)
        axes.set_xticks(range(len(words)), names, rotation=90 * (len(words) > 9))
        axes.set_yticks(range(len(ends)), [names[end - 1] for end in ends])
        axes.set(xlabel="Word", ylabel="Heard up to")
        figure.colorbar(image, label=_DEPTH, pad=0.02)

    rows = [
        [end, at + 1, words[at], own[at]]
        for end, own in zip(ends, depths, strict=True)
        for at in range(end)
    ]
    sheets = [Sheet("depths", ("words_heard", "position", "word", "depth"), rows)]
    caption = f"An example: the first item that has {heard}, {sentence.id}, as its words arrive."
    return Exhibit(f"Word by word, {view.where}", caption, sheets, draw, 1.2 + 0.2 * len(ends))


def _positions(view: BertView) -> Exhibit:
    table, geometry, heard = view.table, view.geometry, view.stops[-1]
    roles = view.roles[: view.roles.index(heard) + 1]
    depths = table.of_roles(roles, heard)[view.layer]
    readings = {r.name: median(geometry.landmarks(table, r.name, roles)) for r in geometry.readings}

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        strips(axes, depths, view.conditions)
        for at, (name, own) in enumerate(readings.items()):
            marker, dashes = _MARKERS[at % len(_MARKERS)], (0, (1 + 4 * at, 3))
            label = f"{name} reading"
            axes.plot(own, color=GREY, lw=0.8, ls=dashes, marker=marker, mfc="none", label=label)
        axes.set_xticks(range(len(roles)), [brief(role, 8) for role in roles])
        axes.set(xlabel="Word", ylabel=_DEPTH)
        legend(axes)

    items = [[s.id, s.condition, *own] for s, own in zip(table.sentences, depths, strict=True)]
    sheets = [
        Sheet("items", ("id", "condition", *roles), items),
        Sheet("readings", ("reading", *roles), [[name, *own] for name, own in readings.items()]),
    ]
    caption = "Each point is an item, and each black line a median. Grey is each reading's median."
    return Exhibit(f"Depths after {heard}, {view.where}", caption, sheets, draw, 2.8)


def _course(view: BertView) -> Exhibit | None:
    word, stops, table = view.geometry.roles[-1], view.stops, view.table
    if len(stops) < 2:
        return None
    depths, changes = (
        np.column_stack([quantity.at(stop, table, view.geometry)[view.layer] for stop in stops])
        for quantity in (Quantity("word", word), Quantity("change", word))
    )
    means = {
        name: [summarise(column, view.sets[own]) for column in depths[own].T]
        for name, own in view.conditions.items()
    }

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        for at, (name, own) in enumerate(means.items()):
            _, mean, sem = np.array(own).T
            left.errorbar(range(len(own)), mean, sem, fmt="o-", c=colour(at), capsize=2, label=name)
        left.set(ylabel=f"{brief(word)} depth", **heard_axis(view))
        strips(right, changes[:, 1:], view.conditions)
        right.axhline(0, color=GREY, lw=0.5)
        right.set_xticks(range(len(stops) - 1), [brief(stop, 8) for stop in stops[1:]])
        right.set(xlabel="Heard up to", ylabel="Change from one word earlier")
        legend(left)

    summaries = [
        [name, stop, *own[at]] for name, own in means.items() for at, stop in enumerate(stops)
    ]
    items = [
        [sentence.id, sentence.condition, stop, depths[row, at], changes[row, at]]
        for row, sentence in enumerate(table.sentences)
        for at, stop in enumerate(stops)
    ]
    sheets = [
        Sheet("summary", ("condition", "heard", "n", "mean", "sem"), summaries),
        Sheet("items", ("id", "condition", "heard", "depth", "change"), items),
    ]
    caption = (
        f"{word} is the last of the trajectory's axes. Left: mean ± SEM {OVER_SETS}. Right: "
        "each point is an item, and each line a median."
    )
    return Exhibit(f"{word} depth as words arrive, {view.where}", caption, sheets, draw, 2.6)


def _components(view: BertView) -> Exhibit | None:
    heard = view.stops[-1]
    every, names = view.table.vectors(heard)
    vectors = every[[view.layer]]
    scores, loadings, explained = (part[0] for part in components(vectors, names, USUAL_AXES[-1]))
    if np.isnan(explained).any():
        return None
    importance = position_importance(vectors[0], IMPORTANCE_SHUFFLES, 0).mean(axis=0)

    def draw(figure: Figure) -> None:
        plots, places = figure.subplot_mosaic("ab;ac"), np.arange(len(names))
        for at, (name, own) in enumerate(view.conditions.items()):
            plots["a"].plot(*scores[own].T, "o", color=colour(at), alpha=0.7, mew=0, label=name)
        x, y = (
            f"Component {n} ({share:.0%} of the variance)" for n, share in enumerate(explained, 1)
        )
        plots["a"].set(xlabel=x, ylabel=y)
        for at, own in enumerate(loadings):
            label = f"Component {at + 1}"
            plots["b"].bar(
                places + 0.36 * at - 0.18, own, 0.34, color=CONDITION_COLOURS[2 + at], label=label
            )
        plots["b"].axhline(0, color=GREY, lw=0.5)
        plots["c"].bar(places, importance, 0.7, color=GREY)
        for key, label in (("b", "Loading"), ("c", "Importance")):
            plots[key].set_xticks(places, [brief(name, 8) for name in names])
            plots[key].tick_params("x", rotation=90 * (len(names) > 8))
            plots[key].set_ylabel(label)
        figure.align_ylabels()
        legend(plots["a"], 4, plots["b"])

    items = [[s.id, s.condition, *own] for s, own in zip(view.table.sentences, scores, strict=True)]
    words = list(zip(names, *loadings, importance, strict=True))
    sheets = [
        Sheet("scores", ("id", "condition", "component_1", "component_2"), items),
        Sheet("loadings", ("word", "component_1", "component_2", "importance"), words),
    ]
    caption = (
        f"Principal components of {np.isfinite(scores[:, 0]).sum():,} depth vectors. Importance is "
        "1 − Spearman ρ between a sentence's vector and the same with that word's depth taken from "
        f"another sentence; mean of {IMPORTANCE_SHUFFLES} shuffles, seed 0."
    )
    return Exhibit(f"Components of the depths to {heard}, {view.where}", caption, sheets, draw, 3)
