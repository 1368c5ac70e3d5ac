"""Requests and results as bytes, for the journey between this computer and a worker."""

import io
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from syntrace.analysis.core.step import Deferred
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.spaces.space import Space


class Parcel:
    def __init__(self, contents: object) -> None:
        stream = io.BytesIO()
        packer = _Packer(stream)
        packer.dump(contents)
        self.recordings = packer.recordings  # whose files the receiver will read
        self._first, self._loaders = stream.getvalue(), packer.loaders

    def pieces(self) -> Iterator[bytes]:
        """What was deferred follows the rest, and is loaded an entry at a time."""
        yield self._first
        for load in self._loaders:
            yield pickle.dumps(load(), pickle.HIGHEST_PROTOCOL)


def unpack(pieces: Sequence[bytes]) -> Any:
    return _Unpacker(pieces).load()


class _Packer(pickle.Pickler):
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self.recordings: list[Recording] = []
        self.loaders: dict[Callable[[], object], int] = {}  # with the place of each one's piece

    def persistent_id(self, thing: object) -> dict[str, int] | None:
        if not isinstance(thing, Deferred):
            return None
        for load in thing.loaders.values():
            self.loaders.setdefault(load, 1 + len(self.loaders))
        return {name: self.loaders[load] for name, load in thing.loaders.items()}

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, Recording):
            self.recordings.append(thing)
        if isinstance(thing, Space):
            return _space, (pickle.dumps(replace(thing)),)  # a copy has no cached properties
        if isinstance(thing, Exception):  # pickle would call its __init__, whatever that takes
            return _error, (type(thing), thing.args), vars(thing)
        return NotImplemented


class _Unpacker(pickle.Unpickler):
    def __init__(self, pieces: Sequence[bytes]) -> None:
        super().__init__(io.BytesIO(pieces[0]))
        self._piece = cache(lambda place: pickle.loads(pieces[place]))

    def persistent_load(self, places: dict[str, int]) -> dict[str, object]:
        return {name: self._piece(place) for name, place in places.items()}


@lru_cache(maxsize=2)
def _space(packed: bytes) -> Space:
    """Caches go by a mesh's identity, so a new copy for each task would miss and fill them."""
    return pickle.loads(packed)


def _error(kind: type[Exception], arguments: tuple[object, ...]) -> Exception:
    return kind.__new__(kind, *arguments)
