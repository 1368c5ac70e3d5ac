import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from lstm_making import WARM_UP, random_network, torch_run
from making import BASE_BERT, CENTRE, IDS, TINY_BERT, patch_of, planted, small_study
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from word_making import Plain

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.measures.control import ControlMeasure
from syntrace.analysis.analyses.measures.hidden_state import HiddenMeasure
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.measures.surprisal import SurprisalMeasure
from syntrace.analysis.analyses.measures.word_tasks import word_values
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.models.lstm.network import write_network
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.stats.fitting import numbered
from syntrace.analysis.stats.ridge import nested_ridge
from syntrace.analysis.stimuli.frequencies import BUNDLED
from syntrace.analysis.stimuli.grammar import generate_trees
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.sets import TreeSet
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status

NETWORK = random_network()  # layers of 6 and 5
ITEMS = (
    Item("d", sentence="The boy near the cars greets. The girl", roles={"SN": 1, "MV": 5}),
    Item("b", sentence='The girls, behind trees "admire" poets', roles={"SN": 1, "MV": 4}),
    Item("c", sentence="The poet ☃ unbuckles the car", roles={"SN": 1, "MV": 3}),
    Item("a", sentence="The doctor knows", roles={"SN": 1}),
)
TOKENS = {
    "d": "The boy near the cars greets",
    "b": 'The girls , behind trees " admire',
    "c": "The poet ☃ unbuckles",
}


@pytest.fixture
def folder(tmp_path):
    return StudyFolder(tmp_path / "study")


@pytest.fixture
def study(tmp_path):
    write_network(model := tmp_path / "random.safetensors", NETWORK, {})
    lstm = Study().lstm.edited(model=model, warm_up=" ".join(WARM_UP))
    return Study(items=ItemTable(ITEMS), lstm=lstm, model=BASE_BERT)


@pytest.fixture
def values(folder, study):
    return lambda measure, **changes: word_values(
        study.edited(**changes), measure, folder.results, 1, Progress()
    )


def by_torch(text, ablated=()):
    return torch_run(NETWORK, [*WARM_UP, *text.split()], ablated)


@pytest.mark.parametrize("ablated", [(), (2, 9)])
def test_lstm_measures_equal_torch(values, ablated):
    def found(**settings):
        measure = values(LstmMeasure(ablated=ablated, **settings))
        assert np.isnan(measure.of(["a"])).all()
        assert 'Read as <unk>: ", ,, unbuckles, ☃.' in measure.notes
        return measure.of(list(TOKENS))

    runs = [by_torch(text, ablated) for text in TOKENS.values()]
    hidden, cell = (np.array([run[part][-1] for run in runs]) for part in (1, 2))
    np.testing.assert_allclose(found(kind="layer", layer=2), hidden[:, 6:], atol=1e-5)
    group = found(kind="units", units=(8, 1), signal="cell")
    np.testing.assert_allclose(group, cell[:, [0, 7]], atol=1e-5)
    gate = {
        signal: found(kind="units", units=(7,), signal=signal)
        for signal in ("input", "forget", "candidate", "output")
    }
    np.testing.assert_allclose(gate["output"] * np.tanh(cell[:, 6]), hidden[:, 6], atol=1e-5)
    kept = gate["forget"] * [run[2][-2, 6] for run in runs]
    np.testing.assert_allclose(kept + gate["input"] * gate["candidate"], cell[:, 6], atol=1e-5)
    known = zip(runs, NETWORK.ids(["greets", "admire"]), strict=False)
    surprisal = [*(-run[0][-2, word] for run, word in known), np.nan]
    np.testing.assert_allclose(found(kind="surprisal"), surprisal, atol=1e-5)


