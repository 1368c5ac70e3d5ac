"""Searchlight RSA of one participant against any number of measures."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np
from scipy import sparse

from syntrace.analysis.brain.maps import SourceMap
from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.errors import InputError
from syntrace.analysis.processor import check_memory
from syntrace.analysis.progress import Progress
from syntrace.analysis.settings import Settings, setting
from syntrace.analysis.steps.measure import Measure
from syntrace.analysis.steps.participant import FEWEST_ITEMS, Participant
from syntrace.analysis.steps.step import Step
from syntrace.analysis.wording import counted, listed

LARGEST_PATCH = 3000
_THREAD_BYTES = 64 * 2**20  # a thread's copy of the sources that it is working on
_PERIOD = "time to fit, in ms from the epoch's zero, such as its word's onset. If blank, the"


class SearchlightSettings(Settings, frozen=True):
    radius_mm: float = setting(
        10.0,
        "Patch radius",
        "Sources within this path length along the white surface form a patch. Published: 10 mm. "
        "Coarse source spaces need more, and so do sensors, for which it is a straight line.",
        unit="mm",
        ge=0,
        le=1000,
    )
    radius_ms: float = setting(
        30.0,
        "Time radius",
        "Samples this near form a window, rounded to the nearest sample. Published: 30 ms.",
        unit="ms",
        ge=0,
        le=10_000,
    )
    noise: Literal["none", "variance", "covariance"] = setting(
        "covariance",
        "Noise normalisation",
        "Scale each source by its variance across items, or whiten each patch by its covariance. "
        "Published: covariance.",
    )
    start_ms: float | None = setting(
        None, "Period start", f"The first {_PERIOD} first full window.", unit="ms", rare=True
    )
    end_ms: float | None = setting(
        None, "Period end", f"The last {_PERIOD} last full window.", unit="ms", rare=True
    )

    def warnings(self) -> list[str]:
        warnings = []
        if 0 < self.radius_mm < 1 or self.radius_mm > 50:
            warnings.append(
                f"A patch radius of {self.radius_mm:g} mm is unusual on the cortex. "
                "The unit is millimetres; 10 is typical, and sparse sensors need 40 to 70."
            )
        if 0 < self.radius_ms < 1:
            warnings.append(
                f"A time radius of {self.radius_ms:g} ms is unusual. "
                "The unit is milliseconds, and 30 is typical."
            )
        return warnings

    def radius_samples(self, step_ms: float) -> int:
        # Halves round up, and the slack absorbs a step stored as 20.000001.
        return math.floor(self.radius_ms / step_ms + 0.5 + 1e-4)


class MeasureError(InputError):
    """The fault of one measure, so the others in its run can go on."""

    def __init__(self, measure: Measure, message: str) -> None:
        super().__init__(message)
        self.measure = measure.name


@dataclass(frozen=True)
class FitRequest:
    participant: Participant
    measure: Measure
    controls: tuple[Measure, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(SourceMap):
    mesh: str  # its digest
    radius_mm: float
    items: int
    controls: Sequence[str]
    notes: Sequence[str]


def samples_to_read(settings: SearchlightSettings, participant: Participant) -> slice:
    """The period to fit with a window's margin each side; refused if no full window remains."""
    contents = participant.contents
    radius = settings.radius_samples(contents.step_ms)
    times = np.round(contents.start_ms + contents.step_ms * np.arange(contents.samples), 3)
    start = -np.inf if settings.start_ms is None else settings.start_ms
    end = np.inf if settings.end_ms is None else settings.end_ms
    centres = np.flatnonzero((times >= start) & (times <= end))
    centres = centres[(centres >= radius) & (centres < len(times) - radius)]
    if not len(centres):
        raise InputError(
            f"{participant.recording.path} runs from {times[0]:g} to {times[-1]:g} ms, which "
            f"leaves no full window of {2 * radius + 1} samples in the period to fit. "
            "Lower the time radius, or widen the period."
        )
    return slice(int(centres[0]) - radius, int(centres[-1]) + radius + 1)


def points_read(settings: SearchlightSettings, participant: Participant) -> int:
    """Sources times samples."""
    _, sources, samples = largest_extent(settings, [participant])
    return sources * samples


def largest_extent(
    settings: SearchlightSettings, people: Sequence[Participant]
) -> tuple[int, int, int]:
    """The most items, sources and samples that are read of anyone."""
    periods = [samples_to_read(settings, person) for person in people]
    return (
        max((len(person.match.trials) for person in people), default=1),
        max((len(p.contents.left) + len(p.contents.right) for p in people), default=1),
        max((period.stop - period.start for period in periods), default=1),
    )


