"""From a recording's files to its trials: paired with ids, cut, and taken to their space."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Literal

import numpy as np

from syntrace.analysis.brain.recordings import COMPANIONS, SIMULATION_ENDING, Contents, Recording
from syntrace.analysis.brain.sources.arrays import ArrayStore, array_files
from syntrace.analysis.brain.sources.channels import ChannelStage
from syntrace.analysis.brain.sources.choices import CHANNEL_WORDS
from syntrace.analysis.brain.sources.cutting import Cutter
from syntrace.analysis.brain.sources.inverse import InverseStage
from syntrace.analysis.brain.sources.layout import Sensor
from syntrace.analysis.brain.sources.morphing import FreeSurferMorph, SavedMorph, morph_files
from syntrace.analysis.brain.sources.pairing import Pairing, pair
from syntrace.analysis.brain.sources.screening import Screen
from syntrace.analysis.brain.sources.sensors import SensorStore
from syntrace.analysis.brain.sources.stage import SensorStage, Stage, check_present
from syntrace.analysis.brain.sources.stc_folder import ESTIMATE_ENDINGS, StcFolderReader
from syntrace.analysis.brain.sources.store import NamedTrials, Store, not_a_surface
from syntrace.analysis.brain.sources.template import TemplateStage
from syntrace.analysis.brain.sources.variables import ARRAY_SUFFIXES
from syntrace.analysis.errors import InputError

Kind = Literal["estimates", "simulation", "arrays", "sensors"]

SENSOR_FOLDERS = (".ds", ".mff", ".mefd")


def kind_of(recording: Recording) -> Kind:
    path = recording.path
    name = path.name.casefold()
    if not path.exists():
        raise InputError(f"{path} was not found. Connect its drive, or relink it.")
    if recording.fieldtrip or name.endswith(SENSOR_FOLDERS):
        return "sensors"
    if path.is_dir():
        estimates = any(file.name.endswith(ESTIMATE_ENDINGS) for file in path.iterdir())
        return "arrays" if not estimates and array_files(path) else "estimates"
    if name.endswith((".nii", ".nii.gz", ".mgz", "-vl.stc", "-vol.stc")):
        raise not_a_surface(path, "volume")
    if name.endswith(ESTIMATE_ENDINGS):
        raise InputError(f"{path} is one trial. Give the folder that holds the participant's.")
    if name.endswith(SIMULATION_ENDING):
        return "simulation"
    return "arrays" if name.endswith(ARRAY_SUFFIXES) else "sensors"


class Run:
    """One file, or one folder of trials. Each part is read when it is first needed."""

    def __init__(self, recording: Recording, sensors: Sequence[Sensor] = ()) -> None:
        from syntrace.analysis.brain.simulation import SimulationReader

        self.recording, self.kind, path = recording, kind_of(recording), recording.path
        self._sensors, self._dead_sources = sensors, np.empty(0, int)
        self.store: Store
        if self.kind == "sensors":
            self.store = SensorStore(recording)
        elif self.kind == "arrays":
            self.store = ArrayStore(recording)
        else:
            reader = StcFolderReader(path) if self.kind == "estimates" else SimulationReader(path)
            self.store = NamedTrials(path, reader)
        self._companions = [
            check_present(file, name)
            for field, name in COMPANIONS.items()
            if (file := getattr(recording, field))
        ]

    def files(self) -> list[Path]:
        folder, subject = self.recording.subjects_dir, self.recording.subject
        morphing = morph_files(folder, subject) if folder else []
        return [*self.store.files(), *self._companions, *morphing]

    @cached_property
    def pairing(self) -> Pairing:
        return pair(self.store.table(), self.recording)

    @property
    def signals(self) -> Contents:
        """All of the contents that needs no ids."""
        return self._stages[1]

    @cached_property
    def contents(self) -> Contents:
        clear, ids = self.signals.clear, self.pairing.ids(self.recording.id_column)
        clear = tuple(clear[row] for row in self.pairing.kept_events) if clear else ()
        return self.signals.model_copy(update={"trial_ids": ids, "clear": clear})

    def stored_trials(
        self, wanted: Sequence[int], cutter: Cutter | None, onsets_ms: Sequence[float]
    ) -> Iterator[np.ndarray]:
        """Cut, with the file's rows. The stages are linear, so they may come afterwards."""
        fetchers = self.store.fetchers([self.pairing.kept_events[index] for index in wanted])
        for fetch, index, onset in zip(fetchers, wanted, onsets_ms, strict=True):
            with np.errstate(invalid="ignore"):  # an infinity becomes NaN, which is screened alike
                trial = (
                    cutter.apply(fetch, index, onset) if cutter else fetch(0, self.signals.samples)
                )
            yield trial

    def screen(self, samples: slice) -> Screen:
        if stage := self._sensor_stage:
            return Screen(np.array(stage.rows), samples)
        stored = self.store.contents()
        rows = np.arange(len(stored.left) + len(stored.right))
        return Screen(np.setdiff1d(rows, self._dead_sources), samples)

    def do_without_dead(self, screen: Screen) -> list[str] | None:
        """Give up the rows that failed in most trials. Gives notes, or None if none did."""
        dead, flat = screen.dead_rows(self.recording.path)
        if not (isinstance(self.store, SensorStore) and (stage := self._sensor_stage)):
            self._dead_sources = np.setdiff1d(dead, flat)  # the searchlight sees the flat ones
            return [] if len(self._dead_sources) else None
        info = self.store.info
        flat_eeg = [row for row in flat if info.get_channel_types()[row] not in ("mag", "grad")]
        if stage.averages and len(flat_eeg) == 1:  # the reference, which the average gives back
            dead = np.setdiff1d(dead, flat_eeg)
        return [stage.do_without([info.ch_names[row] for row in dead])] if len(dead) else None

    def glimpse(self) -> np.ndarray:
        """The first trial uncut, or the first two seconds of a continuous recording."""
        signals = self.signals
        if isinstance(self.store, SensorStore) and self.store.continuous:
            return self.staged(self.store.opening(round(2000 / signals.step_ms)))
        return self.staged(next(self.store.fetchers([0]))(0, signals.samples))

    def staged(self, trial: np.ndarray) -> np.ndarray:
        if len(self._dead_sources):
            trial = trial.copy()
            trial[self._dead_sources] = np.nan
        with np.errstate(invalid="ignore"):
            for stage in self._stages[0]:
                trial = stage.apply(trial)
        return trial

    @property
    def _sensor_stage(self) -> SensorStage | None:
        return next((stage for stage in self._stages[0] if isinstance(stage, SensorStage)), None)

    @cached_property
    def _stages(self) -> tuple[list[Stage], Contents]:
        recording, stages, contents = self.recording, [], self.store.contents()

        def add(stage: Stage) -> None:
            nonlocal contents
            changes = stage.changes()
            changes["notes"] = (*contents.notes, *changes["notes"])
            stages.append(stage)
            contents = contents.model_copy(update=changes)

        if isinstance(self.store, SensorStore):
            if recording.space == "sensors":
                add(ChannelStage(recording, self.store.info, wanted=self._sensors))
            else:
                kind = InverseStage if recording.space == "sources" else TemplateStage
                add(kind(recording, self.store.info))
        if (recording.morph or recording.subjects_dir) and (
            contents.sensors or self.kind == "arrays" or recording.space == "template"
        ):
            raise InputError(
                f"{recording.path} cannot be morphed, since it does not lie on a brain of its own. "
                "Leave the morph out."
            )
        if recording.morph:
            add(SavedMorph(recording.morph, recording, contents))
        elif recording.subjects_dir:
            add(FreeSurferMorph(recording.subjects_dir, recording, contents))
        return stages, contents


