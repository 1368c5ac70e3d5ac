import shutil

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from making import BASE_BERT, TINY_BERT, command, refusal

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.measures.depth import DEPTH, DepthMeasure
from syntrace.analysis.analyses.measures.tasks import depth_request
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.depths import DEFAULT_MODEL, open_reader, probes_for
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.words import split_words

PROBES = probes_for(BASE_BERT)


@pytest.fixture(scope="module")
def plain_depths():
    """(layers, tokens) from transformers alone, one list of tokens at a time."""
    folder = fetch_model(BASE_BERT, Progress())
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder).eval()

    def depths(text):
        pieces = [tokenizer.tokenize(token) for token in text.split()]
        ids = tokenizer.convert_tokens_to_ids(["[CLS]", *sum(pieces, []), "[SEP]"])  # noqa: RUF017
        with torch.no_grad():
            states = model(torch.tensor([ids]), output_hidden_states=True).hidden_states
        edges = np.cumsum([1, *map(len, pieces)])
        return np.array(
            [
                [
                    np.sum((probe @ state[0, start:stop].mean(0).numpy()) ** 2)
                    for start, stop in zip(edges, edges[1:], strict=False)  # noqa: RUF007
                ]
                for probe, state in zip(PROBES.maps, states, strict=True)
            ]
        )

    return depths


@pytest.mark.parametrize(
    ("text", "tokens", "standing"),
    [
        ("The dog didn't go.", "The dog did n't go .", [0, 1, 2, 4]),
        ('"Pat’s," (she) said...', '" Pat \'s , " ( she ) said ...', [1, 6, 8]),
        ("“cafe\u0301” isn’t", '" caf\u00e9 " is n\'t', [1, 3]),
        ("well-known 3.5 -- it 's n't", "well-known 3.5 -- it 's n't", [0, 1, 2, 3, 4, 5]),
    ],
)
def test_punctuation_and_clitics_are_split_off(text, tokens, standing):
    assert split_words(text.split()) == (tokens.split(), standing)


@given(st.lists(st.text("an'tsé.,-(_", min_size=1), min_size=1))
def test_splitting_loses_nothing_and_each_word_has_a_token(words):
    tokens, standing = split_words(words)
    assert "".join(tokens) == "".join(words)
    assert all(tokens)
    assert standing == sorted(set(standing))
    assert all(tokens[place] in word for place, word in zip(standing, words, strict=True))


def test_the_command_equals_one_prefix_at_a_time(tmp_path, plain_depths):
    table = "id\tsentence\n001\tThe zookeeper, sadly, didn't stay.\nNA\tThe dog left\n"
    (tmp_path / "s.tsv").write_text(table)
    assert command("depths", tmp_path / "s.tsv", "--model", BASE_BERT, "--out", tmp_path) == 0
    result = pd.read_csv(tmp_path / "depths.tsv", sep="\t", dtype={"id": str}, na_filter=False)
    assert list(result) == ["id", "layer", "heard", "position", "word", "depth"]
    assert len(result) == 13 * (15 + 6)
    for name, heard, tokens, standing in [
        ("001", 2, "The zookeeper ,", [0, 1]),
        ("001", 5, "The zookeeper , sadly , did n't stay .", [0, 1, 3, 5, 7]),
        ("NA", 1, "The", [0]),
        ("NA", 3, "The dog left", [0, 1, 2]),
    ]:
        rows = result[(result["id"] == name) & (result["heard"] == heard)]
        found = rows.pivot_table("depth", "layer", "position")
        np.testing.assert_allclose(found, plain_depths(tokens)[:, standing], atol=1e-4)


def test_a_local_folder_is_known_by_its_weights(tmp_path, capsys):
    (tmp_path / "s.tsv").write_text("id\tsentence\na\tDogs bark\n")
    run = ["depths", tmp_path / "s.tsv", "--out", tmp_path, "--model"]
    copy = tmp_path / "my model"
    copy.mkdir()
    for file in fetch_model(BASE_BERT, Progress()).iterdir():
        (copy / file.name).symlink_to(file.resolve())
    assert command(*run, copy) == 0
    other = shutil.copytree(fetch_model(TINY_BERT, Progress()), tmp_path / "other")
    assert f"made for {DEFAULT_MODEL}, and {other} has other" in refusal(capsys, *run, other)
    assert f"no probes for {TINY_BERT}" in refusal(capsys, *run, TINY_BERT)
    assert "has no config.json" in refusal(capsys, *run, tmp_path)


def test_a_sentence_past_the_limit_is_named_not_cut(tmp_path, capsys):
    (tmp_path / "s.tsv").write_text("id\tsentence\nfine\tGo\nlong\t" + "dog " * 511)
    message = refusal(capsys, "depths", tmp_path / "s.tsv", "--model", BASE_BERT, "--out", tmp_path)
    assert 'Sentence "long" has 513 word pieces' in message


def test_special_tokens_stay_text_and_a_word_with_no_pieces_keeps_its_place(plain_depths):
    reader = open_reader(PROBES, None, Progress())
    masked, invisible = reader.depths([("a[MASK]b", "ran"), ("\u200b", "ran")], Progress())
    np.testing.assert_allclose(invisible, plain_depths("[UNK] ran"), atol=1e-4)
    assert np.abs(masked - plain_depths("a[MASK]b ran")).max() > 0.1


ITEMS = (
    Item("b", sentence="The old dog found here ran", roles={"SN": 2, "V1": 3, "MV": 5}),
    Item("a", sentence="The cat walked here slept", roles={"SN": 1, "V1": 2, "MV": 4}),
    Item("c", sentence="No roles here"),
)


@pytest.fixture
def measured(tmp_path):
    def measured(**settings):
        measure = DepthMeasure(layer=7, **settings)
        request = depth_request(Study(items=ItemTable(ITEMS), model=BASE_BERT), measure, tmp_path)
        [result] = DEPTH.run(measure, [request], 2, Progress())
        return result

    return measured


def test_measures_read_the_named_words_of_the_named_prefix(plain_depths, measured):
    word = measured(kind="word", word="SN", heard="V1")
    expected = [plain_depths("The cat walked")[7, 1], plain_depths("The old dog found")[7, 2]]
    np.testing.assert_allclose(word.of("abc"), [*expected, np.nan], atol=1e-4)
    roles = measured(kind="roles", heard="V1")
    np.testing.assert_allclose(
        roles.of("b")[0], plain_depths("The old dog found")[7, 2:], atol=1e-4
    )
    assert roles.filled() == {"a", "b"}


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        (
            {"kind": "vector", "heard": "MV"},
            r"different numbers of words up to MV \(5 in a, 6 in b",
        ),
        ({"kind": "word", "word": "MV", "heard": "V1"}, "No analysed item has MV at or before"),
        ({"kind": "roles", "heard": "SN"}, "two words or more"),
    ],
)
def test_an_impossible_measure_is_refused(settings, fault, measured):
    with pytest.raises(InputError, match=fault):
        measured(**settings)


def test_a_last_vowel_sign_is_no_punctuation():
    boy, girl = "लड़का", "लड़की"
    assert split_words([boy, f"{girl}."]) == ([boy, girl, "."], [0, 1])
