"""What the BERT panels compute as you look."""

import pandas as pd
from pydantic import NonNegativeInt, PositiveInt

from syntrace.analysis.analyses.bert.constraints import item_constraints
from syntrace.analysis.analyses.bert.correlations import (
    COLUMNS,
    compare,
    comparison_rows,
    variables_of,
)
from syntrace.analysis.analyses.bert.landmarks import LandmarkTest, measure_landmarks
from syntrace.analysis.analyses.bert.state import BertStudy
from syntrace.analysis.analyses.bert.views import correlated_stops, sentence_sets
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.files import digest, stamp_of, stamped_digest
from syntrace.analysis.models.transformer.depth_table import DepthTable, every_stop
from syntrace.analysis.models.transformer.depths import DEPTH_COLUMNS, depth_rows
from syntrace.analysis.models.transformer.quantities import (
    USUAL_AXES,
    Geometry,
    components,
    position_importance,
    scalar_quantities,
)
from syntrace.analysis.stimuli.conditions import conditions_of
from syntrace.analysis.study.frames import Parts, long_table, rows_table
from syntrace.analysis.study.live import Live
from syntrace.analysis.study.snapshot import Snapshot


def _word_by_word(snapshot: Snapshot, *, sentence: str) -> Parts:
    if not (words := tuple(sentence.split())):
        raise InputError("The sentence is empty. Give at least one word.")
    reader = snapshot.study.bert_source.reader(snapshot.progress)
    reader.encoder.use_threads(snapshot.threads)
    [depths] = reader.unfold({"The sentence": words}, snapshot.progress).values()
    table = rows_table(DEPTH_COLUMNS, depth_rows("", words, depths)).drop(columns="id")
    return {"depths": table.rename(columns={"heard": "words_heard"})}  # elsewhere it is a role


def _depths(snapshot: Snapshot, *, neighbours: NonNegativeInt = 0) -> Parts:
    table, roles = _table(snapshot).smoothed(neighbours), snapshot.study.items.role_names
    axes = {"heard": roles, "layer": range(table.layers), "id": _ids(table), "word": roles}
    depths = long_table(
        axes,
        condition=[[sentence.condition] for sentence in table.sentences],
        depth=[table.of_roles(roles, heard) for heard in roles],
    )
    return {"depths": depths.dropna(subset="depth", ignore_index=True)}


def _landmarks(snapshot: Snapshot, *, layer: int, neighbours: NonNegativeInt = 0) -> Parts:
    table, geometry = _table(snapshot, layer).smoothed(neighbours), _geometry(snapshot.study)
    roles, sets = _roles(snapshot, *geometry.roles), sentence_sets(snapshot.study, table)
    labels = [sentence.condition for sentence in table.sentences]
    found = measure_landmarks(table, geometry, roles, layer, conditions_of(labels), sets)
    names = [reading.name for reading in geometry.readings]
    axes = {"reading": names, "heard": found.stops, "id": _ids(table)}
    return {
        "distances": long_table(
            axes, condition=labels, distance=found.distances, change=found.changes
        ),
        "tests": rows_table(LandmarkTest._fields, found.tests),
    }


def _components(
    snapshot: Snapshot,
    *,
    heard: str,
    layer: int,
    neighbours: NonNegativeInt = 0,
    shuffles: PositiveInt = 100,
    seed: NonNegativeInt = 0,
) -> Parts:
    _roles(snapshot, heard)
    table, both = _table(snapshot, layer).smoothed(neighbours), {"component": (1, 2)}
    vectors, words = table.vectors(heard)
    found = components(vectors[[layer]], words, USUAL_AXES[-1])
    importance = position_importance(vectors[layer], shuffles, seed).mean(axis=0)
    return {
        "scores": long_table({"id": _ids(table), **both}, score=found.scores[0]),
        "loadings": long_table({**both, "word": words}, loading=found.loadings[0]),
        "explained": long_table(both, share=found.explained[0]),
        "importance": long_table({"word": words}, importance=importance),
    }


def _correlations(snapshot: Snapshot, *, measure: str, neighbours: NonNegativeInt = 0) -> Parts:
    study, table, geometry = snapshot.study, _table(snapshot), _geometry(snapshot.study)
    word, roles = geometry.roles[-1], study.items.role_names
    variables = variables_of(study, table, geometry)
    quantities = {quantity.name: quantity for quantity in scalar_quantities(word, geometry)}
    if measure not in (known := [*quantities, *variables]):
        raise InputError(f'There is no "{measure}". Choose among {listed(known, len(known))}.')
    compared = compare(
        quantities.get(measure, measure),
        correlated_stops(roles, word),
        table.smoothed(neighbours),
        geometry,
        variables,
        sentence_sets(study, table),
        study.bert.correlation,
        snapshot.progress,
    )
    return {"correlations": rows_table(COLUMNS, comparison_rows(compared))}


def _constraints(snapshot: Snapshot) -> Parts:
    study, rows = snapshot.study, item_constraints(snapshot.study)
    names, ids = study.bert.constraint_names(study.items.role_names), [row.id for row in rows]
    return {"values": pd.DataFrame([row.values for row in rows], pd.Index(ids, name="id"), names)}


def _table(snapshot: Snapshot, layer: int = 0) -> DepthTable:
    items, source = snapshot.study.items, snapshot.study.bert_source
    if not 0 <= layer < (layers := len(source.probes().maps)):
        raise InputError(f"There is no layer {layer}. Choose from 0 to {layers - 1}.")
    if not (sentences := [item for item in items.analysed() if item.roles]):
        raise InputError("No analysed item has roles. Give the words their roles.")
    stops, cache = every_stop(items.role_names), snapshot.folder.results.cache
    return source.table(sentences, stops, cache, snapshot.threads, snapshot.progress)


def _roles(snapshot: Snapshot, *needed: str) -> tuple[str, ...]:
    roles = snapshot.study.items.role_names
    if lacking := [role for role in needed if role not in roles]:
        raise InputError(f"No item has the role {lacking[0]}. Give it to a word, or use another.")
    return roles


def _geometry(study: BertStudy) -> Geometry:
    return study.bert.geometry(study.bert_source.probes().card.scheme)


def _ids(table: DepthTable) -> list[str]:
    return [sentence.id for sentence in table.sentences]


def item_inputs(study: BertStudy) -> dict[str, str]:
    counts = study.bert.counts and stamped_digest(stamp_of(study.bert.counts))
    return {"the stimuli": digest(study.items.to_tsv()), "the corpus counts": counts or "bundled"}


def _model_inputs(study: BertStudy) -> dict[str, str]:
    return {"the model": study.bert_source.probes().digest}


def _inputs(study: BertStudy) -> dict[str, str]:
    return _model_inputs(study) | item_inputs(study)


_MODEL = ("model", "probes")
LIVE_BERT = {
    "word by word": Live(_word_by_word, _MODEL, _model_inputs),
    "depths": Live(_depths, _MODEL, _inputs),
    "landmarks": Live(
        _landmarks, (*_MODEL, "bert", "trajectory", "metric", "propose_sets"), _inputs
    ),
    "components": Live(_components, _MODEL, _inputs),
    "correlations": Live(
        _correlations,
        (
            *_MODEL,
            "bert",
            "correlation",
            "constraints",
            "depth_measures",
            "propose_sets",
            "real_values",
        ),
        _inputs,
    ),
    "constraints": Live(_constraints, ("bert", "constraints"), item_inputs),
}
