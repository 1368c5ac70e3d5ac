import lzma
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.corpus import Sentences, read_corpus, split_sentences

TEXT = "".join(f"The café's owl, no{n}, doesn't fly. It sleeps.\n" for n in range(200))


def read(folder, content=None, name="text.txt", **options):
    (folder / name).write_bytes(TEXT.encode() if content is None else content)
    return read_corpus([folder / name], Progress(), **{"vocabulary_size": 500, **options})


def sentences(corpus, rows):
    text = " ".join(corpus.words[row] for row in rows)
    return [sentence.strip() for sentence in text.split("<eos>")[:-1]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<doc id="1">\nOwls\n\nThey fly. Do hens?\n</doc>', ["Owls", "They fly.", "Do hens?"]),
        ('Dr. J. Owl said "Go." Éva left.', ['Dr. J. Owl said "Go."', "Éva left."]),
        ("It is 3.5 m. or so.", ["It is 3.5 m. or so."]),
        ("owls fly <eos> hens walk <eos>\r\nfoxes run", ["owls fly", "hens walk", "foxes run"]),
        ("Owls fly\nfar. Hens\nwalk.\n\nEnd", ["Owls fly far.", "Hens walk.", "End"]),
    ],
)
def test_sentences(text, expected):
    assert list(split_sentences(text)) == expected


def test_text_is_split_and_part_of_it_held_out(tmp_path):
    corpus = read(tmp_path)
    training, held = (sentences(corpus, part.rows) for part in (corpus.training, corpus.held_out))
    assert (len(training), len(held)) == (380, 20)
    # Each number occurs once, so those held out were never seen.
    assert set(held) == {"It sleeps .", "The café 's owl , <unk> , does n't fly ."}
    assert corpus.counts[0] == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("text.txt.xz", lzma.compress(TEXT.encode())),
        ("text.txt", TEXT.replace("\n", "\r\n\r\n").encode("utf-16")),
        ("text.txt", TEXT.encode("cp1252")),
    ],
    ids=["xz", "utf-16", "cp1252"],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert read(tmp_path, content, name).digest == read(tmp_path).digest


def test_the_vocabulary_is_the_required_words_and_then_the_commonest(tmp_path):
    corpus = read(tmp_path, vocabulary_size=6, required_words=["zebra", "no7"])
    assert corpus.words[:2] == ("<unk>", "<eos>")
    assert set(corpus.words[2:]) == {".", ",", "no7", "zebra"}
    assert corpus.counts[corpus.words.index("zebra")] == 0


@pytest.mark.parametrize("given_count", [2, 5000])
def test_extra_sentences_get_their_share(tmp_path, given_count):
    corpus = read(tmp_path, extra_sentences=[["hens", "walk"]] * given_count, extra_share=0.25)
    hens = corpus.words.index("hens")
    assert 3 * corpus.counts[hens] / corpus.counts.sum() == pytest.approx(0.25, abs=0.002)
    assert hens not in corpus.held_out.rows


def test_sentences_that_begin_with_a_test_item_are_left_out(tmp_path):
    extra = ["Hens walk", "Hens walk home", "Hens walked", "Some hens walk", "Hens"]
    corpus = read(
        tmp_path,
        extra_sentences=map(str.split, extra),
        extra_share=0.2,
        excluded_beginnings=[("it", "sleeps", "."), ("hens", "walk")],
    )
    kept = sentences(corpus, [*corpus.training.rows, *corpus.held_out.rows])
    assert {s for s in kept if not s.startswith("The")} == set(extra[2:])
    assert corpus.excluded == 202


def test_each_pass_has_the_same_sentences_in_its_own_order(tmp_path):
    corpus = read(tmp_path)
    first, second = (sentences(corpus, corpus.shuffled(0, epoch)) for epoch in (0, 1))
    assert first != second
    assert Counter(first) == Counter(second) == Counter(sentences(corpus, corpus.training.rows))


@given(st.lists(st.lists(st.integers(2, 9), max_size=4), min_size=1, max_size=6), st.data())
def test_taking_sentences_equals_a_loop(lists, data):
    order = data.draw(st.lists(st.integers(0, len(lists) - 1), min_size=1))
    whole = Sentences(np.array([row for rows in lists for row in (*rows, 1)]))
    assert whole.take(np.array(order)).rows.tolist() == [r for i in order for r in (*lists[i], 1)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "too short"),
        ("a.txt", b"Owls fly. Hens walk.", "6 words and marks in 2 sentences"),
        ("a.xz", lzma.compress(TEXT.encode())[:-30], "a.xz is damaged"),
        ("a.txt", bytes(range(256)) * 9 + b"\0", "a.txt is not plain text"),
    ],
    ids=range(4),
)
def test_refusals(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name)
