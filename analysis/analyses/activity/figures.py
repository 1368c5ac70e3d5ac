"""Its plots in a saved figure, made again from the study as it is now."""

from typing import Literal

from pydantic import NonNegativeInt

from syntrace.analysis.analyses.activity import plots as activity_plots
from syntrace.analysis.analyses.activity.live import (
    read_sentence,
    selectivity_of,
    sentence_runs,
    set_traces,
)
from syntrace.analysis.analyses.lstm.inputs import items_of, units_of
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.lstm.activity import Signal
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def prediction(snapshot: Snapshot, *, words: list[str], after: NonNegativeInt | None) -> Plot:
    """Each word's surprisal, or the words that are expected after one."""
    if (after or 0) >= len(words):
        raise InputError("The sentence has no such word.")
    reading = read_sentence(snapshot.study.lstm, words, snapshot.progress)
    if after is None:
        return activity_plots.surprisal_plot(reading)
    return activity_plots.expected_plot(reading, after)


def units_map(snapshot: Snapshot, *, words: list[str], signal: Signal, task: str | None) -> Plot:
    """Sorted by their selectivity for number in that set, or with none by their numbers."""
    lstm, selectivity = snapshot.study.lstm, None
    if not words:
        raise InputError("The sentence is empty.")
    if task is not None:
        if not (numbered := items_of(snapshot.study, task).aligned.numbered).items:
            raise InputError(f'The items of "{task}" no longer give the number of their subjects.')
        selectivity = selectivity_of(lstm, numbered, signal, snapshot.progress)
    reading = read_sentence(lstm, words, snapshot.progress)
    return activity_plots.units_plot(reading, signal, selectivity, None)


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
    columns = [activity_plots.Column(unit, run) for unit in units_of(snapshot, units)]
    title = f"{task}, mean ± SD of {len(items.items):,} items"
    return activity_plots.traces_plot(title, found, columns, signals, items)


def sentence_traces(
    snapshot: Snapshot, *, sentence: str, units: list[int], signals: list[Signal]
) -> Plot:
    if not (units_of(snapshot, units) and signals):
        raise InputError("It names no unit or no signal.")
    runs = sentence_runs(snapshot.study.lstm, sentence, snapshot.progress)
    return activity_plots.sentence_plot(runs, units, signals)
