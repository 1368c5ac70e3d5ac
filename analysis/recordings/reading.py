"""From a recording's files to its trials: paired with ids, cut, and taken to their space."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.amplitudes import Moment, Swings, kinds_read, swings
from syntrace.analysis.recordings.choices import AMPLITUDE_UNITS, Channels
from syntrace.analysis.recordings.cutting import Cutter
from syntrace.analysis.recordings.filtering import Filter, filter_of
from syntrace.analysis.recordings.heads import head_warnings
from syntrace.analysis.recordings.pairing import Pairing, pair
from syntrace.analysis.recordings.recording import (
    COMPANIONS,
    SIMULATION_ENDING,
    STORY_SIMULATION_ENDING,
    Contents,
    Course,
    Recording,
)
from syntrace.analysis.recordings.screening import Screen
from syntrace.analysis.recordings.stages.channels import ChannelStage
from syntrace.analysis.recordings.stages.inverse import InverseStage
from syntrace.analysis.recordings.stages.morphing import FreeSurferMorph, SavedMorph, morph_files
from syntrace.analysis.recordings.stages.stage import SensorStage, Stage, check_present
from syntrace.analysis.recordings.stages.template import TemplateStage
from syntrace.analysis.recordings.stages.unplaced import UnplacedStage
from syntrace.analysis.recordings.store import Fetch, Store, foreign_volume
from syntrace.analysis.recordings.stores.arrays import ArrayStore, array_files
from syntrace.analysis.recordings.stores.sensors import SensorStore, counted_from
from syntrace.analysis.recordings.stores.stc_folder import (
    ESTIMATE_ENDINGS,
    StcFolderStore,
    holds_estimates,
)
from syntrace.analysis.recordings.stores.trial_table import TableStore, is_table
from syntrace.analysis.recordings.variables import ARRAY_SUFFIXES
from syntrace.analysis.spaces.numbering import has_volume
from syntrace.analysis.spaces.sensors import Sensor

T = TypeVar("T")
Kind = Literal["estimates", "simulation", "arrays", "sensors", "table"]

SENSOR_FOLDERS = (".ds", ".mff")


def kind_of(recording: Recording) -> Kind:
    path = recording.path
    name = path.name.casefold()
    if not path.exists():
        raise InputError(f"{path} was not found. Connect its drive, or relink it.")
    if recording.fieldtrip or name.endswith((*SENSOR_FOLDERS, STORY_SIMULATION_ENDING)):
        return "sensors"
    if path.is_dir():
        return "arrays" if not holds_estimates(path) and array_files(path) else "estimates"
    if name.endswith((".nii", ".nii.gz", ".mgz")):
        raise foreign_volume(path, "volume")
    if name.endswith(ESTIMATE_ENDINGS):
        raise InputError(f"{path} is one trial. Give the folder that holds the participant's.")
    if name.endswith(SIMULATION_ENDING):
        return "simulation"
    if recording.table or is_table(path):
        return "table"
    return "arrays" if name.endswith(ARRAY_SUFFIXES) else "sensors"


class Run:
    """One file, or one folder of trials. Each part is read when it is first needed."""

    def __init__(self, recording: Recording, sensors: Sequence[Sensor] = ()) -> None:
        from syntrace.analysis.recordings.simulation import SimulationStore

        stores: dict[Kind, type[Store]] = {
            "sensors": SensorStore,
            "table": TableStore,
            "arrays": ArrayStore,
            "estimates": StcFolderStore,
            "simulation": SimulationStore,
        }
        self.recording, self.kind = recording, kind_of(recording)
        self.store = stores[self.kind](recording)
        self._sensors, self._dead_sources = sensors, np.empty(0, int)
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
    def ids(self) -> tuple[tuple[str, ...], str]:
        """Of the kept trials or events, and why there are none. A story may need no event."""
        if self.recording.story and not self.pairing.kept_events:
            return (), ""
        return self.pairing.ids_if_any(self.recording.id_columns)

    @property
    def courses(self) -> tuple[Course, ...]:
        """This run's, if it is a continuous recording of a story."""
        store = self.store
        if self.recording.story and isinstance(store, SensorStore) and store.continuous:
            return (store.timeline.course(self.pairing.kept_events),)
        return ()

    @property
    def signals(self) -> Contents:
        """All of the contents that needs no events."""
        return self._stages[1]

    @cached_property
    def contents(self) -> Contents:
        signals, stored = self.signals, self.store.contents()
        ids, fault = self.ids
        changes = {
            "courses": self.courses,
            "trial_ids": ids,
            "id_fault": fault,
            "columns": self.pairing.columns(),
            "clear": tuple(stored.clear[row] for row in self.pairing.kept_events if stored.clear),
            "notes": tuple(dict.fromkeys([*stored.notes, *signals.notes])),
            "warnings": tuple(dict.fromkeys([*stored.warnings, *signals.warnings])),
        }
        return signals.model_copy(update=changes)

    def stored_trials(self, moments: Sequence[Moment]) -> Iterator[np.ndarray]:
        """(file's rows, samples), cut. The stages are linear, so they may come afterwards."""
        cutter, samples = self._cutter, self.signals.samples
        for fetch, (index, onset) in zip(self._fetchers(moments), moments, strict=True):
            with np.errstate(invalid="ignore"):  # an infinity becomes NaN, which is screened alike
                trial = cutter.apply(fetch, index, onset) if cutter else fetch(0, samples)
            yield trial

    @property
    def kinds(self) -> list[Channels]:
        """Of the channels that are analysed."""
        stage = self.sensor_stage
        return [kind for kind in AMPLITUDE_UNITS if stage and kind in kinds_read(stage)]

    def swings(self, moments: Sequence[Moment]) -> Iterator[Swings]:
        """In each epoch with its baseline, at the file's own rate."""
        if not (stage := self.sensor_stage):
            raise InputError(f"{self.recording.path} holds no sensor data. Reject nothing in it.")
        cutter = self._cutter
        for fetch, (_, onset) in zip(self._fetchers(moments), moments, strict=True):
            stretches = cutter.stretches(onset) if cutter else [(0, self.signals.samples)]
            with np.errstate(invalid="ignore"):
                trial = np.hstack([fetch(*stretch) for stretch in stretches])
            yield swings(trial, stage)

    def _fetchers(self, moments: Sequence[Moment]) -> Iterator[Fetch]:
        """Filtered, if that was asked for."""
        rows, store = [self.pairing.kept_events[index] for index, _ in moments], self.store
        if not (band := self._filter):
            return store.fetchers(rows)
        if not (isinstance(store, SensorStore) and store.continuous):
            return (band.over(fetch, 0, self.signals.samples) for fetch in store.fetchers(rows))

        def around(row: int, event: int) -> Fetch:
            low, high = store.timeline.unbroken[row]
            return counted_from(event, band.over(store.stretch, event + low, event + high))

        return map(around, rows, store.samples(rows))

    @property
    def _cutter(self) -> Cutter | None:
        return Cutter(self.recording.cut, self.contents) if self.recording.cut else None

    @cached_property
    def _filter(self) -> Filter | None:
        return filter_of(self.recording, self.signals)

    def screen(self, samples: slice) -> Screen:
        if stage := self.sensor_stage:
            return Screen(np.union1d(stage.rows, stage.reference).astype(int), samples)
        stored = self.store.contents()
        rows = np.arange(len(stored.left) + len(stored.right))
        return Screen(np.setdiff1d(rows, self._dead_sources), samples)

    def do_without_dead(self, screen: Screen) -> list[str] | None:
        """Give up the rows that failed in most trials. Gives notes, or None if none did."""
        dead, flat = screen.dead_rows(self.recording.path)
        if not (stage := self.sensor_stage):
            self._dead_sources = np.setdiff1d(dead, flat)  # the searchlight sees the flat ones
            return [] if len(self._dead_sources) else None
        info, with_nan = stage.info, np.setdiff1d(dead, flat)
        if broken := [info.ch_names[row] for row in stage.reference if row in with_nan]:
            raise InputError(
                f"{listed(broken)} holds NaN in most trials of {self.recording.path}, so it cannot "
                "be the reference. Choose another, or the average."
            )
        dead, flat = np.setdiff1d(dead, stage.reference), np.intersect1d(flat, stage.rows)
        flat_eeg = [row for row in flat if info.get_channel_types()[row] not in ("mag", "grad")]
        # One flat electrode is the old reference, which a new one gives back.
        if (stage.averages or stage.reference) and len(flat_eeg) == 1:
            dead = np.setdiff1d(dead, flat_eeg)
        return [stage.do_without([info.ch_names[row] for row in dead])] if len(dead) else None

    def glimpse(self, seconds: float = 2, *, filtered: bool = True) -> np.ndarray:
        """The first trial uncut, or so long from the middle of a continuous recording."""
        signals, store = self.signals, self.store
        if isinstance(store, SensorStore) and store.continuous:
            fetch: Fetch = store.stretch
            length, first = store.length, store.length // 2
            stop = min(first + round(1000 * seconds / signals.step_ms), length)
        else:
            fetch = next(store.fetchers([0]))
            length, first, stop = signals.samples, 0, signals.samples
        if filtered and (band := filter_of(self.recording, signals)):
            fetch = band.over(fetch, 0, length)
        with np.errstate(invalid="ignore"):
            return self.staged(fetch(first, stop))

    def staged(self, trial: np.ndarray) -> np.ndarray:
        """From (file's rows, samples) to (sources, samples)."""
        if len(self._dead_sources):
            trial = trial.copy()
            trial[self._dead_sources] = np.nan
        with np.errstate(invalid="ignore"):
            for stage in self._stages[0]:
                trial = stage.apply(trial)
        return trial

    @property
    def sensor_stage(self) -> SensorStage | None:
        return next((stage for stage in self._stages[0] if isinstance(stage, SensorStage)), None)

    @cached_property
    def _stages(self) -> tuple[list[Stage], Contents]:
        recording, stages, store = self.recording, [], self.store
        contents = store.signals() if isinstance(store, SensorStore) else store.contents()

        def add(stage: Stage) -> None:
            nonlocal contents
            changes = stage.changes()
            for told in ("notes", "warnings"):
                changes[told] = (*getattr(contents, told), *changes.get(told, ()))
            stages.append(stage)
            contents = contents.model_copy(update=changes)

        if isinstance(store, SensorStore):
            if recording.space == "sensors":
                add(ChannelStage(recording, store.info, wanted=self._sensors))
            else:
                kind = InverseStage if recording.space == "sources" else TemplateStage
                add(kind(recording, store.info))
        if isinstance(store, TableStore):
            add(self._table_stage(store))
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
            if has_volume(contents.right):
                raise InputError(
                    f"{recording.inverse or recording.path} has sources in a volume, which only a "
                    "saved morph can move. Choose the one that MNE computed for this participant."
                )
            add(FreeSurferMorph(recording.subjects_dir, recording, contents))
        return stages, contents

    def _table_stage(self, store: TableStore) -> Stage:
        recording, montage = self.recording, store.montage
        if recording.inverse or recording.space == "template" or recording.rejection.limits:
            raise InputError(
                f"{recording.path} is a table, whose values stay on its channels and have no known "
                "unit. Leave out any inverse, template head and amplitude limit."
            )
        if recording.bad_channels or (
            not montage and (recording.reference or recording.average_reference)
        ):
            raise InputError(
                f"{recording.path} is a table. To do without a channel, leave its cells blank; and "
                "choose a reference only where the channels have places on the scalp."
            )
        if not montage:
            return UnplacedStage(store.signal.channels, self._sensors)
        placed = recording.changed(space="sensors", montage=montage)
        return ChannelStage(placed, store.info, wanted=self._sensors)


