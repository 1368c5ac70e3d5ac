"""The fields of a study that are saved as text files, each named by a digest of its contents."""

from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import cannot_write, digest, replacing, unused
from syntrace.analysis.io.text_files import cannot_read, read_bytes
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.own_words import OwnWords
from syntrace.analysis.stimuli.people_data import People
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet


class DamagedPart(InputError):
    def __init__(self, file: Path) -> None:
        self.file = file
        self.fault = (
            f"{file} is damaged: it was cut short or changed after Syntrace saved it. Restore it "
            "from a backup, or let its copying finish."
        )
        super().__init__(
            f"{self.fault} To open the study with what the file holds now, rename it to "
            f"{_accepted(file).name}."
        )

    def accept(self) -> None:
        try:
            if (target := _accepted(self.file)).exists():
                target.rename(unused(target))
            self.file.rename(target)
        except OSError as error:
            raise cannot_write(self.file, error) from error


class Part(NamedTuple):
    name: str
    suffix: str
    field: str
    kind: type
    to_text: Callable[[Any], str]
    from_text: Callable[[str, str], object]

    def read(self, file: Path) -> object:
        if is_file(file):
            if (text := self._saved_text(file)) is None:
                raise DamagedPart(file)
            return self.from_text(text, file.name)
        if not is_file(accepted := _accepted(file)):
            raise InputError(f"{file} is missing from the study. Restore it from a backup.")
        content = read_bytes(accepted)
        with suppress(InputError, UnicodeDecodeError):
            return self.from_text(content.decode("utf-8-sig"), accepted.name)
        if not (whole_lines := content[: content.rfind(b"\n") + 1]):  # a cut may fall anywhere
            return self.kind()
        try:
            return self.from_text(whole_lines.decode("utf-8-sig"), accepted.name)
        except UnicodeDecodeError as error:
            raise InputError(
                f"{accepted} is not UTF-8. Save it as that, or restore {file.name} from a backup."
            ) from error

    def write(self, folder: Path, value: object) -> str | None:
        """The file's name, which is new for new contents, so the last save's is left alone."""
        if not (text := self.to_text(value)):
            return None
        if not self.is_intact(file := folder / self._file_name(text)):
            with replacing(file) as temporary:
                temporary.write_bytes(text.encode())
                if file.exists():  # someone may have typed in it
                    file.rename(unused(file.with_stem(f"{file.stem}-damaged")))
        return file.name

    def is_intact(self, file: Path) -> bool:
        """False for a user's own file too, which is not named by its contents."""
        return is_file(file) and self._saved_text(file) is not None

    def _file_name(self, text: str) -> str:
        return f"{self.name}-{digest(text)[:12]}{self.suffix}"

    def _saved_text(self, file: Path) -> str | None:
        """Git, an editor or a tool that synchronises may change line ends and add a BOM."""
        text = read_bytes(file).decode("utf-8-sig", "replace")
        forms = (text, text.replace("\r\n", "\n"))
        return next((form for form in forms if self._file_name(form) == file.name), None)


PARTS = (
    Part("stimuli", ".tsv", "items", ItemTable, ItemTable.to_tsv, ItemTable.from_tsv),
    Part(
        "agreement", ".tsv", "agreement", AgreementSet, attrgetter("text"), AgreementSet.from_text
    ),
    Part("trees", ".txt", "trees", TreeSet, attrgetter("text"), TreeSet.from_text),
    Part("words", ".tsv", "own_words", OwnWords, attrgetter("text"), OwnWords.from_text),
    Part("people", ".jsonl", "people", People, attrgetter("text"), People.from_text),
)


def is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError as error:
        raise cannot_read(path, error) from error


def _accepted(file: Path) -> Path:
    return file.with_stem(f"{file.stem}-accepted")
