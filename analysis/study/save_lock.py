"""Saves take turns by creating a file, which also works on a network drive that has no locks."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import cannot_write, stamp_of

LOCK_FILE = ".saving"
_LEASE_SECONDS = 8  # every release must use the same: filelock refuses a lease of another length
_WAIT_SECONDS = 10


@contextmanager
def turn_to_save(study: Path) -> Iterator[None]:
    """The holder touches the file every few seconds, so one that stays as it is has none."""
    from filelock import SoftFileLease, Timeout

    file = study / LOCK_FILE
    lease = SoftFileLease(file, lease_duration=_LEASE_SECONDS, timeout=_WAIT_SECONDS, mode=0o644)
    with ExitStack() as held:
        try:
            before, started = _stamp(file), time.monotonic()
            try:
                held.enter_context(lease)
            except Timeout:
                if _stamp(file) != before or time.monotonic() - started < _LEASE_SECONDS:
                    raise
                # filelock takes over neither an empty file nor any on NFS or SMB, which cannot
                # exchange two names.
                file.unlink(missing_ok=True)
                held.enter_context(lease)
        except Timeout as error:
            raise InputError(
                f"Another window or command is saving {study}. Try again in a moment."
            ) from error
        except OSError as error:
            raise cannot_write(study, error) from error
        yield


def _stamp(file: Path) -> tuple[int, int] | None:
    with suppress(InputError):
        stamp = stamp_of(file)
        return stamp.inode, stamp.modified
    return None
