"""Finding a lab's recordings, naming them, and carrying one participant's choices to the rest."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import chain, count, takewhile
from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.text_files import cannot_read
from syntrace.analysis.recordings.formats import bids
from syntrace.analysis.recordings.formats.headers import is_bci2000, is_bti
from syntrace.analysis.recordings.name_parts import (
    BIDS_LABEL,
    is_of_nobody,
    without_pipeline,
    without_sitting,
    without_stage,
)
from syntrace.analysis.recordings.reading import SENSOR_FOLDERS
from syntrace.analysis.recordings.recording import (
    COMPANIONS,
    PATH_FIELDS,
    SIMULATION_ENDING,
    Recording,
)
from syntrace.analysis.recordings.stages.morphing import freesurfer_subjects
from syntrace.analysis.recordings.store import CONDITION, holds_averages, natural_order
from syntrace.analysis.recordings.stores.arrays import array_files
from syntrace.analysis.recordings.stores.stc_folder import ESTIMATE_ENDINGS, holds_estimates
from syntrace.analysis.recordings.stores.trial_table import (
    evident_signal,
    is_table,
    read_trial_table,
)
from syntrace.analysis.recordings.table_guesses import value_column
from syntrace.analysis.recordings.variables import inventory

_FIF = r"(epo|raw|raw_t?sss|_meg|_eeg)\.fif(\.gz)?"
_RECORDING = re.compile(
    rf"({_FIF}|\.([va]hdr|set|edf|bdf|gdf|cnt|con|sqd|cdt|nedf|raw|nxe|lay|simulation\.json)"
    r"|_meg\.bin)$",
    re.IGNORECASE,
)
# Other programs use these endings too, so they count only beside such a file.
_KNOWN_BY_A_PART = {
    ".dat": (".dap",),
    ".eeg": (".pnt", ".21e"),
    ".data": (".head",),
    ".bin": (".txt",),
}
_BIDS_EXTRAS = ("code", "stimuli", "phenotype", "doc", "docs")
_LATER_SPLIT = re.compile(r"_split-(?!0*1\D)\d+")
_ENDING = re.compile(
    rf"([-_](epo|ave|raw|raw_t?sss|meg|eeg))?"
    rf"({re.escape(SIMULATION_ENDING)}|\.fif\.gz|\.RData|\.\w{{2,4}})$"
)
NEVER_SHARED = (
    "participant",
    "table_participant",
    "epoch",
    "loose_ids",
    "bad_channels",
    "story_part",
)
_SYSTEM_FOLDERS = ("lost+found", "System Volume Information", "$RECYCLE.BIN", "__MACOSX")
# BIDS entities stay whole, so that the 01 of run-01 is never taken for that of sub-01.
_TOKEN = re.compile(r"(?:(?:sub|ses|run)-)?[^\W_]+")


def find_participants(folder: Path, progress: Progress) -> list[Path]:
    """Averages and tables count only where there is nothing else: most are results or logs."""
    if found := _recordings_in(folder, progress):
        return found
    below = (path for pattern in ("*", "*/*", "*/*/*") for path in folder.glob(pattern))
    shown = (p for p in below if not any(n[0] in ".~" for n in p.relative_to(folder).parts))
    files = sorted(filter(Path.is_file, shown), key=natural_order)
    return [*filter(holds_averages, files)] or _trial_tables(files, progress)


def _trial_tables(files: Sequence[Path], progress: Progress) -> list[Path]:
    """Those that seem to hold a signal."""
    found = []
    for file, _ in progress.each([*filter(is_table, files)]):
        with suppress(InputError):
            wide = read_trial_table(file)
            if evident_signal(wide) or value_column(wide.table):
                found.append(file)
    return found


def _recordings_in(folder: Path, progress: Progress, depth: int = 5) -> list[Path]:
    """The folder itself if it holds trials; otherwise the recordings below it."""
    progress.check()
    try:
        inside = sorted((p for p in folder.iterdir() if p.name[0] != "."), key=natural_order)
    except OSError as error:
        raise cannot_read(folder, error) from error
    if folder.name.endswith(SENSOR_FOLDERS):
        return [folder]
    inside = [path for path in inside if not is_of_nobody(path.name)]
    if (folder / "dataset_description.json").is_file():
        inside = [path for path in inside if path.name not in _BIDS_EXTRAS]
    names = {path.name.casefold() for path in inside}
    found = [path for path in inside if _is_recording(path, names)]
    if any(path.name.endswith(ESTIMATE_ENDINGS) for path in inside):
        return [folder, *found]
    found += [p for p in _arrays_in(folder) if p == folder or not is_of_nobody(p.name)]
    for path in inside:
        if depth and path.is_dir() and path.name not in _SYSTEM_FOLDERS:
            found += _recordings_in(path, progress, depth - 1)
    return found


def _is_recording(path: Path, beside: Collection[str]) -> bool:
    parts = _KNOWN_BY_A_PART.get(path.suffix.casefold(), ())
    named = _RECORDING.search(path.name) and not _LATER_SPLIT.search(path.name)
    paired = any(path.stem.casefold() + ending in beside for ending in parts)
    return bool(named or paired or is_bti(path) or is_bci2000(path)) and not path.is_dir()


def _arrays_in(folder: Path) -> list[Path]:
    """Files that each hold all trials, or else the folder, if its files are one trial each."""
    if not (files := array_files(folder)):
        return []
    try:
        largest = inventory(max(files, key=lambda file: file.stat().st_size))
    except (InputError, OSError):
        return files  # so that the guide shows why
    if largest.signals(3) or largest.fieldtrip_structures():
        return files
    return [folder] if len(files) > 3 and largest.signals(2) else []


def family(path: Path) -> str:
    """Recordings of one family can share their choices."""
    if path.is_dir() and not path.name.endswith(SENSOR_FOLDERS):
        return "Folders of source estimates" if holds_estimates(path) else "Folders of arrays"
    if holds_averages(path):
        return "MNE averages"
    if is_table(path):
        return "Trial tables"
    folder = path.absolute().parent
    is_filed = folder.name in ("eeg", "meg") and folder.parent.name.startswith(("sub-", "ses-"))
    kept_in = folder.name if is_filed and bids.entities(path) else ""
    if datatype := bids.datatype(path) or kept_in:  # a dataset may mix formats and stages
        return f"BIDS {datatype.upper()} recordings"
    if is_bti(path):
        return "4D recordings"
    if path.name.endswith((".fif", ".fif.gz")):
        return "MNE epochs" if "epo.fif" in path.name else "FIF recordings"
    return "Simulations" if path.name.endswith(SIMULATION_ENDING) else f"{path.suffix} files"


def participant_name(path: Path) -> str:
    if is_bti(path):  # every run has the same name
        return _ENDING.sub("", path.absolute().parent.name + ".bti")
    name = path.resolve().name if path.name in ("", "..") else path.name
    whole = path.is_dir() and not name.endswith(SENSOR_FOLDERS)
    return name if whole else _ENDING.sub("", name) or name


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """Participants' names; where they clash, as in s1/stc and s2/stc, the folders that differ."""
    return _distinct([participant_name(path) for path in paths], paths)


