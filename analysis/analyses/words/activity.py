"""What some units or a layer of a transformer hold at a word, as a vector or as one number."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from syntrace.analysis.analyses.words.scoring import unknown_words
from syntrace.analysis.analyses.words.settings import ModelOrName, WordModel, WordSettings
from syntrace.analysis.analyses.words.vectors import Point, unit_states, word_states
from syntrace.analysis.analyses.words.wording import unknown_note
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.models.units.labels import Labels, label_ranges, named_labels
from syntrace.analysis.stats.rdm import first_component

Summary = Literal["pattern", "component", "length"]
_SUMMARY_METHODS = {
    "pattern": "",
    "component": " The value was the score on the first principal component of those dimensions, "
    "once each was standardised, in SDs. Its sign is that of the dimension that loads most.",
    "length": " The value was that vector's length.",
}


class Read(NamedTuple):
    values: np.ndarray  # (points,), or (points, columns); NaN where blank
    columns: list[str]  # none for a number
    notes: list[str]


class Activity(Settings, frozen=True):
    """A neuron is one number. A head is its slice of the input to the output projection."""

    model: ModelOrName = setting(WordModel(), "Model", "From Hugging Face.")
    units: Labels = setting((), "Units", "Such as L8H5 or L8N120. With none, the layer is read.")
    layer: int = setting(0, "Layer", "0 is the embedding.", ge=0, le=1000)
    summary: Summary = setting(
        "pattern", "Taken as", "The whole pattern suits RSA. A regression needs one number."
    )

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if self.model.lstm:
            raise ValueError('the LSTM is no transformer; its measures have the source "lstm"')
        if self.units and self.layer:
            raise ValueError("give either units or a layer")
        if self.is_one_neuron and self.summary != "pattern":
            raise ValueError("one neuron is a number already, so give no summary")
        return self

    @property
    def is_one_neuron(self) -> bool:
        return len(self.units) == 1 and "N" in self.units[0]

    @property
    def is_vector(self) -> bool:
        return self.summary == "pattern" and not self.is_one_neuron

    @property
    def name(self) -> str:
        what = named_labels(self.units) if self.units else f"layer {self.layer}"
        summary = {"pattern": "", "component": " first component", "length": " length"}
        return f"{self.model.title} {what}{summary[self.summary]}"

    def read_up_to(self, word: str) -> str:
        """For the methods."""
        what = f"the hidden state of layer {self.layer} (0 is the embedding)"
        if self.units:
            what = (
                f"the output of {label_ranges(self.units)} (L is a layer, H a head, N a neuron, "
                "and attn and ffn whole blocks) where it enters its block's output projection"
            )
        return (
            f"The model ({self.model.origin}) read each sentence up to {word} and no further. "
            f"There {what} was taken, averaged over the word's pieces."
            f"{_SUMMARY_METHODS[self.summary]}"
        )

    def keyed(self) -> Self:
        """As a task's settings."""
        return self.model_copy(update={"model": self.model.placeless})

    def read(
        self,
        texts: Sequence[str],
        points: Sequence[Point],
        settings: WordSettings,
        threads: int,
        progress: Progress,
    ) -> Read:
        model = self.model
        if self.units:
            values, columns = unit_states(
                model, texts, points, self.units, settings, threads, progress
            )
        else:
            [values] = word_states(
                model, texts, [self.layer], settings, threads, progress, points=points
            ).values()
            columns = [f"dimension {number + 1}" for number in range(values.shape[1])]
        unknown = unknown_words(model, texts, None, progress.part(1, 1))
        notes = [f"Model: {model.origin}.", *unknown_note("Read as unknown", unknown)]
        if self.is_vector:
            return Read(values, columns, notes)
        if self.summary == "component":
            scores, share = first_component(values)
            return Read(scores, [], [*notes, f"The component holds {share:.0%} of the variance."])
        numbers = np.linalg.norm(values, axis=1) if self.summary == "length" else values[:, 0]
        return Read(numbers.astype(float), [], notes)


class ActivityColumn(Activity, frozen=True):
    """At every word, in the table of words."""

    @model_validator(mode="after")
    def _is_a_number(self) -> Self:
        if self.is_vector:
            raise ValueError('a column holds numbers; give the summary "component" or "length"')
        return self

    @property
    def methods(self) -> str:
        return self.read_up_to("each word in turn")
