"""Lesion to brain for a story: where the gain from surprisal depends on chosen units."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np

from syntrace.analysis.analyses.lesion.beyond_random import further_tests
from syntrace.analysis.analyses.lesion.results import Loss
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.lesion.slope import SURPRISAL
from syntrace.analysis.analyses.lesion.surprisal import LesionedSurprisal
from syntrace.analysis.analyses.response.frame import Frame
from syntrace.analysis.analyses.response.model import ResponseModel, ResponseSettings
from syntrace.analysis.analyses.response.step import blank_notes, story_gains
from syntrace.analysis.analyses.stories.listeners import Listener
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import setting
from syntrace.analysis.core.threads import single_threaded_blas, spread
from syntrace.analysis.stats.least_squares import NotEstimable
from syntrace.analysis.stats.response_functions.design import Inseparable
from syntrace.analysis.stats.verdict import least_within, p_by_point

_KEPT_BYTES = 2**29  # of one participant's signal; a longer one is read again for each lesion


class ResponseLesionSettings(ResponseSettings, frozen=True):
    lesion: Lesion = setting(Lesion(), "Lesion", "For the methods; a request holds its surprisal.")

    def loss_methods(self) -> str:
        return (
            f"{self.gain_methods()} The model was fitted again with each lesioned surprisal in "
            "place of the intact one, under the same penalties. The loss was the intact gain less "
            "the lesioned one. It was tested in the same way, but with the variance over segments "
            f"doubled again. {further_tests('gain')}"
        )


def response_of(lesion: Lesion) -> ResponseModel:
    own = lesion.model_dump(include={"controls", "start_ms", "end_ms"})
    return ResponseModel(predictors=(SURPRISAL,), **own)


@dataclass(frozen=True, eq=False)
class ResponseLesionRequest:
    listeners: Sequence[Listener]  # with the controls
    surprisal: LesionedSurprisal
    notes: Sequence[str]

    def hearing(self, listener: Listener, values: np.ndarray) -> Listener:
        """With those (words,) as the surprisal."""
        of_word = dict(zip(self.surprisal.ids, values.tolist(), strict=True))
        parts = []
        for part in listener.parts:
            own = np.array([of_word.get(word, np.nan) for word in part.words])
            parts.append(replace(part, values={**part.values, SURPRISAL: own}))
        return replace(listener, parts=tuple(parts))


@dataclass(frozen=True, eq=False)
class _Fits:
    gains: list[np.ndarray]  # (segments, places, 1): intact, and under the chosen lesion
    random: np.ndarray  # (places, 1, random lesions): their mean gains
    counts: np.ndarray  # (segments,)
    dependence: float
    kernel: np.ndarray  # (places, lags): the intact one


def response_loss(
    settings: ResponseLesionSettings,
    request: ResponseLesionRequest,
    threads: int,
    progress: Progress,
) -> Loss:
    from syntrace.analysis.analyses.lesion.loss_sums import LossMoments, cluster_losses
    from syntrace.analysis.stats.gains import SegmentTable

    found = request.surprisal
    people = [request.hearing(each, found.intact) for each in request.listeners]
    frame, dependence = Frame(settings.model, people), 0.0
    notes = [*blank_notes([*map(frame.design, people)]), *request.notes, *found.notes]
    size = len(people), frame.segments, (len(frame.places), 1)
    intact, lost = SegmentTable(*size), SegmentTable(*size)
    random = LossMoments(len(frame.places), 1, len(found.names) - 1)
    kernel = np.zeros((len(frame.places), len(frame.lags)))
    for at, part in progress.part(0, 0.95).each(range(len(people))):
        part.update(0, f"Lesions: {people[at].name}")
        with frame.naming_faults(people[at]), single_threaded_blas():
            own = _fitted(frame, request, people[at], threads, part)
        intact.add(own.gains[0], own.counts)
        lost.add(own.gains[0] - own.gains[1], own.counts)
        kept = own.counts > 0
        mean = np.average(own.gains[0][kept], 0, own.counts[kept])
        random.add(at, slice(None), mean[..., None] - own.random)
        dependence, kernel = dependence + own.dependence / len(people), kernel + own.kernel
    # Between two models that both predict, shared training data count for twice as much.
    before, loss = (
        story_gains(settings, frame, estimate, notes, threads, progress.part(0.95, 1))
        for estimate in (intact.estimate(dependence), lost.estimate(2 * dependence))
    )
    adjacency, lags_ms = people[0].space.adjacency(frame.places), loss["lags_ms"]
    intact_p = p_by_point(before["labels"], np.maximum(before["p_participants"], before["p_items"]))
    result = Loss(
        **{each.name: loss[each.name] for each in fields(Loss) if each.name in loss},
        intact=before["estimates"],
        lesioned=before["estimates"] - loss["estimates"],
        courses=np.empty(0),
        controls=list(settings.model.controls),
        losses=cluster_losses(loss["labels"], loss["estimates"]),
        random_losses=random.largest_losses(
            len(people), np.isfinite(loss["values"]), adjacency, settings.group.vertex_p, Progress()
        ),
        random_units=found.units[1:],
        random_names=found.names[1:],
        intact_p=least_within(loss["labels"], intact_p),
        peak_lags_ms=lags_ms[np.nan_to_num(abs(kernel)).argmax(axis=1)],
        run_methods=found.run_methods,
    )
    both = np.array([before["each"], before["each"] - loss["each"]])
    return result.with_courses(lambda sources: both[:, :, sources])


def _fitted(
    frame: Frame, request: ResponseLesionRequest, person: Listener, threads: int, progress: Progress
) -> _Fits:
    from syntrace.analysis.stats.response_functions.group import penalties_of, percent_gained
    from syntrace.analysis.stats.response_functions.partial import gain_of, kernel_of

    design, basis = frame.design(person), person.basis()
    signals = len(frame.places) if basis is None else basis.shape[1]
    is_short = 8 * signals * sum(part.samples for part in person.parts) < _KEPT_BYTES
    tracks = [replace(t, read=cache(t.read)) if is_short else t for t in design.tracks]
    halves = frame.halves(person, tracks, progress.part(0, 0.05))
    moments, place = halves.rejoined(), design.first + frame.names.index(SURPRISAL)
    penalties = penalties_of(moments.merged(frame.folds), threads, progress.part(0.05, 0.1))
    kept, lesioned = moments.counts > 0, request.surprisal.lesioned
    weights = moments.counts[kept]
    try:
        kernel = np.average(kernel_of(moments, place)[kept], 0, weights)
    except NotEstimable:
        raise Inseparable(place - design.first) from None
    gain = gain_of(moments, halves, place, frame.folds, penalties)
    gains = [percent_gained(moments, gain)] * 2
    random = np.empty((len(frame.places), 1, len(lesioned) - 1))

    def fit(at: int) -> None:
        others = frame.design(request.hearing(person, lesioned[at])).tracks
        same = [replace(t, values=other.values) for t, other in zip(tracks, others, strict=True)]
        own = frame.halves(person, same, progress.part(0, 0))
        whole = own.rejoined()
        gained = percent_gained(whole, gain_of(whole, own, place, frame.folds, penalties))
        if at:
            random[..., at - 1] = np.average(gained[kept], 0, weights)
        else:
            gains[1] = gained

    spread(fit, range(len(lesioned)), threads, progress.part(0.1, 1))
    return _Fits(gains, random, moments.counts, gain.dependence, kernel)
