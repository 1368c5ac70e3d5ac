from random import Random

import numpy as np
import pytest
import torch
from lstm_making import fingerprint

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.checkpoints import open_network
from syntrace.analysis.models.lstm.corpus import read_corpus
from syntrace.analysis.models.lstm.recipe import Recipe
from syntrace.analysis.models.lstm.training import train_lstm

SMALL = {"embedding": 12, "width": 16, "batch_size": 16, "window": 12, "sampled_words": 16}


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    """Sentences of five tokens with one free choice among 16: a perplexity of 16 ** (1/5)."""
    random = Random(0)
    path = tmp_path_factory.mktemp("text") / "owls.txt"
    path.write_text("".join(f"The owl{n} hoots{n}.\n" for n in random.choices(range(16), k=600)))
    return path


def train(text, folder, stop_at=None, **settings):
    progress, losses = Progress(), []

    def hear(step, loss):
        losses.append((step, loss))
        if step == stop_at:
            progress.cancel()

    target = folder / "model.safetensors"
    recipe = Recipe(**SMALL | {k: settings.pop(k) for k in Recipe.model_fields if k in settings})
    train_lstm([text], target, folder / "run", recipe, progress, on_loss=hear, **settings)
    return open_network(target), losses


@pytest.fixture(scope="module")
def trained(text, tmp_path_factory):
    settings = {"steps": 300, "learning_rate": 0.03, "half_precision": True, "card": {"by": "me"}}
    return train(text, tmp_path_factory.mktemp("run"), required_words=["zebra"], **settings)


def test_it_learns_what_can_be_learned(trained):
    network, losses = trained
    assert [step for step, _ in losses] == list(range(1, 301))
    # The best possible is 1.74. Missing that the verb follows from the noun would give 3.03.
    assert 1.65 < float(network.card["held_out_perplexity"]) < 2.2
    assert np.mean([loss for _, loss in losses[-20:]]) == pytest.approx(np.log(16) / 5, abs=0.15)
    assert (network.card["by"], network.card["steps"], network.widths) == ("me", "300", (16, 16))
    assert [network.counts[row] for row in network.ids(["The", "zebra"])] == [570, 0]


def test_the_saved_weights_give_the_perplexity_on_the_card(text, trained):
    network, _ = trained
    corpus = read_corpus([text], Progress(), vocabulary_size=10_000, required_words=["zebra"])
    rows = torch.tensor([1, *corpus.held_out.rows])
    weights = {key: torch.tensor(array) for key, array in network.state_dict().items()}
    lstm = torch.nn.LSTM(12, 16, 2)
    lstm.load_state_dict({key: weights[f"rnn.{key}"] for key in lstm.state_dict()})
    hidden = lstm(weights["encoder.weight"][rows[:-1]])[0]
    scores = hidden @ weights["decoder.weight"].T + weights["decoder.bias"]
    perplexity = torch.nn.functional.cross_entropy(scores, rows[1:]).exp().item()
    assert network.card["held_out_perplexity"] == f"{perplexity:.1f}"


def test_cancel_and_resume_gives_the_same_weights(text, tmp_path):
    settings = {"steps": 40, "dropout": 0.2}  # three passes over the text
    whole, whole_losses = train(text, tmp_path / "whole", **settings)
    for stop in (7, 25):
        with pytest.raises(Cancelled):
            train(text, tmp_path, stop, **settings)
    assert not (tmp_path / "model.safetensors").exists()
    messages = []
    progress, losses = Progress(lambda bar: messages.append(bar.message)), []
    target = tmp_path / "model.safetensors"
    recipe = Recipe(**SMALL, **settings)
    train_lstm(
        [text], target, tmp_path / "run", recipe, progress, on_loss=lambda *p: losses.append(p)
    )
    assert next(m for m in messages if "step" in m) == "Training step 26 of 40"
    assert losses == whole_losses
    assert fingerprint(open_network(target)) == fingerprint(whole)
    assert not list((tmp_path / "run").iterdir())


def test_another_runs_checkpoint_or_a_damaged_one_is_not_used(text, tmp_path):
    fresh = [fingerprint(train(text, tmp_path / "fresh", steps=6, seed=seed)[0]) for seed in (0, 1)]
    assert fresh[0] != fresh[1]
    with pytest.raises(Cancelled):
        train(text, tmp_path, 3, steps=6, seed=0)
    assert fingerprint(train(text, tmp_path, steps=6, seed=1)[0]) == fresh[1]
    (checkpoint,) = (tmp_path / "run").iterdir()
    checkpoint.write_bytes(checkpoint.read_bytes()[:500])
    assert fingerprint(train(text, tmp_path, steps=6, seed=0)[0]) == fresh[0]


def test_the_penalty_shrinks_the_weights_between_units(text, tmp_path):
    free, held = (train(text, tmp_path, steps=40, penalty=p, layers=3)[0] for p in (0, 0.1))
    for loose, tight in zip(free.layers, held.layers, strict=True):
        assert np.linalg.norm(tight.w_hh) < np.linalg.norm(loose.w_hh) / 3
    assert np.linalg.norm(held.layers[1].w_ih) < np.linalg.norm(held.layers[0].w_ih) / 3


def test_the_global_generator_is_left_alone(text, tmp_path):
    before = torch.get_rng_state()
    train(text, tmp_path, steps=2, dropout=0.5, sampled_words=1000)
    assert torch.equal(torch.get_rng_state(), before)


def test_a_text_shorter_than_one_step_is_refused(text, tmp_path):
    with pytest.raises(InputError, match="too short for one step"):
        train(text, tmp_path, batch_size=512)
