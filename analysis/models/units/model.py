"""A causal or masked transformer, as a `LanguageModel`. Importing this does not import torch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.decoding import across_time
from syntrace.analysis.models.language_model import Unit, UnitActivity
from syntrace.analysis.models.units.layout import Ablation, UnitLayout
from syntrace.analysis.models.words.scores import Words
from syntrace.analysis.stimuli.agreement_items import AgreementItem

if TYPE_CHECKING:
    from syntrace.analysis.models.units.margins import PreparedPairs
    from syntrace.analysis.models.units.reader import Reader
    from syntrace.analysis.models.units.watching import Watch

_VALUES_AT_ONCE = 100_000_000


@dataclass(frozen=True)
class Transformer:
    """Sentences are tokens as in agreement items; punctuation and clitics are joined on again.

    A masked model reads a sentence whole. With `hide_verb` it gets a mask for the last word and a
    full stop, as when it is scored. That changes nothing for a causal model.
    """

    reader: "Reader"
    ablation: Ablation

    warm_up = ()
    ranks_by_margin = True  # no single head of GPT-2 changes its accuracy

    @property
    def name(self) -> str:
        return self.reader.name

    @property
    def masked(self) -> bool:
        return self.reader.masked

    @property
    def units(self) -> UnitLayout:
        return self.reader.sites.layout

    def numbers(self, kind: str) -> range:
        return self.units.numbers(kind)

    def unknown(self, words: Iterable[str]) -> Words:
        return self.reader.speller.unknown(words)

    def read_units(self, text: str, place: str) -> list[Unit]:
        return self.units.read(text, place)

    def prepare(self, items: Sequence[AgreementItem], progress: Progress) -> "PreparedPairs":
        from syntrace.analysis.models.units.margins import PreparedPairs

        return PreparedPairs(self.reader, self.ablation, items, progress)

    def activity(
        self,
        sentences: Sequence[Words],
        units: Sequence[Unit],
        signal: str,
        progress: Progress,
        hide_verb: bool = False,
    ) -> UnitActivity:
        """Whatever the signal: a neuron's value, or the length of what a head or block writes."""
        values = self._watch(sentences, hide_verb).activity(units, progress)
        return UnitActivity(sentences, units, values, self.masked)

    def attention(
        self,
        sentences: Sequence[Words],
        heads: Sequence[Unit],
        progress: Progress,
        hide_verb: bool = False,
    ) -> np.ndarray:
        """(sentences, heads, longest, longest + 1): from a word's last piece to each whole word.

        The last column is to what is no word, such as the start token. Each row sums to 1, and
        what is past a sentence's end is NaN.
        """
        return self._watch(sentences, hide_verb).attention(heads, progress)

    def decode_layers(
        self, sentences: Sequence[Words], plural: Sequence[bool], threads: int, progress: Progress
    ) -> np.ndarray:
        """(1 + layers, trained word, tested word): `across_time` for the residual stream after
        each layer. The first is the embedding. A masked model does not see the verb.
        """
        watch, width, found = self._watch(sentences, True), self.units.width, []
        layers, words = range(self.units.layers + 1), len(sentences) * max(map(len, sentences))
        step = max(1, _VALUES_AT_ONCE // (words * width))
        axes = [Unit("axis", 0, at, str(at), at) for at in range(1, width + 1)]
        for some, part in progress.each([layers[at : at + step] for at in layers[::step]]):
            stream = watch.stream(some, part.part(0, 0.3))
            for at, own in part.part(0.3, 1).each(range(len(some))):
                activity = UnitActivity(sentences, axes, stream[:, :, at], self.masked)
                found.append(across_time(activity, plural, threads, own))
        return np.array(found)

    def _watch(self, sentences: Sequence[Words], hide_verb: bool) -> "Watch":
        from syntrace.analysis.models.units.watching import Watch

        return Watch(self.reader, sentences, hide_verb)
