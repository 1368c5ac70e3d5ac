"""The events of a continuous recording, and the stretches around them that can be used."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.tables import Table, column_key, read_table
from syntrace.analysis.recordings.formats.opened import Mark, Opened
from syntrace.analysis.recordings.formats.triggers import Triggers
from syntrace.analysis.recordings.recording import Course, Stretch
from syntrace.analysis.recordings.store import EVENT

# BrainVision puts a marker's type before its text, as in "Comment/BAD_blink". These names survive
# conversion, so they count in every format. -99 is ERPLAB's boundary.
_PAUSE = re.compile(
    r"(?:^|/)(?:(?i:boundary|-99(?:\.0)?|new segment|dc correction|edge boundary)|EDGE)\s*(?:/|$)"
)
_STEP = re.compile("dc correction", re.IGNORECASE)
_BAD = re.compile(r"(?:^|/)(bad)", re.IGNORECASE)
_SKIPPED = "bad_acq_skip"  # MNE's zeros, in place of what was not recorded
_KINDS_OF_ROW = ("trial_type", "stim_type", "value", "type", "description", EVENT)
_TIMES = ("onset", "duration", "sample")


class Timeline:
    def __init__(
        self,
        path: Path,
        opened: Opened,
        triggers: Sequence[Triggers],
        events: Path | None,
        sidecar: Path | None,
    ) -> None:
        """`events` replaces the file's own. The bad stretches of all three count."""
        self._path, self._opened, self._triggers = path, opened, triggers
        self._rate, self._length = opened.data.info["sfreq"], opened.data.n_times
        self._given = self._read(events) if events else None
        tables = [self._given, self._read(sidecar) if sidecar and sidecar != events else None]
        self._marks = [*opened.marks, *(m for table in tables if table for m in _marks(table))]

    @cached_property
    def events(self) -> tuple[Table, np.ndarray]:
        """A row for each, and its sample; -1 where it has none."""
        if self._given:
            marks = _marks(self._given)
            kept = [row for row, mark in enumerate(marks) if not _breaks(mark)]
            return self._given.only(kept), self._samples([marks[row].onset for row in kept])
        marks = [mark for mark in self._opened.marks if not _breaks(mark)]
        samples = self._samples([mark.onset for mark in marks]).tolist()
        found = [
            (mark.onset, sample, mark.text, "annotation", dict(mark.fields))
            for mark, sample in zip(marks, samples, strict=True)
        ]
        for own in self._triggers:
            fields = {"channel": own.channel} if len(self._triggers) > 1 else {}
            steps = zip(own.steps[own.events].tolist(), own.levels[own.events], strict=True)
            found += [(self._seconds(at), at, str(code), "trigger", fields) for at, code in steps]
        found.sort(key=lambda event: round(event[0] * self._rate))
        fixed = ["onset", EVENT, "origin"]
        named = dict.fromkeys(name for *_, own in found for name, text in own.items() if text)
        rows = [
            [f"{onset:.4f}", text, origin, *(own.get(name, "") for name in named)]
            for onset, _, text, origin, own in found
        ]
        more = [f"{name} (field)" if column_key(name) in fixed else name for name in named]
        table = Table(str(self._path), [*fixed, *more], rows)
        return table, np.array([event[1] for event in found], int)

    def notes(self) -> list[str]:
        names = Counter(mark.text for mark in self._marks if _breaks(mark))
        named = listed(f"{name} ({count})" for name, count in names.items())
        return [f"Taken for pauses or bad stretches: {named}."] if names else []

    def warnings(self) -> list[str]:
        doubtful = (m.text for m in self._marks if _is_bad(m) and _may_be_condition(m))
        named = listed(dict.fromkeys(doubtful))
        remedy = "If they are a condition, rename them or give them no duration."
        return [f"The marks {named} were taken for bad stretches. {remedy}"] if named else []

    @cached_property
    def clear(self) -> tuple[Stretch, ...]:
        """Around each event, counted from it: what holds no pause and nothing bad."""
        bad = [mark for mark in self._marks if _breaks(mark) and not _PAUSE.search(mark.text)]
        return self._around([*self._pauses, *map(self._stretch, bad)])

    @cached_property
    def unbroken(self) -> tuple[Stretch, ...]:
        """Likewise what was recorded without a stop, which is all that a filter may reach."""
        skips = [mark for mark in self._marks if mark.text.casefold() == _SKIPPED]
        return self._around([*self._pauses, *map(self._stretch, skips)])

    def course(self, kept: Sequence[int]) -> Course:
        """With those of the events."""
        # A correction of the offset makes a step in the signal, and the clock runs on.
        pauses = self._pauses_at([m for m in self._marks if not _STEP.search(m.text)])
        bad = [mark for mark in self._marks if _breaks(mark) and not _PAUSE.search(mark.text)]
        return Course(
            int(self._length),
            float(self._rate),
            tuple(self.events[1][list(kept)].tolist()),
            (*map(self._stretch, bad), *sorted({*self._pauses} - {*pauses})),
            tuple(sorted({sample for sample, _ in pauses})),
        )

    @cached_property
    def _pauses(self) -> list[Stretch]:
        return self._pauses_at(self._marks)

    def _pauses_at(self, among: Sequence[Mark]) -> list[Stretch]:
        """They take no room: the duration of EEGLAB's boundary is that of data cut out."""
        marks = (mark for mark in among if _PAUSE.search(mark.text))
        samples = [math.ceil(round(self._place(mark.onset), 2)) for mark in marks]
        samples += [piece.sample for piece in self._opened.pieces]
        samples += [sample for own in self._triggers for sample in own.restarts.tolist()]
        return [(sample, sample) for sample in samples]

    def _stretch(self, mark: Mark) -> Stretch:
        end = mark.onset + (mark.duration if mark.duration > 0 else 0)
        # Some readers put a stretch's edges half a sample before it.
        return math.floor(self._place(mark.onset) + 0.51), math.floor(self._place(end) + 0.51)

    def _around(self, breaks: Sequence[Stretch]) -> tuple[Stretch, ...]:
        starts, ends = np.array(breaks, int).T
        stretches = []
        for event in self.events[1].tolist():
            low = int(ends[starts <= event].max(initial=0))
            high = int(starts[starts > event].min(initial=self._length))
            stretches.append((low - event, high - event) if low <= event < high else (0, 0))
        return tuple(stretches)

    def _read(self, path: Path) -> Table:
        table = read_table(path)
        seconds = self._seconds(self._length)
        # A recording's last trials may be cut off, but most events must fall inside it.
        if 2 * sum(onset > seconds for onset in table.numbers("onset")) > len(table.rows):
            raise InputError(
                f"Most onsets in {path} lie beyond the {seconds:.0f} s of {self._path.name}. "
                "Choose this recording's own events, with onsets in seconds from its first sample."
            )
        return table

    @cached_property
    def _pieces(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each one's first sample, its time, and the sample after its last."""
        firsts, seconds = np.array(self._opened.pieces).T
        return firsts, seconds, np.append(firsts[1:], self._length)

    def _samples(self, onsets: Sequence[float]) -> np.ndarray:
        firsts, seconds, stops = self._pieces
        piece = np.maximum(np.searchsorted(seconds - 0.5 / self._rate, onsets, "right") - 1, 0)
        samples = firsts[piece] + np.round((np.array(onsets) - seconds[piece]) * self._rate)
        return np.where(samples < stops[piece], samples, -1).astype(int)

    def _place(self, onset: float) -> float:
        """In samples. A time in a gap, or no time, gives the end of a piece."""
        firsts, seconds, stops = self._pieces
        piece = max(int(np.searchsorted(seconds, onset, "right")) - 1, 0)
        return float(np.fmin(firsts[piece] + (onset - seconds[piece]) * self._rate, stops[piece]))

    def _seconds(self, sample: int) -> float:
        firsts, seconds, _ = self._pieces
        piece = np.searchsorted(firsts, sample, "right") - 1
        return float(seconds[piece] + (sample - firsts[piece]) / self._rate)


def _breaks(mark: Mark) -> bool:
    return bool(_PAUSE.search(mark.text)) or _is_bad(mark)


def _is_bad(mark: Mark) -> bool:
    """As in MNE, but for an instant such as "bad" or "badger", which is a condition or an item."""
    found = _BAD.search(mark.text)
    return found is not None and (mark.duration > 0 or found[1] == "BAD")


def _may_be_condition(mark: Mark) -> bool:
    return "bad" in mark.text.split("/")


def _marks(table: Table) -> list[Mark]:
    """Its rows, with no text unless they are breaks."""
    blank = [0.0] * len(table.rows)
    durations = blank if table.find("duration") is None else table.numbers("duration")
    keys = [column_key(name).replace(" ", "_") for name in table.columns]
    kinds = [at for at, key in enumerate(keys) if key in _KINDS_OF_ROW]
    others = [at for at, key in enumerate(keys) if key not in (*_KINDS_OF_ROW, *_TIMES)]
    marks = []
    for onset, duration, row in zip(table.numbers("onset"), durations, table.rows, strict=True):
        named = (Mark(onset, duration, row[at]) for at in kinds)
        marks.append(next(filter(_breaks, named), Mark(onset, duration, "")))
    # A row that fills the columns that all trials fill is one, even in a condition "bad".
    filled = [{at for at in others if row[at] not in ("", "n/a")} for row in table.rows]
    usual = set(others).intersection(*(f for f, m in zip(filled, marks, strict=True) if not m.text))
    for at, mark in enumerate(marks):
        certain = (mark.duration > 0 and "BAD" in mark.text) or "boundary" in mark.text
        # A name such as "bad_blink" must fill them all, since an artefact may name its trial.
        needed = usual if usual and _may_be_condition(mark) else set(others)
        if others and needed <= filled[at] and not certain:
            marks[at] = mark._replace(text="")
    return marks
