"""What each recording holds, remembered so that gigabytes are hashed only when they change."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import digest, write_text
from syntrace.analysis.recordings.amplitudes import Moment, Swings
from syntrace.analysis.recordings.continuous.survey import Survey, surveys_of
from syntrace.analysis.recordings.joining import measure_swings
from syntrace.analysis.recordings.reading import RecordingReader
from syntrace.analysis.recordings.recording import (
    WORD_FIELDS,
    Contents,
    Course,
    Recording,
    contents_digest,
    stamp,
)
from syntrace.analysis.recordings.signature import Signature, signature_of

M = TypeVar("M", bound=BaseModel)
_RELEASE = version("syntrace")  # another one may read the same files differently
_LAYOUT = 2  # scans before it lack the trials' columns
_NO_PART_OF_THE_SIGNALS = (
    *("participant", "epoch", "loose_ids", "set_column", *WORD_FIELDS),
    *("method", "snr", "rejection"),
)


class Scan(BaseModel, frozen=True):
    stamp: str
    digest: str
    contents: Contents
    signature: Signature  # the scans of 0.1.0 lack it, and so are never used


class _Measured(BaseModel):
    digest: str  # of the files
    swings: dict[str, Swings]  # by trial and onset


class _Surveyed(BaseModel):
    digest: str  # of the files
    surveys: list[Survey]


class Scans:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[Path, Any] = {}

    def scan(self, recording: Recording, progress: Progress) -> Scan:
        try:
            reader = RecordingReader(recording)
            files = reader.files()
            now = digest([_RELEASE, _LAYOUT, stamp(files)])
            if (last := self.last(recording)) and last.stamp == now:
                return last
            progress.update(0, f"Checking {recording.title}")
            contents = reader.contents()
            scan = Scan(
                stamp=now,
                digest=contents_digest(files, contents, progress.part(0, 0.7)),
                contents=contents,
                signature=signature_of(recording, progress.part(0.7, 1)),
            )
        except OSError as error:
            raise InputError(
                f"{error.filename or recording.path} could not be read ({error.strerror}). "
                "Check its drive and its permissions."
            ) from error
        self._keep(self._file(recording), scan)
        return scan

    def swings(
        self, scan: Scan, progress: Progress, recording: Recording, moments: Sequence[Moment]
    ) -> list[Swings]:
        """Each trial is measured once, so that another limit or item costs no reading."""
        file = self._folder / f"swings-{digest(recording.choices(*_NO_PART_OF_THE_SIGNALS))}.json"
        last = self._recall(file, _Measured)
        known = dict(last.swings) if last and last.digest == scan.digest else {}
        if new := [moment for moment in moments if str(moment) not in known]:
            known.update(zip(map(str, new), measure_swings(recording, new, progress), strict=True))
            self._keep(file, _Measured(digest=scan.digest, swings=known))
        return [known[str(moment)] for moment in moments]

    def surveys(
        self, scan: Scan, progress: Progress, recording: Recording, courses: Sequence[Course]
    ) -> list[Survey]:
        """A story is looked through once, so that another limit, delay or text costs no reading."""
        assert recording.story
        but = (*_NO_PART_OF_THE_SIGNALS, "story", "starts", "story_part", "id_column", "band")
        measured = bool(recording.rejection.limits) and (
            recording.story.rate_hz,
            recording.band.lowpass_hz,
        )
        file = self._folder / f"survey-{digest([_RELEASE, recording.choices(*but), measured])}.json"
        if not ((last := self._recall(file, _Surveyed)) and last.digest == scan.digest):
            last = _Surveyed(digest=scan.digest, surveys=surveys_of(recording, courses, progress))
            self._keep(file, last)
        return last.surveys

    def last(self, recording: Recording) -> Scan | None:
        """The latest scan, which keeps results current while a recording's drive is away."""
        return self._recall(self._file(recording), Scan)

    def _file(self, recording: Recording) -> Path:
        # These come after the scan, so the epochs cut from one file share theirs.
        later = (*_NO_PART_OF_THE_SIGNALS, "cut", "story", "band", "average_reference")
        return self._folder / f"scan-{digest(recording.choices(*later))}.json"

    def _recall(self, file: Path, kind: type[M]) -> M | None:
        if file not in self._known:
            with suppress(OSError, ValidationError):
                self._known[file] = kind.model_validate_json(file.read_bytes())
        return self._known.get(file)

    def _keep(self, file: Path, found: BaseModel) -> None:
        self._known[file] = found
        # A study on a read-only drive still opens; it only reads again next time.
        with suppress(InputError):
            write_text(file, found.model_dump_json())
