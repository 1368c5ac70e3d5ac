"""One look through a continuous recording, for its dead channels, gaps and large swings."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import abandonable
from syntrace.analysis.recordings.amplitudes import referenced
from syntrace.analysis.recordings.choices import AMPLITUDE_UNITS, Band, Channels
from syntrace.analysis.recordings.continuous.stream import Stream, without
from syntrace.analysis.recordings.filtering import band_taps
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.recording import Course, Recording, Stretch
from syntrace.analysis.recordings.stores.sensors import SensorStore

WINDOW_S = 0.5  # amplitudes are judged in such windows, which overlap by half
_BLOCK_S = 20


class Survey(BaseModel, frozen=True):
    """Of one run. Stretches are in the file's samples."""

    dead: tuple[str, ...] = ()  # channels that are mostly flat or NaN
    notes: tuple[str, ...] = ()
    gaps: tuple[Stretch, ...] = ()  # with NaN, an infinity or no signal
    windows: tuple[Stretch, ...] = ()  # none unless the recording has an amplitude limit
    # For each window, by kind of channel: the largest peak-to-peak amplitude, and its channel.
    swings: dict[Channels, tuple[tuple[float, str], ...]] = {}


SurveysOf = Callable[[Recording, Sequence[Course]], Sequence[Survey]]


def surveys_of(recording: Recording, courses: Sequence[Course], progress: Progress) -> list[Survey]:
    progress.update(0, f"Looking through the signals of {recording.title}")
    return [
        abandonable(partial(_survey, recording, run, course, part), part)
        for (run, course), part in progress.each([*zip(recording.all_runs, courses, strict=True)])
    ]


def clean_stretches(course: Course, *gone: Sequence[Stretch]) -> list[Stretch]:
    """What holds no pause, no bad stretch and none of those."""
    breaks = [*course.bad, *((at, at) for at in course.pauses), *(s for own in gone for s in own)]
    return without([(0, course.length)], breaks)


def continuous_store(run: Run) -> SensorStore:
    if not (isinstance(run.store, SensorStore) and run.store.continuous):
        raise InputError(
            f"{run.recording.path} is not a continuous recording of EEG or MEG, which a story "
            "needs. Choose the recording as it was before it was cut into epochs."
        )
    return run.store


def _survey(recording: Recording, own: Recording, course: Course, progress: Progress) -> Survey:
    run = Run(own)
    store, stage = continuous_store(run), run.sensor_stage
    assert stage
    before, measuring = list(stage.rows), bool(recording.rejection.limits)
    share = 0.4 if measuring else 1
    gaps, notes = _gaps(run, course, progress.part(0, share))
    dead = tuple(store.info.ch_names[row] for row in before if row not in stage.rows)
    survey = Survey(dead=dead, notes=tuple(notes), gaps=tuple(gaps))
    if not measuring:
        return survey
    windows, swings = _swings(recording, run, course, gaps, progress.part(share, 1))
    return survey.model_copy(update={"windows": tuple(windows), "swings": swings})


def _gaps(run: Run, course: Course, progress: Progress) -> tuple[list[Stretch], list[str]]:
    """With notes on the dead channels, which the run then does without."""
    store, size = continuous_store(run), max(2, round(WINDOW_S * course.rate))
    blocks = _pieces(clean_stretches(course), size * round(_BLOCK_S / WINDOW_S))
    notes: list[str] | None = None
    for part in (progress.part(0, 0.9), progress.part(0.9, 1)):
        screen, failed = run.screen(slice(None)), []
        for (first, stop), _ in part.each(blocks):
            data = store.stretch(first, stop)
            for low, high in _pieces([(0, stop - first)], size):
                if not screen.passes(data[:, low:high]):
                    # Zeros may begin inside the window before, which then passes.
                    failed.append((max(first + low - size, 0), first + high + size))
        if notes is not None or (notes := run.do_without_dead(screen)) is None:
            break
    return without([(0, course.length)], without([(0, course.length)], failed)), notes or []


def _swings(
    recording: Recording, run: Run, course: Course, gaps: list[Stretch], progress: Progress
) -> tuple[list[Stretch], dict[Channels, tuple[tuple[float, str], ...]]]:
    """Before any high-pass, which would spread an artefact over many seconds."""
    store, stage = continuous_store(run), run.sensor_stage
    assert stage and recording.story
    rate = recording.story.rate_for(course.rate)
    step, hop = course.rate / rate, max(1, round(rate * WINDOW_S / 2))
    taps = band_taps(Band(lowpass_hz=recording.band.lowpass_hz), rate)
    clean = clean_stretches(course, gaps)
    stream = Stream(store.stretch, len(store.info.ch_names), clean, 0, step, taps)
    names = np.array(store.info.ch_names)[stage.rows]
    windows, found = [], dict[Channels, list[tuple[float, str]]]()
    for (first, stop), _ in progress.each(list(_overlapping(stream.spans, hop, rate))):
        signals, kinds = referenced(stream.read(first, stop), stage)
        edges = np.arange(0, stop - first, hop)
        highs, lows = (each.reduceat(signals, edges, axis=1) for each in (np.maximum, np.minimum))
        if len(edges) > 1:
            highs = np.maximum(highs[:, :-1], highs[:, 1:])
            lows = np.minimum(lows[:, :-1], lows[:, 1:])
        sizes = np.nan_to_num(highs - lows)
        for at in (first + edges[: sizes.shape[1]]).tolist():
            windows.append((round((at - 0.5) * step), round(min(at + 2 * hop, stop) * step)))
        for kind, (_unit, per_unit) in AMPLITUDE_UNITS.items():
            if (rows := kinds == kind).any():
                largest = (sizes[rows].max(axis=0) / per_unit).round(2).tolist()
                worst = names[rows][sizes[rows].argmax(axis=0)].tolist()
                found.setdefault(kind, []).extend(zip(largest, worst, strict=True))
    return windows, {kind: tuple(own) for kind, own in found.items()}


def _overlapping(spans: Sequence[Stretch], hop: int, rate: float) -> Iterator[Stretch]:
    """Blocks that share one hop, so that every window lies whole in one of them."""
    size = hop * max(2, round(_BLOCK_S * rate / hop))
    for low, high in spans:
        for first in range(low, max(high - hop, low + 1), size):
            yield first, min(first + size + hop, high)


def _pieces(stretches: Sequence[Stretch], size: int) -> list[Stretch]:
    """The last of each stretch takes in what would be less than half a piece."""
    return [
        piece
        for low, high in stretches
        for piece in pairwise([low, *range(low + size, high - size // 2, size), high])
    ]