def searchlight_memory(
    settings: SearchlightSettings, participant: Participant, models: int, threads: int
) -> int:
    """In bytes, at most. `models` counts the controls too."""
    points, items = points_read(settings, participant), len(participant.match.trials)
    pairs = items * items // 2
    window = 2 * settings.radius_samples(participant.contents.step_ms) + 1
    return (
        2 * participant.value_bytes * items * points  # and a copy less blank items or flat sources
        + models * (4 * points + 16 * pairs)  # the fits, the RDMs and their ranks
        + threads * min(_THREAD_BYTES, 8 * items * points)
        + threads * 8 * pairs * (window + 8)  # cross-products, and ranking
    )


def check_searchlight(
    settings: SearchlightSettings, participant: Participant, models: int, threads: int
) -> None:
    """Refuse a period with no full window, and what would not fit in memory."""
    fewer = "fewer items or threads" if threads > 1 else "fewer items"
    check_memory(
        searchlight_memory(settings, participant, models, threads),
        f"The searchlight of {participant.recording.title}",
        f"Choose a shorter period, a lower sampling rate, {fewer}, or a coarser grid.",
    )


@dataclass(frozen=True, eq=False)
class Recorded:
    """What the searchlight reads of a participant."""

    participant: Participant
    ids: Sequence[str]
    data: np.ndarray  # (items, sources, samples)
    vertices: np.ndarray
    patches: sparse.csr_array
    radius: int  # in samples
    start_ms: float  # the middle of the first window

    def shared_by(self, measures: Sequence[Measure]) -> tuple[str, ...]:
        filled = set.intersection(*(measure.filled() for measure in measures))
        return tuple(item for item in self.ids if item in filled)

    def only(self, ids: Sequence[str]) -> "Recorded":
        """Those items, less the sources that are flat over them or hold NaN."""
        rows = np.flatnonzero(np.isin(self.ids, ids))
        highest, lowest = self.data[rows[0]].copy(), self.data[rows[0]].copy()
        for row in rows[1:]:
            np.maximum(highest, self.data[row], out=highest)
            np.minimum(lowest, self.data[row], out=lowest)
        good = (np.isfinite(highest) & np.isfinite(lowest)).all(axis=1)
        good &= (highest > lowest).any(axis=1)
        if not good.any():
            path = self.participant.recording.path
            raise InputError(f"Every source in {path} is flat or holds NaN.")
        if good.all() and len(rows) == len(self.ids):
            return replace(self, ids=ids)
        data = self.data[np.ix_(rows, good)]  # one copy for both
        vertices, patches = self.vertices[good], self.patches[good][:, good]
        return replace(self, ids=ids, data=data, vertices=vertices, patches=patches)


def read_recorded(
    settings: SearchlightSettings, participant: Participant, progress: Progress
) -> Recorded:
    participant.check()
    progress.update(0, f"Reading {participant.name}")
    samples, contents = samples_to_read(settings, participant), participant.contents
    patches = _patches(participant.mesh, participant.vertices.tobytes(), settings.radius_mm)
    ids, data = participant.read_items(samples, progress)
    radius = settings.radius_samples(contents.step_ms)
    start_ms = contents.start_ms + contents.step_ms * (samples.start + radius)
    return Recorded(participant, ids, data, participant.vertices, patches, radius, start_ms)


def _run(
    settings: SearchlightSettings, requests: Sequence[FitRequest], threads: int, progress: Progress
) -> Iterator[Fit]:
    participant, controls = requests[0].participant, requests[0].controls
    check_searchlight(settings, participant, len(requests) + len(controls), threads)
    recorded = read_recorded(settings, participant, progress.part(0, 0.1))

    # Measures that are blank for the same items share their data RDMs, and so one pass.
    passes: dict[tuple[str, ...], list[Measure]] = defaultdict(list)
    for request in requests:
        passes[recorded.shared_by([request.measure, *controls])].append(request.measure)
    fits: dict[Measure, Fit] = {}
    for (kept, measures), part in progress.part(0.1, 1).each(list(passes.items())):
        part.update(0, f"Searchlight: {participant.name} {participant.recording.epoch}".strip())
        found = _fit(settings, recorded, kept, measures, controls, threads, part)
        fits.update(zip(measures, found, strict=True))
    return (fits[request.measure] for request in requests)


