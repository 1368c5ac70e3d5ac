import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syntrace.analysis.io.tables import read_table, table_from_lines
from syntrace.analysis.stimuli.importing import suggest_choices
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.pasting import read_block, table_to_import

LISTS = [
    ["The hen by the sheds is quiet", "The hens by the shed are quiet", "The cat near us is old"],
    ["the hen clucks", "the hens cluck", "the hen by the sheds of the farm clucks"],
    ["Owls hunt", "Dogs bark", "The cats sleep"],
    ["Owls hunt.", "The dogs by the gate bark loudly."],
    ["Which book did she read?", "Who left early?", "Did it rain?"],
    ["The judge read the sentence", "The judges near the door read the sentence"],
    ["When it rained, we left", "If so, she will stay", "Yes, indeed", "Ann, 12, ran off"],
    ["The hen is quiet", "When it rained, we left", "If so, she will stay", "It is late"],
    ["Well, did it rain?", "If so, who left?"],
    ["The 2 owls hunt", "The 3 dogs bark", "The 4 cats nap"],
    ["Дети читают книгу", "Старый рыбак чинит сеть"],
    ["הילדים קוראים ספר", "המורה פתח את החלון"],
    ["猫吃了鱼", "孩子们在读一本书", "我们在车站等火车"],
    ["駅で電車を待った。", "子供たちは本を読んでいる。"],
    ["เด็กอ่านหนังสือ", "เรารอรถไฟที่สถานี"],
    ["아이들이 책을 읽는다", "역에서 기차를 기다렸다"],
    ["The hen cost 1,000 pounds", "The hens are quiet", "The cat is old"],
]
HEADERS = ["sentence", "Stimulus text", "sentence_text", "List of sentences", "Satz", "句子", "Foo"]


def read(folder, lines):
    (folder / "s.txt").write_text("\n".join(lines) + "\n", "utf-8")
    return read_table(folder / "s.txt")


@pytest.mark.parametrize("sentences", LISTS, ids=range(len(LISTS)))
def test_a_list_of_sentences_keeps_its_first_and_a_header_stays_one(tmp_path, sentences):
    table = read(tmp_path, sentences)
    assert (table.has_header, table.rows) == (False, tuple(zip(sentences)))
    for header in HEADERS:
        table = read(tmp_path, [header, *sentences])
        assert (table.columns, table.rows) == ((header,), tuple(zip(sentences)))


@pytest.mark.parametrize("header", ["Critical region", "Sentence to be read", "实验句子"])
def test_a_longer_name_above_sentences(tmp_path, header):
    assert read(tmp_path, [header, *LISTS[0]]).columns == (header,)


@pytest.mark.parametrize(
    ("lines", "header"),
    [
        (["1\tThe hen is quiet", "2\tThe hens are quiet"], False),
        (["The hen is quiet,sg", "The hens are quiet,pl"], False),
        (["Did it rain?;a", "Who left early?;b"], False),
        (["id\tWhat did you notice?", "a\tThe room was cold"], True),
        (["age\tWhat did you notice?", "21\tThe room was cold"], True),
        (["word, part of speech", "ice cream, noun phrase"], True),
        (["Study 2", "ear,time to the key press", "left,512", "right,640"], True),
        (["sentence,note", "The hen is quiet", "The hens are quiet"], True),
        (["left ear, right ear", "high, low"], True),
        (["left ear\tright ear", "high tone\tlow tone"], True),
    ],
)
def test_sentences_beside_other_columns(tmp_path, lines, header):
    table = read(tmp_path, lines)
    assert (table.has_header, len(table.columns)) == (header, 2)


def test_the_import_and_a_paste_see_the_sentences(tmp_path):
    assert suggest_choices(read(tmp_path, LISTS[12])).sentence == "column 1"
    block = read_block("Do owls hunt?\nThe hens are quiet.\nThe cat is old.\n")
    assert table_to_import(ItemTable(), block, 0) is None


WORDS = st.sampled_from(["the", "hen", "hens", "near", "is", "old", "été", "who", "left"])


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.lists(WORDS, min_size=3, max_size=12).map(" ".join), min_size=1, max_size=6))
def test_no_sentence_of_three_words_is_lost(sentences):
    table = table_from_lines("s.txt", enumerate(([each] for each in sentences), 1))
    assert table.texts("column 1") == sentences
