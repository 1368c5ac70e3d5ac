"""The one object through which a job reports progress and hears that it was cancelled."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from typing import TypeVar

from syntrace.analysis.core.errors import Cancelled

T = TypeVar("T")


@dataclass
class _Shared:
    on_update: Callable[["Progress"], None] | None
    cancelled: threading.Event = field(default_factory=threading.Event)
    fraction: float = 0.0
    message: str = ""
    # When the bar first moved, and where to: set-up time would distort the estimate.
    first_move: tuple[float, float] | None = None


class Progress:
    """A progress bar, or a slice of one. Any thread may update, read or cancel it."""

    def __init__(self, on_update: Callable[["Progress"], None] | None = None) -> None:
        self._shared = _Shared(on_update)
        self._start, self._width = 0.0, 1.0

    def part(self, start: float, stop: float) -> "Progress":
        """The slice of this bar that a sub-step fills as it goes from 0 to 1."""
        part = copy(self)
        part._start = self._start + start * self._width
        part._width = (stop - start) * self._width
        return part

    def each(self, things: Sequence[T]) -> Iterator[tuple[T, "Progress"]]:
        """Each thing with an equal slice of the bar."""
        for done, thing in enumerate(things):
            self.update(done / len(things))
            yield thing, self.part(done / len(things), (done + 1) / len(things))

    def update(self, fraction: float, message: str | None = None) -> None:
        """Report how far the work is; raises Cancelled if it should stop."""
        self.check()
        shared = self._shared
        shared.fraction = max(shared.fraction, self._start + fraction * self._width)
        if message is not None:
            shared.message = message
        if shared.first_move is None and shared.fraction > 0:
            shared.first_move = (time.monotonic(), shared.fraction)
        if shared.on_update:
            shared.on_update(self)

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    @contextmanager
    def holding(self, lock: threading.Lock) -> Iterator[None]:
        """Take the lock; the wait for it can be cancelled."""
        while not lock.acquire(timeout=0.1):
            self.check()
        try:
            yield
        finally:
            lock.release()

    def cancel(self) -> None:
        self._shared.cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._shared.cancelled.is_set()

    @property
    def fraction(self) -> float:
        return self._shared.fraction

    @property
    def message(self) -> str:
        return self._shared.message

    @property
    def seconds_left(self) -> float | None:
        """None until there is enough to go on."""
        if self._shared.first_move is None:
            return None
        then, fraction_then = self._shared.first_move
        elapsed, gained = time.monotonic() - then, self.fraction - fraction_then
        if gained <= 0 or elapsed < (1 if gained >= 0.01 else 20):  # a start is often slow
            return None
        return elapsed * (1 - self.fraction) / gained
