"""Hearing what transformers and the hub warn of, so that each warning is handled or shown."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


@contextmanager
def hearing(library: str, handled: Sequence[str]) -> Iterator[list[str]]:
    """Collects this thread's warnings, but for those that hold one of the `handled` phrases.

    The library still prints the collected ones. It must be imported already.
    """
    heard: list[str] = []
    thread, handlers = threading.get_ident(), [*logging.getLogger(library).handlers]

    def hear(record: logging.LogRecord) -> bool:
        if record.thread != thread or record.levelno < logging.WARNING:
            return True
        message = " ".join(record.getMessage().split())
        if any(phrase in message for phrase in handled):
            return False
        if message not in heard:
            heard.append(message)
        return True

    for handler in handlers:
        handler.addFilter(hear)
    try:
        yield heard
    finally:
        for handler in handlers:
            handler.removeFilter(hear)
