"""The gates and states of every unit: over one sentence, and by condition over a set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.lstm.inputs import items_of
from syntrace.analysis.analyses.lstm.state import LstmState, LstmStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.decoding import number_selectivity
from syntrace.analysis.models.language_model import numbered_units
from syntrace.analysis.models.lstm.activity import SIGNALS, Predictions, Signal, predict, record
from syntrace.analysis.models.lstm.texts import split_text
from syntrace.analysis.models.lstm.traces import Traces
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.frames import Parts, from_one, long_table
from syntrace.analysis.study.snapshot import Snapshot

_LONGEST = 200  # words


@dataclass(frozen=True, eq=False)
class Reading:
    words: Sequence[str]
    off: tuple[int, ...]
    activity: dict[Signal, np.ndarray]  # (words, units)
    predictions: Predictions


@dataclass(frozen=True, eq=False)
class SetTraces:
    items: AgreementSet  # all equally long
    off: tuple[int, ...]
    runs: dict[str, Traces]  # "intact", and "ablated" if any unit is off


def read_sentence(lstm: LstmState, words: Sequence[str], progress: Progress) -> Reading:
    network, warm_up, off = lstm.source.network(progress), lstm.source.warm_up, lstm.ablated
    recorded = record(network, [words], warm_up, progress, off)
    activity = {signal: values[0] for signal, values in recorded.items()}
    predictions = predict(network, words, warm_up, off, top=8, progress=progress)
    return Reading(words, off, activity, predictions)


def read_typed(lstm: LstmState, text: str, progress: Progress) -> Reading:
    if not 1 <= len(words := split_text(text)[0]) <= _LONGEST:
        raise InputError(f"Type a sentence of 1 to {_LONGEST} words.")
    return read_sentence(lstm, words, progress)


def sentence_runs(lstm: LstmState, text: str, progress: Progress) -> dict[str, Reading]:
    """By network: "intact", and "ablated" if any unit is off."""
    runs = {"intact": read_typed(lstm.edited(ablated=()), text, progress.part(0, 0.5))}
    if lstm.ablated:
        runs["ablated"] = read_typed(lstm, text, progress.part(0.5, 1))
    return runs


def set_traces(lstm: LstmState, items: AgreementSet, progress: Progress) -> SetTraces:
    runs = {"intact": lstm.source.traces(items.aligned, (), progress.part(0, 0.5))}
    if lstm.ablated:
        runs["ablated"] = lstm.source.traces(items.aligned, lstm.ablated, progress.part(0.5, 1))
    return SetTraces(items.aligned, lstm.ablated, runs)


def selectivity_of(
    lstm: LstmState, items: AgreementSet, signal: Signal, progress: Progress
) -> np.ndarray:
    """(units,) each one's correlation with a plural subject."""
    model = lstm.source.open(progress)
    activity = model.activity(items.sentences, model.units, signal, progress)
    return number_selectivity(activity, items.plural)


def activity_tables(snapshot: Snapshot[LstmStudy], *, sentence: str) -> Parts:
    if not (words := split_text(sentence)[0]):
        raise InputError("The sentence is empty. Give at least one word.")
    reading = read_sentence(snapshot.study.lstm, words, snapshot.progress)
    activity, found = reading.activity, reading.predictions
    positions = {"position": range(1, len(words) + 1)}
    ranks = {"rank": range(1, found.next_probabilities.shape[1] + 1)}
    signals = {str(signal): activity[signal] for signal in SIGNALS}
    return {
        "activity": long_table(positions | {"unit": from_one(activity["cell"].T)}, **signals),
        "words": long_table(positions, word=words, surprisal=found.surprisal),
        "expected": long_table(
            positions | ranks, word=found.next_words, probability=found.next_probabilities
        ),
    }


def traces_tables(snapshot: Snapshot[LstmStudy], *, set: str, units: list[int]) -> Parts:
    lstm, items, progress = snapshot.study.lstm, items_of(snapshot.study, set), snapshot.progress
    columns = [unit.number - 1 for unit in numbered_units(lstm.source.open(progress), units)]
    runs = set_traces(lstm, items, progress).runs
    mean = np.array([traces.mean[..., columns] for traces in runs.values()])
    sd = np.array([traces.deviation[..., columns] for traces in runs.values()])
    axes = {"network": list(runs), "condition": runs["intact"].conditions, "signal": SIGNALS}
    positions = range(1, mean.shape[3] + 1)
    return {"traces": long_table({**axes, "position": positions, "unit": units}, mean=mean, sd=sd)}
