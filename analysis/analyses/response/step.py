"""Fitting one model to every listener, and the stored result of each of its predictors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from syntrace.analysis.analyses.response.frame import Frame, check_size
from syntrace.analysis.analyses.response.model import GAIN, GAIN_UNIT, WORD_ONSET, ResponseSettings
from syntrace.analysis.analyses.response.results import Response
from syntrace.analysis.analyses.stories.listeners import Listener
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step
from syntrace.analysis.core.wording import span
from syntrace.analysis.effects.gains import tested_gains
from syntrace.analysis.stats.regression import Estimate
from syntrace.analysis.stats.response_functions.design import Design


@dataclass(frozen=True, eq=False)
class ResponseRequest:
    predictor: str
    listeners: Sequence[Listener]
    units: Mapping[str, str]  # of the predictors that have one, such as "nat"
    notes: Sequence[str]


def blank_notes(designs: Sequence[Design]) -> list[str]:
    if not any(blank := [design.blank for design in designs]):
        return []
    words = "word" if {*blank} == {1} else "words"
    return [f"Left out the values of {span(blank)} {words} with a blank cell. Their onsets count."]


def heard_words(listener: Listener) -> list[str]:
    """Those whose onset is at a good sample."""
    return [
        word
        for part in listener.parts
        for word, good in zip(part.words, part.good[part.onset_samples], strict=True)
        if good
    ]


def story_gains(
    settings: ResponseSettings,
    frame: Frame,
    gains: Estimate,
    notes: Sequence[str],
    threads: int,
    progress: Progress,
) -> dict[str, Any]:
    """The fields of `Gains` but for its quantity, and the lags."""
    people, step_ms = frame.listeners, 1000 / frame.rate
    names, heard = [each.name for each in people], [*map(heard_words, people)]
    tests, notes = (settings.group, settings.item_test), [*frame.notes, *notes]
    return {
        **tested_gains(
            gains, people[0].space, frame.places, names, tests, notes, threads, progress
        ),
        "start_ms": 0.0,
        "step_ms": step_ms,
        "lags_ms": np.round(step_ms * np.array(frame.lags), 3),
        "simulated": any(each.simulated for each in people),
        "items": len({word for own in heard for word in own}),
        "trials": [*map(len, heard)],
        "by_word": True,
        "unit": GAIN_UNIT,
    }


def _run(
    settings: ResponseSettings,
    requests: Sequence[ResponseRequest],
    threads: int,
    progress: Progress,
) -> Iterator[Response]:
    """The requests differ only in their predictor."""
    from syntrace.analysis.stats.response_functions.group import Responses

    model, people = settings.model, requests[0].listeners
    frame = Frame(model, people)
    check_size(1 + len(frame.names), len(frame.lags), len(frame.places), len(people))
    notes = [*blank_notes([*map(frame.design, people)]), *requests[0].notes]
    tested = {each.predictor: frame.names.index(each.predictor) for each in requests}
    untested: dict[str, int | None] = {WORD_ONSET: None}
    untested |= {name: frame.names.index(name) for name in frame.drawn if name in model.controls}
    shape = len(people), frame.segments, len(frame.places), len(frame.lags)
    drawn = [*tested.values(), *untested.values()]
    responses = Responses(shape, frame.rate, [*tested.values()], drawn)
    for person, part in progress.part(0, 0.9).each(people):
        part.update(0, f"Response functions: {person.name}")
        design = frame.design(person)
        halves = frame.halves(person, design.tracks, part.part(0, 0.4))
        with frame.naming_faults(person):
            responses.add(design, halves, threads, part.part(0.4, 1))
        del halves
    others = [responses.kernel(at) for at in untested.values()]
    for request, part in progress.part(0.9, 1).each(requests):
        at, names = tested[request.predictor], [request.predictor, *untested]
        kernels = [responses.kernel(at), *others]
        kept = kernels if request.predictor == model.tested[0] else kernels[:1]
        yield Response(
            **story_gains(settings, frame, responses.gain(at), notes, threads, part),
            quantity=GAIN,
            names=names,
            units=[_unit(frame, name, request.units) for name in names],
            kernels=np.array([each.values for each in kernels], np.float32),
            margins=np.array([each.margin for each in kernels], np.float32),
            kernels_each=np.array([each.slopes for each in kept], np.float32),
            penalties=np.array(responses.penalties),
            r=np.array(responses.r, np.float32),
        )


def _unit(frame: Frame, name: str, units: Mapping[str, str]) -> str:
    unit = frame.listeners[0].unit
    if levels := frame.levels.get(name):
        return f"{unit}, {' − '.join(levels)}"
    return unit if name == WORD_ONSET else f"{unit} per {units.get(name, 'unit')}"


RESPONSE = Step("response function", 2, Response, _run, ResponseSettings.methods, remote=True)
