"""Searchlight RSA of one participant against any number of measures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.rsa.recorded import Recorded, points_read, read_recorded
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.core.processor import check_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.effects.group import ParticipantMap
from syntrace.analysis.recordings.participant import FEWEST_ITEMS, Participant
from syntrace.analysis.stimuli.measure import Categories, Measure, MeasureError

_THREAD_BYTES = 64 * 2**20  # a thread's copy of the sources that it is working on


@dataclass(frozen=True)
class FitRequest:
    participant: Participant
    measure: Measure
    controls: tuple[Measure, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(ParticipantMap):
    screened: bool = True  # whether a trial with NaN was left out, and not its sources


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
    from syntrace.analysis.stats.searchlight import searchlight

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
    notes = _notes(recorded, used)
    for measure, values in zip(measures, fits, strict=True):
        undefined = int(np.isnan(values).sum())
        if undefined == values.size:
            raise MeasureError(
                measure,
                f'"{measure.name}" has no defined fit anywhere in {participant.name}. Raise the '
                "patch or time radius, or remove a control that explains the measure wholly.",
            )
        lacking = [f"No fit is defined at {counted(undefined, 'point')}."] if undefined else []
        yield Fit(
            **participant.space.stored(used.centres),
            start_ms=used.start_ms,
            step_ms=contents.step_ms,
            values=values,
            simulated=contents.simulated,
            mesh=participant.space.digest,
            radius_mm=settings.patch_mm,
            items=len(ids),
            controls=[control.name for control in controls],
            notes=[*notes, *lacking, *category_notes([measure, *controls])],
        )


def category_notes(measures: Sequence[Measure]) -> list[str]:
    return [
        f'"{each.name}" was a same-or-different model of the categories {listed(each.levels)}.'
        for each in measures
        if isinstance(each, Categories)
    ]


def checked_rdm(measure: Measure, ids: Sequence[str], participant: str) -> np.ndarray:
    from syntrace.analysis.stats.rdm import model_rdm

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
    notes = [*recorded.participant.notes(), *recorded.notes]
    if blank := sorted(set(recorded.ids) - set(used.ids)):
        notes.append(f"Left out {counted(len(blank), 'item')} with no value: {listed(blank)}.")
    if bad_sources := len(recorded.vertices) - len(used.vertices):
        notes.append(f"Left out {counted(bad_sources, 'source')} that are flat or hold NaN.")
    if np.median(np.diff(used.patches.indptr)) == 1:
        notes.append("Most patches hold one source only; a larger patch radius would pool more.")
    return notes


RSA = Step("rsa", 1, Fit, _run, SearchlightSettings.methods, remote=True, title="Searchlight")
