"""A word's surprisal under a causal language model, as a measure."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from syntrace.analysis.analyses.measures.word_measure import (
    Found,
    WordMeasure,
    WordRequest,
    marked_regions,
    word_request,
)
from syntrace.analysis.analyses.words import wording
from syntrace.analysis.analyses.words.scoring import StudyModel
from syntrace.analysis.analyses.words.settings import USUAL_MODEL, WordModel
from syntrace.analysis.analyses.words.state import WordsStudy
from syntrace.analysis.analyses.words.steps import WORD_SCORES, convention_inputs
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import setting
from syntrace.analysis.io.stored_path import StoredPath
from syntrace.analysis.stimuli.items import Item


class SurprisalMeasure(WordMeasure, frozen=True):
    source: Literal["causal"] = "causal"
    model: str = setting(USUAL_MODEL, "Model", "Its name at huggingface.co.", min_length=1)
    folder: StoredPath | None = setting(None, "Folder", "Read in place of a download.")

    @property
    def word_model(self) -> WordModel:
        return WordModel(folder=self.folder) if self.folder else WordModel(model=self.model)

    @property
    def name(self) -> str:
        return f"Surprisal at {self.role}, {self.word_model.origin}"

    @property
    def methods(self) -> str:
        return f"The measure was the surprisal of {self.role}, with nothing after it read."


def request_surprisal(
    measure: SurprisalMeasure, items: Sequence[Item], study: WordsStudy, cache: Path
) -> WordRequest:
    regions, model = marked_regions(items, measure.role), measure.word_model
    known, settings = StudyModel(model, study.lstm.source, cache), study.word_settings
    read = {
        item.id: (" ".join(item.words[: region.stop]), region.start)
        for item, region in regions.items()
    }

    def find(threads: int, progress: Progress) -> Found:
        scores = known.score([text for text, _ in read.values()], settings, threads, progress)
        if scores[0].procedure.kind != "causal":
            raise InputError(
                f"{model.origin} sees the words that follow. Choose a causal model, such as "
                f"{USUAL_MODEL}, or add this one to the table of words and take its column."
            )
        pairs = zip(read.items(), scores, strict=True)
        unknown = (word for own in scores for word in own.unknown)
        return Found(
            {item: own.surprisal[start:].sum() for (item, (_, start)), own in pairs},
            [*wording.unknown_note("Read as unknown", unknown), *scores[0].procedure.notes],
            methods=wording.surprisal_methods(model, settings, scores),
            references=wording.score_references(scores),
        )

    # The first is named as the reason why results from before the word boundary are stale.
    inputs = {"the definition of a word's probability": str(WORD_SCORES.revision)}
    return word_request(items, read, inputs | known.inputs | convention_inputs(settings), find)
