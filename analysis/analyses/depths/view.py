"""The items' depths at one layer and word, which a panel, a script and the report each choose."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.transformer.depth_table import (
    DepthTable,
    every_stop,
    layer_name,
    layers_around,
    prefixes_at,
)
from syntrace.analysis.models.transformer.quantities import Geometry, Quantity
from syntrace.analysis.plots.items import ItemMarks
from syntrace.analysis.stats.condition_tests import Summary, summarise
from syntrace.analysis.stats.correlation import median
from syntrace.analysis.stats.fitting import numbered
from syntrace.analysis.stimuli.conditions import conditions_of
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.store import ResultStore


@dataclass(frozen=True, eq=False)
class DepthView:
    """Depths are in links from the root, and NaN where a role is missing or still to come."""

    study: MeasuresStudy
    unaveraged: DepthTable
    layer: int
    neighbours: int
    heard: str  # the role of the last word heard
    selected: str | None = None  # an item's id
    condition_order: Sequence[str] = ()

    @cached_property
    def table(self) -> DepthTable:
        return self.unaveraged.smoothed(self.neighbours)

    @cached_property
    def geometry(self) -> Geometry:
        return self.study.geometry

    @cached_property
    def items(self) -> ItemMarks:
        sentences = self.unaveraged.sentences
        conditions = conditions_of([each.condition for each in sentences], self.condition_order)
        return ItemMarks([each.id for each in sentences], conditions, self.selected)

    @cached_property
    def sets(self) -> np.ndarray:
        """(sentences,) the number of each one's set."""
        sets = self.study.sets
        return numbered([sets[item] for item in self.items.ids])

    @property
    def roles(self) -> list[str]:
        return list(self.study.items.role_names)

    @property
    def place(self) -> dict[str, Any]:
        """What a figure saves of it."""
        return {"layer": int(self.layer), "neighbours": self.neighbours, "heard": self.heard}

    @property
    def where(self) -> str:
        return layer_name(self.layer, self.neighbours)

    @property
    def stops(self) -> list[str]:
        """Those of the trajectories, which start at the last of their axes."""
        return self.stops_from(max(self.geometry.roles, key=self.roles.index))

    def stops_from(self, first: str) -> list[str]:
        """The roles up to the main verb, or to the word heard if that is later."""
        ends = [self.roles.index(role) for role in (first, "MV", self.heard) if role in self.roles]
        return self.roles[ends[0] : max(ends) + 1]

    def over(self, stops: Sequence[str], quantity: Quantity) -> np.ndarray:
        """(sentences, stops)."""
        return np.column_stack(
            [quantity.at(s, self.table, self.geometry)[self.layer] for s in stops]
        )

    def means(self, values: np.ndarray) -> dict[str, list[Summary]]:
        """Of (sentences, places), by condition and place, over the sets."""
        return {
            name: [summarise(own, self.sets[rows]) for own in values[rows].T]
            for name, rows in self.items.conditions.items()
        }

    def reading_depths(self, roles: Sequence[str]) -> dict[str, np.ndarray]:
        """By reading, (roles,) the median over the items."""
        names = (reading.name for reading in self.geometry.readings)
        return {name: median(self.geometry.landmarks(self.table, name, roles)) for name in names}

    def rows(self, values: Iterable[Iterable[Any]]) -> list[list[Any]]:
        """Each sentence's id and condition, and then its values."""
        return [
            [s.id, s.condition, *own] for s, own in zip(self.table.sentences, values, strict=True)
        ]

    def long_rows(self, stops: Sequence[str], values: np.ndarray) -> list[list[Any]]:
        """The same for each sentence and stop, from (sentences, stops, values)."""
        return [
            [item, condition, stop, *own]
            for item, condition, *by_stop in self.rows(values)
            for stop, own in zip(stops, by_stop, strict=True)
        ]


def layers_in_view(count: int, layer: int, neighbours: int) -> tuple[range, str]:
    """Those of a model's layers that are averaged, and their name."""
    layers = layers_around(count, layer, neighbours)
    return layers, f"layers {layers[0]}–{layers[-1]}" if neighbours else f"layer {layer}"


def script_view(snapshot: Snapshot, layer: int, neighbours: int, heard: str = "") -> DepthView:
    """BERT reads what it has yet to."""
    items, source = snapshot.study.items, snapshot.study.bert_source
    if not 0 <= layer < (layers := len(source.probes().maps)):
        raise InputError(f"There is no layer {layer}. Choose from 0 to {layers - 1}.")
    if not (sentences := [item for item in items.analysed() if item.roles]):
        raise InputError("No analysed item has roles. Give the words their roles.")
    stops, cache = every_stop(items.role_names), snapshot.folder.results.cache
    table = source.table(sentences, stops, cache, snapshot.threads, snapshot.progress)
    return DepthView(snapshot.study, table, layer, neighbours, heard)


def report_view(store: ResultStore, study: MeasuresStudy) -> DepthView | str:
    """From the study's cache, so no model is loaded. Or else why there is none, if that matters."""
    analysed, roles = study.items.analysed(), list(study.items.role_names)
    if not (items := [item for item in analysed if item.roles]):
        return ""
    probes, axes, matters = study.bert_source.probes(), study.bert.trajectory, study.depth_measures
    if absent := ", ".join(role for role in axes if role not in roles):
        return (
            f"no item has {absent}. Choose other axes in the Trajectories panel." if matters else ""
        )
    later = roles[max(map(roles.index, axes)) :]
    prefixes = prefixes_at(items, every_stop(later))
    known = study.bert_source.cached(store.cache).read(prefixes)
    if not known or len(known) < len(prefixes):
        unread = "BERT has yet to read these sentences. Open the BERT workspace, and let it."
        return unread if matters else ""
    # The layer in view is not saved, so the study's measures stand for the user's choice.
    count = len(probes.maps)
    used = Counter((m.layer, m.neighbours) for m in study.depth_measures if m.layer < count)
    layer, neighbours = max(used, key=used.__getitem__, default=(probes.card.best_layer, 0))
    table = DepthTable(items, count, {words: d.astype(float) for words, d in known.items()})
    heard = max(later[0], "MV", key=roles.index) if "MV" in roles else roles[-1]
    return DepthView(study, table, layer, neighbours, heard, None, [i.condition for i in analysed])
