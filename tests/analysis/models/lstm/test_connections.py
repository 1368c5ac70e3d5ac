import numpy as np
import pytest
from lstm_making import (
    NOUN_UNITS,
    NUMBER_UNIT,
    RECENT_UNIT,
    SUBJECT_UNIT,
    VERBS,
    WARM_UP,
    nounpp_items,
    wired_network,
)

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.activity import record
from syntrace.analysis.models.lstm.connections import gate_weights, peak_activity, verb_weights


def test_verb_weights_find_the_wired_unit():
    singular, plural = zip(*VERBS, strict=True)
    found = verb_weights(wired_network(), [*singular, "gallops"], plural)
    assert found.ranking[:2] == [NUMBER_UNIT, RECENT_UNIT]
    assert found.unknown_verbs == ("gallops",)
    np.testing.assert_allclose(found.of(NUMBER_UNIT), [[-2] * 5, [2] * 5], atol=0.15)
    assert verb_weights(wired_network(), singular[:1], plural[:1]).ranking[0] == NUMBER_UNIT
    with pytest.raises(InputError, match="from 17 to 32"):
        found.of(3)


def test_gate_weights_name_the_wired_senders():
    contexts = [i.context for i in nounpp_items() if i.subject_number != i.other_number]
    network, peaks = (
        wired_network(),
        peak_activity(record(wired_network(), contexts, WARM_UP, Progress())["hidden"]),
    )
    found = gate_weights(network, NUMBER_UNIT, peaks)
    assert found.outliers == [[SUBJECT_UNIT], [SUBJECT_UNIT], list(NOUN_UNITS), []]
    assert found.scaled[1, SUBJECT_UNIT - 1] == pytest.approx(-16 * np.tanh(1), abs=0.1)
    peaks[NOUN_UNITS[0] - 1] = 0
    assert gate_weights(network, NUMBER_UNIT, peaks).outliers[2] == [NOUN_UNITS[1]]
    assert gate_weights(network, 1, peaks).senders.tolist() == list(range(1, 17))
    ragged = np.array([[[-0.7], [np.nan]], [[0.2], [0.1]]])
    assert peak_activity(ragged).tolist() == [0.7]
