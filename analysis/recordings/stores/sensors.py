"""Sensor data in any format that MNE reads, as epochs or as a continuous recording."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import check_memory
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.formats import bids
from syntrace.analysis.recordings.formats.listening import heeding
from syntrace.analysis.recordings.formats.opened import Opened
from syntrace.analysis.recordings.formats.triggers import (
    Triggers,
    away_from_rest,
    changes_in,
    find_triggers,
    trigger_channels,
)
from syntrace.analysis.recordings.recording import STORY_SIMULATION_ENDING, Contents
from syntrace.analysis.recordings.store import (
    EVENT,
    TRIGGER_CODE,
    Fetch,
    Store,
    cell_text,
    fetcher,
    refusing,
)
from syntrace.analysis.recordings.stores.file_parts import further_parts, refusing_to_open
from syntrace.analysis.recordings.story_simulation import open_simulated_story
from syntrace.analysis.recordings.timeline import Timeline
from syntrace.analysis.spaces.sensors import channel_key


class SensorStore(Store):
    """Its rows are all the file's channels, in the file's order."""

    def files(self) -> list[Path]:
        path = self._path
        if path.is_dir():
            parts = sorted(part for part in path.rglob("[!.]*") if part.is_file())
        else:
            parts = [path, *further_parts(path)]
        return [*parts, *(file for file in bids.sidecars(path) if file != self._recording.events)]

    @property
    def continuous(self) -> bool:
        return self._opened.continuous

    @property
    def info(self) -> Any:
        return self._opened.data.info

    @property
    def length(self) -> int:
        """In samples, of the whole recording or of an epoch."""
        return self._opened.data.n_times if self.continuous else len(self._opened.data.times)

    @property
    def warnings(self) -> list[str]:
        """They grow as the signals are read."""
        return self._opened.warnings

    def signals(self) -> Contents:
        """The contents that need no events."""
        return Contents(
            left=tuple(range(len(self.info.ch_names))),
            start_ms=0 if self.continuous else 1000 * self._opened.data.times[0],
            step_ms=1000 / self.info["sfreq"],
            samples=0 if self.continuous else self.length,
            averaged=self._opened.averaged,
            simulated=self._opened.simulated,
            notes=tuple(self._opened.notes),
            warnings=tuple(self.warnings),
        )

    def contents(self) -> Contents:
        if self.continuous:
            # A file that was cut short may fail only at its end.
            if self.info.ch_names and not self._opened.loads_whole:
                self.stretch(self.length - 1, self.length)
            clear, notes = self.timeline.clear, [*self.timeline.notes(), *self._trigger_notes()]
            self.warnings.extend(w for w in self.timeline.warnings() if w not in self.warnings)
        else:
            epochs, rejected = range(len(self._opened.data.events)), set(self._opened.rejected)
            clear, notes = tuple((0, 0 if n in rejected else self.length) for n in epochs), []
        signals = self.signals()
        return signals.model_copy(update={"clear": clear, "notes": (*signals.notes, *notes)})

    def samples(self, events: Sequence[int]) -> list[int]:
        """Where those events lie in a continuous recording."""
        return self.timeline.events[1][list(events)].tolist()

    def table(self) -> Table:
        if self.continuous:
            return self.timeline.events[0]
        epochs, columns = self._opened.data, {}
        if epochs.metadata is not None:
            for name, cells in epochs.metadata.items():
                texts = cells.astype(object).where(cells.notna(), "")
                columns[str(name)] = [cell_text(cell) for cell in texts]
        names = {code: name for name, code in epochs.event_id.items()}
        codes = epochs.events[:, 2].tolist()
        events, triggers = [str(names.get(code, code)) for code in codes], [*map(str, codes)]
        if not self._opened.averaged:
            columns.setdefault(EVENT, events)
        # EEGLAB has no codes: MNE counts its names, and the counts would match numbered items.
        if triggers != events and self._path.suffix.casefold() != ".set":
            columns.setdefault(TRIGGER_CODE, triggers)
        rows = list(zip(*columns.values(), strict=True))
        return Table(str(self._path), list(columns), rows, range(1, len(rows) + 1))

    def fetchers(self, wanted: Sequence[int]) -> Iterator[Fetch]:
        if self.continuous:
            return (counted_from(sample, self.stretch) for sample in self.samples(wanted))
        return (fetcher(self._epoch(index)) for index in wanted)

    def stretch(self, first: int, stop: int, channel: str | None = None) -> np.ndarray:
        """(channels, samples) of a continuous recording."""
        raw = self._opened.data
        with self._reading():
            if self._opened.loads_whole and not raw.preload:
                remedy = "Export it again with the EEG and the triggers alone, at one rate."
                check_memory(16 * len(raw.ch_names) * raw.n_times, f"Reading {self._path}", remedy)
                raw.load_data()
            picks = None if channel is None else [raw.ch_names.index(channel)]
            return raw.get_data(picks, first, stop)

    @cached_property
    def triggers(self) -> list[Triggers]:
        chosen, mask = self._recording.trigger_channel, self._recording.trigger_mask
        if chosen and chosen not in self.info.ch_names:
            raise InputError(
                f'{self._path} has no channel "{chosen}" to read triggers from. Choose among '
                f"{listed(trigger_channels(self.info) or self.info.ch_names[::-1])}."
            )
        kind, found = self._opened.triggers, []
        usual = [] if kind == "none" else trigger_channels(self.info)
        for name in [chosen] if chosen else usual:
            signal, edges = changes_in(partial(self.stretch, channel=name), self.length)
            if kind == "lines" and name in usual:
                signal = away_from_rest(signal, edges)
            biosemi = name.casefold() == "status" and self._path.suffix.casefold() != ".edf"
            found.append(
                find_triggers(name, signal, self.info["sfreq"], mask, biosemi=biosemi, edges=edges)
            )
        return found

    def _trigger_notes(self) -> list[str]:
        notes = []
        for own in [] if self._recording.events else self.triggers:
            if (mask := self._recording.trigger_mask) is not None:
                notes.append(f"Codes on {own.channel} were read through the bit mask {mask}.")
            if own.stuck and len(own.events):
                notes.append(f"The codes on {own.channel} leave out lines that were always on.")
            if own.unsettled:
                steps = counted(own.unsettled, "brief step")
                notes.append(f"Ignored {steps} on {own.channel} on the way to or from a code.")
        return notes

    def _epoch(self, index: int) -> np.ndarray:
        """One at a time, so that a preview is quick and Cancel is heard."""
        epochs = self._opened.data
        with self._reading():
            if self._path.suffix.casefold() == ".gz":  # every seek would unpack it anew
                epochs.load_data()
            return epochs.get_data(item=[index])[0]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        fault = f"{self._path} could not be read to its end"
        with refusing(fault, "Copy or save it again."), heeding(self.warnings):
            yield

    @cached_property
    def _opened(self) -> Opened:
        from syntrace.analysis.recordings.formats.opening import open_sensors

        with refusing_to_open(self._path):
            if self._path.name.casefold().endswith(STORY_SIMULATION_ENDING):
                opened = open_simulated_story(self._path)
            else:
                opened = open_sensors(self._recording)
            # MNE closes an epochs file only as its object goes. Held until the store is gone, it
            # is never collected in a cycle, where the file could be finalised first, unclosed.
            weakref.finalize(self, id, opened.data)
            bids.apply_sidecars(opened, self._path)
            self._mark_bad(opened.data.info)
            with heeding(opened.warnings):
                opened.data.apply_proj()  # as mne.Epochs would, now that all bad channels are known
        return opened

    def _mark_bad(self, info: Any) -> None:
        marked = {channel_key(name): name for name in self._recording.bad_channels}
        if absent := marked.keys() - set(map(channel_key, info.ch_names)):
            raise InputError(
                f"{self._path} has no channel {listed(marked[key] for key in sorted(absent))} to "
                f"mark as bad. Its channels are {listed(info.ch_names)}."
            )
        info["bads"] = [n for n in info.ch_names if n in info["bads"] or channel_key(n) in marked]

    @cached_property
    def timeline(self) -> Timeline:
        events, sidecar = self._recording.events, bids.own_events(self._path)
        return Timeline(self._path, self._opened, self.triggers, events, sidecar)


def counted_from(event: int, fetch: Fetch) -> Fetch:
    return lambda first, stop: fetch(event + first, event + stop)
