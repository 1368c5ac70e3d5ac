"""Traces and decoding for a script, and for a saved figure."""

from pydantic import NonNegativeInt

from syntrace.analysis.analyses.lstm.inputs import items_of
from syntrace.analysis.analyses.units.inputs import set_of, transformer_of
from syntrace.analysis.analyses.units.names import named_units
from syntrace.analysis.analyses.units.state import UnitsStudy
from syntrace.analysis.analyses.watching import layers, traces
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.frames import Parts, rows_table
from syntrace.analysis.study.snapshot import Snapshot


def traces_tables(
    snapshot: Snapshot[UnitsStudy], *, units: list[str], set: str = "", sentence: str = ""
) -> Parts:
    if set and sentence:
        raise InputError("Give a set or a sentence, but not both.")
    rows = traces.watched_rows(_watched(snapshot, "", units, set, sentence))
    return {"traces": rows_table(traces.COLUMNS, rows)}


def layer_tables(snapshot: Snapshot[UnitsStudy], *, set: str = "") -> Parts:
    return {"layers": rows_table(layers.COLUMNS, _decoded(snapshot, "", set).rows)}


def traces_figure(
    snapshot: Snapshot,
    *,
    model: str,
    units: list[str],
    task: str,
    sentence: str,
    word: NonNegativeInt,
    incongruent: bool,
) -> Plot:
    if word >= len((found := _watched(snapshot, model, units, task, sentence)).words):
        raise InputError("The sentences no longer have that word.")
    kept = snapshot.study.agreement.of(task).aligned.incongruent
    return traces.watched_plot(found, word, kept if task and incongruent and kept.items else None)


def layers_figure(
    snapshot: Snapshot, *, model: str, task: str, layer: NonNegativeInt | None
) -> Plot:
    if (layer or 0) >= len((found := _decoded(snapshot, model, task)).auc):
        raise InputError(f"{model} has no layer {layer}.")
    return layers.layers_plot(found, layer)


def _watched(
    snapshot: Snapshot, title: str, names: list[str], task: str, sentence: str
) -> traces.Watched:
    study, progress = snapshot.study, snapshot.progress
    model = transformer_of(study, title).source.open(progress)
    units = named_units(model, names)
    if sentence:
        return traces.watch_sentence(model, sentence, units, progress)
    return traces.watch_set(model, items_of(study, task or set_of(study)), units, progress)


def _decoded(snapshot: Snapshot, title: str, task: str) -> layers.LayerDecoding:
    study, progress = snapshot.study, snapshot.progress
    own, items = transformer_of(study, title), items_of(study, task or set_of(study))
    return layers.decode_layers(own.source.open(progress), items, snapshot.threads, progress)
