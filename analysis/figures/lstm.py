"""The plots of the LSTM. Those that no study stores are computed from the network as it is now."""

from typing import Literal

from pydantic import NonNegativeInt

from syntrace.analysis.analyses.activity import plots as activity_plots
from syntrace.analysis.analyses.activity.live import read_sentence, sentence_runs, set_traces
from syntrace.analysis.analyses.agreement.plots import curve_plot, random_groups_plot, sweep_plot
from syntrace.analysis.analyses.agreement.steps import CURVE, RANDOM_GROUPS, SWEEP
from syntrace.analysis.analyses.connections.live import set_gate_weights, set_verb_weights
from syntrace.analysis.analyses.connections.plots import gates_plot, separation_plot, verbs_plot
from syntrace.analysis.analyses.decoding.live import decode
from syntrace.analysis.analyses.decoding.plots import course_plot, pairs_plot
from syntrace.analysis.analyses.lstm.inputs import items_of
from syntrace.analysis.analyses.tree_depth.plots import folds_plot, weights_plot
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.figures.current import current_result
from syntrace.analysis.models.language_model import Unit, numbered_units
from syntrace.analysis.models.lstm.activity import Signal
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def sweep(snapshot: Snapshot, *, task: str) -> Plot:
    swept = current_result(snapshot, SWEEP)
    _check_set(task, [each.task for each in swept.conditions])
    return sweep_plot(swept, task)


def curve(snapshot: Snapshot, *, task: str) -> Plot:
    found = current_result(snapshot, CURVE)
    _check_set(task, [each.task for each in found.conditions])
    return curve_plot(found, task)


def random_groups(snapshot: Snapshot) -> Plot:
    return random_groups_plot(current_result(snapshot, RANDOM_GROUPS))


def depth_regression(snapshot: Snapshot, *, weights: bool) -> Plot:
    fit = current_result(snapshot, SYNTAX)
    return weights_plot(fit) if weights else folds_plot(fit)


def prediction(snapshot: Snapshot, *, words: list[str], after: NonNegativeInt | None) -> Plot:
    """Each word's surprisal, or the words that are expected after one."""
    if (after or 0) >= len(words):
        raise InputError("The sentence has no such word.")
    reading = read_sentence(snapshot.study.lstm, words, snapshot.progress)
    if after is None:
        return activity_plots.surprisal_plot(reading)
    return activity_plots.expected_plot(reading, after)


def traces(
    snapshot: Snapshot, *, task: str, units: list[int], signals: list[Signal], incongruent: bool
) -> Plot:
    if not (units and signals):
        raise InputError("It names no unit or no signal.")
    found = set_traces(snapshot.study.lstm, items_of(snapshot.study, task), snapshot.progress)
    items = found.items
    if incongruent and items.incongruent.items:
        items = items.incongruent
    run: Literal["both", "intact"] = "both" if found.off else "intact"
    columns = [activity_plots.Column(unit, run) for unit in _units(snapshot, units)]
    title = f"{task}, mean ± SD of {len(items.items):,} items"
    return activity_plots.traces_plot(title, found, columns, signals, items)


def sentence_traces(
    snapshot: Snapshot, *, sentence: str, units: list[int], signals: list[Signal]
) -> Plot:
    if not (_units(snapshot, units) and signals):
        raise InputError("It names no unit or no signal.")
    runs = sentence_runs(snapshot.study.lstm, sentence, snapshot.progress)
    return activity_plots.sentence_plot(runs, units, signals)


def decoding(
    snapshot: Snapshot,
    *,
    task: str,
    signal: Literal["cell", "hidden"],
    units: list[int],
    word: NonNegativeInt,
    pairs_of: str | None,
) -> Plot:
    """Trained at that word, or else between every pair of words for the named units."""
    threads, progress, chosen = snapshot.threads, snapshot.progress, _units(snapshot, units)
    model = snapshot.study.lstm.source.open(progress)
    found = decode(model, items_of(snapshot.study, task), signal, threads, progress)
    maps = found.maps(chosen, found.without(chosen, threads, progress))
    if word >= len(found.words) or pairs_of not in (None, *maps):
        raise InputError(
            f"The sentences of {task} no longer have that word, or the LSTM that unit."
        )
    if pairs_of:
        return pairs_plot(pairs_of, found.words, maps[pairs_of], word)
    return course_plot(f"{task}: number decoded, trained at word {word + 1}", found, maps, word)


def connections(
    snapshot: Snapshot, *, task: str, unit: int, part: Literal["separation", "verbs", "gates"]
) -> Plot:
    _units(snapshot, [unit])
    source, items = snapshot.study.lstm.source, items_of(snapshot.study, task)
    if part == "gates":
        into = set_gate_weights(source, items, snapshot.progress)(unit)
        return gates_plot(f"Into the gates of unit {unit}", [into], across=2, most_named=8)
    verbs = set_verb_weights(source, items, snapshot.progress)
    return verbs_plot(verbs, [unit]) if part == "verbs" else separation_plot(verbs, unit)


def _units(snapshot: Snapshot, numbers: list[int]) -> list[Unit]:
    return numbered_units(snapshot.study.lstm.source.open(snapshot.progress), numbers)


def _check_set(task: str, present: list[str]) -> None:
    if task and task not in present:
        raise InputError(f'The result no longer covers the set "{task}".')
