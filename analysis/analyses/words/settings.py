"""Which models score a study's words, and by which conventions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BeforeValidator, field_validator, model_validator

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.io.stored_path import StoredPath
from syntrace.analysis.models.words.scores import Conventions
from syntrace.analysis.stimuli.languages import LANGUAGES

USUAL_MODEL = "openai-community/gpt2"

if TYPE_CHECKING:
    Language = str
else:
    Language = Literal[tuple(LANGUAGES)]


class WordModel(Settings, frozen=True):
    """Whether one from Hugging Face is causal or masked is read from its files."""

    model: str = setting(USUAL_MODEL, "Model", "Its name at huggingface.co.", min_length=1)
    folder: StoredPath | None = setting(None, "Folder", "Read in place of a download.")
    lstm: bool = setting(False, "LSTM", "The study's LSTM, in place of either.")
    label: str = setting("", "Label", "In its columns' names; blank for the end of its own name.")

    @model_validator(mode="after")
    def _is_one_model(self) -> Self:
        if sum([self.model != USUAL_MODEL, self.folder is not None, self.lstm]) > 1:
            raise ValueError("give only one of model, folder and lstm")
        return self

    @classmethod
    def named(cls, text: str) -> "WordModel":
        """From what a user typed: a name at huggingface.co, a folder, or "lstm"."""
        if not (text := text.strip()):
            raise InputError(f"Name a model, such as {USUAL_MODEL}, or choose its folder.")
        if (path := Path(text)).is_absolute() or (path / "config.json").is_file():
            return cls(folder=path.resolve())
        if text.casefold() == "lstm":
            return cls(lstm=True)
        return cls(model=_FULL_NAMES.get(text, text))

    @property
    def origin(self) -> str:
        """For a methods section. A folder's place would name its owner."""
        if self.lstm:
            return "the LSTM"
        return f"folder {self.folder.name}" if self.folder else self.model

    @property
    def title(self) -> str:
        if self.label or self.lstm:
            return self.label or "LSTM"
        return self.folder.name if self.folder else self.model.rpartition("/")[2]

    @property
    def placeless(self) -> "WordModel":
        """For a task. Its files are among the inputs, and their place would name its owner."""
        return self.model_copy(update={"folder": self.folder and Path(self.folder.name)})

    @property
    def surprisal_column(self) -> str:
        return f"Surprisal ({self.title})"

    @property
    def entropy_column(self) -> str:
        return f"Entropy ({self.title})"


# The hub still answers to these, but would download each a second time.
_FULL_NAMES = {
    **{f"gpt2{size}": f"{USUAL_MODEL}{size}" for size in ("", "-medium", "-large", "-xl")},
    **{f"bert-{size}-cased": f"google-bert/bert-{size}-cased" for size in ("base", "large")},
    "distilgpt2": "distilbert/distilgpt2",
}


def _by_name(given: object) -> object:
    return WordModel.named(str(given)) if isinstance(given, str | Path) else given


ModelOrName = Annotated[WordModel, BeforeValidator(_by_name)]


class WordSettings(Settings, frozen=True):
    language: Language = setting("English", "Language", "Of the words' frequencies.")
    boundary: bool = setting(
        True,
        "Word boundary",
        "A word's probability includes that of its ending there. Turn it off only to compare with "
        "papers that summed over a word's pieces alone.",
    )
    entropy: Literal["before", "after"] = setting(
        "before",
        "Entropy",
        "Of the next piece, just before the word is read or just after it.",
        rare=True,
    )
    window: int | None = setting(
        None,
        "Window",
        "The most word pieces that a model reads at once. A longer item is read in windows.",
        unit="pieces",
        rare=True,
        blank="the model's limit",
        ge=8,
        le=1_000_000,
    )
    overlap: float = setting(
        0.75,
        "Overlap",
        "The share of each later window that is context. More is slower.",
        rare=True,
        ge=0.25,
        le=0.999,
    )
    parse_depth: bool = setting(
        False, "Parse depth", "Add a column of each word's depth, by the study's BERT and probes."
    )

    @field_validator("language", mode="before")
    @classmethod
    def _by_name_or_code(cls, given: object) -> object:
        typed = str(given).casefold()
        return next((n for n, code in LANGUAGES.items() if typed in (n.casefold(), code)), given)

    @property
    def conventions(self) -> Conventions:
        return Conventions(self.boundary, self.window, self.overlap)
