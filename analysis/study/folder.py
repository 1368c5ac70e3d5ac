"""A study on disk. Replacing study.json commits a save, so a crash leaves the old study whole."""

import json
import re
from pathlib import Path

from pydantic import ValidationError

from syntrace.analysis.errors import InputError
from syntrace.analysis.files import digest, replacing
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.study.scans import Scans
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.store import ResultStore

FORMAT = 1
STUDY_FILE = "study.json"
_LARGEST_STUDY_FILE = 20_000_000
_STIMULI_FILE = re.compile(r"stimuli-[0-9a-f]+\.tsv")


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = (path.parent if path.name == STUDY_FILE else path).resolve()
        self.results = ResultStore(self.path / "results")
        self.scans = Scans(self.path / "cache")
        self._file = self.path / STUDY_FILE
        self._stimuli: Path | None = None

    @property
    def exists(self) -> bool:
        return self._file.is_file()

    def check_free(self) -> None:
        """A new study takes only a new or empty folder, so that it overwrites nothing."""
        if self.exists:
            raise InputError(f"{self.path} holds a study already. Open it, or choose a new name.")
        if self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            raise InputError(f"{self.path} is not an empty folder. Choose a new name.")

    def load(self) -> Study:
        stored = self._read_json()
        version, name = stored.pop("format", None), stored.pop("stimuli", None)
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"{self._file} has format {version}, and this Syntrace reads up to {FORMAT}. "
                "Update Syntrace; the study was not changed."
            )
        if version != FORMAT:
            raise self._damaged('"format" is not a known version')
        if not isinstance(name, str) or not _STIMULI_FILE.fullmatch(name):
            raise self._damaged('"stimuli" does not name a stimuli file')
        try:
            items = ItemTable.from_tsv((self.path / name).read_bytes().decode(), name)
            study = Study.model_validate({**stored, "items": items}, context={"folder": self.path})
        except ValidationError as error:
            fault = error.errors()[0]
            raise self._damaged(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
        except (OSError, UnicodeDecodeError) as error:
            raise InputError(
                f"{self.path / name} could not be read ({error}). Restore it from a backup."
            ) from error
        self._stimuli = self.path / name
        return study

    def save(self, study: Study) -> None:
        text = study.items.to_tsv()
        # Named by its contents, so the table that the old study.json names is never overwritten.
        stimuli = self.path / f"stimuli-{digest(text)[:12]}.tsv"
        if stimuli != self._stimuli or not stimuli.exists():
            with replacing(stimuli) as temporary:
                temporary.write_bytes(text.encode())
        stored = study.model_dump(mode="json", context={"folder": self.path})
        with replacing(self._file) as temporary:
            whole = {"format": FORMAT, "stimuli": stimuli.name, **stored}
            temporary.write_text(json.dumps(whole, indent=2, ensure_ascii=False) + "\n", "utf-8")
        if self._stimuli and self._stimuli != stimuli:
            self._stimuli.unlink(missing_ok=True)
        self._stimuli = stimuli

    def _read_json(self) -> dict[str, object]:
        if not self.exists:
            raise InputError(
                f"{self.path} is not a study: it has no {STUDY_FILE}. Choose a study's folder."
            )
        try:
            if self._file.stat().st_size > _LARGEST_STUDY_FILE:
                raise self._damaged(f"it is larger than {_LARGEST_STUDY_FILE // 10**6} MB")
            stored = json.loads(self._file.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise self._damaged(str(error)) from error
        if not isinstance(stored, dict):
            raise self._damaged("it holds no settings")
        return stored

    def _damaged(self, fault: str) -> InputError:
        return InputError(f"{self._file} cannot be read: {fault}. Correct it or restore a backup.")