def _fit(
    settings: SearchlightSettings,
    recorded: Recorded,
    ids: tuple[str, ...],
    measures: Sequence[Measure],
    controls: Sequence[Measure],
    threads: int,
    progress: Progress,
) -> Iterator[Fit]:
    from syntrace.analysis.brain.searchlight import searchlight

    participant, contents = recorded.participant, recorded.participant.contents
    models = np.array([checked_rdm(measure, ids, participant.name) for measure in measures])
    control_rdms = np.array([checked_rdm(control, ids, participant.name) for control in controls])
    used = recorded.only(ids)
    fits = searchlight(
        used.data,
        used.patches,
        used.radius,
        models,
        controls=control_rdms if controls else None,
        noise=settings.noise,
        threads=threads,
        progress=progress,
    )
    left, right = participant.mesh.split(used.vertices)
    notes = _notes(recorded, used)
    for measure, values in zip(measures, fits, strict=True):
        undefined = int(np.isnan(values).sum())
        if undefined == values.size:
            raise MeasureError(
                measure,
                f'"{measure.name}" has no defined fit anywhere in {participant.name}. Raise the '
                "patch or time radius, or remove a control that explains the measure wholly.",
            )
        yield Fit(
            left=left,
            right=right,
            start_ms=used.start_ms,
            step_ms=contents.step_ms,
            values=values,
            simulated=contents.simulated,
            mesh=participant.mesh.digest,
            radius_mm=settings.radius_mm,
            items=len(ids),
            controls=[control.name for control in controls],
            notes=notes
            + [f"No fit is defined at {counted(undefined, 'point')}."] * (undefined > 0),
        )


def checked_rdm(measure: Measure, ids: Sequence[str], participant: str) -> np.ndarray:
    from syntrace.analysis.brain.rdm import model_rdm

    if len(ids) < FEWEST_ITEMS:
        raise MeasureError(
            measure,
            f'Only {len(ids)} of the items of {participant} have both a signal and a value of "'
            f'{measure.name}", and RSA needs {FEWEST_ITEMS}. Fill in the blanks, or leave it out.',
        )
    rdm = model_rdm(measure.of(ids))
    if not np.isfinite(rdm).all() or (rdm == rdm[0]).all():
        raise MeasureError(
            measure,
            f'"{measure.name}" is constant over the items of {participant}, so it cannot be '
            "compared with the brain. Choose a measure that varies.",
        )
    return rdm


def _notes(recorded: Recorded, used: Recorded) -> list[str]:
    participant, notes = recorded.participant, recorded.participant.notes()
    if silent := sorted(participant.match.trials.keys() - set(recorded.ids)):
        notes.append(f"Left out {counted(len(silent), 'item')} with no signal: {listed(silent)}.")
    if blank := sorted(set(recorded.ids) - set(used.ids)):
        notes.append(f"Left out {counted(len(blank), 'item')} with no value: {listed(blank)}.")
    if bad_sources := len(recorded.vertices) - len(used.vertices):
        notes.append(f"Left out {counted(bad_sources, 'source')} that are flat or hold NaN.")
    if np.median(np.diff(used.patches.indptr)) == 1:
        notes.append("Most patches hold one source only; a larger patch radius would pool more.")
    return notes


@lru_cache(maxsize=2)
def _patches(mesh: Mesh, packed_vertices: bytes, radius_mm: float) -> sparse.csr_array:
    """Cached, since participants mostly share their sources."""
    vertices = np.frombuffer(packed_vertices, np.int64)
    sample = mesh.within(vertices[:: max(1, len(vertices) // 20)], radius_mm)[:, vertices]
    if (largest := np.diff(sample.indptr).max()) > LARGEST_PATCH:
        raise InputError(
            f"A radius of {radius_mm:g} mm gives patches of {largest:,} sources, and the limit is "
            f"{LARGEST_PATCH:,}. The unit is millimetres; lower the radius."
        )
    return mesh.patches(vertices, radius_mm)


def _methods(settings: SearchlightSettings) -> str:
    noise = {
        "none": "were not noise-normalised",
        "variance": "were scaled by each source's standard deviation across items",
        "covariance": "were whitened by their Ledoit-Wolf covariance across items",
    }[settings.noise]
    return (
        f"Patterns of the sources within {settings.radius_mm:g} mm along the white surface (for "
        "sensors, in a straight line) and the "
        f"samples within {settings.radius_ms:g} ms {noise}. Their 1 - Pearson distances were "
        "compared with the measure's distances (absolute difference, or cosine for a vector) by "
        "Spearman's correlation, partial where there were controls."
    )


RSA = Step("rsa", 1, Fit, _run, _methods, remote=True)
