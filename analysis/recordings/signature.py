"""A small sample of a recording's signals, by which a processed copy of it can be recognised."""

import math
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np
from pydantic import BaseModel, model_validator

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import abandonable
from syntrace.analysis.io.files import digest, file_digest
from syntrace.analysis.recordings.continuous.starts import started
from syntrace.analysis.recordings.continuous.survey import continuous_store
from syntrace.analysis.recordings.formats.opened import channel_types
from syntrace.analysis.recordings.matching import plain_form
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.stages.channels import channel_kinds
from syntrace.analysis.recordings.stores.sensors import SensorStore
from syntrace.analysis.recordings.word_trials import named_position_column
from syntrace.analysis.spaces.sensors import channel_key

_IDS, _ROWS, _BINS = 32, 16, 20
_BIN_MS = 40.0


class Signature(BaseModel, frozen=True, ser_json_bytes="base64", val_json_bytes="base64"):
    exact: str = ""  # equal only for the very same data; "" if there is no signal to go by
    ids: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()  # channels or sources
    bins: tuple[int, ...] = ()  # counted from time 0, so that rates and periods may differ
    packed: bytes = b""
    silent: tuple[int, ...] = ()  # the trials that hold only NaN or zeros
    averaged: bool = False

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(self.packed) != 4 * len(self.ids) * len(self.rows) * len(self.bins):
            raise ValueError("the signature is damaged")
        return self

    @property
    def means(self) -> np.ndarray:
        """(ids, rows, bins), with an id's repeats averaged."""
        shape = len(self.ids), len(self.rows), len(self.bins)
        return np.frombuffer(self.packed, "<f4").reshape(shape)


def signature_of(recording: Recording, progress: Progress) -> Signature:
    """Of the trials as they are stored, so that no inverse or morph has to be set up."""
    return abandonable(partial(_signature, recording, progress), progress)


def _signature(recording: Recording, progress: Progress) -> Signature:
    runs = [Run(run.model_copy(update={"story": recording.story})) for run in recording.all_runs]
    if runs[0].kind == "simulation":  # a recipe, which no tool filters or resamples
        return Signature(exact=digest([file_digest(run.recording.path) for run in runs]))
    if recording.story:
        return _story_signature(recording, runs, progress)
    trials = _Trials(runs)
    chosen = _sample(filter(None, trials.ids), _IDS)
    wanted = [number for number, name in enumerate(trials.ids) if name in chosen]
    read = dict(trials.binned(wanted, progress.part(0, 0.8)))
    repeats: dict[str, list[np.ndarray]] = {}
    for number, means in read.items():
        if means is not None:
            repeats.setdefault(trials.ids[number], []).append(means)
    if any(means is None for means in read.values()):  # rejected trials were kept, so count all
        rest = sorted({*range(len(trials.ids))} - {*wanted})
        read.update(trials.binned(rest, progress.part(0.8, 1)))
    ids = sorted(repeats)
    values = np.array([np.mean(repeats[name], axis=0) for name in ids], "<f4")
    return Signature(
        exact=digest([ids, values.tobytes().hex()]) if _has_signal(values) else "",
        ids=tuple(ids),
        rows=tuple(trials.rows),
        bins=tuple(trials.bins),
        packed=values.tobytes(),
        silent=tuple(sorted(number for number, means in read.items() if means is None)),
        averaged=trials.averaged,
    )


def _story_signature(recording: Recording, runs: Sequence[Run], progress: Progress) -> Signature:
    """Moments after each part's start stand for its trials."""
    courses = [course for run in runs for course in run.courses]
    try:
        starts = started(recording, [name for run in runs for name in run.ids[0]], courses)
    except InputError:  # its enrolment says why
        return Signature()
    if len(courses) < len(runs):
        return Signature()
    places = [_row_places(run, run.store.contents()) for run in runs]
    rows = _sample(set.intersection(*map(set, places)), _ROWS)
    moments = {f"{own.part} {at}": (own, at) for own in starts for at in range(1, _IDS + 1)}
    found = {}
    for name, _ in progress.each(sorted(_sample(moments, _IDS))):
        (number, sample, _part), seconds = moments[name]
        course, store = courses[number], continuous_store(runs[number])
        edges = sample + 0.5 + course.rate * (seconds + np.arange(_BINS + 1) * _BIN_MS / 1000)
        first, stop = math.floor(edges[0]), math.ceil(edges[-1])
        if stop <= course.length and _has_signal(trial := store.stretch(first, stop)):
            found[name] = _bin_means(trial[[places[number][row] for row in rows]], edges - first)
    values = np.array(list(found.values()), "<f4")
    return Signature(
        exact=digest([list(found), values.tobytes().hex()]) if _has_signal(values) else "",
        ids=tuple(found),
        rows=tuple(rows),
        bins=tuple(range(_BINS)),
        packed=values.tobytes(),
    )


