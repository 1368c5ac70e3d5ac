"""A recording's BIDS sidecars, found and interpreted by MNE-BIDS."""

import glob
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.tables import Table, read_table, tsv_line
from syntrace.analysis.recordings.formats.listening import heeding
from syntrace.analysis.recordings.formats.opened import Opened, channel_types
from syntrace.analysis.recordings.store import refusing
from syntrace.analysis.spaces.sensors import channel_key

_EXTENSIONS = {"events": ".tsv", "channels": ".tsv", "electrodes": ".tsv", "coordsystem": ".json"}
_DATATYPES = ("eeg", "meg", "ieeg")
_MEG = ("mag", "grad", "ref_meg")
# The first two are of files that the stand-in needs no copy of.
_HANDLED = "Did not find any|participants.tsv|lowercase spelling|unit for channel|not present in"


def entities(path: Path) -> dict[str, str]:
    """Its subject, session, task, run and so on. Empty unless it has a BIDS name."""
    if not path.name.startswith("sub-"):
        return {}
    from mne_bids import get_entities_from_fname

    try:
        found = get_entities_from_fname(path.name, on_error="ignore")
    except ValueError:  # out of order
        return {}
    return {name: value for name, value in found.items() if value is not None}


def sidecar(path: Path, kind: str) -> Path | None:
    """The most specific one that applies to the recording, beside it or inherited."""
    path = _named(path)
    if "subject" not in (own := entities(path)):
        return None
    # Those beside it also serve a recording that was copied out of its dataset.
    found = [*path.parent.glob(f"sub-*_{kind}{_EXTENSIONS[kind]}"), *_inherited(path, own, kind)]
    labels = {file: _labels(file) for file in sorted(found)}
    # MNE-BIDS would give the events of run 1 to a file that joins all runs.
    fitting = [file for file in labels if labels[file] <= _labels(path)]
    return max(fitting, key=lambda file: (len(file.parts), len(labels[file])), default=None)


def own_events(path: Path) -> Path | None:
    """Those of a processed recording, which may have been cropped, are in the file itself."""
    return sidecar(path, "events") if datatype(path) else None


def datatype(path: Path) -> str:
    """For a recording as BIDS names it, "eeg" or "meg"; otherwise ""."""
    named = _named(path)
    suffix = named.name.partition(".")[0].rpartition("_")[2]
    return suffix if suffix in ("eeg", "meg") and entities(named) else ""


def _named(path: Path) -> Path:
    """BIDS names a 4D recording by its folder."""
    return path.parent if path.parent.name.endswith("_meg") else path


def sidecars(path: Path) -> list[Path]:
    return [file for kind in _EXTENSIONS if (file := sidecar(path, kind))]


def _labels(path: Path) -> set[str]:
    return {part for part in path.name.split("_")[:-1] if not part.startswith("space-")}


def _inherited(path: Path, own: dict[str, str], kind: str) -> list[Path]:
    from mne_bids import BIDSPath

    homes = (above for above in path.absolute().parents if above.name == f"sub-{own['subject']}")
    if (home := next(homes, None)) is None:
        return []
    folder = path.parent.name if path.parent.name in _DATATYPES else None
    known = {name: label for name, label in own.items() if name != "split"}
    try:
        # MNE-BIDS takes the root for a pattern.
        place = BIDSPath(**known, datatype=folder, root=glob.escape(str(home.parent)), check=False)
        found = place.find_matching_sidecar(kind, _EXTENSIONS[kind], on_error="ignore")
    except (ValueError, KeyError):  # some name in the dataset is not one that BIDS allows
        return []
    return [found] if found else []


