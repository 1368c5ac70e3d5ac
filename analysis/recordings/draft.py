"""An import in the making: some files, and the choices made on the first of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.choices import Cut
from syntrace.analysis.recordings.finding import NEVER_SHARED, following, joined, participant_name
from syntrace.analysis.recordings.recording import COMPANIONS, PATH_FIELDS, Recording
from syntrace.analysis.recordings.stores.trial_table import is_table
from syntrace.analysis.recordings.trial_tables import participants_of

OWN_FIELDS = (*COMPANIONS, "subject")


def read_alike(recordings: Sequence[Recording]) -> bool:
    """Whether one draft can hold them all without overwriting anyone's choices."""
    own = (*NEVER_SHARED, "cut", *OWN_FIELDS, *PATH_FIELDS)
    choices = [
        (each.choices(*own)[0], each.cut and each.cut.model_dump(exclude={"role"}))
        for each in recordings
    ]
    return all(each == choices[0] for each in choices)


@dataclass(frozen=True, eq=False)
class Draft:
    files: tuple[Recording, ...]  # one for each path, uncut; the first holds the choices
    mesh: Path | None = None
    cut: Cut | None = None
    roles: tuple[str, ...] = ("",)  # an epoch for each; "" is the event itself
    own: Mapping[tuple[Path, str], object] = field(default_factory=dict)  # chosen file by file
    makes_sentences: bool = False  # the items are rebuilt from trial tables' words

    @classmethod
    def of(cls, recordings: Sequence[Recording], mesh: Path | None) -> "Draft":
        """To change recordings that are in the study already."""
        files: dict[Path, Recording] = {}
        for each in recordings:
            epoch = "" if each.cut and each.cut.role else each.epoch
            for run in each.all_runs:
                name = participant_name(run.path) if run.table_participant else each.participant
                names = {"participant": name, "table_participant": "", "epoch": epoch}
                files.setdefault(run.path, run.changed(**names, runs=(), cut=None))
        cuts = [each.cut for each in recordings if each.cut]
        roles = tuple(dict.fromkeys(cut.role for cut in cuts)) or ("",)
        own = {(p, name): getattr(each, name) for p, each in files.items() for name in OWN_FIELDS}
        kept = {key: value for key, value in own.items() if value}
        return cls(tuple(files.values()), mesh, next(iter(cuts), None), roles, kept)

    @property
    def example(self) -> Recording:
        return self.files[0]

    def choosing(self, **choices: object) -> "Draft":
        """Another kind of file for the example sends everyone looking for theirs again."""
        anew = {name for name, value in choices.items() if value != getattr(self.example, name)}
        own = {key: value for key, value in self.own.items() if key[1] not in anew}
        return replace(self, files=(self.example.changed(**choices), *self.files[1:]), own=own)

    def joining(self, loose: bool) -> "Draft":
        """Each file keeps its own answer on lookalike ids until it is given for all."""
        return replace(self, files=tuple(file.changed(loose_ids=loose) for file in self.files))

    def marking_bad(self, paths: Sequence[Path], names: Sequence[str]) -> "Draft":
        files = (f.changed(bad_channels=names) if f.path in paths else f for f in self.files)
        return replace(self, files=tuple(files))

    def each_file(self) -> list[Recording]:
        return [
            following(self.example, file).changed(
                **{name: value for (path, name), value in self.own.items() if path == file.path}
            )
            for file in self.files
        ]

    def recordings(self, progress: Progress | None = None) -> list[Recording]:
        """Trial tables are read, to find their participants."""
        files = self.each_file()
        if is_table(self.example.path):
            files = participants_of(files, progress or Progress())
        whole = joined(files)
        if self.cut is None:
            return whole
        return [
            each.changed(epoch=role or each.epoch, cut=self.cut.model_copy(update={"role": role}))
            for each in whole
            for role in self.roles
        ]
