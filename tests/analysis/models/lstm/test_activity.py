import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lstm_making import WARM_UP, WORDS, random_network, torch_run

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm import prefixes
from syntrace.analysis.models.lstm.activity import predict, record, surprisals

SENTENCE = ("The", "boys", "near", "the", "zebra", "greet")
sentence_lists = st.lists(st.lists(st.sampled_from(WORDS[3:6]), max_size=5), min_size=1, max_size=5)


@settings(max_examples=12)
@given(sentence_lists, st.lists(st.integers(1, 5), min_size=1, max_size=3), st.data())
def test_states_equal_torch_with_zeroed_weights(sentences, widths, data):
    network = random_network(len(sentences), tuple(widths))
    ablated = data.draw(st.sets(st.integers(1, network.units), max_size=3))
    activity = record(network, sentences, WARM_UP * 3, Progress(), ablated)
    found = surprisals(network, sentences, WARM_UP * 3, ablated, 1, Progress())
    for row, words in enumerate(sentences):
        scores, hidden, cell = torch_run(network, [*WARM_UP * 3, *words], ablated)
        start = 3 * len(WARM_UP)
        np.testing.assert_allclose(activity["hidden"][row, : len(words)], hidden[start:], atol=1e-5)
        np.testing.assert_allclose(activity["cell"][row, : len(words)], cell[start:], atol=1e-5)
        assert np.isnan(activity["forget"][row, len(words) :]).all()
        expected = [-scores[start - 1 + at, word] for at, word in enumerate(network.ids(words))]
        np.testing.assert_allclose(found[row], expected, atol=1e-5)


def test_gates_are_those_that_give_torchs_states():
    network = random_network()
    _, hidden, cell = torch_run(network, SENTENCE)
    found = {
        signal: values[0] for signal, values in record(network, [SENTENCE], (), Progress()).items()
    }
    before = np.vstack([np.zeros(network.units), cell[:-1]])
    rebuilt = found["forget"] * before + found["input"] * found["candidate"]
    np.testing.assert_allclose(rebuilt, cell, atol=1e-6)
    np.testing.assert_allclose(found["output"] * np.tanh(cell), hidden, atol=1e-6)
    # The product above would not notice if the input gate and the candidate changed places.
    layer = network.layers[1]
    sums = hidden[1:, :6] @ layer.w_ih.T + hidden[:-1, 6:] @ layer.w_hh.T + layer.bias
    np.testing.assert_allclose(found["input"][1:, 6:], 1 / (1 + np.exp(-sums[:, :5])), atol=1e-6)


def test_chosen_units_in_several_tries(monkeypatch):
    network, sentences = random_network(), [SENTENCE[at:] for at in range(6)] * 2
    whole = record(network, sentences, WARM_UP, Progress())
    monkeypatch.setattr(prefixes, "_MOST_NODES", 4)
    part = record(
        network, sentences, WARM_UP, Progress(), signals=["input"], units=[9, 2], threads=2
    )
    np.testing.assert_allclose(part["input"], whole["input"][:, :, [8, 1]], atol=1e-6)
    assert network.unknown(SENTENCE) == ("zebra",)


@pytest.mark.parametrize(("warm_up", "blank"), [(WARM_UP, [4]), ((), [0, 4])])
def test_predictions(warm_up, blank):
    network = random_network()
    found = predict(network, SENTENCE, warm_up, [3], 3, Progress())
    scores = torch_run(network, [*warm_up, *SENTENCE], [3])[0][len(warm_up) :]
    assert np.flatnonzero(np.isnan(found.surprisal)).tolist() == blank
    assert found.surprisal[5] == pytest.approx(-scores[4, WORDS.index("greet")], abs=1e-5)
    assert found.next_words[2] == tuple(WORDS[word] for word in np.argsort(-scores[2])[:3])
    np.testing.assert_allclose(
        found.next_probabilities, np.exp(-np.sort(-scores)[:, :3]), atol=1e-6
    )
    assert predict(network, [], warm_up, (), 10, Progress()).next_words == ()
