"""Agreement in every condition, with and without the units that are switched off."""

from dataclasses import astuple

import numpy as np
from matplotlib.figure import Figure

from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.analyses.lstm.views import KEY
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.plots.colours import GREY, INK, ORANGE
from syntrace.analysis.plots.drawing import brief, legend
from syntrace.analysis.stimuli.agreement_items import condition_label
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet

_MOST_DRAWN = 48


def add_agreement(section: Section, study: LstmStudy, progress: Progress) -> None:
    source, off, items = study.lstm.source, study.lstm.ablated, study.agreement
    scorer = source.scorer(items, progress.part(0, 0.5))
    intact = source.intact_scores(items, progress)
    runs = {"Intact": intact}
    if off:
        runs[f"Without {listed(map(str, off))}"] = scorer.scores(scorer.margins(off, progress))
    drawn = intact[:_MOST_DRAWN]
    names = [brief(f"{score.task} {condition_label(score.condition)}") for score in drawn]

    def draw(figure: Figure) -> None:
        axes, places = figure.subplots(), np.arange(len(drawn))
        for at, ((name, scores), ink) in enumerate(zip(runs.items(), (INK, ORANGE), strict=False)):
            mean, low, high = 100 * np.array([(s.accuracy, s.low, s.high) for s in scores]).T
            mean, low, high = (part[: len(drawn)] for part in (mean, low, high))
            errors, shift = np.abs([mean - low, high - mean]), 0.36 * (at - (len(runs) - 1) / 2)
            axes.errorbar(mean, places + shift, xerr=errors, fmt="o", color=ink, lw=0.8, label=name)
        for place in places[1:]:
            if drawn[place].task != drawn[place - 1].task:
                axes.axhline(place - 0.5, color="#e0e0e0", lw=0.5)
        axes.axvline(50, color=GREY, ls="--", lw=0.8, label="Chance")
        axes.set_yticks(places, names, fontsize=7)
        axes.set(xlabel="Accuracy (%)", xlim=(-1, 102), ylim=(len(drawn) - 0.5, -0.5))
        legend(axes)

    rows = [
        [" ".join(map(str, units)), *astuple(score)]
        for units, scores in zip(((), off), runs.values(), strict=False)
        for score in scores
    ]
    columns = ("switched_off", "task", "condition", "n", "accuracy", "ci_low", "ci_high", "margin")
    caption = (
        "The share of items whose correct verb is the likelier, with Wilson's 95% interval. "
        + f"The first {len(drawn)} conditions are drawn. " * (len(drawn) < len(intact))
        + KEY
    )
    sheets, height = [Sheet("accuracy", columns, rows)], 1.2 + 0.16 * len(drawn)
    section.exhibits.append(Exhibit("Agreement by condition", caption, sheets, draw, height))
    scored = counted(sum(score.n for score in intact), "item")
    section.methods.append(
        f"Agreement was scored on {scored} in {counted(len(items.tasks), 'set')}"
        + f", intact and with all weights of these units zeroed: {', '.join(map(str, off))}"
        * bool(off)
        + "."
        + " Where two sentences differed before their verb, it was scored after each prefix."
        * any(item.wrong_context for item in scorer.items)
    )
    section.exclusions += [f"Agreement: {warning}" for warning in scorer.warnings()]
