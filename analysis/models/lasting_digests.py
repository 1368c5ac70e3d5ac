"""The digests of models' files, which this computer remembers so that each is read only once."""

import re
from contextlib import suppress
from functools import lru_cache

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import Stamp, digest, replacing, stamped_digest
from syntrace.analysis.machine.preferences import preferences_file

_WORTH_REMEMBERING = 20_000_000  # bytes


@lru_cache(256)
def lasting_digest(stamp: Stamp) -> str:
    if stamp.size < _WORTH_REMEMBERING:
        return stamped_digest(stamp)
    note = preferences_file().with_name("digests") / digest([str(stamp.path), *stamp[1:]])
    with suppress(OSError, ValueError):
        if re.fullmatch("[0-9a-f]{20}", known := note.read_text("ascii")):
            return known
    found = stamped_digest(stamp)
    with suppress(InputError), replacing(note) as temporary:  # it only saves time
        temporary.write_text(found, "ascii")
    return found
