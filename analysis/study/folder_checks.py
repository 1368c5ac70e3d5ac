"""Where Syntrace writes in a study: that it all lies inside, and what is left over there."""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR, S_ISREG

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import is_draft
from syntrace.analysis.study.save_lock import LOCK_FILE

_WRITTEN_THROUGHOUT = ("results", "cache", "report")
_ADDED_TO = ("models", "counts")  # only by a rename, which follows no link inside them
_ABANDONED_SECONDS = 3600  # a younger draft may belong to another window or command


def check_contained(study: Path) -> None:
    """A link would lead writing or deleting elsewhere, and a pipe would block whoever opens it."""
    for path in _written_places(study):
        with suppress(OSError):  # absent, or out of reach for writing too
            mode = path.lstat().st_mode
            # To lstat, a junction on Windows is a plain folder.
            if not (S_ISREG(mode) or (S_ISDIR(mode) and path.resolve() == path)):
                raise InputError(
                    f"{path} is a link or a special file, and Syntrace writes only inside a "
                    "study's own folder. Remove it, or put a real copy in its place."
                )


def remove_abandoned_drafts(study: Path) -> None:
    for name in ("", *_WRITTEN_THROUGHOUT, *_ADDED_TO):
        for draft in filter(is_draft, (study / name).glob(".*")):
            with suppress(OSError):  # a read-only study still opens
                facts = draft.lstat()
                if time.time() - facts.st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(draft) if S_ISDIR(facts.st_mode) else draft.unlink()


def _written_places(study: Path) -> Iterator[Path]:
    """Each folder comes before what is in it."""
    waiting = [study / name for name in _WRITTEN_THROUGHOUT]
    yield from (study / name for name in (LOCK_FILE, *_ADDED_TO))
    while waiting:
        yield (path := waiting.pop())
        with suppress(OSError):
            waiting += path.iterdir()
