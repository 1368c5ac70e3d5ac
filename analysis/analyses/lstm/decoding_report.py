"""The subject's number, decoded across time."""

import math

import numpy as np
from matplotlib.figure import Figure

from syntrace.analysis.analyses.lstm.report_view import LstmView, word_ticks
from syntrace.analysis.analyses.lstm.views import (
    alignment_note,
    decoded_items,
    least_auc,
    subject_word,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.decoding import FOLDS, PENALTY, across_time, each_unit_across_time
from syntrace.analysis.plots.colours import GREY, INK, PALE
from syntrace.analysis.plots.drawing import brief, bundle, colour, legend
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet

_ALL = "All units"
_MOST_ACROSS = 4


def add_decoding(section: Section, view: LstmView, progress: Progress) -> None:
    if not (items := decoded_items(view.items)).items:
        raise InputError(f'the conditions of "{view.task}" do not give the subject\'s number.')
    activity = view.source.activity(items, "cell", progress.part(0, 0.2))
    maps = {_ALL: across_time(activity, items.plural, progress=progress.part(0.2, 0.5))}
    if view.units and (others := [unit for unit in activity.units if unit not in view.units]):
        maps[f"All but {listed(map(str, view.units))}"] = across_time(
            activity, items.plural, units=others, progress=progress.part(0.5, 0.8)
        )
    each = each_unit_across_time(activity, items.plural, progress=progress.part(0.8, 1))
    maps |= {f"Unit {unit}": each[unit - 1] for unit in view.units}
    kind = "incongruent " * bool(items.incongruent.items)
    among = f'{len(items.items):,} {kind}items of the set "{view.task}"'
    section.exhibits.append(_exhibit(view, items.sentences[0], maps, each, among))
    section.methods.append(
        f"The subject's number was decoded from the intact network's cells in {among}, by a ridge "
        f"classifier on standardised units (penalty {PENALTY:g} per sentence), trained at each "
        f"word and tested at every word. The AUC is the mean of up to {FOLDS} folds (seed 0), "
        "each of which held out whole subject nouns, in both numbers, where the items allowed."
    )


def _exhibit(
    view: LstmView,
    words: tuple[str, ...],
    maps: dict[str, np.ndarray],
    each: np.ndarray,
    among: str,
) -> Exhibit:
    word, down = subject_word(maps[_ALL]), math.ceil(len(maps) / _MOST_ACROSS)

    def draw(figure: Figure) -> None:
        halves = figure.add_gridspec(2, height_ratios=(2.1, 1.9 * down))
        top, rest = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
        axes = top.subplots()
        bundle(axes, np.arange(len(words)), each[:, word], PALE, "Each unit alone")
        together = len(maps) - len(view.units)
        for at, (name, auc) in enumerate(maps.items()):
            ink, dash = (
                (INK, ("-", "--")[at]) if at < together else (colour(at - together + 2), "-")
            )
            axes.plot(auc[word], color=ink, ls=dash, lw=2.6 if at == 0 else 1.4, label=name)
        axes.axhline(0.5, color=GREY, ls=":", lw=0.8, label="Chance")
        axes.set(title=f"Trained at “{brief(words[word])}”", xlabel="Tested at", ylabel="AUC")
        axes.set_ylim(-0.03, 1.03)
        word_ticks(axes, words, len(words) > 9)
        plots = rest.subplots(down, min(len(maps), _MOST_ACROSS), squeeze=False, sharey=True)
        for spare in plots.flat[len(maps) :]:
            spare.set_axis_off()
        for square, (name, auc) in zip(plots.flat, maps.items(), strict=False):
            image = square.imshow(auc, "RdBu_r", interpolation="none", clim=(0, 1), aspect="auto")
            square.set(title=brief(name, 22), xlabel="Tested at")
            square.set_yticks(range(len(words)), [brief(each, 14) for each in words])
            word_ticks(square, words)
            square.tick_params(labelsize=min(7, 60 / len(words)))
        for square in plots[:, 0]:
            square.set_ylabel("Trained at")
        rest.colorbar(image, ax=plots, label="AUC", pad=0.02)
        legend(axes, 6)

    pairs = [
        [name, trained + 1, tested + 1, auc[trained, tested]]
        for name, auc in maps.items()
        for trained, tested in np.ndindex(auc.shape)
    ]
    least = least_auc(each, word)
    ranked = [[at + 1, least[at], *each[at, word]] for at in np.argsort(-least, kind="stable")]
    tested = [f"at {at}: {text}" for at, text in enumerate(words, 1)]
    sheets = [
        Sheet("maps", ("units", "trained_at", "tested_at", "auc"), pairs),
        Sheet("each unit", ("unit", "least_auc", *tested), ranked, 5, tested),
    ]
    caption = (
        f"Held-out AUC for the subject's number, from the cells of the intact network, in {among}. "
        f"{alignment_note(view.items)}Near 0, the code has turned round, as in a unit that follows "
        "the next noun. Above: trained at the first word where all units together pass 0.75, or "
        f"else at the first word. Below: every pair of words, which are one item's. {view.why} The "
        "table ranks units by their least AUC from the trained word up to the verb."
    )
    return Exhibit("Number decoded across time", caption, sheets, draw, 2.7 + 1.9 * down)
