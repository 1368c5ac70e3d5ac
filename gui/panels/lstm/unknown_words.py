"""Marking and naming the words that the model does not know."""

from collections.abc import Iterable

from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.language_model import LanguageModel
from syntrace.analysis.models.lstm.texts import split_text
from syntrace.gui.text_editor import TextEditor


def mark_unknown(model: LanguageModel | None, *editors: TextEditor) -> None:
    for editor in editors:
        editor.mark_unknown(
            model, lambda word: not (model and model.unknown(split_text([word])[0]))
        )


def unknown_remark(model: LanguageModel | None, words: Iterable[str]) -> str:
    unknown = model.unknown(words) if model else ()
    return f"The model does not know: {listed(unknown)}" if unknown else ""