def apply_sidecars(opened: Opened, path: Path) -> None:
    """The channels' types, status and positions. Marks that the file itself holds stay."""
    info, listing = opened.data.info, sidecar(path, "channels")
    placing = [sidecar(path, kind) for kind in ("electrodes", "coordsystem")]
    if not (listing or placing[0]):
        return
    names = listed(file.name for file in (listing, *placing) if file)
    fault = f"MNE-BIDS could not apply {names} to {path}"
    with refusing(fault, "Check them with a BIDS validator."), heeding(opened.warnings, _HANDLED):
        described = _described(info, path, listing, *placing)
        before, after = channel_types(info), channel_types(described)
        changed = {name: kind for name, kind in after.items() if before[name] not in (kind, *_MEG)}
        opened.data.set_channel_types(changed, on_unit_change="ignore")
        bad = {*info["bads"], *described["bads"]}
        info["bads"] = [name for name in info.ch_names if name in bad]
        # An MEG file's own points tie it to its head, and to any inverse operator.
        if described["dig"] and not {*before.values()} & {*_MEG}:
            opened.data.set_montage(described.get_montage(), on_missing="ignore")


def _described(
    info: Any, path: Path, channels: Path | None, electrodes: Path | None, system: Path | None
) -> Any:
    """What MNE-BIDS makes of a stand-in with these channels and sidecars.

    It cannot be given the recording itself: it reads no processed epochs, drops the file's own
    pauses and bad stretches, and writes lock files into the dataset.
    """
    import mne
    from mne_bids import BIDSPath, read_raw_bids

    with TemporaryDirectory() as root:
        stand_in = BIDSPath("a", task="a", datatype="eeg", suffix="eeg", root=root).mkdir()

        def beside(name: str) -> Path:
            return Path(stand_in.directory, f"sub-a_task-a_{name}")

        kinds = channel_types(info)
        if channels:
            table = read_table(channels)
            rows = _rows_by_channel(table, ("type", "status"), info.ch_names, path)
            kinds = {name: kinds[name] for name in rows}
            for name, cells in rows.items():
                if cells[0] in ("", "n/a"):  # which MNE-BIDS would take for no sensor at all
                    cells[0] = {"eeg": "EEG", "stim": "TRIG"}.get(kinds[name], "MISC")
            _write(beside("channels.tsv"), ("type", "status"), rows)
        if electrodes:
            table = read_table(electrodes)
            axes = [["" if np.isnan(x) else str(x) for x in table.numbers(axis)] for axis in "xyz"]
            places = list(zip(table.texts("name"), *axes, strict=True))
            table = Table(table.name, ("name", *"xyz"), places)
            _write(beside("electrodes.tsv"), "xyz", _rows_by_channel(table, "xyz", kinds, path))
        if electrodes and system:
            shutil.copyfile(system, beside("coordsystem.json"))
        blank = mne.create_info(list(kinds), info["sfreq"], list(kinds.values()))
        mne.io.RawArray(np.zeros((len(kinds), 1)), blank).save(beside("eeg.fif"))
        return read_raw_bids(stand_in.update(extension=".fif")).info


def _rows_by_channel(
    table: Table, columns: Sequence[str], names: Collection[str], path: Path
) -> dict[str, list[str]]:
    """Under the recording's own spelling of the names, and in its order."""
    blank = [""] * len(table.rows)
    cells = (blank if table.find(name) is None else table.texts(name) for name in columns)
    rows = {name: own for name, *own in zip(table.texts("name"), *cells, strict=True)}
    rows = {channel_key(name): own for name, own in rows.items()} | rows
    found = {name: rows.get(name) or rows.get(channel_key(name)) for name in names}
    if not any(found.values()):
        raise InputError(
            f"{table.name} names none of the channels of {path} ({listed(names, 3)}). "
            "Correct its names, or move it away."
        )
    return {name: own for name, own in found.items() if own}


def _write(path: Path, columns: Sequence[str], rows: dict[str, list[str]]) -> None:
    lines = ([name, *(cell or "n/a" for cell in own)] for name, own in rows.items())
    path.write_text("".join(map(tsv_line, [["name", *columns], *lines])), "utf-8")