def _distinct(names: list[str], paths: Sequence[Path]) -> list[str]:
    for level in range(3):
        if len(set(names)) == len(names):
            break
        above = [path.parts[max(0, len(path.parts) - 2 - level)] for path in paths]
        names = above if len(set(names)) == 1 else [*map(" ".join, zip(above, names, strict=True))]
    return names


def new_recordings(
    paths: Sequence[Path], present: Sequence[Recording], roles: Collection[str] = ()
) -> list[Recording]:
    """One for each path that is not present yet. One person's files share a name.

    A role in a file's or folder's name, as in s1_MV-epo.fif or s1/MV, names the epoch.
    """
    known = {run.path for each in present for run in each.all_runs}
    if not (fresh := [path for path in paths if path not in known]):
        raise InputError(f"{paths[0]} is in the study already. Select it and choose Options.")
    people = {path: _person(path, roles) for path in fresh}
    if not all(epoch for _, epoch in people.values()):  # then "MV" is someone's initials
        people = {path: _person(path, ()) for path in fresh}
    owners = list(dict.fromkeys(owner for owner, _ in people.values()))
    names = _distinct([owner.name for owner in owners], owners)
    taken, chosen = {(each.participant, each.epoch) for each in present}, {}
    # A further session or stage of someone who is present must not become another person.
    theirs = {
        _person(run.path, roles if each.epoch else ())[0]: each.participant
        for each in present
        for run in each.all_runs
    }
    for owner, name in zip(owners, names, strict=True):
        if owner in theirs:
            chosen[owner] = theirs[owner]
            continue
        epochs = {epoch for whose, epoch in people.values() if whose == owner}
        options = chain([name, f"{owner.parent.name} {name}"], (f"{name} {n}" for n in count(2)))
        chosen[owner] = next(o for o in options if not any((o, e) in taken for e in epochs))
        taken |= {(chosen[owner], epoch) for epoch in epochs}
    return [
        Recording(
            participant=chosen[owner],
            epoch=epoch,
            path=path,
            inverse=None if path.is_dir() or is_table(path) else inverse_beside(path, owner.name),
            events=bids.own_events(path) if has_events(path) else None,
            id_column=CONDITION if holds_averages(path) else "id",
        )
        for path, (owner, epoch) in people.items()
    ]


def has_events(path: Path) -> bool:
    return not (is_table(path) or holds_averages(path))


def _person(path: Path, roles: Collection[str]) -> tuple[Path, str]:
    """A path that one person's files share, and the epoch."""
    owner, epoch = _without_epoch(without_pipeline(path), roles)
    # In BIDS, a person's sessions would otherwise count as several people in the group test.
    if label := BIDS_LABEL.match(owner.name):
        homes = (folder for folder in owner.parents if folder.name == label[0])
        return next(homes, owner.with_name(label[0])), epoch
    return owner, epoch


