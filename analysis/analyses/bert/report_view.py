"""The cached depths, at the layer and words that the report shows of BERT."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.bert.views import sentence_sets
from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.models.transformer.depth_table import DepthTable, every_stop, prefixes_at
from syntrace.analysis.models.transformer.probes import Probes
from syntrace.analysis.models.transformer.quantities import Geometry
from syntrace.analysis.plots.drawing import brief
from syntrace.analysis.stimuli.conditions import conditions_of
from syntrace.analysis.study.store import ResultStore


@dataclass(frozen=True)
class BertView:
    table: DepthTable
    geometry: Geometry
    roles: list[str]  # all, in order
    stops: list[str]
    conditions: dict[str, np.ndarray]
    sets: np.ndarray
    layer: int
    where: str  # the layer, in words


def bert_view(store: ResultStore, study: MeasuresStudy, probes: Probes) -> BertView | str:
    """Or else why there is none."""
    roles, geometry = list(study.items.role_names), study.bert.geometry(probes.card.scheme)
    if absent := [role for role in geometry.roles if role not in roles]:
        return f"no item has {', '.join(absent)}. Choose other axes in the Trajectories panel."
    first = max(map(roles.index, geometry.roles))
    stops = roles[first : max(first, roles.index("MV")) + 1 if "MV" in roles else None]
    items = [item for item in study.items.analysed() if item.roles]
    prefixes = prefixes_at(items, every_stop(roles[first:]))
    known = study.bert_source.cached(store.cache).read(prefixes)
    if len(known) < len(prefixes):
        return "BERT has yet to read these sentences. Open the BERT workspace, and let it."
    # The layer in view is not saved, so the study's measures stand for the user's choice.
    count = len(probes.maps)
    used = Counter((m.layer, m.neighbours) for m in study.depth_measures if m.layer < count)
    layer, neighbours = max(used, key=used.__getitem__, default=(probes.card.best_layer, 0))
    table = DepthTable(items, count, {words: d.astype(float) for words, d in known.items()})
    where = f"layer {layer}" + f" ± {neighbours}" * bool(neighbours)
    conditions = conditions_of(
        *([i.condition for i in own] for own in (items, study.items.analysed()))
    )
    table, sets = table.smoothed(neighbours), sentence_sets(study, table)
    return BertView(table, geometry, roles, stops, conditions, sets, layer, where)


def heard_axis(view: BertView) -> dict[str, object]:
    labels = [brief(stop, 8) for stop in view.stops]
    return {"xticks": range(len(labels)), "xticklabels": labels, "xlabel": "Heard up to"}
