"""The weights out of a unit to the verbs, and into its gates from other units."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.lstm.network import Network

OUTLIER_Z = 3.0
# Of the spread of all the verbs' weights. It keeps a unit whose weights are all but zero, or a
# list of one verb, from a huge separation.
_LEAST_SPREAD = 0.1


@dataclass(frozen=True, eq=False)
class VerbWeights:
    units: np.ndarray  # the last layer's: no others reach the output
    singular_verbs: tuple[str, ...]
    plural_verbs: tuple[str, ...]
    singular: np.ndarray  # (units, singular verbs)
    plural: np.ndarray  # (units, plural verbs)
    separation: np.ndarray  # (units,) plural less singular mean, in pooled standard deviations
    unknown_verbs: tuple[str, ...]  # left out

    @property
    def ranking(self) -> list[int]:
        """The units, those that separate the two numbers best first."""
        return self.units[np.argsort(-np.abs(self.separation), kind="stable")].tolist()

    def of(self, unit: int) -> tuple[np.ndarray, np.ndarray]:
        """Its weights to the singular and to the plural verbs."""
        if unit not in self.units:
            raise InputError(
                f"Unit {unit} has no weights to the verbs. Choose a unit of the last layer, "
                f"from {self.units[0]} to {self.units[-1]}."
            )
        return self.singular[unit - self.units[0]], self.plural[unit - self.units[0]]


@dataclass(frozen=True, eq=False)
class GateWeights:
    """Rows follow `activity.GATES`."""

    unit: int
    senders: np.ndarray  # the layer below, if any, then the unit's own layer
    weights: np.ndarray  # (4, senders)
    scaled: np.ndarray  # times each sender's peak activity
    z: np.ndarray  # of `scaled`, within each gate

    @property
    def outliers(self) -> list[list[int]]:
        """For each gate, the senders beyond 3 standard deviations, the furthest first."""
        orders = np.argsort(-np.abs(self.z), axis=1, kind="stable")
        counts = (np.abs(self.z) > OUTLIER_Z).sum(axis=1)
        return [self.senders[order[:n]].tolist() for order, n in zip(orders, counts, strict=True)]


def verb_weights(network: Network, singular: Iterable[str], plural: Iterable[str]) -> VerbWeights:
    given = [tuple(dict.fromkeys(verbs)) for verbs in (singular, plural)]
    known = [tuple(filter(network.knows, verbs)) for verbs in given]
    for number, verbs in zip(("singular", "plural"), known, strict=True):
        if not verbs:
            raise InputError(
                f"There is no {number} verb that {network.name} knows. Choose items with both."
            )
    one, many = (network.output_weights[network.ids(v)].T.astype(np.float64) for v in known)
    least = _LEAST_SPREAD * np.hstack([one, many]).std()
    pooled = np.maximum(np.sqrt((one.var(axis=1) + many.var(axis=1)) / 2), least)
    units = np.array(network.layer_units(len(network.layers)))
    separation = _ratio(many.mean(axis=1) - one.mean(axis=1), pooled)
    unknown = network.unknown(given[0] + given[1])
    return VerbWeights(units, known[0], known[1], one, many, separation, unknown)


def peak_activity(hidden: np.ndarray) -> np.ndarray:
    """(units,) the largest size of each of (sentences, words, units) hidden states."""
    highest = np.fmax.reduce(hidden, axis=(0, 1), initial=0)
    return np.maximum(highest, -np.fmin.reduce(hidden, axis=(0, 1), initial=0))


def gate_weights(network: Network, unit: int, peaks: np.ndarray) -> GateWeights:
    """`peaks` is the (units,) `peak_activity` of all units."""
    number, within = network.unit_place(unit)
    layer = network.layers[number - 1]
    rows = slice(within - 1, None, layer.width)
    senders, weights = list(network.layer_units(number)), layer.w_hh[rows]
    if number > 1:  # the first layer's other input is the embedding, which has no units
        senders = [*network.layer_units(number - 1), *senders]
        weights = np.hstack([layer.w_ih[rows], weights])
    scaled = weights.astype(np.float64) * peaks[np.array(senders) - 1]
    z = _ratio(scaled - scaled.mean(axis=1, keepdims=True), scaled.std(axis=1, keepdims=True))
    return GateWeights(unit, np.array(senders), weights, scaled, z)


def _ratio(values: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.divide(values, spread, out=np.zeros_like(values), where=spread > 0)
