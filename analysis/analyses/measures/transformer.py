"""What a transformer's units or one of its layers hold at a word of the stimuli, as a measure."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from syntrace.analysis.analyses.measures.word_measure import (
    Found,
    WordMeasure,
    WordRequest,
    heard_prefixes,
    word_request,
)
from syntrace.analysis.analyses.words.activity import Activity
from syntrace.analysis.analyses.words.scoring import StudyModel
from syntrace.analysis.analyses.words.state import WordsStudy
from syntrace.analysis.analyses.words.steps import window_inputs
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stimuli.items import Item


class TransformerMeasure(Activity, WordMeasure, frozen=True):
    source: Literal["transformer"] = "transformer"

    @property
    def name(self) -> str:
        return f"{super().name} at {self.role}"

    @property
    def methods(self) -> str:
        return self.read_up_to(self.role)


def request_transformer(
    measure: TransformerMeasure, items: Sequence[Item], study: WordsStudy, cache: Path
) -> WordRequest:
    heard, settings = heard_prefixes(items, measure.role), study.word_settings
    known = StudyModel(measure.model, study.lstm.source, cache)

    def find(threads: int, progress: Progress) -> Found:
        texts = [" ".join(words) for words in heard.values()]
        ends = [(row, len(words) - 1) for row, words in enumerate(heard.values())]
        values, columns, notes = measure.read(texts, ends, settings, threads, progress)
        known.confirm()
        return Found(dict(zip(heard, values, strict=True)), notes, columns)

    return word_request(items, heard, known.inputs | window_inputs(settings), find)