class RecordingReader:
    """The trials of all runs, one after another."""

    def __init__(self, recording: Recording, sensors: Sequence[Sensor] = ()) -> None:
        """`sensors` are those to give, if not the file's own. Any it lacks are interpolated."""
        shared = {"cut": recording.cut, "story": recording.story}
        runs = (run.model_copy(update=shared) for run in recording.all_runs)
        self._runs = [Run(run, sensors) for run in runs]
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
            for field in ("trial_ids", "clear", "courses", "notes")
        }
        joined["warnings"] = self.warnings()
        needs = any(contents.needs_average_reference for contents in everything)
        columns = {
            name: tuple(
                cell
                for own in everything
                for cell in own.columns.get(name, [""] * len(own.trial_ids))
            )
            for name in dict.fromkeys(name for own in everything for name in own.columns)
        }
        fault = next(filter(None, (contents.id_fault for contents in everything)), "")
        rest = {"needs_average_reference": needs, "columns": columns, "id_fault": fault}
        return first.contents.model_copy(update={**joined, **rest})

    def warnings(self) -> tuple[str, ...]:
        """With any that the signals have raised so far."""
        told, infos = [], {}
        for run in self._runs:
            path, own = run.recording.path, list(run.contents.warnings)
            if isinstance(run.store, SensorStore):
                own += run.store.warnings
                if run.contents.channels != "eeg":
                    infos[path] = run.store.info
            told += [f"{path.name}: {text}" if self._runs[1:] else text for text in own]
        inverses = {run.recording.inverse for run in self._runs}
        if len(inverses) < len(self._runs):  # an operator of its own allows for a run's position
            told += head_warnings(infos)
        return tuple(dict.fromkeys(told))

    def swings(self, moments: Sequence[Moment], progress: Progress) -> list[Swings]:
        found = self._by_run(Run.swings, moments)
        return [next(found)[1] for _ in progress.each(moments)]

    def sound_trials(
        self, moments: Sequence[Moment], samples: slice
    ) -> Iterator[np.ndarray | None]:
        """(sources, those samples) of each; None where they hold NaN, an infinity or no signal."""
        self._screens = {run: run.screen(samples) for run in self._runs}
        for run, trial in self._by_run(Run.stored_trials, moments):
            yield run.staged(trial)[:, samples] if self._screens[run].passes(trial) else None

    def do_without_dead(self) -> list[str] | None:
        """After `sound_trials`: give up the channels or sources that failed in most trials.

        The notes on that, and the trials must be read again; or None if they stand.
        """
        found = [run.do_without_dead(screen) for run, screen in self._screens.items()]
        if all(notes is None for notes in found):
            return None
        return list(dict.fromkeys(note for notes in found for note in notes or ()))

    def _by_run(
        self, read: Callable[[Run, list[Moment]], Iterator[T]], moments: Sequence[Moment]
    ) -> Iterator[tuple[Run, T]]:
        """`read` gets each run's share of the moments, with the trials numbered within it."""
        starts = [0, *accumulate(len(run.contents.trial_ids) for run in self._runs)]
        streams = [
            (run, read(run, [(n - start, onset) for n, onset in moments if start <= n < stop]))
            for run, (start, stop) in zip(self._runs, pairwise(starts), strict=True)
        ]
        owners = (streams[bisect_right(starts, trial) - 1] for trial, _ in moments)
        return ((run, next(stream)) for run, stream in owners)


def _shape(contents: Contents) -> object:
    names = [sensor.name for sensor in contents.sensors]
    times = (round(contents.start_ms, 3), round(contents.step_ms, 5), contents.samples)
    return contents.left, contents.right, names, times, contents.subject
