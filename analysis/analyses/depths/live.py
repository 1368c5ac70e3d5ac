"""The depths and what is computed from them, as tables for a script."""

from pydantic import NonNegativeInt, PositiveInt

from syntrace.analysis.analyses.bert.constraints import item_inputs
from syntrace.analysis.analyses.bert.state import BertStudy
from syntrace.analysis.analyses.depths import results
from syntrace.analysis.analyses.depths.view import script_view
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.transformer.depths import DEPTH_COLUMNS, depth_rows
from syntrace.analysis.study.analysis import Live
from syntrace.analysis.study.frames import Parts, long_table, rows_table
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
    view = script_view(snapshot, 0, neighbours)
    table, roles = view.table, view.roles
    depths = long_table(
        {"heard": roles, "layer": range(table.layers), "id": view.items.ids, "word": roles},
        condition=[[sentence.condition] for sentence in table.sentences],
        depth=[table.of_roles(roles, heard) for heard in roles],
    )
    return {"depths": depths.dropna(subset="depth", ignore_index=True)}


def _landmarks(snapshot: Snapshot, *, layer: int, neighbours: NonNegativeInt = 0) -> Parts:
    view = script_view(snapshot, layer, neighbours)
    _check_roles(snapshot, *view.geometry.roles)
    found, labels = results.landmarks(view), [each.condition for each in view.table.sentences]
    axes = {"reading": list(found.means), "heard": found.stops, "id": view.items.ids}
    distances = long_table(axes, condition=labels, distance=found.distances, change=found.changes)
    return {"distances": distances, "tests": rows_table(results.LandmarkTest._fields, found.tests)}


def _components(
    snapshot: Snapshot,
    *,
    heard: str,
    layer: int,
    neighbours: NonNegativeInt = 0,
    shuffles: PositiveInt = results.IMPORTANCE_SHUFFLES,
    seed: NonNegativeInt = 0,
) -> Parts:
    _check_roles(snapshot, heard)
    view, both = script_view(snapshot, layer, neighbours, heard), {"component": (1, 2)}
    found = results.depth_components(view)
    importance = found.importance(shuffles, seed)
    return {
        "scores": long_table({"id": view.items.ids, **both}, score=found.scores),
        "loadings": long_table({**both, "word": found.words}, loading=found.loadings),
        "explained": long_table(both, share=found.explained),
        "importance": long_table({"word": found.words}, importance=importance),
    }


def _check_roles(snapshot: Snapshot, *needed: str) -> None:
    if lacking := [role for role in needed if role not in snapshot.study.items.role_names]:
        raise InputError(f"No item has the role {lacking[0]}. Give it to a word, or use another.")


def _model_inputs(study: BertStudy) -> dict[str, str]:
    return {"the model": study.bert_source.probes().digest}


def depth_inputs(study: BertStudy) -> dict[str, str]:
    return _model_inputs(study) | item_inputs(study)


MODEL = ("model", "probes")
LIVE = {
    "word by word": Live(_word_by_word, MODEL, _model_inputs),
    "depths": Live(_depths, MODEL, depth_inputs),
    "landmarks": Live(
        _landmarks, (*MODEL, "bert", "trajectory", "metric", "propose_sets"), depth_inputs
    ),
    "components": Live(_components, MODEL, depth_inputs),
}
