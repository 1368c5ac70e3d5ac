"""Sensor data in any format that MNE reads, as epochs or as a continuous recording."""

import re
import weakref
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.brain.recordings import Contents, Recording
from syntrace.analysis.brain.sources.file_parts import further_parts
from syntrace.analysis.brain.sources.layout import channel_key
from syntrace.analysis.brain.sources.store import (
    EVENT,
    TRIGGER_CODE,
    Fetch,
    Store,
    cell_text,
    fetcher,
    refusing,
)
from syntrace.analysis.errors import InputError
from syntrace.analysis.tables import Table, read_table
from syntrace.analysis.wording import listed

_BREAKS = ("bad", "edge", "boundary")  # MNE's annotations, and EEGLAB's


class SensorStore(Store):
    """Its rows are all the file's channels, in the file's order."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self._path = recording, recording.path

    def files(self) -> list[Path]:
        path = self._path
        if path.is_dir():
            parts = sorted(part for part in path.rglob("[!.]*") if part.is_file())
        else:
            parts = [path, *further_parts(path)]
        return [*parts, *filter(None, [_bids_channels(path)])]

    @property
    def continuous(self) -> bool:
        return hasattr(self._data, "first_samp")

    @cached_property
    def info(self) -> Any:
        info = self._data.info.copy()
        if sidecar := _bids_channels(self._path):
            marked = _marked_bad(read_table(sidecar), info.ch_names, self._path)
            info["bads"] = [name for name in info.ch_names if name in (*marked, *info["bads"])]
        return info

    def contents(self) -> Contents:
        rows, step_ms = tuple(range(len(self.info.ch_names))), 1000 / self.info["sfreq"]
        if self.continuous:
            return Contents(left=rows, start_ms=0, step_ms=step_ms, samples=0, clear=self._clear())
        times = self._data.times
        return Contents(left=rows, start_ms=1000 * times[0], step_ms=step_ms, samples=len(times))

    def table(self) -> Table:
        if self.continuous:
            return self._events[0]
        epochs, columns = self._data, {}
        if epochs.metadata is not None:
            for name, cells in epochs.metadata.items():
                texts = cells.astype(object).where(cells.notna(), "")
                columns[str(name)] = [cell_text(cell) for cell in texts]
        names = {code: name for name, code in epochs.event_id.items()}
        codes = epochs.events[:, 2].tolist()
        events, triggers = [str(names.get(code, code)) for code in codes], [*map(str, codes)]
        columns.setdefault(EVENT, events)
        # EEGLAB has no codes: MNE counts its names, and the counts would match numbered items.
        if triggers != events and self._path.suffix.casefold() != ".set":
            columns.setdefault(TRIGGER_CODE, triggers)
        rows = list(zip(*columns.values(), strict=True))
        return Table(str(self._path), list(columns), rows, range(1, len(rows) + 1))

    def fetchers(self, wanted: Sequence[int]) -> Iterator[Fetch]:
        if self.continuous:
            return (partial(self._stretch, int(self._events[1][index])) for index in wanted)
        return (fetcher(self._epoch(index)) for index in wanted)

    def opening(self, samples: int) -> np.ndarray:
        """The start of a continuous recording, for a preview."""
        return self._stretch(0, 0, samples)

    def _epoch(self, index: int) -> np.ndarray:
        """One at a time, so that a preview is quick and Cancel is heard."""
        with self._reading():
            if self._path.suffix.casefold() == ".gz":  # every seek would unpack it anew
                self._data.load_data()
            return self._data.get_data(item=[index], verbose="error")[0]

    def _stretch(self, event: int, first: int, stop: int) -> np.ndarray:
        with self._reading():
            return self._data.get_data(start=event + first, stop=event + stop, verbose="error")

    def _reading(self) -> Any:
        return refusing(f"{self._path} could not be read to its end", "Copy or save it again.")

    @cached_property
    def _data(self) -> Any:
        with refusing(
            f"{self._path} is not an epochs file or a continuous recording that MNE reads",
            "Choose the recording's main file, or save it from MNE as FIF.",
        ):
            data = _open(self._path, self._recording.fieldtrip)
        # MNE closes an epochs file only as its object goes. Held from here until the store is gone,
        # it is never collected in a cycle, where the file could be finalised first, unclosed.
        weakref.finalize(self, id, data)
        return data

    @cached_property
    def _events(self) -> tuple[Table, np.ndarray]:
        """A row for each, and its sample; -1 where it has none."""
        rate = self.info["sfreq"]
        if self._recording.events is None:
            with self._reading():
                found = _own_events(self._data)
            rows = [[f"{sample / rate:.4f}", name, origin] for sample, name, origin in found]
            table = Table(str(self._path), ["onset", "event", "origin"], rows)
            return table, np.array([sample for sample, _, _ in found], int)
        table = read_table(self._recording.events)
        onsets = np.array(table.numbers("onset"))
        # A recording's last trials may be cut off, but most events must fall inside it.
        if np.mean(onsets * rate > self._data.n_times) > 0.5:
            raise InputError(
                f"Most onsets in {self._recording.events} lie beyond the "
                f"{self._data.n_times / rate:.0f} s of {self._path.name}. Choose this recording's "
                "own events, with onsets in seconds from its first sample."
            )
        return table, np.round(np.nan_to_num(onsets * rate, nan=-1)).astype(int)

    def _clear(self) -> tuple[tuple[int, int], ...]:
        raw, notes = self._data, self._data.annotations
        broken = np.array([text.casefold().startswith(_BREAKS) for text in notes.description], bool)
        onsets = notes.onset[broken] - raw.first_time
        starts = np.round(onsets * raw.info["sfreq"]).astype(int)
        ends = np.round((onsets + notes.duration[broken]) * raw.info["sfreq"]).astype(int)
        stretches = []
        for event in self._events[1].tolist():
            low = int(ends[starts <= event].max(initial=0))
            high = int(starts[starts > event].min(initial=raw.n_times))
            stretches.append((low - event, high - event) if low <= event < high else (0, 0))
        return tuple(stretches)


def _open(path: Path, fieldtrip: str) -> Any:
    import mne

    name = path.name.casefold()
    if fieldtrip:
        with mne.use_log_level("error"):
            return mne.read_epochs_fieldtrip(path, None, fieldtrip)
    if name.endswith(("epo.fif", "epo.fif.gz")):
        return mne.read_epochs(path, preload=False, verbose="error")
    try:
        # mne.Epochs would apply the projectors too.
        return mne.io.read_raw(path, verbose="error").apply_proj(verbose="error")
    except (ValueError, TypeError, RuntimeError):
        # These formats hold either kind under one suffix.
        if name.endswith((".fif", ".fif.gz")):
            return mne.read_epochs(path, preload=False, verbose="error")
        if name.endswith(".set"):
            return mne.read_epochs_eeglab(path, verbose="error")
        raise


def _marked_bad(table: Table, names: Sequence[str], path: Path) -> list[str]:
    """Those of the recording's channels that a BIDS channels.tsv calls bad."""
    if table.find("status") is None:
        return []
    status = dict(zip(map(channel_key, table.texts("name")), table.texts("status"), strict=True))
    if status.keys().isdisjoint(map(channel_key, names)):
        raise InputError(
            f"{table.name} names none of the channels of {path} ({listed(names, 3)}). "
            "Correct its names, or move it away."
        )
    return [name for name in names if status.get(channel_key(name), "").casefold() == "bad"]


def _own_events(raw: Any) -> list[tuple[int, str, str]]:
    """Annotations and the trigger channel's steps: sample, name and which of the two it is."""
    import mne

    notes = raw.annotations
    found = [
        (round((onset - raw.first_time) * raw.info["sfreq"]), str(text).strip(), "annotation")
        for onset, text in zip(notes.onset.tolist(), notes.description, strict=True)
        if not text.casefold().startswith(_BREAKS)
    ]
    if "stim" in raw.get_channel_types():
        steps = mne.find_events(raw, shortest_event=1, verbose="error").tolist()
        found += [(sample - int(raw.first_samp), str(code), "trigger") for sample, _, code in steps]
    return sorted(found, key=lambda event: event[0])


def bids_sidecar(path: Path, kind: str) -> Path | None:
    """Such as sub-01_task-x_events.tsv beside sub-01_task-x_eeg.vhdr."""
    stem, found = re.subn(r"(_split-\d+)?_(eeg|meg)\.[^_]*$", "", path.name)
    sidecar = path.with_name(f"{stem}_{kind}.tsv")
    return sidecar if found and sidecar.is_file() else None


def _bids_channels(path: Path) -> Path | None:
    return bids_sidecar(path, "channels")
