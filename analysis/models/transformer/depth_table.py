"""The depths of many sentences at their named words, from which every BERT measure is computed."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from syntrace.analysis.stimuli.items import Item

Words = tuple[str, ...]


def prefix(sentence: Item, heard: str, back: int = 0) -> Words:
    """Up to the word with that role, or `back` words before it. Empty if there is no such word."""
    return sentence.words[: max(0, sentence.roles.get(heard, -1) + 1 - back)]


def prefixes_at(sentences: Sequence[Item], stops: Collection[tuple[str, int]]) -> list[Words]:
    """The distinct prefixes at these (role, words back)."""
    return list(filter(None, dict.fromkeys(prefix(s, *stop) for s in sentences for stop in stops)))


def every_stop(roles: Sequence[str]) -> list[tuple[str, int]]:
    """Enough for any measure at any role."""
    return [(role, back) for role in roles for back in (0, 1)]


def layer_name(layer: int, neighbours: int) -> str:
    return f"layer {layer} ± {neighbours}" if neighbours else f"layer {layer}"


def layers_around(count: int, layer: int, neighbours: int) -> range:
    """That layer and its neighbours, as far as a model of `count` layers has any."""
    return range(count)[max(layer - neighbours, 0) : layer + neighbours + 1]


@dataclass(frozen=True, eq=False)
class DepthTable:
    """Arrays are (layers, sentences, ...), and NaN where a role is missing or still to come."""

    sentences: Sequence[Item]
    layers: int
    depths: Mapping[Words, np.ndarray]  # (layers, words) for each prefix

    def smoothed(self, neighbours: int) -> "DepthTable":
        """Each layer averaged with that many on each side, as far as there are any."""
        if not neighbours:
            return self
        near = np.abs(np.subtract.outer(*[np.arange(self.layers)] * 2)) <= neighbours
        weights = near / near.sum(axis=1, keepdims=True)
        return replace(self, depths={words: weights @ d for words, d in self.depths.items()})

    def of_roles(self, roles: Sequence[str], heard: str, back: int = 0) -> np.ndarray:
        """(layers, sentences, roles)."""
        values = np.full((self.layers, len(self.sentences), len(roles)), np.nan)
        for row, sentence in enumerate(self.sentences):
            words = prefix(sentence, heard, back)
            for column, role in enumerate(roles):
                if (position := sentence.roles.get(role, len(words))) < len(words):
                    values[:, row, column] = self.depths[words][:, position]
        return values

    def of_words(self, heard: str) -> np.ndarray:
        """(layers, sentences, words). All the prefixes must be equally long."""
        [length] = self.lengths(heard)
        blank = np.full((self.layers, length), np.nan)
        return np.stack([self.depths.get(prefix(s, heard), blank) for s in self.sentences], axis=1)

    def lengths(self, heard: str) -> dict[int, str]:
        """How many words there are up to that role, each with an id as an example."""
        return {s.roles[heard] + 1: s.id for s in self.sentences if heard in s.roles}

    def usual_roles(self, heard: str) -> list[str]:
        """In order, those up to that role. One that few have would blank all the other items."""
        having = [s.roles for s in self.sentences if heard in s.roles]
        places = [(r, at) for roles in having for r, at in roles.items() if at <= roles[heard]]
        counts, sums = Counter(role for role, _ in places), Counter[str]()
        for role, at in places:
            sums[role] += at
        usual = [role for role, count in counts.items() if 2 * count > len(having)]
        return sorted(usual, key=lambda role: (sums[role] / counts[role], role))

    def vectors(self, heard: str) -> tuple[np.ndarray, list[str]]:
        """Of every word if the prefixes are equally long, else of the roles; and their names."""
        roles = self.usual_roles(heard)
        if len(self.lengths(heard)) != 1:
            return self.of_roles(roles, heard), roles
        values, having = self.of_words(heard), [s for s in self.sentences if heard in s.roles]
        names = [f"word {at + 1}" for at in range(values.shape[2])]
        for role in reversed(roles):
            if len(places := {s.roles[role] for s in having if role in s.roles}) == 1:
                names[min(places)] = role
        return values, names
