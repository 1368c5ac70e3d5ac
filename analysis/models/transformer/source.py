"""Which BERT reads, with which probes, and where a study keeps what it has read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import Stamp, stamp_of
from syntrace.analysis.models.known_models import KnownModel
from syntrace.analysis.models.transformer.depth_table import DepthTable, Words, prefixes_at
from syntrace.analysis.models.transformer.depths import DepthReader, open_reader, probes_for
from syntrace.analysis.models.transformer.hub import cached_folder
from syntrace.analysis.models.transformer.model_files import model_stamps, splits_like_bert
from syntrace.analysis.models.transformer.prefix_cache import PrefixCache
from syntrace.analysis.models.transformer.probes import Probes, read_probes
from syntrace.analysis.stimuli.items import Item

_PREFIXES_BETWEEN_SAVES = 250

Stops = Collection[tuple[str, int]]


@dataclass(frozen=True)
class BertSource:
    model: str
    folder: Path | None = None  # None to use the download
    probes_file: Path | None = None  # None for the shipped probes

    def probes(self) -> Probes:
        return _read(stamp_of(self.probes_file)) if self.probes_file else probes_for(self.model)

    def is_here(self) -> bool:
        """Whether it can be loaded with no download."""
        return bool(self._place())

    def _place(self) -> Path | None:
        return self.folder or cached_folder(self.probes().card.model)

    def stamps(self) -> tuple[Stamp, ...]:
        """Of the model's files; none while it is not on this computer."""
        return model_stamps(self._place())

    def known(self, cache: Path) -> KnownModel:
        """To the study that has this cache."""
        name = self.probes().card.fingerprint
        return KnownModel(
            cache.parent, name, self.stamps, lambda: _fits(self, self.stamps()), self._was_misread
        )

    def _was_misread(self) -> bool:
        """Whether the probes are from before this model got its words with their spaces."""
        if not self.probes_file or self.probes().reads_as_written:
            return False
        place = self._place()
        return bool(place and self.stamps() and not splits_like_bert(place))

    def cached(self, cache: Path) -> PrefixCache:
        return PrefixCache(cache, self.probes(), self.known(cache).edition())

    def reader(self, progress: Progress) -> DepthReader:
        return open_reader(self.probes(), self.folder, progress)

    def unread(self, sentences: Sequence[Item], stops: Stops, cache: Path) -> list[Words]:
        prefixes = prefixes_at(sentences, stops)
        known = self.cached(cache).read(prefixes)
        return [words for words in prefixes if words not in known]

    def table(
        self, sentences: Sequence[Item], stops: Stops, cache: Path, threads: int, progress: Progress
    ) -> DepthTable:
        """BERT is loaded only if some prefix is new."""
        known, prefixes = self.known(cache), prefixes_at(sentences, stops)
        store = PrefixCache(cache, self.probes(), edition := known.edition())
        depths = store.read(prefixes)
        # By length, since only equally long prefixes share a batch.
        if new := sorted((words for words in prefixes if words not in depths), key=len):
            reader = self.reader(progress.part(0, 0.05))
            known.confirm(edition)
            reader.encoder.use_threads(threads)
            progress.update(0.05, "BERT is reading the sentences")
            total, done = sum(map(len, new)), 0
            for first in range(0, len(new), _PREFIXES_BETWEEN_SAVES):
                chunk = new[first : first + _PREFIXES_BETWEEN_SAVES]
                start, done = done, done + sum(map(len, chunk))
                part = progress.part(0.05, 1).part(start / total, done / total)
                found = dict(zip(chunk, reader.depths(chunk, part), strict=True))
                store.write(found)
                depths |= found
        exact = {words: values.astype(float) for words, values in depths.items()}
        return DepthTable(sentences, len(self.probes().maps), exact)


@lru_cache(16)
def _fits(source: BertSource, _: tuple[Stamp, ...]) -> bool:
    """Whether it is the model that the probes were made for. A folder is checked by loading it."""
    try:
        return not source.folder or bool(source.reader(Progress()))
    except InputError:
        return False


@lru_cache(4)
def _read(stamp: Stamp) -> Probes:
    return read_probes(stamp.path)
