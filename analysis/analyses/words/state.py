"""Which columns a study's table of words has."""

from itertools import count
from typing import Self

from pydantic import model_validator

from syntrace.analysis.analyses.bert.state import BertStudy
from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.analyses.words.settings import WordModel, WordSettings

LENGTH, FREQUENCY, POSITION, PARSE_DEPTH = "Length", "Frequency", "Position", "Parse depth"


class WordsStudy(LstmStudy, BertStudy, frozen=True):
    word_models: tuple[WordModel, ...] = ()
    word_settings: WordSettings = WordSettings()

    @model_validator(mode="after")
    def _titles_differ(self) -> Self:
        if len({model.title for model in self.word_models}) < len(self.word_models):
            raise ValueError("two word_models have the same title; give one a label")
        return self

    @property
    def word_columns(self) -> list[str]:
        """Those that hold numbers. "Onset" is among the user's own, once there are word times."""
        names = [model.surprisal_column for model in self.word_models]
        names += [model.entropy_column for model in self.word_models]
        names += [LENGTH, FREQUENCY, POSITION]
        if self.word_settings.parse_depth:
            names.append(PARSE_DEPTH)
        return list(dict.fromkeys([*names, *self.own_words.numeric_columns]))

    def models_with(self, model: WordModel) -> tuple[WordModel, ...]:
        """The study's and that one, which is labelled if another has its title."""
        if any(
            each.model_copy(update={"label": model.label}) == model for each in self.word_models
        ):
            return self.word_models
        taken = {each.title for each in self.word_models}
        if model.title in taken:
            labels = (f"{model.title} {number}" for number in count(2))
            model = model.model_copy(update={"label": next(n for n in labels if n not in taken)})
        return (*self.word_models, model)
