"""Keeping the last few costly things, such as a loaded model, for whichever thread wants them."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from syntrace.analysis.core.progress import Progress

T = TypeVar("T")


class Memo(Generic[T]):
    def __init__(self, size: int = 1) -> None:
        self._size = size
        self._kept: dict[Hashable, T] = {}
        self._making = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T], progress: Progress) -> T:
        """Threads that want the same thing wait for one to make it, and can still be cancelled."""
        if (kept := self._kept.get(key)) is not None:
            return kept
        with progress.holding(self._making):
            if key not in self._kept:
                while len(self._kept) >= self._size:
                    del self._kept[next(iter(self._kept))]
                self._kept[key] = make()
            return self._kept[key]
