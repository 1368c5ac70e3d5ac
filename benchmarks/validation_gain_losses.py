"""Measure lesions of response functions and of encoding models, for docs/validation.md.

Each study goes through the application's own step, with simulated readings in place of a model's.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace as Stand
from typing import Any

import numpy as np
import validation_encoding as encoding
from numpy.random import Generator
from validation_cases import measure, parser_of

from syntrace.analysis.analyses.encoding.folds import Split
from syntrace.analysis.analyses.encoding.lesion import (
    ENCODING_LESION,
    LesionRequest,
    LesionSettings,
)
from syntrace.analysis.analyses.encoding.trials import Bins, Part
from syntrace.analysis.analyses.encoding.vectors import Vectors
from syntrace.analysis.analyses.lesion.response import (
    ResponseLesionRequest,
    ResponseLesionSettings,
    response_loss,
    response_of,
)
from syntrace.analysis.analyses.lesion.results import Loss
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.lesion.surprisal import LesionedSurprisal
from syntrace.analysis.analyses.regression.frame import Frame
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group_settings import ItemSettings
from syntrace.analysis.recordings.story_simulation import Response, autoregressive
from syntrace.analysis.spaces.sensors import Sensor, sensor_layout
from syntrace.analysis.stats.encoding import reduced

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from listener_making import CORRELATED, PLANTED, UNRELATED, simulated_listeners

RANDOM = 20
_FLIPS = ItemSettings(shuffles=400)
_SENSORS = sensor_layout(Sensor(f"S{at}", 30 * at, 10 * (at % 2), 80) for at in range(4))

Test = Callable[[int], Loss]  # against so many of the random lesions


@dataclass(frozen=True)
class Truth:
    """The brain follows a true predictor. Each reading is that with an error of the given SD."""

    intact: float
    chosen: float
    others: float  # the random lesions' error, which is added to the intact reading
    effect: float = 1.0

    def readings(self, true: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """Intact, under the chosen lesion and under each random one, as the errors are."""
        intact, chosen = true + self.intact * errors[0], true + self.chosen * errors[1]
        return np.array([intact, chosen, *(intact + self.others * errors[2:])])


def response_study(truth: Truth, random: Generator) -> Test:
    """A control has a response, and so does something of the words that the model lacks."""
    responses = [
        Response(peak_ms=120, width_ms=35, microvolts=3, channel="Cz"),
        Response(predictor=PLANTED, microvolts=-6 * truth.effect),
        Response(predictor=CORRELATED),
        Response(predictor=UNRELATED, microvolts=3),
    ]
    seed = int(random.integers(2**31))
    people = simulated_listeners(seed, 7, 40, channels=4, responses=responses, rate_hz=20)
    [part] = people[0].parts
    errors = autoregressive(random, (2 + RANDOM, len(part.words)), 1)
    intact, *lesioned = truth.readings(part.values[PLANTED], errors)
    asked = Lesion(of="response", start_ms=250, end_ms=550, controls=(CORRELATED,))
    settings = ResponseLesionSettings(model=response_of(asked), lesion=asked, item_test=_FLIPS)

    def test(count: int) -> Loss:
        units, own = np.arange(1 + count)[:, None], np.array(lesioned[: 1 + count])
        found = LesionedSurprisal(part.words, intact, own, units, [*map(str, units)], (), "", ())
        return response_loss(settings, ResponseLesionRequest(people, found, ()), 1, Progress())

    return test


def encoding_study(
    truth: Truth, random: Generator, shape: tuple[int, int] = encoding.SHAPE, story: bool = False
) -> Test:
    study = encoding.Study(is_story=story, effect=truth.effect)
    vectors = study.vectors(random, 3 + RANDOM)
    readings = truth.readings(vectors[0], vectors[1:])
    cohort = _cohort([*study.people(random, vectors[0], shape)], *shape)

    def test(count: int) -> Loss:
        numbers, how = range(2 + count), (encoding.FOLD_OF, encoding.COMPONENTS, Progress())
        features = np.array([reduced(readings[at], *how) for at in numbers])
        units = [[at] for at in numbers[1:]]
        found = Vectors(numbers, features, (), "", [*map(str, units)], units)
        settings, request = LesionSettings(item_test=_FLIPS), LesionRequest(cohort, {"": found})
        [loss] = ENCODING_LESION.run(settings, [request], 1, Progress())
        return loss

    return test


def _cohort(people: list[tuple[np.ndarray, Any]], times: int, places: int) -> Any:
    """Stands for a `Cohort` whose trials are read already."""
    marks = {"contents": Stand(simulated=True), "match": Stand(by_word=True)}
    everyone = [Stand(name=str(at), space=_SENSORS, **marks) for at in range(len(people))]

    def parts(person: Any, progress: Progress) -> Iterator[tuple[Part, Progress]]:
        words, held = person.trials
        yield Part(slice(times), held, words, np.zeros(places, bool), []), progress

    return Stand(
        split=Split([], encoding.SET_OF, encoding.FOLD_OF, [], 0, []),
        bins=Bins(Frame(np.arange(places), 25.0 * np.arange(times), None, []), 1, 25),
        people=[Stand(observed=a, trials=b) for a, b in zip(everyone, people, strict=True)],
        participants=everyone,
        items=encoding.WORDS,
        notes=[],
        parts=parts,
    )


TRUTHS = {
    "no effect": Truth(0, 1, 0.1, effect=0),
    "as good": Truth(0.5, 0.5, 0.1),
    "every lesion costs as much": Truth(0, 1, 1),
    "a real loss": Truth(0, 2, 0.2),
}
KINDS: dict[str, Callable[[Truth, Generator], Test]] = {
    "response": response_study,
    "encoding": encoding_study,
    "one value": partial(encoding_study, shape=(1, 1)),
}
CASES = {f"{kind}: {name}": (KINDS[kind], TRUTHS[name]) for kind in KINDS for name in TRUTHS}


def outcome(case: tuple[Callable[..., Test], Truth], random: Generator) -> dict[str, bool]:
    """More random lesions can only raise a p, so all are fitted only where the loss could pass."""
    test = case[0](case[1], random)
    loss = test(0)
    passing = np.maximum(loss.p_participants, loss.p_items) < loss.cluster_p

    def could_pass(found: Loss) -> bool:
        lost = np.pad(found.random_losses, (0, RANDOM), constant_values=-np.inf)[:RANDOM]
        return bool(len(replace(found, random_losses=lost).significant))

    return {
        "over participants and sets": bool(passing.any()),
        "significant": could_pass(loss) and all(could_pass(test(n)) for n in (3, RANDOM)),
    }


if __name__ == "__main__":
    measure(CASES, outcome, parser_of(__doc__).parse_args())
