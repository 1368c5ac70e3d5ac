"""What the LSTM panels compute as you look."""

from dataclasses import astuple
from typing import Literal

import pandas as pd

from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.analyses.lstm.views import decoded_items
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest
from syntrace.analysis.models.decoding import across_time, each_unit_across_time
from syntrace.analysis.models.lstm.activity import GATES, SIGNALS, predict, record
from syntrace.analysis.models.lstm.connections import gate_weights, peak_activity, verb_weights
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.texts import split_text
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.frames import Parts, long_table, rows_table
from syntrace.analysis.study.live import Live
from syntrace.analysis.study.snapshot import Snapshot

_SCORE = ("set", "condition", "n", "accuracy", "ci_low", "ci_high", "margin")


def _agreement(snapshot: Snapshot) -> Parts:
    lstm, items, progress = snapshot.study.lstm, _items(snapshot, ""), snapshot.progress
    scorer = lstm.source.scorer(items, progress)
    rows = [
        (run, *astuple(score))
        for run, lesion in _runs(snapshot).items()
        for score in scorer.scores(scorer.margins(lesion, progress))
    ]
    return {"scores": rows_table(("network", *_SCORE), rows)}


def _activity(snapshot: Snapshot, *, sentence: str) -> Parts:
    lstm, network, words = snapshot.study.lstm, _network(snapshot), split_text(sentence)[0]
    if not words:
        raise InputError("The sentence is empty. Give at least one word.")
    activity = record(network, [words], lstm.source.warm_up, ablated=lstm.ablated)
    found = predict(network, words, lstm.source.warm_up, ablated=lstm.ablated, top=8)
    positions = {"position": range(1, len(words) + 1)}
    ranks = {"rank": range(1, found.next_probabilities.shape[1] + 1)}
    signals = {str(signal): activity[signal][0] for signal in SIGNALS}
    return {
        "activity": long_table(positions | {"unit": activity.units}, **signals),
        "words": long_table(positions, word=words, surprisal=found.surprisal),
        "expected": long_table(
            positions | ranks, word=found.next_words, probability=found.next_probabilities
        ),
    }


def _traces(snapshot: Snapshot, *, set: str, units: list[int]) -> Parts:
    items, tables = _items(snapshot, set).aligned, []
    _network(snapshot, *units)
    for run, lesion in _runs(snapshot).items():
        traces = snapshot.study.lstm.source.traces(items, lesion, snapshot.progress)
        mean, sd = (part[..., [u - 1 for u in units]] for part in (traces.mean, traces.deviation))
        axes = {"network": [run], "condition": traces.conditions, "signal": SIGNALS}
        positions = range(1, mean.shape[2] + 1)
        tables.append(long_table({**axes, "position": positions, "unit": units}, mean=mean, sd=sd))
    return {"traces": pd.concat(tables, ignore_index=True)}


def _decoding(
    snapshot: Snapshot,
    *,
    set: str,
    signal: Literal["cell", "hidden"] = "cell",
    without: tuple[int, ...] = (),
) -> Parts:
    items, network = decoded_items(_items(snapshot, set)), _network(snapshot, *without)
    if not items.items:
        raise InputError("This set's conditions do not give the subject's number. Choose another.")
    activity = snapshot.study.lstm.source.activity(items, signal, snapshot.progress)
    units = range(1, network.units + 1)
    groups: dict[str, list[int] | None] = {"auc": None}
    if without and (others := [unit for unit in units if unit not in without]):
        groups["auc_without"] = others
    together = {
        name: across_time(activity, items.plural, signal=signal, units=of, threads=snapshot.threads)
        for name, of in groups.items()
    }
    each = each_unit_across_time(activity, items.plural, signal=signal)
    words = dict.fromkeys(("trained_at", "tested_at"), range(1, each.shape[1] + 1))
    return {
        "together": long_table(words, **together),
        "units": long_table({"unit": units, **words}, auc=each),
    }


def _connections(snapshot: Snapshot, *, set: str, unit: int | None = None) -> Parts:
    items, network = _items(snapshot, set), _network(snapshot, *[unit] if unit is not None else [])
    verbs = verb_weights(network, *items.verbs)
    peaks = peak_activity(snapshot.study.lstm.source.activity(items, "hidden", snapshot.progress))
    gates = gate_weights(network, unit or verbs.ranking[0], peaks)
    forms = (
        long_table({"unit": verbs.units, "verb": names}, number=number, weight=weights)
        for number, names, weights in (
            ("singular", verbs.singular_verbs, verbs.singular),
            ("plural", verbs.plural_verbs, verbs.plural),
        )
    )
    into = {"unit": [gates.unit], "gate": GATES, "sender": gates.senders}
    return {
        "separation": long_table({"unit": verbs.units}, separation=verbs.separation),
        "verbs": pd.concat(forms, ignore_index=True),
        "gates": long_table(into, weight=gates.weights, scaled=gates.scaled, z=gates.z),
    }


def _runs(snapshot: Snapshot) -> dict[str, tuple[int, ...]]:
    ablated = snapshot.study.lstm.ablated
    return {"intact": (), "ablated": ablated} if ablated else {"intact": ()}


def _network(snapshot: Snapshot, *units: int) -> Network:
    network = snapshot.study.lstm.source.network(snapshot.progress)
    if lacking := [unit for unit in units if not 1 <= unit <= network.units]:
        raise InputError(f"There is no unit {lacking[0]}. Choose from 1 to {network.units}.")
    return network


def _items(snapshot: Snapshot, name: str) -> AgreementSet:
    if not (items := snapshot.study.agreement.of(name)).items:
        which = f' in the set "{name}"' * bool(name)
        raise InputError(f"There are no agreement items{which}. Generate or import some.")
    return items


def _model_inputs(study: LstmStudy) -> dict[str, str]:
    source = study.lstm.source
    return {"the LSTM": source.model_digest(), "the warm-up": digest(source.warm_up)}


def _inputs(study: LstmStudy) -> dict[str, str]:
    return {**_model_inputs(study), "the agreement items": study.agreement.digest}


LIVE_LSTM = {
    "agreement": Live(_agreement, ("lstm",), _inputs),
    "activity": Live(_activity, ("lstm",), _model_inputs),
    "traces": Live(_traces, ("lstm",), _inputs),
    "decoding": Live(_decoding, ("lstm",), _inputs),
    "connections": Live(_connections, ("lstm",), _inputs),
}
