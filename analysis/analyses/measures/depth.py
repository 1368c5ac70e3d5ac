"""BERT's parse depths at a named word, or a quantity made from them, as a measure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.io.files import digest
from syntrace.analysis.models.known_models import with_edition
from syntrace.analysis.models.transformer.depth_table import (
    DepthTable,
    layer_name,
    prefix,
    prefixes_at,
)
from syntrace.analysis.models.transformer.quantities import (
    COMPONENTS,
    OF_A_READING,
    OF_A_WORD,
    ON_THE_AXES,
    USUAL_AXES,
    VECTORS,
    Geometry,
    Kind,
    Metric,
    Quantity,
)
from syntrace.analysis.models.transformer.source import BertSource
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.measure import Measure

DESCRIPTIONS: dict[Kind, str] = {
    "vector": "the depths of all its words",
    "roles": "the depths of its words that have a role",
    "trajectory": "the depths of the trajectory's three words",
    "word": "the depth of {}",
    "change": "the depth of {}, less what it was one word earlier",
    "shift": "the depth of {}, less what it was when that word was heard",
    "distance": "the distance from the trajectory's point to the {} landmark",
    "movement": "the distance to the {} landmark, less what it was one word earlier",
    "mismatch": "the cosine distance between its depths and those of the {} reading",
    "first component": "the first principal component of the depth vectors",
    "second component": "the second principal component of the depth vectors",
}


class DepthMeasure(Settings, frozen=True):
    kind: Kind = setting("vector", "Kind", "What is computed from the depths.")
    heard: str = setting("MV", "Heard up to", "The role of the last word that BERT is given.")
    word: str = setting("", "Word", "The role whose depth is taken, for a single word.")
    reading: str = setting("", "Reading", "For a landmark distance or a mismatch.")
    layer: int = setting(0, "Layer", "0 is the embedding.", ge=0, le=1000)
    neighbours: int = setting(0, "Neighbours", "Layers averaged in on each side.", ge=0, le=1000)
    # Its own, so that turning to other axes in a plot changes no measure.
    axes: tuple[str, str, str] = setting(USUAL_AXES, "Axes", "The roles of the trajectory's point.")
    metric: Metric = setting("cosine", "Distance", "To a landmark.")

    def within(self, geometry: Geometry) -> Geometry:
        return replace(geometry, roles=self.axes, metric=self.metric)

    @property
    def quantity(self) -> Quantity:
        return Quantity(self.kind, self.reading if self.kind in OF_A_READING else self.word)

    @property
    def meaning(self) -> str:
        return DESCRIPTIONS[self.kind].format(self.quantity.of)

    @property
    def layers(self) -> str:
        return layer_name(self.layer, self.neighbours)

    @property
    def name(self) -> str:
        link = "to" if self.kind in ("vector", "roles") else "at"
        unusual = [] if self.axes == USUAL_AXES else [*self.axes]
        if self.metric != "cosine":
            unusual.append(self.metric)
        space = f" ({', '.join(unusual)})" if unusual else ""
        return f"{self.quantity.name}{space} {link} {self.heard}, {self.layers}"


@dataclass(frozen=True)
class DepthRequest:
    items: Sequence[Item]
    source: BertSource
    geometry: Geometry
    cache: Path
    item_digests: dict[str, str]
    columns: list[str]  # what each value is
    blanks: int  # items that it is undefined for

    @cached_property
    def edition(self) -> str:
        """Found only when asked for, since that may read the whole model."""
        return self.source.known(self.cache).edition()

    @property
    def inputs(self) -> dict[str, str]:
        """Digests of just what the measure depends on."""
        model = with_edition(self.source.probes().digest, self.edition)
        return {"the model": model, **self.item_digests}


def request_depths(
    measure: DepthMeasure,
    items: Sequence[Item],
    source: BertSource,
    geometry: Geometry,
    cache: Path,
) -> DepthRequest:
    """Refuse a measure that these items cannot give, before BERT has read any."""
    probes, kind, heard = source.probes(), measure.kind, measure.heard
    geometry = measure.within(geometry)
    probes.check_layer(measure.layer)
    items, stops = sorted(items, key=lambda item: item.id), measure.quantity.stops(heard)
    # Which items have a value does not depend on the depths, so any will do.
    random = np.random.default_rng(0)
    trial = DepthTable(items, 1, {w: random.random((1, len(w))) for w in prefixes_at(items, stops)})
    values = (
        measure.quantity.at(heard, trial, geometry)[0].reshape(len(items), -1)
        if items
        else np.empty((0, 0))
    )
    filled = np.isfinite(values).all(axis=1) & bool(values.size)
    if not filled.any():
        raise InputError(_why_blank(measure, geometry, bool(trial.lengths(heard))))
    if kind in VECTORS and values.shape[1] < 2:
        raise InputError(
            f"A vector needs two words or more up to {heard}. Use a single word's depth."
        )
    roles = {"roles": trial.usual_roles(heard), "trajectory": geometry.roles}.get(kind)
    words = roles or [f"word {at + 1}" for at in range(values.shape[1])]
    columns = [f"{word} depth" for word in words] if kind in VECTORS else [measure.name]
    digests = _item_digests(measure, trial, geometry)
    return DepthRequest(items, source, geometry, cache, digests, columns, int((~filled).sum()))


def _item_digests(measure: DepthMeasure, table: DepthTable, geometry: Geometry) -> dict[str, str]:
    kind, heard, items = measure.kind, measure.heard, table.sentences
    roles: Sequence[str] = [measure.word] if kind in OF_A_WORD else []
    if kind == "roles" or kind in COMPONENTS:
        roles = table.usual_roles(heard)
    elif kind in ON_THE_AXES:
        roles = geometry.roles
    read = [(i.id, prefix(i, heard), [i.roles.get(role) for role in roles]) for i in items]
    digests = {"the sentences": digest(read)}
    if kind in OF_A_READING:
        reading = geometry.reading(measure.reading)
        trees = [reading.depths(item.words, item.roles, geometry.scheme) for item in items]
        digests["the reading"] = digest([trees, "" if kind == "mismatch" else geometry.metric])
    return digests


def _why_blank(measure: DepthMeasure, geometry: Geometry, has_role: bool) -> str:
    before = "before" if measure.kind in ("change", "movement") else "at or before"
    needed, of_reading = "", measure.kind in OF_A_READING
    if measure.kind in OF_A_WORD:
        needed = f"{measure.word} {before} "
    elif has_role and measure.kind in COMPONENTS:
        return f"Components need three items or more, and two words up to {measure.heard}."
    elif has_role and measure.kind == "mismatch":
        needed = f"two words of the {measure.reading} reading {before} "
    elif has_role:
        placed = f", all in the {measure.reading} reading," if of_reading else ""
        needed = f"{', '.join(geometry.roles)}{placed} {before} "
    advice = "Check the reading in the Readings panel. " if of_reading else ""
    return (
        f"No analysed item has {needed}a word with the role {measure.heard}. "
        f"{advice}Give the words their roles in the Stimuli panel."
    )


def compute_measure(
    measure: DepthMeasure, request: DepthRequest, threads: int, progress: Progress
) -> Measure:
    stops = measure.quantity.stops(measure.heard)
    table = request.source.table(request.items, stops, request.cache, threads, progress)
    request.source.known(request.cache).confirm(request.edition)
    values = measure.quantity.at(
        measure.heard, table.smoothed(measure.neighbours), request.geometry
    )
    return Measure(measure.name, [item.id for item in request.items], values[measure.layer])


def _methods(measure: DepthMeasure) -> str:
    layers = f"{measure.layers}, averaged," if measure.neighbours else measure.layers
    text = (
        f"Each sentence was cut after {measure.heard} and encoded on its own, and a structural "
        f"probe on {layers} gave {measure.meaning}."
    )
    if measure.kind in ON_THE_AXES:
        text += f" The point's words were {', '.join(measure.axes)}."
    if measure.kind in ("distance", "movement"):
        text += f" The distance was {measure.metric}."
    return text


DEPTH = Step("depth", 1, Measure, one_by_one(compute_measure), _methods, title="BERT measure")
