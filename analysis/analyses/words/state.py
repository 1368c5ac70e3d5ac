"""Which columns a study's table of words has."""

from itertools import count
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from syntrace.analysis.analyses.bert.state import BertStudy
from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.analyses.words.activity import ActivityColumn
from syntrace.analysis.analyses.words.joining import join_words, suggest_join
from syntrace.analysis.analyses.words.settings import WordModel, WordSettings
from syntrace.analysis.io.tables import read_table
from syntrace.analysis.stimuli.own_words import OwnWords

LENGTH, FREQUENCY, POSITION, PARSE_DEPTH = "Length", "Frequency", "Position", "Parse depth"


class WordsStudy(LstmStudy, BertStudy, frozen=True):
    word_models: tuple[WordModel, ...] = ()
    word_settings: WordSettings = WordSettings()
    word_activity: tuple[ActivityColumn, ...] = Field(default=(), exclude_if=lambda own: not own)

    @model_validator(mode="after")
    def _titles_differ(self) -> Self:
        if len({model.title for model in self.word_models}) < len(self.word_models):
            raise ValueError("two word_models have the same title; give one a label")
        if len({column.name for column in self.word_activity}) < len(self.word_activity):
            raise ValueError("two of word_activity have the same name; give one's model a label")
        return self

    @property
    def word_columns(self) -> list[str]:
        """Those that hold numbers. "Onset" is among the user's own, once there are word times."""
        names = [model.surprisal_column for model in self.word_models]
        names += [model.entropy_column for model in self.word_models]
        names += [LENGTH, FREQUENCY, POSITION]
        if self.word_settings.parse_depth:
            names.append(PARSE_DEPTH)
        names += [column.name for column in self.word_activity]
        return list(dict.fromkeys([*names, *self.own_words.numeric_columns]))

    def with_files_read(self, changes: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        changes, notes = super().with_files_read(changes)
        if isinstance(models := changes.get("word_models"), list | tuple):
            named = [WordModel.named(str(m)) if isinstance(m, str | Path) else m for m in models]
            changes = changes | {"word_models": named}
        if file := changes.get("own_words"):
            table, items = read_table(Path(file)), changes.get("items", self.items)
            joined = join_words(items, self.own_words, table, suggest_join(items, table))
            changes, notes = changes | {"own_words": joined.own_words}, notes + joined.warnings
        elif "own_words" in changes:
            changes = changes | {"own_words": OwnWords()}
        return changes, notes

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