def _without_epoch(path: Path, roles: Collection[str]) -> tuple[Path, str]:
    name = without_stage(without_sitting(participant_name(path)))
    parent = Path(*(without_sitting(part) for part in path.parent.parts))
    if not name and parent.name:  # s1/session1 is s1's
        return _without_epoch(parent, roles)
    for role in roles:
        if name == role:
            return parent, role
        if parent.name == role:
            return parent.parent / name, role
        word = re.escape(role)
        rest, found = re.subn(rf"[-_ ]{word}(?![^\W_])|^{word}[-_ ]", "", name)
        if found and rest:
            return parent / rest, role
    return parent / (name or path.name), ""


def inverse_beside(data: Path, name: str) -> Path | None:
    """The one inverse operator in the same folder that carries this participant's name."""
    for stem in (participant_name(data), name):
        starts = (f"{stem}-", f"{stem}_")
        found = [path for path in data.parent.glob("*inv.fif*") if path.name.startswith(starts)]
        if len(found) == 1:
            return found[0]
    return None


def following(example: Recording, other: Recording) -> Recording:
    """`other` with the example's choices, and its own files where the example has such a file.

    A file that cannot be found stays None: another participant's log would pair without a fault.
    """
    own: dict[str, object] = {name: getattr(other, name) for name in NEVER_SHARED}
    for field in COMPANIONS:
        if model := getattr(example, field):
            own[field] = _counterpart(model, example.path, other.path) or getattr(other, field)
    if other.participant == example.participant:  # one brain has one morph
        own["morph"] = own.get("morph") or example.morph
    if example.subjects_dir:
        known = freesurfer_subjects(example.subjects_dir)
        guesses = [*_renamed(example.subject, *_differing(example.path, other.path)), other.subject]
        if other.participant == example.participant:
            guesses = [example.subject]
        own["subject"] = next((name for name in guesses if name in known), other.participant)
    return example.changed(**own, path=other.path)


def lacking(example: Recording, other: Recording) -> list[str]:
    """The fields for which `following` found no file."""
    return [field for field in COMPANIONS if getattr(example, field) and not getattr(other, field)]


def _counterpart(file: Path, data: Path, other_data: Path) -> Path | None:
    if data == other_data:
        return file
    # The folders that all three share are nobody's own, whatever numbers their names hold.
    shared = _shared_parts(file, data, other_data)
    tails = _renamed(str(Path(*file.parts[shared:])), *_differing(data, other_data))
    return next((p for tail in tails if (p := Path(*file.parts[:shared], tail)).is_file()), None)


def _shared_parts(*paths: Path) -> int:
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    return sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))


def _differing(old: Path, new: Path) -> list[str]:
    return [str(Path(*path.parts[_shared_parts(old, new) :])) for path in (old, new)]


def _renamed(text: str, old: str, new: str) -> list[str]:
    """The text with whatever distinguishes the old path replaced by what distinguishes the new."""
    found = []
    for token in (_TOKEN, re.compile(r"\d+")):  # the second finds log_04 for subject04
        before, after = token.findall(old), token.findall(new)
        if len(before) == len(after):
            pairs = set(zip(before, after, strict=True))
            parts = re.split(f"({token.pattern})", text)
            # From s1_run1 to s1_run2, a bare 1 is unclear: s2-inv.fif would be someone else's.
            meanings = Counter(was for was, _ in pairs)
            if all(meanings[part] < 2 for part in parts):
                found.append("".join(dict(pairs).get(part) or part for part in parts))
    return [each for each in found if each != text]


def joined(recordings: Sequence[Recording]) -> list[Recording]:
    """Files with one participant and epoch become the runs of one recording."""
    groups: dict[tuple[str, str], list[Recording]] = {}
    for each in recordings:
        groups.setdefault((each.participant, each.epoch), []).append(each)
    return [first.changed(runs=tuple(rest)) for first, *rest in groups.values()]


def missing_parts(recording: Recording) -> list[Path]:
    paths = (getattr(run, name) for run in recording.all_runs for name in PATH_FIELDS)
    return [path for path in paths if path and not path.exists()]


def relinked(recording: Recording, folder: Path) -> Recording:
    """Each missing file is looked for in the folder, under the longest end of its old path."""
    changes: dict[str, object] = {"runs": tuple(relinked(run, folder) for run in recording.runs)}
    for field in PATH_FIELDS:
        old: Path | None = getattr(recording, field)
        if old and not old.exists():
            tails = (folder.joinpath(*old.parts[depth:]) for depth in range(1, len(old.parts)))
            # A bare "stc" or "log.tsv" could be anyone's, so the end must keep the person's name.
            named = re.compile(rf"(?<!\d){re.escape(recording.participant)}(?!\d)").search
            shared = bool(recording.table_participant)
            mine = (tail for tail in tails if shared or named(str(tail)) or not named(str(old)))
            changes[field] = next((tail for tail in mine if tail.exists()), old)
    return recording.changed(**changes)
