"""Chosen units word by word: where a head attends, and the value of a neuron or a block."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from syntrace.analysis.analyses.lstm.conditions import condition_look
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.language_model import Unit
from syntrace.analysis.models.units.layout import HEAD, NEURON
from syntrace.analysis.models.units.model import Transformer
from syntrace.analysis.plots.colours import BLUE
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.names import brief
from syntrace.analysis.stimuli.agreement_items import condition_label
from syntrace.analysis.stimuli.sets import AgreementSet

COLUMNS = ("unit", "condition", "n", "from_position", "position", "word", "mean", "sd")
_LONGEST = 200  # words


@dataclass(frozen=True, eq=False)
class Watched:
    model: str
    masked: bool
    task: str  # blank for one sentence
    words: Sequence[str]
    conditions: np.ndarray  # (sentences,)
    # (sentences, words); for a head (sentences, from a word, to each word and then to none).
    values: dict[Unit, np.ndarray]

    @property
    def no_word(self) -> str:
        return "(marks)" if self.masked else "(start)"

    def word_in_view(self, wanted: int | None) -> int:
        """By default, the one at which the last word is predicted."""
        last = len(self.words) - 1
        return (
            min(wanted, last) if wanted is not None else last if self.masked else max(last - 1, 0)
        )

    def summaries(self, unit: Unit) -> list[tuple[str, int, np.ndarray, np.ndarray]]:
        """Each condition with its count, mean and SD, which is 0 for a single sentence."""
        groups = {
            name: self.values[unit][self.conditions == name].astype(float)
            for name in dict.fromkeys(self.conditions.tolist())
        }
        return [
            (name, len(own), own.mean(axis=0), own.std(axis=0, ddof=int(len(own) > 1)))
            for name, own in groups.items()
        ]


def watch_set(
    model: Transformer, items: AgreementSet, units: Sequence[Unit], progress: Progress
) -> Watched:
    """Those of the commonest length. A masked model does not see the tested word."""
    items = items.aligned
    words = (*items.items[0].context, "[MASK]") if model.masked else items.sentences[0]
    conditions = np.array([item.condition for item in items.items])
    values = _values(model, items.sentences, units, True, progress)
    return Watched(model.name, model.masked, items.items[0].task, words, conditions, values)


def watch_sentence(
    model: Transformer, text: str, units: Sequence[Unit], progress: Progress
) -> Watched:
    if not 1 <= len(words := tuple(text.split())) <= _LONGEST:
        raise InputError(f"Type a sentence of 1 to {_LONGEST} words.")
    values = _values(model, [words], units, False, progress)
    return Watched(model.name, model.masked, "", words, np.array([""]), values)


def _values(
    model: Transformer,
    sentences: Sequence[tuple[str, ...]],
    units: Sequence[Unit],
    hide: bool,
    progress: Progress,
) -> dict[Unit, np.ndarray]:
    if not units:
        raise InputError("No unit is named. Give at least one, such as L1H1.")
    found: dict[Unit, np.ndarray] = {}
    if heads := [unit for unit in units if unit.kind == HEAD]:
        weights = model.attention(sentences, heads, progress.part(0, 0.5), hide)
        found.update(zip(heads, weights.swapaxes(0, 1), strict=True))
    if others := [unit for unit in units if unit.kind != HEAD]:
        activity = model.activity(sentences, others, "", progress.part(0.5, 1), hide).values
        found.update(zip(others, np.moveaxis(activity, 2, 0), strict=True))
    return {unit: found[unit] for unit in units}


def watched_plot(found: Watched, word: int, kept: AgreementSet | None = None) -> Plot:
    """A unit above another; heads from that word. `kept` has the conditions to draw, if not all."""
    drawn = {item.condition for item in kept.items} if kept else set(found.conditions.tolist())
    count = int(np.isin(found.conditions, [*drawn]).sum())
    over = f"{found.task}, mean ± SD of {count:,}" if found.task else "one sentence"
    plot = Plot(f"{found.model}, {over}", height=1.4 + 1.2 * len(found.values))
    # What is no word comes first, as a start token does.
    lead = [found.no_word] if any(unit.kind == HEAD for unit in found.values) else []
    words = [*lead, *found.words]
    for row, unit in enumerate(found.values):
        heading, quantity = str(unit), "Activation" if unit.kind == NEURON else "Output's length"
        if unit.kind == HEAD:
            heading, quantity = f"{unit}, from “{brief(found.words[word])}”", "Attention"
        axes = plot.axes("Word", quantity, words=words, heading=heading, at=(row, 0))
        axes.in_stack(bottom=row == len(found.values) - 1)
        places = range(0 if unit.kind == HEAD else len(lead), len(words))
        for index, (name, _, mean, sd) in enumerate(found.summaries(unit)):
            if unit.kind == HEAD:
                mean, sd = np.roll(mean[word], 1), np.roll(sd[word], 1)
            if not found.task:
                axes.bars(str(unit), places, mean, BLUE, listed=False)
            elif name in drawn:
                (colour, dash), band = condition_look(name, index), (mean - sd, mean + sd)
                axes.line(condition_label(name), places, mean, colour, dash=dash, band=band)
        if unit.kind == HEAD:
            axes.limits(y=(0, 1))
    return plot


def watched_rows(found: Watched) -> list[list[Any]]:
    """In the `COLUMNS`. Only a head has a `from_position`; its position 0 is what is no word."""
    rows, words = [], [found.no_word, *found.words]
    for unit in found.values:
        for name, count, mean, sd in found.summaries(unit):
            for *source, at in np.ndindex(mean.shape):
                position, origin = (at + 1) % len(words), source[0] + 1 if source else np.nan
                numbers = float(mean[*source, at]), float(sd[*source, at])
                rows.append([unit.label, name, count, origin, position, words[position], *numbers])
    return rows
