"""Which files a study has known a model by, so that its results go stale when they are replaced.

A model's edition is blank for the first files that the study met, and else is their digest. So
results that were stored before the study kept this record keep their keys.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import Stamp, digest, replacing
from syntrace.analysis.io.text_files import read_bytes
from syntrace.analysis.models.lasting_digests import lasting_digest

KNOWN_MODELS_FILE = "known-models.json"


class _Digests(BaseModel, frozen=True):
    first: str
    last_used: str  # it stands for the model where that is absent

    def edition_of(self, files: str) -> str:
        return "" if files == self.first else digest(files)


_RECORD = TypeAdapter(dict[str, _Digests])


@dataclass(frozen=True)
class KnownModel:
    study: Path
    name: str
    stamps: Callable[[], Sequence[Stamp]]  # of its files; none while it is absent
    is_genuine: Callable[[], bool] = lambda: True  # asked before any files are taken as the first
    was_misread: Callable[[], bool] = lambda: False  # then no stored result of it is current

    def edition(self) -> str:
        files = self._digest()
        if self.was_misread():
            return digest([files, "misread"])
        if known := self._record().get(self.name):
            return known.edition_of(files or known.last_used)
        if files and not self.is_genuine():
            return digest(files)
        if files:
            with suppress(InputError):  # a read-only study still opens
                self._note(_Digests(first=files, last_used=files))
        return ""

    def confirm(self, edition: str) -> None:
        """Before anything that the model has given is stored as that edition's."""
        now, files, known = self.edition(), self._digest(), self._record().get(self.name)
        if files and known and files != known.last_used:
            with suppress(InputError):
                self._note(_Digests(first=known.first, last_used=files))
        if now != edition:
            raise InputError(
                "The model's files changed just now, or the download is another revision than "
                "this study last used. Its results are stale; run again to use the new model."
            )

    def _digest(self) -> str:
        """The same wherever the files lie."""
        files = [(stamp.path.name, lasting_digest(stamp)) for stamp in self.stamps()]
        return digest(files) if files else ""

    def _record(self) -> dict[str, _Digests]:
        if not (file := self.study / KNOWN_MODELS_FILE).is_file():
            return {}
        try:
            return _RECORD.validate_json(read_bytes(file))
        except ValidationError as error:
            raise InputError(
                f"{file} is damaged. Restore it from a backup. If no model of this study has ever "
                "been replaced, you can delete it instead."
            ) from error

    def _note(self, digests: _Digests) -> None:
        record = self._record() | {self.name: digests}
        with replacing(self.study / KNOWN_MODELS_FILE) as temporary:
            temporary.write_bytes(_RECORD.dump_json(record, indent=2))


def with_edition(model: str, edition: str) -> str:
    """What stands for the model among a result's inputs."""
    return digest([model, edition]) if edition else model
