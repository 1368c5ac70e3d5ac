import json
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.agreement import (
    read_agreement,
    write_agreement,
)
from syntrace.analysis.stimuli.agreement_items import AgreementItem
from syntrace.analysis.stimuli.sets import AgreementSet

ITEMS = (
    AgreementItem(
        "a1", "pp", "singular_plural", ("The", "café", "by", "the", "mills"), "is", "are"
    ),
    AgreementItem(
        "a2", "pp", "plural_singular", ("The", "owls", "by", "the", "mill"), "fly", "flies"
    ),
)
FOUR_COLUMNS = (
    "The café by the mills is\tsingular_plural\tcorrect\ta1\n"
    "The café by the mills are\tsingular_plural\twrong\ta1\n"
    "The owls by the mill fly\tplural_singular\tcorrect\ta2\n"
    "The owls by the mill flies\tplural_singular\twrong\ta2\n"
)


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def blimp(good, bad, **more):
    return json.dumps({"sentence_good": good, "sentence_bad": bad, **more}) + "\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        FOUR_COLUMNS,
        FOUR_COLUMNS.replace("\n", "\t\t\r\n\r\n"),
        "sentence\tnumber\tcorrect\tid\n" + FOUR_COLUMNS,
        FOUR_COLUMNS.replace("\t", ";"),
        '"' + FOUR_COLUMNS.replace("\t", '"\t"').replace("\n", '"\n"')[:-1],
        "".join(sorted(FOUR_COLUMNS.splitlines(keepends=True), key=lambda line: "correct" in line)),
        AgreementSet(ITEMS).text,
    ],
    ids=["clean", "padded", "header", "semicolons", "quoted", "sorted", "headed table"],
)
def test_files_as_people_save_them(tmp_path, text, encoding):
    assert read_agreement(saved(tmp_path, "pp.txt", text, encoding)).items == ITEMS


def test_writing_gives_the_published_columns(tmp_path):
    write_agreement(tmp_path / "out.txt", ITEMS)
    assert (tmp_path / "out.txt").read_text("utf-8") == FOUR_COLUMNS


def test_tasks_that_share_ids_stay_apart_in_one_file(tmp_path):
    write_agreement(tmp_path / "out.txt", [ITEMS[0], replace(ITEMS[1], id="a1", task="other")])
    assert [i.id for i in read_agreement(tmp_path / "out.txt").items] == ["pp-a1", "other-a1"]


@pytest.mark.parametrize(
    ("condition", "label", "subject", "other"),
    [
        ("singular_plural", "SP", "singular", "plural"),
        ("PS", "PS", "plural", "singular"),
        ("Plural", "P", "plural", None),
        ("plural_2-attractors", "P 2-attractors", "plural", None),
        ("long_distance", "long_distance", None, None),
    ],
)
def test_what_a_condition_says(condition, label, subject, other):
    item = replace(ITEMS[0], condition=condition)
    assert (item.label, item.subject_number, item.other_number) == (label, subject, other)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("wrong\ta2", "maybe\ta2", 'line 4: the third column says "maybe"'),
        ("wrong\ta2", "wrong\ta3", 'line 3: "a2" has no wrong sentence'),
        ("correct\ta1", "corect\ta1", 'line 2: "a1" has no correct sentence'),
        ("a2", "a1", 'line 3: "a1" already has a correct sentence, on line 1'),
        ("mill flies", "mills flies", "lines 3 and 4: make the sentences"),
        ("plural_singular\twrong", "singular\twrong", "both plural_singular and singular"),
        ("owls", "owls " * 600, "line 3: the sentence has more than 500 words"),
        ("\t", " ", "line 1: expected four tab-separated columns"),
    ],
    ids=range(8),
)
def test_faults_name_their_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"pp.txt.*{message}"):
        read_agreement(saved(tmp_path, "pp.txt", FOUR_COLUMNS.replace(old, new)))


