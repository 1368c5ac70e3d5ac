from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.trees import (
    Tree,
    TreeSentence,
    balanced_sample,
    cell_counts,
    read_trees,
    trees_from_text,
    trees_to_text,
    write_trees,
)

TREE = "[_S [_NP [_D the ] [_N [_A old ] [_N café ] ] ] [_VP [_V closed ] [_Adv early ] ] ]"
LINE = f"The old café closed early | {TREE} | 1 2 3 2 3 | 1 0 3 0 2\n"


def branching(children):
    return st.builds(Tree, st.just("X"), st.lists(children, min_size=1, max_size=3).map(tuple))


TREES = branching(
    st.recursive(st.sampled_from(["a", "é", ",", '"', "'s"]), branching, max_leaves=9)
)


def test_depths_and_brackets_come_from_the_tree(tmp_path):
    (sentence,) = trees_from_text(f"The old café closed early | {TREE} | 9 9 | 9")
    assert sentence.words == ("The", "old", "café", "closed", "early")
    assert sentence.depths == (1, 2, 3, 2, 3)
    assert sentence.brackets == (1, 0, 3, 0, 2)
    write_trees(tmp_path / "out.txt", [sentence])
    assert (tmp_path / "out.txt").read_text("utf-8") == LINE


@given(TREES)
def test_depths_are_the_sizes_of_a_shift_reduce_stack(tree):
    stack, sizes = [], []

    def read(node):
        if isinstance(node, str):
            stack.append(node)
            sizes.append(len(stack))
            return
        for child in node.children:
            read(child)
        stack[-len(node.children) :] = [node.label]

    read(tree)
    assert list(TreeSentence(tuple(tree.leaves()), tree).depths) == sizes


@given(TREES)
def test_the_text_form_keeps_any_tree(tree):
    sentences = [TreeSentence(tuple(tree.leaves()), tree)]
    assert trees_from_text(trees_to_text(sentences)) == sentences


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "\r\n" + LINE.replace("\n", "\\n'||\r\n|||\r\n"),
        "sentence\ttree\tdepth\tbrackets\n" + LINE.replace(" | ", "\t"),
        '"' + LINE.strip().replace("|", '";"') + '"',
        f'"{LINE.strip()}",,',
        LINE.replace(" ]", "]").replace("[_", "["),
        "Trees [draft], 2024|||\n|||\n SENTENCE | TREE\n" + LINE.replace(" |", "\u00a0|", 1),
    ],
    ids=["padded", "header", "quoted cells", "quoted line", "plain brackets", "title"],
)
def test_files_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "trees.txt").write_bytes(text.encode(encoding))
    assert trees_to_text(read_trees(tmp_path / "trees.txt")) == LINE


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Owls fly", "there is no tree"),
        ("Owls fly | [_S [_N owls ] [_V fly ]", "do not make one tree"),
        ("Owls fly | [_N owls ] [_V fly ]", "do not make one tree"),
        ("Owls fly | [_S owls fly ] ]", "do not make one tree"),
        ("Owls fly | [_S [_N ] owls fly ]", "is empty"),
        ("Owls fly | [_S hens fly ]", "Give both the same words"),
        ("a | " + "[_S " * 100_000 + "a" + " ]" * 100_000, "too large"),
        ("[_S " + "a " * 501 + "]", "too large"),
    ],
    ids=range(8),
)
def test_faults_name_their_line(line, message):
    with pytest.raises(InputError, match=f"mine.txt, line 3: .*{message}"):
        trees_from_text(f"{LINE}\n{line}", "mine.txt")


def test_the_sample_is_as_large_as_the_smallest_cell_allows(monkeypatch):
    sentences = trees_from_text("[_S a b c d ]\n" * 5 + "[_S [_X a b ] c d ]\n" * 2)
    cells = range(2, 3), range(2, 4)
    assert cell_counts(sentences, *cells).tolist() == [[2, 5]]
    with pytest.raises(InputError, match=r"position 7 \(counted from 0\) has depth 3"):
        balanced_sample(sentences, 0)
    monkeypatch.setattr("syntrace.analysis.stimuli.trees.POSITIONS", cells[0])
    monkeypatch.setattr("syntrace.analysis.stimuli.trees.DEPTHS", cells[1])
    sample = balanced_sample(sentences, 0)
    assert sorted(sentences[index].depths[position] for index, position in sample) == [2, 2, 3, 3]
    assert sample == balanced_sample(sentences, 0)
    assert len({tuple(balanced_sample(sentences, seed)) for seed in range(9)}) > 1


def test_published_file(shared_data):
    path = shared_data / "tree-depth" / "filtered_sentences.txt"
    sentences = read_trees(path)
    assert len(sentences) == 1303
    assert trees_to_text(sentences) == path.read_text("utf-8").replace("\\n'", "")
    points = set(balanced_sample(sentences, 0))
    cells = Counter((position, sentences[index].depths[position]) for index, position in points)
    assert list(cells.values()) == [112] * 36
