"""BERT's whole hidden state for a word, as a measure: what a probe's depth is set against."""

from collections.abc import Sequence
from itertools import chain
from typing import Literal

import numpy as np

from syntrace.analysis.analyses.measures.word_measure import (
    Found,
    WordMeasure,
    WordRequest,
    heard_prefixes,
    word_request,
)
from syntrace.analysis.analyses.words.wording import unknown_note
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import setting
from syntrace.analysis.models.transformer.source import BertSource
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.words import as_written, split_words

# Of every layer, so that a measure for each takes one reading in all.
_states = Memo[tuple[np.ndarray, list[str]]]()


class HiddenMeasure(WordMeasure, frozen=True):
    source: Literal["bert"] = "bert"
    word: str = setting("", "State of", "An earlier word's role; blank for the last word heard.")
    layer: int = setting(0, "Layer", "0 is the embedding.", ge=0, le=1000)

    @property
    def roles(self) -> tuple[str, ...]:
        return self.role, self.word or self.role

    @property
    def name(self) -> str:
        of = "" if self.word in ("", self.role) else f" of {self.word}"
        return f"BERT hidden state{of} at {self.role}, layer {self.layer}"

    @property
    def is_vector(self) -> bool:
        return True

    @property
    def methods(self) -> str:
        return (
            f"Each sentence was cut after {self.role} and encoded on its own by BERT. The measure "
            f"was the hidden state of {self.word or self.role} in layer {self.layer} (0 is the "
            "embedding), averaged over the word's pieces."
        )


def request_hidden(
    measure: HiddenMeasure, items: Sequence[Item], source: BertSource
) -> WordRequest:
    probes, word = source.probes(), measure.word or measure.role
    probes.check_layer(measure.layer)
    places = {item.id: item.roles[word] for item in items if word in item.roles}
    read = {
        item: (words, places[item])
        for item, words in heard_prefixes(items, measure.role).items()
        if places.get(item, len(words)) < len(words)
    }
    if not read:
        raise InputError(
            f"No analysed item has {word} at or before {measure.role}. Choose an earlier word."
        )
    distinct = tuple(sorted(set(read.values())))

    def encode(threads: int, progress: Progress) -> tuple[np.ndarray, list[str]]:
        encoder = source.reader(progress.part(0, 0.1)).encoder
        encoder.use_threads(threads)
        progress.update(0.1, "BERT is reading")
        for item, (words, _) in read.items():
            encoder.check_length(words, item)
        tokens, standing = zip(*(split_words(words) for words, _ in distinct), strict=True)
        states = np.empty((len(distinct), encoder.layers, encoder.width), np.float32)
        texts = [as_written(words) for words, _ in distinct]
        for row, vectors in encoder.encode(tokens, progress.part(0.1, 1), texts):
            states[row] = vectors[:, standing[row][distinct[row][1]]]
        unknown = encoder.unknown(sorted(set(chain.from_iterable(tokens))))
        return states, [*unknown_note("Read as unknown", unknown), *encoder.notes]

    def find(threads: int, progress: Progress) -> Found:
        key = (probes.card.fingerprint, source.stamps(), distinct)
        states, notes = _states.get(key, lambda: encode(threads, progress), progress)
        of_prefix = dict(zip(distinct, states[:, measure.layer], strict=True))
        return Found(
            {item: of_prefix[each] for item, each in read.items()},
            [f"Model: {probes.card.model}.", *notes],
            [f"dimension {number + 1}" for number in range(states.shape[2])],
        )

    return word_request(items, read, {"the model": probes.card.fingerprint}, find)