@pytest.mark.parametrize("ablated", [(), (3,)])
def test_decoded_depth_equals_sklearn_on_torch_states(values, study, ablated):
    measure = LstmMeasure(kind="depth", ablated=ablated)
    with pytest.raises(InputError, match="Generate some"):
        values(measure)
    made = generate_trees(study.lstm.grammar, count=15, per_cell=0, seed=0, progress=Progress())
    trees = made.sentences
    hidden = np.vstack([by_torch(" ".join(t.words), ablated)[1][len(WARM_UP) :] for t in trees])
    depths = np.concatenate([tree.depths for tree in trees]).astype(float)
    groups = numbered(tree.words for tree in trees for _ in tree.words)
    fit = nested_ridge(hidden, depths, groups, 0, 1, Progress())
    new = np.array([by_torch(text, ablated)[1][-1] for text in TOKENS.values()], float)
    guesses = [
        make_pipeline(StandardScaler(), Ridge(penalty))
        .fit(hidden[fit.fold_of != fold].astype(float), depths[fit.fold_of != fold])
        .predict(new)
        for fold, penalty in enumerate(fit.penalties)
    ]
    found = values(measure, trees=TreeSet(trees))
    np.testing.assert_allclose(found.of(list(TOKENS)), np.mean(guesses, axis=0), atol=1e-3)


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        (LstmMeasure(kind="units", units=(2,), ablated=(2,)), "the same value"),
        (LstmMeasure(kind="units", units=(2, 3), ablated=(2, 3)), "blank for every item"),
        (LstmMeasure(kind="units", units=(12,)), "no unit 12"),
        (LstmMeasure(ablated=(12,)), "no unit 12"),
        (LstmMeasure(layer=3), "layers 1 to 2"),
        (LstmMeasure(role="V1"), "role V1"),
        (HiddenMeasure(layer=13), "layers 0 to 12"),
        (HiddenMeasure(role="SN", word="MV"), "MV at or before SN"),
        (ControlMeasure(control="duration"), '"MV onset" and "MV offset"'),
        (SurprisalMeasure(model=TINY_BERT), "sees the words that follow"),
    ],
)
def test_what_would_mislead_is_refused(values, measure, message):
    with pytest.raises(InputError, match=message):
        values(measure)


def test_berts_state_equals_transformers_one_prefix_at_a_time(values):
    place = fetch_model(BASE_BERT, Progress())
    tokenizer = transformers.AutoTokenizer.from_pretrained(place)
    model = transformers.AutoModel.from_pretrained(place).eval()
    for item, text, word, at in (
        ("d", "The boy near the cars greets .", "", 5),
        ("c", TOKENS["c"], "", 3),
        ("b", 'The girls , behind trees " admire "', "SN", 1),
    ):
        encoded = tokenizer(text.split(), is_split_into_words=True, return_tensors="pt")
        with torch.no_grad():
            states = model(**encoded, output_hidden_states=True).hidden_states
        own = [owner == at for owner in encoded.word_ids()]
        for layer in (0, 7):
            found = values(HiddenMeasure(word=word, layer=layer), standardise_states=False)
            np.testing.assert_allclose(
                found.of([item])[0], states[layer][0, own].mean(0), atol=1e-4
            )
    assert found.filled() == set(TOKENS)
    assert "Read as unknown: ☃." in found.notes
    raw, usual = (each.of([*TOKENS]) for each in (found, values(HiddenMeasure(word="SN", layer=7))))
    assert usual == pytest.approx((raw - raw.mean(axis=0)) / raw.std(axis=0), abs=1e-4)


def test_causal_surprisal_equals_the_models_own_loss(values):
    place = fetch_model(name := "distilbert/distilgpt2", Progress())
    tokenizer = transformers.AutoTokenizer.from_pretrained(place)
    model = transformers.AutoModelForCausalLM.from_pretrained(place).eval()

    def nats(text):
        ids = torch.tensor([tokenizer.encode(tokenizer.bos_token + text)])
        with torch.no_grad():
            return model(ids, labels=ids).loss.item() * (ids.shape[1] - 1)

    parts = [
        ("The boy near the cars", " greets."),
        ("The girls, behind trees", ' "admire"'),
        ("The poet ☃", " unbuckles"),
    ]
    expected = [nats(context + word) - nats(context) for context, word in parts]
    found = values(SurprisalMeasure(model=name), word_settings={"boundary": False})
    np.testing.assert_allclose(found.of([*TOKENS, "a"]), [*expected, np.nan], atol=1e-3)
    reference = Plain(model, tokenizer, [tokenizer.bos_token_id])
    expected = [reference.causal(context + word)[0][-1] for context, word in parts]
    np.testing.assert_allclose(
        values(SurprisalMeasure(model=name)).of([*TOKENS]), expected, atol=1e-3
    )


