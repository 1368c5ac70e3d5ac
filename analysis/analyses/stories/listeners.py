"""One participant's continuous signals, with the words and sounds that went with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from syntrace.analysis.recordings.continuous.participant import StoryParticipant, nearest_samples
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stimuli.scripts import Script


class Signals(Protocol):
    """Of all of one listener's parts, which go by their numbers."""

    def read(self, hearing: int, start: int, stop: int) -> np.ndarray: ...

    def components(self, hearing: int, start: int, stop: int) -> np.ndarray: ...

    def basis(self) -> np.ndarray | None: ...


class Segment(NamedTuple):
    number: int  # through the story from 0; the same words for everyone
    start: int  # in the part's samples
    stop: int


@dataclass(frozen=True, eq=False)
class Part:
    """One part of the story, heard once. Its samples count from its start."""

    script: Script
    rate: float  # in Hz
    values: Mapping[str, np.ndarray]  # (words,): floats with NaN, or text with ""
    continuous: Mapping[str, np.ndarray]  # (samples,)
    good: np.ndarray  # (samples,): those to fit and score
    signals: Signals
    number: int  # among the listener's parts

    @property
    def item(self) -> str:
        return self.script.item

    @property
    def samples(self) -> int:
        return len(self.good)

    @property
    def words(self) -> tuple[str, ...]:
        """The ids of all that have an onset, whether or not the samples after them are good."""
        return self.script.words

    @property
    def onsets(self) -> np.ndarray:
        """(words,) in seconds."""
        return self.script.onsets

    @cached_property
    def onset_samples(self) -> np.ndarray:
        """(words,): the nearest, which two words may share."""
        return nearest_samples(self.onsets, self.rate)

    @cached_property
    def segments(self) -> list[Segment]:
        """They cover the part. Each but the first starts with its first word."""
        numbers, firsts = np.unique(self.script.segments, return_index=True)
        edges = [0, *self.onset_samples[firsts[1:]].tolist(), self.samples]
        return [Segment(n, *own) for n, own in zip(numbers.tolist(), pairwise(edges), strict=True)]

    def read(self, start: int, stop: int) -> np.ndarray:
        """(places, samples) in the listener's unit, and 0 where not `good`. Best read in order.

        A place that this person lacks, as a bad channel that is not interpolated, is NaN.
        """
        return self._only_good(self.signals.read(self.number, start, stop), start)

    def read_components(self, start: int, stop: int) -> np.ndarray:
        """(components, samples); see `Listener.basis`."""
        return self._only_good(self.signals.components(self.number, start, stop), start)

    def _only_good(self, data: np.ndarray, start: int) -> np.ndarray:
        return data * self.good[start : start + data.shape[1]]


@dataclass(frozen=True, eq=False)
class Listener:
    name: str
    space: Space
    places: np.ndarray  # of the space, for each row that a part reads
    unit: str
    rate: float  # in Hz
    parts: tuple[Part, ...]  # in the story's order; one that was repeated comes more than once
    notes: Sequence[str] = ()  # how the data were read, and what was left out
    simulated: bool = False

    def basis(self) -> np.ndarray | None:
        """(places, components): `part.read` equals `basis @ part.read_components`.

        Sources are mixtures of far fewer channels, so fit the components and mix the result. The
        columns are orthonormal, so sums of squares over components equal those over places.
        None on the sensors, where the components are the places.
        """
        return self.parts[0].signals.basis()


def listener_of(
    person: StoryParticipant,
    values: Mapping[str, Mapping[str, np.ndarray]],
    continuous: Mapping[str, Mapping[str, np.ndarray]],
) -> Listener:
    """Both are by a part's item, then by predictor."""
    signals, parts = person.signals(), []
    for number, hearing in enumerate(person.hearings):
        script, rate = hearing.script, hearing.rate
        own = values[script.item], continuous.get(script.item, {})
        parts.append(Part(script, rate, *own, hearing.good(), signals, number))
    return Listener(
        person.name,
        person.space,
        person.vertices,
        person.unit[0],
        person.hearings[0].rate,
        tuple(parts),
        person.notes(patches=False),
        person.contents.simulated,
    )
