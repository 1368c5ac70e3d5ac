"""Decoding in the report."""

import math

import numpy as np

from syntrace.analysis.analyses.agreement.focus import Focus
from syntrace.analysis.analyses.decoding.live import Decoding, decode
from syntrace.analysis.analyses.decoding.plots import course_plot, pairs_plot
from syntrace.analysis.analyses.lstm.conditions import alignment_note
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.decoding import FOLDS, PENALTY
from syntrace.analysis.plots.axes import Cell
from syntrace.analysis.plots.description import Plot, joined
from syntrace.analysis.plots.names import brief
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet

_MOST_ACROSS = 4


def add_decoding(section: Section, focus: Focus, progress: Progress) -> None:
    if not focus.items.aligned.numbered.items:
        raise InputError(f'the conditions of "{focus.task}" do not give the subject\'s number.')
    found = decode(focus.lstm.source.open(progress), focus.items, "cell", 1, progress.part(0, 0.7))
    maps = found.maps(focus.units, found.without(focus.units, 1, progress.part(0.7, 1)))
    among = f'{found.sample} of the set "{focus.task}"'
    caption = (
        f"Held-out AUC for the subject's number, from the cells of the intact network, in {among}. "
        f"{alignment_note(focus.items)}Near 0, the code has turned round, as in a unit that "
        "follows the next noun. Above: trained at the first word where all units together pass "
        "0.75, or else at the first word. Below: every pair of words, which are one item's. "
        f"{focus.why} The table ranks units by their least AUC from the trained word up to the "
        "verb."
    )
    plot = _plot(found, maps)
    section.exhibits.append(Exhibit(plot.title, caption, _sheets(found, maps), plot=plot))
    section.methods.append(
        f"The subject's number was decoded from the intact network's cells in {among}, by a ridge "
        f"classifier on standardised units (penalty {PENALTY:g} per sentence), trained at each "
        f"word and tested at every word. The AUC is the mean of up to {FOLDS} folds (seed 0), "
        "each of which held out whole subject nouns, in both numbers, where the items allowed."
    )


def _plot(found: Decoding, maps: dict[str, np.ndarray]) -> Plot:
    word, across = found.subject_word, min(len(maps), _MOST_ACROSS)
    course = course_plot("", found, maps, word)
    course.all_axes[0].heading = f"Trained at “{brief(found.words[word])}”"
    plots: dict[Cell, Plot] = {(0, 0, 1, across): course}
    words = dict[float, str](enumerate(found.words))
    for place, (name, auc) in enumerate(maps.items()):
        row, column = divmod(place, across)
        pairs = pairs_plot(name, found.words, auc, word, heading=name, bar=column == across - 1)
        pairs.all_axes[0].ticks(x=words, y={} if column else words)
        pairs.all_axes[0].in_stack(left_name=not column)
        plots[1 + row, column] = pairs
    return joined("Number decoded across time", plots, 2.7 + 1.9 * math.ceil(len(maps) / across))


def _sheets(found: Decoding, maps: dict[str, np.ndarray]) -> list[Sheet]:
    word = found.subject_word
    pairs = [
        [name, trained + 1, tested + 1, auc[trained, tested]]
        for name, auc in maps.items()
        for trained, tested in np.ndindex(auc.shape)
    ]
    ranked = [
        [unit.number, least, *found.each[unit.number - 1, word]]
        for unit, least in found.ranking(word).items()
    ]
    tested = [f"at {at}: {text}" for at, text in enumerate(found.words, 1)]
    return [
        Sheet("maps", ("units", "trained_at", "tested_at", "auc"), pairs),
        Sheet("each unit", ("unit", "least_auc", *tested), ranked, 5, tested),
    ]
