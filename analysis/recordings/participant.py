"""A recording joined to the items and placed in a space: what a first level starts from."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, groupby
from typing import NamedTuple, TypeVar

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import abandonable
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.recordings.amplitudes import (
    Moment,
    limits_in_words,
)
from syntrace.analysis.recordings.choices import AMPLITUDE_UNITS
from syntrace.analysis.recordings.cutting import Cutter
from syntrace.analysis.recordings.filtering import filter_of
from syntrace.analysis.recordings.matching import Match
from syntrace.analysis.recordings.notes import reading_notes, reference_notes, volume_notes
from syntrace.analysis.recordings.reading import RecordingReader
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.volume import Volume

FEWEST_ITEMS = 4  # to be left with fewer is a fault; and three distances say nothing to RSA
_MOST_NAMED = 20


T = TypeVar("T")


class Trial(NamedTuple):
    item: str  # its id, or its word's
    number: int  # in the recording, from 0
    data: np.ndarray  # (sources, samples), as analysed


class Signals(NamedTuple):
    ids: list[str]  # the items that have a sound trial
    data: np.ndarray  # (items, sources, samples), repeats averaged
    notes: list[str]  # what only the reading could find: trials left out, and dead channels


@dataclass(frozen=True, eq=False)
class Participant:
    recording: Recording
    contents: Contents  # as analysed: in the space, and cut
    match: Match
    space: Space
    cutter: Cutter | None = None
    onsets: Mapping[str, float] = field(default_factory=dict)  # in ms, by id, if cut at a word
    sets: Mapping[str, str] = field(default_factory=dict)  # by word id, where a story gives them

    @property
    def name(self) -> str:
        return self.recording.participant

    @cached_property
    def vertices(self) -> np.ndarray:
        return self.space.sources_of(self.contents, str(self.recording.path))

    @cached_property
    def is_placed(self) -> bool:
        """If not, the study's mesh is the wrong one, and `vertices` says so."""
        with suppress(InputError):
            return len(self.vertices) > 0
        return False

    @cached_property
    def moments(self) -> list[Moment]:
        """Of the trials that are used, item by item."""
        groups = self.match.trials.items()
        return [(trial, self.onsets.get(item, 0.0)) for item, group in groups for trial in group]

    @property
    def value_bytes(self) -> int:
        """Of one value as it is read. Only unmorphed estimates are known to be single precision."""
        recording = self.recording
        computed = recording.inverse or recording.morph or recording.subjects_dir
        return 8 if computed or recording.array or recording.space != "sources" else 4

    @property
    def unit(self) -> tuple[str, float]:
        """The one to show values in, and its size among the values as they are read."""
        recording, contents = self.recording, self.contents
        if contents.unit:
            return contents.unit, 1.0
        if contents.sensors:
            return AMPLITUDE_UNITS[contents.channels or "eeg"]
        if not (recording.inverse or recording.space == "template"):
            return "a.u.", 1.0  # a file of source estimates does not say
        return ("nAm", 1e-9) if recording.method in ("MNE", "eLORETA") else (recording.method, 1.0)

    @cached_property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """The cells of the trials in `moments`."""
        rows = [trial for trial, _ in self.moments]
        return {
            name: tuple(map(cells.__getitem__, rows))
            for name, cells in self.contents.columns.items()
        }

    def preparation(self) -> list[str]:
        """The filter, the reference, any voxels and the rejection, for a methods section."""
        recording = self.recording
        band = filter_of(recording, self.cutter.stored if self.cutter else self.contents)
        told = [band.note()] if band else []
        told += [*reference_notes(recording, self.contents), *volume_notes(self.contents)]
        if limits := limits_in_words(recording):
            cut = recording.cut
            where = "epoch and its baseline" if cut and cut.baseline_ms else "epoch"
            told.append(
                f"Trials were rejected if a good channel exceeded {limits} from peak to peak in "
                f"the {where}."
            )
        return told

    def rejections(self) -> list[str]:
        if not (rejected := self.match.rejected):
            return []
        total = len(rejected) + sum(map(len, self.match.trials.values()))
        worst = listed(f"{name} ({count})" for name, count in Counter(rejected).most_common(3))
        return [f"Rejected {len(rejected):,} of {total:,} trials by amplitude, most at {worst}."]

    def notes(self, *, patches: bool = True) -> list[str]:
        """How the data were read, for each result to carry. Only a searchlight has `patches`."""
        patches = patches and not self.recording.story
        read = reading_notes(self.recording, self.contents, patches=patches)
        cut = self.cutter.notes() if self.cutter else []
        told = [*read, *cut, *self.preparation(), *self.rejections(), *self.contents.warnings]
        return list(dict.fromkeys(told))

    def check_signals(self) -> None:
        path, subject = self.recording.path, self.contents.subject
        if subject and self.space.subject and not _same_brain(subject, self.space.subject):
            raise InputError(
                f'{self.recording.inverse or path} lies on the brain of "{subject}", but '
                f'{self.space.name} is that of "{self.space.subject}". Choose its own source space '
                "as the mesh, or morph the sources to fsaverage."
            )
        if len(self.vertices) == 0:
            raise InputError(f"{path} has no sources. Save the source estimates again.")
        if isinstance(self.space, Volume) and not (subject or self.contents.grid):
            self.space.check_unnamed(self.vertices, str(path))
        if self.contents.needs_average_reference and not self.recording.average_reference:
            raise InputError(
                f"The EEG in {path.name} does not have the average reference that MNE's inverse "
                "needs. Let Syntrace apply it; the file stays as it is."
            )

    def check(self) -> None:
        """Refuse, before anything runs, what cannot be analysed."""
        self.check_signals()
        path, matched = self.recording.path, len(self.match.trials)
        if self.cutter and self.cutter.baseline_fault:
            raise InputError(f"The trials in {path} {self.cutter.baseline_fault}")
        few = not matched or matched < FEWEST_ITEMS <= matched + len(self.match.lost)
        if few and self.match.rejected:
            raise InputError(
                f"Only {counted(matched, self.match.noun)} of {path} stay within "
                f"{limits_in_words(self.recording)}. {self.rejections()[0]} Raise the limit, "
                "filter out slow drift, or mark noisy channels as bad."
            )
        if few and self.match.lost:
            stored = self.cutter.stored if self.cutter else self.contents
            span = f" Its trials run from {stored.start_ms:g} to {stored.end_ms:g} ms."
            some = f"{f'Only {matched}' if matched else 'None'} of the {self.match.noun}s"
            raise InputError(
                f"{some} in {path} can be cut; {'the others' if matched else 'they'} have "
                f"{' or '.join(dict.fromkeys(self.match.lost.values()))}."
                f"{span if stored.samples else ''} Check the word times, the period and the "
                "baseline."
            )
        if few or self.hardly_matches:
            raise InputError(self._too_few())

    @property
    def hardly_matches(self) -> bool:
        """Trials and items are both left over, so the ids are at fault."""
        match = self.match
        few = len(match.items) + len(match.lost_items) < FEWEST_ITEMS
        return few and bool(match.unmatched and match.missing)

    def _too_few(self) -> str:
        match, path = self.match, self.recording.path
        text = f"No item matches a trial in {path}."
        if match.trials:
            text = f"The trials in {path} match only {counted(len(match.items), 'item')}."
        if match.lookalikes and not match.loose:
            return f"{text} {match.details(3)[0]} Join them if they are the same items."
        if not (match.unmatched and match.missing):
            return f"{text} Add items or trials."
        trials = listed((trial or "(no id)" for trial in match.unmatched), 3)
        return (
            f"{text} Its trials have ids like {trials}, and the items {listed(match.missing, 3)}. "
            "Take the ids from a part of the trials' names, from another column, or from a log."
        )

    def read_trials(
        self, samples: slice, gather: Callable[[Iterator[Trial]], T], progress: Progress
    ) -> tuple[T, list[str]]:
        """What `gather` makes of all the trials, which come one by one and item by item; and notes.

        A trial that lacks values is left out, unless most trials lack them in that source. Only
        the end shows that, so `gather` may be called a second time, and must then start afresh.
        """
        reader, spoilt = RecordingReader(self.recording, self.contents.sensors), list[str]()
        gathered = gather(self._trials(reader, samples, spoilt, progress.part(0, 0.8)))
        if (dead := reader.do_without_dead()) is not None:
            del gathered, spoilt[:]  # the two readings need not fit in memory together
            gathered = gather(self._trials(reader, samples, spoilt, progress.part(0.8, 1)))
        if len(spoilt) == len(self.moments):
            raise InputError(
                f"Every trial in {self.recording.path} is flat or holds NaN. Save the signals "
                "again. In sensor data, drop any channel of NaN, which a projector spreads to all."
            )
        notes = dead or []
        if spoilt:
            notes.append(
                f"Left out {counted(len(spoilt), 'trial')} with NaN, infinite values or no signal: "
                f"{listed(spoilt, _MOST_NAMED)}."
            )
        later = [text for text in reader.warnings() if text not in self.contents.warnings]
        return gathered, [*notes, *later]

    def _trials(
        self, reader: RecordingReader, samples: slice, spoilt: list[str], progress: Progress
    ) -> Iterator[Trial]:
        trials = reader.sound_trials(self.moments, samples)
        # The first sound trial waits for any head model, morph or whole file, which takes seconds.
        trials = chain(abandonable(partial(_up_to_a_sound_one, trials), progress), trials)
        for (item, numbers), _ in progress.each(list(self.match.trials.items())):
            for repeat, number in enumerate(numbers, 1):
                if (data := next(trials)) is not None:
                    yield Trial(item, number, data)
                else:
                    spoilt.append(f"{item} (repeat {repeat})" if len(numbers) > 1 else item)

    def read_items(self, samples: slice, progress: Progress) -> Signals:
        (ids, data), notes = self.read_trials(samples, self._averaged, progress)
        return Signals(ids, data, notes)

    def _averaged(self, trials: Iterator[Trial]) -> tuple[list[str], np.ndarray]:
        ids, data = list[str](), np.empty(0)
        for item, own in groupby(trials, lambda trial: trial.item):
            repeats = [trial.data for trial in own]
            if not ids:
                data = np.empty((len(self.match.trials), *repeats[0].shape), repeats[0].dtype)
            data[len(ids)] = np.mean(repeats, axis=0) if repeats[1:] else repeats[0]
            ids.append(item)
        return ids, data[: len(ids)]


def _up_to_a_sound_one(trials: Iterator[np.ndarray | None]) -> list[np.ndarray | None]:
    opening = []
    for trial in trials:
        opening.append(trial)
        if trial is not None:
            break
    return opening


def _same_brain(one: str, other: str) -> bool:
    # The fsaverage family shares its vertex numbers; fsaverage_sym does not.
    return len({"fsaverage" if s.rstrip("34567") == "fsaverage" else s for s in (one, other)}) == 1