def test_a_typed_table_is_split_and_filled_in(tmp_path):
    text = "Context,Correct,Wrong\nThe cafe\u0301’s owls,aren't,isn't\n"
    (item,) = read_agreement(saved(tmp_path, "own.csv", text)).items
    assert item == AgreementItem("1", "own", "plural", ("The", "café", "'s", "owls"), "are", "is")


@pytest.mark.parametrize("chosen", ["set.text", "set.gold"])
def test_text_and_gold(tmp_path, chosen):
    saved(tmp_path, "set.text", 'owls by it fly far .\r\n\r\n"the ""owl"" is"\r\n', "utf-16")
    saved(tmp_path, "set.gold", "3\tfly\tflies\t1\n2\tis\tare\t-999\n")
    assert read_agreement(tmp_path / chosen).items == (
        AgreementItem("1", "set", "plural_1-attractors", ("owls", "by", "it"), "fly", "flies"),
        AgreementItem("2", "set", "singular", ("the", '"owl"'), "is", "are"),
    )


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        (None, "goes with set.gold"),
        ("1\tfly\tflies\t0\n" * 2, "has 1 line but set.gold has 2"),
        ("2\tfly\tflies\t0\n", "set.gold, line 1: word 2 .* Count words from 0"),
        ("fly\tflies\t0\n", "set.gold, line 1: write the verb's position"),
    ],
)
def test_gold_that_does_not_fit(tmp_path, gold, message):
    if gold:
        saved(tmp_path, "set.gold", gold)
    with pytest.raises(InputError, match=message):
        read_agreement(saved(tmp_path, "set.text", "owls fly far\n"))


def test_blimp_keeps_pairs_that_differ_in_one_word(tmp_path):
    verbs = {"linguistics_term": "subject_verb_agreement"}
    text = (
        blimp("Ann's owls don't fly.", "Ann's owls doesn't fly.", pairID="7", **verbs)
        + blimp("Owls often fly.", "Often owls flies.", pairID="8", **verbs)
        + blimp("I saw those owls.", "I saw those owl.", pairID="9")
    )
    found = read_agreement(saved(tmp_path, "b.jsonl", text))
    assert found.items == (
        AgreementItem("7", "b", "plural", ("Ann", "'s", "owls"), "do", "does"),
        AgreementItem("9", "b", "all", ("I", "saw", "those"), "owls", "owl"),
    )
    assert [reason.split(":")[0] for reason in found.skipped] == ["b.jsonl, line 2"]


@pytest.mark.parametrize("line", ["{", "[" * 100_000, '{"sentence_good": 1}'], ids=range(3))
def test_broken_json_names_its_line(tmp_path, line):
    with pytest.raises(InputError, match="line 2: expected one JSON object"):
        read_agreement(saved(tmp_path, "b.jsonl", blimp("a b", "a c") + line))


WORDS = st.text("abé\"'<>=.,;|0", min_size=1, max_size=5)


@given(st.lists(WORDS, max_size=6), WORDS)
def test_the_stored_text_keeps_any_words(context, verb):
    items = [AgreementItem("01", "my task", "SP", tuple(context), verb, verb + "s")]
    assert AgreementSet.from_text(AgreementSet(tuple(items)).text, "t").items == tuple(items)


def test_published_files(shared_data, tmp_path):
    for path in (shared_data / "agreement").glob("*.txt"):
        write_agreement(tmp_path / path.name, read_agreement(path).items)
        assert (tmp_path / path.name).read_bytes() == path.read_bytes()
    gold = read_agreement(shared_data / "lstm-published" / "nounpp.gold").items
    assert Counter(item.label for item in gold) == {"S": 2000, "P": 2000}
    pairs = read_agreement(shared_data / "agreement" / "blimp_relational_noun.jsonl").items
    assert len(pairs) == 1000
    assert {item.label for item in pairs} == {"S", "P"}
