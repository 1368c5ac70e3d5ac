"""What is measured in a table of depths (Lyu et al. 2024), for every layer at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.transformer.depth_table import DepthTable, prefix
from syntrace.analysis.models.transformer.readings import Reading
from syntrace.analysis.models.transformer.treebank import Scheme
from syntrace.analysis.stats.correlation import unit_ranks

Kind = Literal[
    "vector", "roles", "trajectory", "word", "change", "shift",
    "distance", "movement", "mismatch", "first component", "second component",
]  # fmt: skip
Metric = Literal["cosine", "Euclidean"]

VECTORS: tuple[Kind, ...] = ("vector", "roles", "trajectory")
OF_A_WORD: tuple[Kind, ...] = ("word", "change", "shift")
OF_A_READING: tuple[Kind, ...] = ("distance", "movement", "mismatch")
COMPONENTS: tuple[Kind, ...] = ("first component", "second component")
ON_THE_AXES: tuple[Kind, ...] = ("trajectory", "distance", "movement")
USUAL_AXES = ("Det", "SN", "V1")
_NAMES: dict[Kind, str] = {
    "vector": "Depth vector",
    "roles": "Role depths",
    "trajectory": "Trajectory point",
    "word": "{} depth",
    "change": "{} depth change",
    "shift": "{} depth change since it was heard",
    "distance": "{} landmark distance",
    "movement": "{} landmark distance change",
    "mismatch": "{} mismatch",
    "first component": "First component",
    "second component": "Second component",
}
_FLAT = 1e-5  # depths that vary less than this differ only by rounding


@dataclass(frozen=True)
class Geometry:
    """The space in which trajectories run, and the landmarks in it."""

    roles: tuple[str, ...]
    metric: Metric
    readings: tuple[Reading, ...]
    scheme: Scheme

    def reading(self, name: str) -> Reading:
        for reading in self.readings:
            if reading.name == name:
                return reading
        raise InputError(f'There is no reading "{name}". Add it in the Readings panel.')

    def landmarks(self, table: DepthTable, name: str, roles: Sequence[str] = ()) -> np.ndarray:
        """(sentences, roles) the depths in that reading; by default of the trajectory's roles."""
        reading, roles, rows = self.reading(name), roles or self.roles, []
        for sentence in table.sentences:
            depths = reading.depths(sentence.words, sentence.roles, self.scheme)
            rows.append([depths.get(sentence.roles.get(role, -1), np.nan) for role in roles])
        return np.array(rows, float).reshape(-1, len(roles))


class Quantity(NamedTuple):
    kind: Kind
    of: str = ""  # a role or a reading, for the kinds that need one

    @property
    def name(self) -> str:
        return _NAMES[self.kind].format(self.of)

    def stops(self, heard: str) -> list[tuple[str, int]]:
        """The prefixes that it is computed from: see `depth_table.prefix`."""
        earlier = {"change": (heard, 1), "movement": (heard, 1), "shift": (self.of, 0)}
        return [(heard, 0), *filter(None, [earlier.get(self.kind)])]

    def at(self, heard: str, table: DepthTable, geometry: Geometry) -> np.ndarray:
        """(layers, sentences), or (layers, sentences, values) for a vector."""
        values = self._values(heard, table, geometry)
        # Rounding varies with the batch, and a rank correlation would take it for a signal.
        for layer in values:
            if len(known := layer[np.isfinite(layer)]) and np.ptp(known) < _FLAT:
                layer[np.isfinite(layer)] = known[0] if abs(known[0]) >= _FLAT else 0
        return values

    def _values(self, heard: str, table: DepthTable, geometry: Geometry) -> np.ndarray:
        kind, stops = self.kind, self.stops(heard)
        if kind in OF_A_WORD:
            now, *before = (table.of_roles([self.of], *stop)[..., 0] for stop in stops)
            return now - sum(before)
        if kind == "mismatch":
            return _mismatch(table, heard, geometry.reading(self.of), geometry.scheme)
        if kind in OF_A_READING:
            landmarks = geometry.landmarks(table, self.of)
            points = (table.of_roles(geometry.roles, *stop) for stop in stops)
            now, *before = (distances(point, landmarks, geometry.metric) for point in points)
            return now - sum(before)
        if kind in COMPONENTS:
            scores = components(*table.vectors(heard), USUAL_AXES[-1]).scores
            return scores[..., COMPONENTS.index(kind)]
        if kind != "vector":
            roles = table.usual_roles(heard) if kind == "roles" else geometry.roles
            return table.of_roles(roles, heard)
        if len(lengths := table.lengths(heard)) > 1:
            examples = listed(f"{count} in {item}" for count, item in sorted(lengths.items()))
            raise InputError(
                f"The items have different numbers of words up to {heard} ({examples}), so their "
                'depth vectors cannot be compared. Use "Role depths" or a single word\'s depth.'
            )
        return table.vectors(heard)[0]


