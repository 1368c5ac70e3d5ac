"""Any texts' words scored by any model. Everything that shows a word's surprisal comes here."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.analyses.words.settings import WordModel, WordSettings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import digest
from syntrace.analysis.models.known_models import KnownModel, with_edition
from syntrace.analysis.models.lasting_digests import lasting_digest
from syntrace.analysis.models.lstm.prefixes import shared_length
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.transformer.hub import cached_folder, fetch_model
from syntrace.analysis.models.transformer.model_files import model_stamps
from syntrace.analysis.models.units.layout import UnitLayout, read_layout
from syntrace.analysis.models.words.cache import ScoreCache
from syntrace.analysis.models.words.lstm import LstmScorer, lstm_tokens
from syntrace.analysis.models.words.opening import open_word_network, scorer_of
from syntrace.analysis.models.words.scores import Expected, Procedure, Scorer, Scores, Words

if TYPE_CHECKING:
    from syntrace.analysis.models.words.network import WordNetwork

_SECONDS_BETWEEN_SAVES = 5


@dataclass(frozen=True, eq=False)
class TextScores:
    words: Words  # the text between spaces, with its punctuation
    surprisal: np.ndarray  # (words,) in nats; NaN where undefined
    entropy: np.ndarray  # (words,) in nats; NaN where undefined
    unknown: Words  # what the model cannot read
    procedure: Procedure  # for `wording`


def score_texts(
    model: WordModel,
    texts: Sequence[str],
    settings: WordSettings,
    threads: int,
    progress: Progress,
    *,
    lstm: LstmSource | None = None,
    cache: Path | None = None,
    scorer: Scorer | None = None,
) -> list[TextScores]:
    """`lstm` is the study's, and is needed if that is the model. It downloads what is not here.

    Given a `cache` folder, only new texts are read, and what a cancelled run has read is kept.
    Where texts begin alike, a model that reads from left to right gives them identical values.
    A `scorer`, such as a lesioned one, reads in the model's place; give it no cache.
    """
    split = [tuple(text.split()) for text in texts]
    if not (distinct := sorted(set(split))):
        return []
    store, found = None, dict[Words, Scores]()
    if cache:
        store = ScoreCache(cache, _contents(model, lstm, progress), settings.conventions)
        found = store.read(distinct)
    if new := [words for words in distinct if words not in found]:
        scorer = scorer or _scorer(model, lstm, progress)
        progress.update(0.1, f"{model.title} is reading")
        unsaved, saved_at = dict[Words, Scores](), time.monotonic()
        try:
            for at, scores in scorer.score(
                new, settings.conventions, threads, progress.part(0.1, 1)
            ):
                found[new[at]] = unsaved[new[at]] = scores
                if store and time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                    store.write(unsaved)
                    unsaved, saved_at = {}, time.monotonic()
        finally:
            if store:
                store.write(unsaved)
    _level(distinct, found)
    entropy = slice(1, None) if settings.entropy == "after" else slice(-1)
    return [
        TextScores(words, own.surprisal, own.entropies[entropy], own.unknown, own.procedure)
        for words, own in zip(split, map(found.__getitem__, split), strict=True)
    ]


def expected_next(
    model: WordModel,
    text: str,
    heard: int,
    settings: WordSettings,
    threads: int,
    progress: Progress,
    *,
    lstm: LstmSource | None = None,
    top: int = 10,
) -> list[Expected]:
    """The likeliest whole words after the text's first `heard` words (0 to all), likeliest first.

    A masked model sees the words after the next one too.
    """
    words, scorer = tuple(text.split()), _scorer(model, lstm, progress)
    progress.update(0.1, f"{model.title} is reading")
    heard = min(heard, len(words))
    return scorer.expected(words, heard, top, settings.conventions, threads, progress.part(0.1, 1))


def _level(ordered: list[Words], found: dict[Words, Scores]) -> None:
    """Rounding differs between batches, and a test or a rank would take that for an effect."""
    for before, words in pairwise(ordered):
        one, other = found[before], found[words]
        if other.procedure.kind != "masked" and (shared := shared_length(before, words)):
            surprisal, entropies = other.surprisal.copy(), other.entropies.copy()
            _copy_if_alike(one.surprisal[:shared], surprisal)
            _copy_if_alike(one.entropies[: shared + 1], entropies)
            found[words] = Scores(surprisal, entropies, other.unknown, other.procedure)


def _copy_if_alike(first: np.ndarray, target: np.ndarray) -> None:
    """They truly differ only if the next word decides how the text is cut into pieces."""
    own = target[: len(first)]
    np.copyto(own, first, where=np.abs(own - first) < 1e-3)


def _scorer(model: WordModel, lstm: LstmSource | None, progress: Progress) -> Scorer:
    if model.lstm:
        assert lstm
        return LstmScorer(lstm.network(progress), lstm.warm_up)
    return scorer_of(model_network(model, progress))


def model_network(
    model: WordModel, progress: Progress, random_seed: int | None = None
) -> "WordNetwork":
    """Of a Hugging Face model. It downloads what is not here. With a seed it is untrained."""
    name = str(model.folder or model.model)
    return open_word_network(_place(model, progress), name, progress, random_seed)


def unknown_words(
    model: WordModel, texts: Sequence[str], lstm: LstmSource | None, progress: Progress
) -> Words:
    """What the model cannot read of them."""
    split = [tuple(text.split()) for text in texts]
    if model.lstm:
        assert lstm
        network = lstm.network(progress)
        return network.unknown(token for words in split for token in lstm_tokens(network, words)[0])
    cuts = model_network(model, progress).cutter.cut(split)
    return tuple(word for cut in cuts for word in cut.unknown)


def model_layout(model: WordModel, progress: Progress) -> UnitLayout:
    """Its units, likewise, but nothing is loaded."""
    return read_layout(_place(model, progress), model.origin)


def _place(model: WordModel, progress: Progress) -> Path:
    return model.folder or fetch_model(model.model, progress.part(0, 0.1))


def _contents(model: WordModel, lstm: LstmSource | None, progress: Progress) -> str:
    if model.lstm:
        assert lstm
        return digest([lstm.model_digest(), lstm.warm_up])
    return _folder_digest(_place(model, progress))


def _folder_digest(folder: Path) -> str:
    if not (stamps := model_stamps(folder)):
        raise InputError(
            f"{folder} has no config.json. Choose a folder with config.json, the tokenizer's "
            "files and model.safetensors."
        )
    return digest([(stamp.path.name, lasting_digest(stamp)) for stamp in stamps])


class StudyModel:
    """A model as one study knows it, so that its results go stale with another edition of it."""

    def __init__(self, model: WordModel, lstm: LstmSource, cache: Path) -> None:
        self._model, self._lstm, self._cache = model, lstm, cache
        self._known: KnownModel | None = None
        if model.lstm:
            self.inputs = {"the LSTM": lstm.model_digest(), "the warm-up": digest(lstm.warm_up)}
        elif model.folder:
            self.inputs = {"the model": _folder_digest(model.folder)}
        else:  # by its name, since a key must not depend on whether it is here yet
            name = model.model
            self._known = KnownModel(cache.parent, name, lambda: model_stamps(cached_folder(name)))
            self._edition = self._known.edition()
            self.inputs = {"the model": with_edition(name, self._edition)}

    def score(
        self, texts: Sequence[str], settings: WordSettings, threads: int, progress: Progress
    ) -> list[TextScores]:
        found = score_texts(
            self._model, texts, settings, threads, progress, lstm=self._lstm, cache=self._cache
        )
        self.confirm()
        return found

    def confirm(self) -> None:
        """Once it has read: refuses an edition other than the one that `inputs` stand for."""
        if self._known:
            self._known.confirm(self._edition)
