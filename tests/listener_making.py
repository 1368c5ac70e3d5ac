"""Listeners of a simulated story, held in memory, for tests and for measuring error rates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.stories.listeners import Listener, Part
from syntrace.analysis.recordings.story_simulation import (
    CHANNELS,
    Response,
    SimulatedPart,
    StorySimulation,
    autoregressive,
    positions,
    simulated_signal,
)
from syntrace.analysis.spaces.sensors import Sensor, sensor_layout
from syntrace.analysis.stimuli.scripts import Script, segmented
from syntrace.analysis.stimuli.word_ids import word_id

PLANTED, CORRELATED, UNRELATED = "planted", "correlated", "unrelated"
USUAL_RESPONSES = (
    Response(peak_ms=120, width_ms=35, microvolts=3, channel="Cz"),
    Response(predictor=PLANTED),
)
_CORRELATION = 0.7
_WORDS_ALIKE = 3  # a predictor's correlation falls to 1/e over so many words


@dataclass(frozen=True, eq=False)
class HeldSignals:
    arrays: Sequence[np.ndarray]  # (places, samples) for each part

    def read(self, hearing: int, start: int, stop: int) -> np.ndarray:
        return self.arrays[hearing][:, start:stop]

    components = read

    def basis(self) -> None:
        return None


def simulated_parts(seed: int, seconds: float, parts: int = 1) -> list[SimulatedPart]:
    """About three words a second, with three autocorrelated predictors of unit variance.

    CORRELATED correlates 0.7 with PLANTED, and UNRELATED with neither.
    """
    random, found = np.random.default_rng([seed, 0]), []
    for number in range(1, parts + 1):
        lengths = 0.1 + random.gamma(3, 0.075, round(10 * seconds / parts))
        onsets = np.cumsum(lengths).round(3)
        onsets = onsets[onsets < seconds / parts]
        planted, other, unrelated = autoregressive(random, (3, len(onsets)), _WORDS_ALIKE)
        correlated = _CORRELATION * planted + np.sqrt(1 - _CORRELATION**2) * other
        values = {PLANTED: planted, CORRELATED: correlated, UNRELATED: unrelated}
        listed = {name: own.tolist() for name, own in values.items()}
        found.append(SimulatedPart(event=f"part{number}", onsets=onsets.tolist(), values=listed))
    return found


def simulated_listeners(
    seed: int = 0,
    participants: int = 8,
    seconds: float = 120,
    *,
    parts: int = 1,
    channels: int = 8,
    responses: Sequence[Response] = USUAL_RESPONSES,
    **recipe: float,
) -> list[Listener]:
    """Unfiltered. `planted_kernel` gives what an analysis should find.

    `recipe` sets the other fields of `StorySimulation`, such as `noise_uv` and `rate_hz`.
    """
    story, names = simulated_parts(seed, seconds, parts), CHANNELS[:channels]
    points = (1000 * positions(channels)).tolist()
    layout = sensor_layout(Sensor(name, *point) for name, point in zip(names, points, strict=True))
    places = np.array([layout.channels.index(name) for name in names])
    order, scripts = places.argsort(), segmented([_script(part) for part in story])
    seeds, listeners = np.random.default_rng([seed, 1]).integers(2**31, size=participants), []
    for number, own in enumerate(seeds.tolist(), 1):
        given = {"seed": own, "parts": story, "responses": responses, "channels": channels}
        made = StorySimulation.model_validate(given | recipe)
        (signal, starts), rate = simulated_signal(made), made.rate_hz
        lengths = [int(np.ceil(script.seconds * rate)) for script in scripts]
        held = HeldSignals([signal[order, a : a + n] for a, n in zip(starts, lengths, strict=True)])
        heard = []
        for at, (script, part) in enumerate(zip(scripts, story, strict=True)):
            values = {name: np.array(column) for name, column in part.values.items()}
            heard.append(Part(script, rate, values, {}, np.ones(lengths[at], bool), held, at))
        name = f"simulated-{number:02}"
        listeners.append(Listener(name, layout, places[order], "µV", rate, (*heard,), (), True))
    return listeners


def planted_kernel(listener: Listener, response: Response, lags_ms: np.ndarray) -> np.ndarray:
    """(the listener's places, lags) in µV, before their own gain."""
    rows = [CHANNELS.index(listener.space.region(place)) for place in listener.places]
    return response.kernel(len(CHANNELS), lags_ms)[rows]


def _script(part: SimulatedPart) -> Script:
    words = tuple(word_id(part.event, at + 1) for at in range(len(part.onsets)))
    return Script(part.event, words, np.array(part.onsets), np.zeros(len(words), bool))