def scalar_quantities(word: str, geometry: Geometry) -> list[Quantity]:
    return [
        *(Quantity(kind, word) for kind in OF_A_WORD),
        *(Quantity(kind, reading.name) for kind in OF_A_READING for reading in geometry.readings),
        *map(Quantity, COMPONENTS),
    ]


def distances(points: np.ndarray, landmarks: np.ndarray, metric: Metric) -> np.ndarray:
    """Along the last axis. A cosine to the origin is undefined."""
    if metric == "Euclidean":
        return np.linalg.norm(points - landmarks, axis=-1)
    norms = np.linalg.norm(points, axis=-1) * np.linalg.norm(landmarks, axis=-1)
    return 1 - (points * landmarks).sum(axis=-1) / np.where(norms > 0, norms, np.nan)


def _mismatch(table: DepthTable, heard: str, reading: Reading, scheme: Scheme) -> np.ndarray:
    values = np.full((table.layers, len(table.sentences)), np.nan)
    for row, sentence in enumerate(table.sentences):
        words = prefix(sentence, heard)
        tree = reading.depths(sentence.words, sentence.roles, scheme)
        if len(placed := [position for position in tree if position < len(words)]) > 1:
            wanted = np.array([tree[position] for position in placed], float)
            values[:, row] = distances(table.depths[words][:, placed], wanted, "cosine")
    return values


class Components(NamedTuple):
    """The first two, per layer. NaN where the vectors do not vary in that many directions."""

    scores: np.ndarray  # (layers, sentences, 2)
    loadings: np.ndarray  # (layers, 2, positions)
    explained: np.ndarray  # (layers, 2) shares of the variance


def components(vectors: np.ndarray, names: Sequence[str], anchor: str) -> Components:
    """Of (layers, sentences, positions).

    Signs are arbitrary, so each is set to load positively on `anchor`, or else the last word.
    """
    layers, count, width = vectors.shape
    found = Components(
        *(np.full((layers, *shape), np.nan) for shape in ((count, 2), (2, width), (2,)))
    )
    whole = np.isfinite(vectors).all(axis=(0, 2))
    if whole.sum() < 3 or not width:
        return found
    centred = vectors[:, whole] - vectors[:, whole].mean(axis=1, keepdims=True)
    _, sizes, axes = np.linalg.svd(centred, full_matrices=False)
    kept, place = min(2, width), names.index(anchor) if anchor in names else -1
    varies = np.where(sizes[:, :kept] > _FLAT * np.sqrt(whole.sum()), 1, np.nan)
    axes = axes[:, :kept] * (np.where(axes[:, :kept, place] < 0, -1, 1) * varies)[..., None]
    found.loadings[:, :kept] = axes
    found.scores[:, whole] = centred @ found.loadings.transpose(0, 2, 1)
    found.explained[:, :kept] = (sizes[:, :kept] * varies) ** 2 / (sizes**2).sum(1, keepdims=True)
    return found


def position_importance(vectors: np.ndarray, shuffles: int, seed: int) -> np.ndarray:
    """(shuffles, positions), from one layer's (sentences, positions).

    1 - Spearman between a sentence's vector and the same with one position taken from another
    sentence, averaged over the sentences.
    """
    vectors, random = vectors[np.isfinite(vectors).all(axis=1)], np.random.default_rng(seed)
    importance = np.full((shuffles, vectors.shape[1]), np.nan)
    if min(vectors.shape) < 2:
        return importance
    ranks = unit_ranks(vectors)
    for shuffle, position in np.ndindex(importance.shape):
        changed = vectors.copy()
        changed[:, position] = random.permutation(vectors[:, position])
        importance[shuffle, position] = 1 - (ranks * unit_ranks(changed)).sum(axis=1).mean()
    return importance