def _sample(names: Iterable[str], count: int) -> list[str]:
    """By a hash of each name, so that a copy which lacks some still chooses mostly the same."""
    return sorted(set(names), key=lambda name: (zlib.crc32(name.encode()), name))[:count]


def _has_signal(values: np.ndarray) -> bool:
    return bool((np.isfinite(values) & ((values != 0) | (values.size == 1))).any())


def _names(run: Run) -> list[str]:
    """What tells its trials apart: ids, with the position of a word; or else their order."""
    ids, fault = run.pairing.ids_if_any(run.recording.id_columns)
    if fault:
        return [f"trial {number}" for number in range(len(ids))]
    plain, source = {name: plain_form(name) for name in set(ids)}, run.pairing.source
    if column := named_position_column(source.columns):
        return [
            plain[i] and f"{plain[i]} {at}" for i, at in zip(ids, source.texts(column), strict=True)
        ]
    return [plain[name] for name in ids]


class _Trials:
    """Those of all runs, numbered one after another."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = [(run, run.store.contents()) for run in runs]
        self._places = [_row_places(run, stored) for run, stored in self._runs]
        self._events = [(n, row) for n, run in enumerate(runs) for row in run.pairing.kept_events]
        self.ids = [name for run in runs for name in _names(run)]
        self.averaged = self._runs[0][1].averaged
        self.rows = _sample(set.intersection(*map(set, self._places)), _ROWS)
        self.bins = _bins(self._runs[0][1])

    def binned(
        self, wanted: Sequence[int], progress: Progress
    ) -> Iterator[tuple[int, np.ndarray | None]]:
        """Each trial that can be read, with its (rows, bins), or None if it has no signal."""
        for (owner, (run, stored)), part in progress.each(list(enumerate(self._runs))):
            rows = [self._places[owner][name] for name in self.rows]
            events = {n: self._events[n][1] for n in wanted if self._events[n][0] == owner}
            edges = np.arange(self.bins.start, self.bins.stop + 1) * _BIN_MS
            edges = (edges - stored.start_ms) / stored.step_ms + 0.5  # a sample is one step wide
            fetchers = None
            for number, _ in part.each(list(events)):
                low, high = stored.clear[events[number]] if stored.clear else (0, stored.samples)
                first, stop = max(low, math.floor(edges[0])), min(high, math.ceil(edges[-1]))
                try:
                    fetchers = fetchers or run.store.fetchers(
                        [row for later, row in events.items() if later >= number]
                    )
                    fetch = next(fetchers)
                    if first >= stop:
                        continue
                    trial = fetch(first, stop)
                except InputError:  # perhaps a filler; the run names any trial that it needs
                    fetchers = None
                    continue
                if _has_signal(trial):
                    yield number, _bin_means(trial[rows], edges - first)
                elif not (stored.samples and _has_signal(fetch(0, stored.samples))):
                    yield number, None


def _row_places(run: Run, stored: Contents) -> dict[str, int]:
    if isinstance(run.store, SensorStore):
        info = run.store.info
        kind = run.recording.channels or [*channel_kinds(info), "misc"][0]
        types = channel_types(info)
        good = {name: row for row, name in enumerate(types) if name not in info["bads"]}
        # FieldTrip's channels may be of no kind at all.
        names = [name for name in good if types[name] == kind] or list(good)
        return {channel_key(name): good[name] for name in names}
    left: Sequence[int] = stored.left
    right: Sequence[int] = stored.right
    if stored.bare:  # its rows get the names that they would have on an ico grid
        left, right = range(len(left) // 2), range(len(left) - len(left) // 2)
    names = [*(f"left {vertex}" for vertex in left), *(f"right {vertex}" for vertex in right)]
    return {name: row for row, name in enumerate(names)}


def _bins(stored: Contents) -> range:
    """From time 0, or as near to it as the trials reach."""
    if not stored.samples:
        return range(_BINS)
    low = math.floor(round(stored.start_ms, 3) / _BIN_MS)
    high = max(low + 1, math.ceil(round(stored.end_ms, 3) / _BIN_MS))
    first = max(low, min(0, high - _BINS))
    return range(first, min(high, first + _BINS))


def _bin_means(trial: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """`edges` are in samples. What lies beyond the trial counts as the trial's mean."""
    samples = np.arange(trial.shape[1])
    shares = np.minimum(edges[1:, None], samples + 1) - np.maximum(edges[:-1, None], samples)
    values = np.where(np.isfinite(trial), trial, np.nan).astype(float)
    level = values.mean(axis=1, keepdims=True)
    return level + (values - level) @ shares.clip(0).T / (edges[1] - edges[0])
