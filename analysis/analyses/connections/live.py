"""A set's verbs and each unit's peak activity in it, which its connections are read against."""

from collections.abc import Callable

from syntrace.analysis.analyses.lstm.inputs import items_of
from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.activity import GATES
from syntrace.analysis.models.lstm.connections import (
    GateWeights,
    VerbWeights,
    gate_weights,
    peak_activity,
    verb_weights,
)
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.frames import Parts, long_table
from syntrace.analysis.study.snapshot import Snapshot


def set_verb_weights(source: LstmSource, items: AgreementSet, progress: Progress) -> VerbWeights:
    return verb_weights(source.network(progress), *items.verbs)


def set_gate_weights(
    source: LstmSource, items: AgreementSet, progress: Progress
) -> Callable[[int], GateWeights]:
    """It reads the set once, and then gives any unit's at no cost."""
    model = source.open(progress)
    peaks = peak_activity(model.activity(items.sentences, model.units, "hidden", progress).values)
    return lambda unit: gate_weights(model.network, unit, peaks)


def connections_tables(
    snapshot: Snapshot[LstmStudy], *, set: str, unit: int | None = None
) -> Parts:
    import pandas as pd

    source, items = snapshot.study.lstm.source, items_of(snapshot.study, set)
    verbs = set_verb_weights(source, items, snapshot.progress)
    gates = set_gate_weights(source, items, snapshot.progress)(
        verbs.ranking[0] if unit is None else unit
    )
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
