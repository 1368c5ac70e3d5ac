"""Words' vectors against plain transformers and torch's LSTM."""

import numpy as np
import pytest
import torch
from lstm_making import WARM_UP, random_network, torch_run
from word_making import GROUPED, TEXTS, saved_model, tokenizer_of

from syntrace.analysis.analyses.words.settings import WordModel, WordSettings
from syntrace.analysis.analyses.words.vectors import word_states
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.network import write_network
from syntrace.analysis.models.lstm.source import LstmSource


def states(folder, texts, layers=None, settings=None, **options):
    model, settings = WordModel(folder=folder), WordSettings(**settings or {})
    return np.array(
        [*word_states(model, texts, layers, settings, 1, Progress(), **options).values()]
    )


def last_word(plain, words, closing=()):
    """(layers, width), from those words' pieces alone."""
    ids = [0, *(piece for word in words for piece in word)]
    layers = plain.model(torch.tensor([[*ids, *closing]]), output_hidden_states=True).hidden_states
    return torch.cat(layers)[:, len(ids) - len(words[-1]) : len(ids)].mean(1).numpy()


@pytest.mark.parametrize(
    ("kind", "settings"), [("gpt2", {}), ("bloom", {}), ("roberta", GROUPED | {"masked": True})]
)
def test_a_word_is_read_with_its_past_alone(tmp_path, kind, settings):
    masked = "masked" in settings
    marks = {"template": "<s> $A </s>", "mask_token": "<mask>"} if masked else {}
    tokenizer = tokenizer_of("bytes", **marks)
    plain = saved_model(tmp_path, tokenizer, kind, **settings)
    expected = [
        last_word(plain, words[: at + 1], [2] if masked else [])
        for words in map(plain.pieces, TEXTS)
        for at in range(len(words))
    ]
    found = states(tmp_path, TEXTS)
    np.testing.assert_allclose(found, np.stack(expected, 1), atol=1e-4)
    some = states(tmp_path, TEXTS, [2, 0], points=[(1, 3), (0, 1), (1, 1)])
    np.testing.assert_allclose(some, found[[2, 0]][:, [13, 1, 11]], atol=1e-4)
    assert (some[:, 1] == some[:, 2]).all()

    story, windowed = " ".join(TEXTS), {"window": 16, "overlap": 0.5}
    found, words = states(tmp_path, [story], settings=windowed), plain.pieces(story)
    cut_short = states(tmp_path, [" ".join(story.split()[:20])], settings=windowed)
    np.testing.assert_allclose(cut_short, found[:, :20], atol=1e-4)
    pasts = (words[first:] for first in range(len(words) - 1))
    fitting = [past for past in pasts if 7 <= sum(map(len, past)) < 16]
    closing = [2] if masked else []
    assert any(np.allclose(last_word(plain, p, closing), found[:, -1], atol=1e-4) for p in fitting)


def test_an_untrained_network_depends_on_its_seed_and_not_on_the_file(tmp_path):
    for seed in (0, 1):
        saved_model(tmp_path / str(seed), tokenizer_of("bytes"), seed=seed)
    one, same, other = (
        states(tmp_path / folder, TEXTS, random_seed=seed)
        for folder, seed in [("0", 5), ("1", 5), ("0", 6)]
    )
    assert (one == same).all()
    assert not np.allclose(one, other)
    assert not np.allclose(one, states(tmp_path / "0", TEXTS))
    with pytest.raises(InputError, match="has no layer 3"):
        states(tmp_path / "0", TEXTS, [3])


@pytest.mark.parametrize("ablated", [(), (2, 8)])
def test_the_lstm_equals_torch(tmp_path, ablated):
    write_network(file := tmp_path / "model.safetensors", network := random_network(), {})
    source, texts = LstmSource(file, None, " ".join(WARM_UP)), ["The boy greets.", "The girls"]
    given = (WordModel(lstm=True), texts, None, WordSettings(), 1, Progress())
    found = word_states(*given, lstm=source, ablated=ablated)
    tokens = [["The", "boy", "greets"], ["The", "girls"]]
    runs = [torch_run(network, [*WARM_UP, *own], ablated) for own in tokens]
    expected = np.vstack([run[1][len(WARM_UP) :] for run in runs])
    np.testing.assert_allclose(np.hstack([found[1], found[2]]), expected, atol=1e-5)
    assert (found[0] == network.embedding[network.ids([*tokens[0], *tokens[1]])]).all()
    untrained = word_states(*given, lstm=source, random_seed=0)
    assert not any(np.allclose(untrained[layer], found[layer]) for layer in range(3))
