"""A result is stored under this computer's key, so a worker needs the same code and files."""

import zlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import Stamp, digest, stamp_of
from syntrace.analysis.io.text_files import cannot_read
from syntrace.analysis.recordings.reading import RecordingReader
from syntrace.analysis.recordings.recording import Recording

SCHEDULER_NEEDS = {"python": "Python", "distributed": "Dask distributed"}
WORKER_NEEDS = {
    "syntrace": "Syntrace",
    **SCHEDULER_NEEDS,
    **{"numpy": "NumPy", "scipy": "SciPy", "numba": "Numba", "mne": "MNE"},
}

Versions = Mapping[str, str | None]
# By path: the size, the second of the last change, and a checksum of a sample.
FileFacts = dict[str, tuple[int, int, int]]
_SAMPLE_BYTES = 16_384


def check_versions(who: str, theirs: Versions, ours: Versions, needs: Mapping[str, str]) -> None:
    for package, title in needs.items():
        there, here = (_that_matters(package, side.get(package)) for side in (theirs, ours))
        if there != here:
            raise InputError(
                f"{who} has {f'{title} {there}' if there else f'no {title}'}, but this computer "
                f"has {title} {here}. Install the same version on both, and start it again."
            )


def _that_matters(package: str, version: str | None) -> str | None:
    return ".".join(version.split(".")[:2]) if version and package == "python" else version


@cache
def code_digest() -> str:
    """Two checkouts can differ and still bear one version number."""
    files = Path(__file__).parents[1].rglob("[!.]*.py")
    return digest(sorted(file.read_text("utf-8") for file in files))


def file_facts(recording: Recording) -> FileFacts:
    # Whole seconds, since file systems differ in how finely they keep the time.
    stamps = map(stamp_of, RecordingReader(recording).files())
    return {str(each.path): (each.size, each.modified // 10**9, _sample(each)) for each in stamps}


def _sample(stamp: Stamp) -> int:
    """From the middle. It tells apart files of one size and time, as rsync does not."""
    try:
        with stamp.path.open("rb") as file:
            file.seek(max(0, stamp.size - _SAMPLE_BYTES) // 2)
            return zlib.crc32(file.read(_SAMPLE_BYTES))
    except OSError as error:
        raise cannot_read(stamp.path, error) from error


def check_files(who: str, recording: Recording, expected: FileFacts) -> None:
    """On a worker."""
    for path in expected:
        try:
            Path(path).open("rb").close()
        except OSError as error:
            raise InputError(
                f"{who} cannot read {path} ({error.strerror}). Keep the recordings on a drive "
                "that this computer and every worker see under the same path."
            ) from error
    if different := sorted(file_facts(recording).items() ^ expected.items()):
        raise InputError(
            f"{who} and this computer do not see the same {different[0][0]}. Keep the recordings "
            "on one shared drive, or copy them again with their times of change (rsync -ac)."
        )
