"""Typed sentences, read by each of the study's models."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice
from typing import Literal

import numpy as np

from syntrace.analysis.analyses.surprisal.sentence_plots import Column, Line, aligned, sentence_plot
from syntrace.analysis.analyses.surprisal.values import PER_NAT, Source
from syntrace.analysis.analyses.words.scoring import TextScores, expected_next, score_texts
from syntrace.analysis.analyses.words.wording import score_notes
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.prose import word_count
from syntrace.analysis.models.words.scores import Expected
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.stimuli.items import Item, ItemTable

Quantity = Literal["Surprisal", "Entropy"]


@dataclass(frozen=True, eq=False)
class Reading:
    scores: dict[str, list[TextScores]]  # by model, for each text
    columns: Sequence[Column]
    notes: Sequence[str]

    def lines(self, quantity: Quantity, unit: str) -> list[Line]:
        return [
            Line(model, at, own.words, getattr(own, quantity.lower()) * PER_NAT[unit])
            for model, every in self.scores.items()
            for at, own in enumerate(every)
        ]

    def plot(self, quantity: Quantity, unit: str, page: int, chosen: int | None = None) -> Plot:
        lines = self.lines(quantity, unit)
        return sentence_plot(f"{quantity} ({unit})", self.columns, lines, page, chosen)

    def most_telling(self, shown: range) -> int:
        """The column where a pair differs most, or else the most surprising one."""
        lines = self.lines("Surprisal", "nats")[: len(self.columns[0].words)]
        heights = np.array([[line.at(self.columns[at]) for at in shown] for line in lines])
        sizes = np.ptp(heights, axis=0) if lines[1:] else heights[0]
        return shown[int(np.nan_to_num(sizes, nan=-1).argmax())]

    def totals(self, unit: str) -> str:
        """For each model that gives every word a value."""
        said = []
        for model, every in self.scores.items():
            if not any(np.isnan(own.surprisal).any() for own in every):
                sums = " and ".join(f"{own.surprisal.sum() * PER_NAT[unit]:,.1f}" for own in every)
                said.append(f"{sums} {unit} by {model}")
        return f"Surprisal in all: {'; '.join(said)}." if said else ""


def read_sentences(source: Source, texts: Sequence[str]) -> Reading:
    study, settings = source.study, source.study.word_settings
    if not (1 <= len(texts) <= 2 and all(text.split() for text in texts)):
        raise InputError("Give one sentence, or two to compare.")
    if not study.word_models:
        raise InputError("The study has no language model. Add one in the Surprisal workspace.")
    lstm, cache, scores, notes = study.lstm.source, source.store.cache, {}, []
    for model, part in source.progress.each(study.word_models):
        own = score_texts(model, texts, settings, source.threads, part, lstm=lstm, cache=cache)
        scores[model.title] = own
        notes += [f"{model.title}: {note}" for note in score_notes(settings, own)]
    if any(word_count(text) > 2 * len(text.split()) for text in texts):
        notes.append("A word is the text between spaces, so put spaces between the words.")
    return Reading(scores, aligned([text.split() for text in texts]), notes)


def partner_of(item: Item, table: ItemTable) -> str:
    """The other sentence of its set that is most like it, if any."""
    others = (x.sentence for x in table.items if item.set and x.set == item.set)
    alike = [
        text
        for text in islice(others, 50)
        if text != item.sentence and are_alike(item.sentence, text)
    ]
    return max(alike, key=lambda text: _likeness(item.sentence, text), default="")


def are_alike(one: str, other: str) -> bool:
    return _likeness(one, other) >= 0.5


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.split(), other.split()).quick_ratio()


def expected_words(source: Source, title: str, text: str, heard: int) -> list[Expected]:
    study = source.study
    model = next(model for model in study.word_models if model.title == title)
    settings, lstm = study.word_settings, study.lstm.source
    return expected_next(model, text, heard, settings, source.threads, source.progress, lstm=lstm)