def test_a_local_model_leaves_unknown_and_first_words_blank(values, tmp_path):
    local = tmp_path / "own model"
    words = ["[UNK]", "The", "boy", "girls", "doctor", "knows", ","]
    config = transformers.GPT2Config(
        vocab_size=7, n_embd=8, n_layer=1, n_head=1, n_positions=5, bos_token_id=0, eos_token_id=0
    )
    transformers.GPT2LMHeadModel(config).save_pretrained(local)
    with pytest.raises(InputError, match="cannot give surprisal"):
        values(SurprisalMeasure(role="SN", folder=local))
    vocabulary = {word: row for row, word in enumerate(words)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(local)
    items = ItemTable((*ITEMS, Item("e", sentence="boy knows", roles={"SN": 0})))
    found = values(SurprisalMeasure(role="SN", folder=local), items=items)
    assert found.filled() == {"a", "b", "d"}
    assert found.notes == ["Read as unknown: poet.", "Blank for 2 items: c, e."]
    items = ItemTable(
        tuple(replace(item, roles={"MV": len(item.words) - 1}) for item in items.items)
    )
    assert (
        "in windows of up to 5 pieces"
        in values(SurprisalMeasure(folder=local), items=items).run_methods
    )


def test_the_controls(values):
    order = [*TOKENS, "a"]
    np.testing.assert_equal(values(ControlMeasure()).of(order), [6, 6, 9, np.nan])
    counts = dict(line.split("\t") for line in BUNDLED.read_text("utf-8").splitlines())
    expected = [np.log10(1e6 * int(counts[w]) / int(counts[""])) for w in ("greets", "admire")]
    found = values(ControlMeasure(control="frequency"))
    np.testing.assert_allclose(found.of(order), [*expected, np.nan, np.nan])
    assert "Not in the counts: unbuckles." in found.notes

    def durations(*times):
        timed = tuple(replace(item, values=own) for item, own in zip(ITEMS, times, strict=True))
        items = ItemTable(timed, ("MV onset", "MV offset"))
        return values(ControlMeasure(control="duration"), items=items).of(order)

    found = durations(("0.1", "300.3"), ("700", "950"), ("5", ""), ("1", "2"))
    np.testing.assert_equal(found, [300.2, 250, np.nan, np.nan])
    with pytest.raises(InputError, match="not after its onset in b"):
        durations(("0", "3"), ("7", "7"), ("", ""), ("", ""))


def test_names_tell_measures_apart_and_a_study_keeps_them(folder, study):
    measures = [
        *(LstmMeasure(ablated=range(first, 90, 2)) for first in (1, 2, 3)),
        *(LstmMeasure(kind="units", units=units) for units in ((1, 2, 3, 7), (1, 3, 7))),
        *(LstmMeasure(kind="depth", seed=seed) for seed in (0, 1)),
        *(HiddenMeasure(), HiddenMeasure(word="SN"), SurprisalMeasure(), ControlMeasure()),
        SurprisalMeasure(folder=folder.path / "model"),
    ]
    assert len({measure.name for measure in measures}) == len(measures)
    assert measures[3].name == "LSTM units 1-3, 7 hidden state at MV"
    folder.save(study.edited(word_measures=measures))
    moved = StudyFolder(shutil.move(folder.path, folder.path.with_name("moved")))
    *same, local = moved.load().word_measures
    assert (same, local.folder) == (measures[:-1], moved.path / "model")


def test_a_layer_is_fitted_to_the_brain_and_goes_stale_with_its_inputs(folder, study):
    random, measure = np.random.default_rng(0), LstmMeasure(layer=2, ablated=(1,))
    texts = [" ".join(random.choice(NETWORK.words[3:], 4)) for _ in IDS]
    items = [Item(i, sentence=text, roles={"MV": 3}) for i, text in zip(IDS, texts, strict=True)]
    study = small_study(folder.path, 2).edited(
        items=ItemTable(tuple(items)),
        lstm=study.lstm,
        word_measures=[measure],
        tested=[measure.name],
    )
    run_study(folder, study, 1, Progress(), RunLog())
    found = load_effect(folder.results, study_status(folder, study, Progress()), measure.name)
    brain = planted(0)[:, patch_of(CENTRE, 20), 4:7].reshape(len(IDS), -1)
    layer = [by_torch(text, (1,))[1][-1, 6:] for text in texts]
    expected = spearmanr(pdist(brain, "correlation"), pdist(layer, "cosine")).statistic
    fit = found.fits["p0"]
    assert fit.values[CENTRE, fit.sample_at(50)] == pytest.approx(expected, abs=1e-4)

    def reasons(**changes):
        standing = study_status(folder, study.edited(**changes), Progress())
        return {status.reason for status in standing.status.values()}

    def first(sentence):
        return ItemTable((replace(items[0], sentence=sentence), *items[1:]))

    assert reasons(items=first(f"{texts[0]} later words")) == {""}
    assert reasons(lstm=study.lstm.edited(ablated=(4,))) == {""}
    assert reasons(items=first(f"first {texts[0]}")) == {"the sentences changed"}
    assert reasons(lstm=study.lstm.edited(warm_up="The boy")) == {"the warm-up changed"}
    assert reasons(lstm=study.lstm.edited(model=None)) == {"the LSTM changed"}
