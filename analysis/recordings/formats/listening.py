"""What MNE warns of while it reads. Each warning is handled, or else shown with the recording."""

import os
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_HEARD = (RuntimeWarning, UserWarning)
_LONGEST = 300
_FOLDERS = re.compile(
    rf"""(?<![^\s'"(])(?:[A-Za-z]:)?{re.escape(os.sep)}[^'"\n]*{re.escape(os.sep)}"""
)
_WITHOUT_BEARING = re.compile(
    "does not conform to MNE naming conventions"
    # Nothing here uses the date, the person's details or the amplifier's filters.
    "|meas(urement)? date|patient information"
    "|Channels contain different (high|low)pass filters|Highpass cutoff frequency"
    "|Online software filter detected"
    # A mark that outlasts the data ends with them.
    r"|Limited \d+ annotation"
    # Positions are scaled to a head whatever their unit.
    "|Estimated head radius"
    # Only scalp channels need a place, and no MATLAB object is used.
    r"|Not setting positions? of \d+ |Complex objects"
)


class _Ear:
    """Python's warning filters and MNE's level are process-wide. So of overlapping jobs the first
    sets them and the last restores them, and each hears only its own thread.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._listeners: dict[int, list[list[str]]] = {}
        self._settings = ExitStack()

    @contextmanager
    def listening(self) -> Iterator[list[str]]:
        import mne

        heard: list[str] = []
        thread = threading.get_ident()
        with self._lock:
            if not self._listeners:
                self._settings.enter_context(mne.use_log_level("warning"))
                self._settings.enter_context(warnings.catch_warnings())
                for category in _HEARD:
                    warnings.simplefilter("always", category)
                self._elsewhere, warnings.showwarning = warnings.showwarning, self._hear
            self._listeners.setdefault(thread, []).append(heard)
        try:
            yield heard
        finally:
            with self._lock:
                self._listeners[thread].pop()
                if not self._listeners[thread]:
                    del self._listeners[thread]
                if not self._listeners:
                    self._settings.close()

    def _hear(self, *warning: Any, **place: Any) -> None:
        message, category, *_ = warning
        own = self._listeners.get(threading.get_ident())
        if own and issubclass(category, _HEARD):
            own[-1].append(str(message))
        else:
            self._elsewhere(*warning, **place)


_listening = _Ear().listening


@contextmanager
def heeding(shown: list[str], handled: str = "") -> Iterator[None]:
    """Add the warnings to `shown`, but for those that match `handled`, which the caller mends."""
    with _listening() as heard:
        yield
    for text in heard:
        if not (_WITHOUT_BEARING.search(text) or (handled and re.search(handled, text))):
            # Without folders, since a report is passed on and a path names its author.
            brief = " ".join(_FOLDERS.sub("", text).split()).rstrip(".")
            told = f"MNE warns: {brief[:_LONGEST]}{'…' if brief[_LONGEST:] else '.'}"
            if told not in shown:
                shown.append(told)