class RecordingReader:
    """The trials of all runs, one after another."""

    def __init__(self, recording: Recording, sensors: Sequence[Sensor] = ()) -> None:
        self._cut = recording.cut
        self._runs = [Run(run, sensors) for run in (recording, *recording.runs)]
        self._screens: dict[Run, Screen] = {}

    def files(self) -> list[Path]:
        return [file for run in self._runs for file in run.files()]

    def contents(self) -> Contents:
        """As stored: the cut depends on the items, so `Participant` applies it."""
        first, everything = self._runs[0], [run.contents for run in self._runs]
        for run in self._runs[1:]:
            if _shape(run.contents) != _shape(first.contents):
                raise InputError(
                    f"{run.recording.path} has other sources, good channels or times than "
                    f"{first.recording.path.name}, so they cannot be one participant's runs. "
                    "Interpolate the bad channels, or save the runs alike."
                )
        joined = {
            field: tuple(part for contents in everything for part in getattr(contents, field))
            for field in ("trial_ids", "clear", "notes")
        }
        needs = any(contents.needs_average_reference for contents in everything)
        return first.contents.model_copy(update={**joined, "needs_average_reference": needs})

    def trials(
        self, wanted: Sequence[int], onsets_ms: Sequence[float] | None = None
    ) -> Iterator[np.ndarray]:
        """(sources, samples) for each wanted trial, in that order, cut at its word's onset."""
        return (run.staged(trial) for run, trial in self._stored_trials(wanted, onsets_ms))

    def sound_trials(
        self, wanted: Sequence[int], onsets_ms: Sequence[float], samples: slice
    ) -> Iterator[np.ndarray | None]:
        """Those samples of each trial; None where they hold NaN, an infinity or no signal."""
        self._screens = {run: run.screen(samples) for run in self._runs}
        for run, trial in self._stored_trials(wanted, onsets_ms):
            yield run.staged(trial)[:, samples] if self._screens[run].passes(trial) else None

    def do_without_dead(self) -> list[str] | None:
        """After `sound_trials`: give up the channels or sources that failed in most trials.

        The notes on that, and the trials must be read again; or None if they stand.
        """
        found = [run.do_without_dead(screen) for run, screen in self._screens.items()]
        if all(notes is None for notes in found):
            return None
        return list(dict.fromkeys(note for notes in found for note in notes or ()))

    def _stored_trials(
        self, wanted: Sequence[int], onsets_ms: Sequence[float] | None
    ) -> Iterator[tuple[Run, np.ndarray]]:
        onsets = np.zeros(len(wanted)) if onsets_ms is None else np.array(onsets_ms)
        starts = [0, *accumulate(len(run.contents.trial_ids) for run in self._runs)]
        owners = np.searchsorted(starts, wanted, side="right") - 1
        streams = [
            run.stored_trials(
                (np.array(wanted, int)[owners == number] - starts[number]).tolist(),
                Cutter(self._cut, run.contents) if self._cut else None,
                onsets[owners == number].tolist(),
            )
            for number, run in enumerate(self._runs)
        ]
        return ((self._runs[owner], next(streams[owner])) for owner in owners)


def _shape(contents: Contents) -> object:
    names = [sensor.name for sensor in contents.sensors]
    times = (round(contents.start_ms, 3), round(contents.step_ms, 5), contents.samples)
    return contents.left, contents.right, names, times, contents.subject


def reading_notes(recording: Recording, contents: Contents) -> list[str]:
    """The choices that shaped the signals, in sentences for a methods section."""
    notes = []
    template = recording.space == "template"
    if contents.sensors:
        notes.append(f"Patches are of {CHANNEL_WORDS[contents.channels]} channels on the scalp.")
    elif recording.inverse or template:
        method = "minimum-norm" if recording.method == "MNE" else recording.method
        notes.append(
            f"Sources are {method} estimates, normal to the cortex, at SNR {recording.snr:g}."
        )
    if contents.needs_average_reference or template:
        notes.append("The EEG was re-referenced to the average, as MNE's inverse requires.")
    elif recording.average_reference and contents.channels == "eeg":
        notes.append("The EEG was re-referenced to the average.")
    if recording.log:
        notes.append("Trials took their ids from a log, paired with them by order.")
    return [*notes, *dict.fromkeys(contents.notes)]
