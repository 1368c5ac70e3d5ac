import math
import subprocess
import sys
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.guessing import guess_roles
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.roles import STANDARD_ROLES

SENTENCE = "The van parked by the gate was red."
ROLES = dict(zip(STANDARD_ROLES, range(8), strict=True))


@st.composite
def items(draw):
    text = st.text(st.sampled_from('a1 =:"\t\r\n\u2028é'), max_size=8)
    sentence, roles = draw(text), {}
    if count := len(sentence.split()):
        names = st.sampled_from(["V1", "END", "my word", "a:1"])
        roles = draw(st.dictionaries(names, st.integers(0, count - 1)))
    return Item(
        draw(text), draw(text), draw(text), sentence, roles, draw(st.booleans()), (draw(text),)
    )


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.lists(items(), max_size=3))
def test_stored_form_is_exact(rows):
    table = ItemTable(tuple(rows), ('my "x"',))
    assert ItemTable.from_tsv(table.to_tsv(), "s.tsv") == table


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("id\t", "key\t"),
        ("\tyes", "\tmaybe"),
        ("\tyes", ""),
        ("The van", "The old van"),
        ("=1", "=x"),
    ],
)
def test_a_damaged_stored_form_is_refused(old, new):
    text = ItemTable((Item("a", sentence=SENTENCE, roles=ROLES),)).to_tsv()
    with pytest.raises(InputError, match=r"s\.tsv, line \d"):
        ItemTable.from_tsv(text.replace(old, new), "s.tsv")


def test_only_analysed_rows_need_sound_ids():
    rows = (Item("1"), Item(), Item("1", included=False), Item("001"))
    assert [item.id for item in ItemTable(rows).analysed()] == ["1", "001"]
    with pytest.raises(InputError, match="rows 1 and 5"):
        ItemTable((*rows, Item("1"))).analysed()
    with pytest.raises(InputError, match="row 5 has no id"):
        ItemTable((*rows, Item(sentence="Hello"))).analysed()


def test_numeric_columns():
    cells = [("a", "1,5", "x", "1", ""), ("b", "NA", "y", "2", ""), ("c", "2", "3", "oops", "")]
    rows = tuple(Item(row[0], values=row[1:]) for row in cells)
    table = ItemTable(rows, ("good", "text", "typo", "empty"))
    assert table.numeric_columns == ("good", "typo")
    assert table.numbers("Good") == pytest.approx({"a": 1.5, "b": math.nan, "c": 2}, nan_ok=True)
    with pytest.raises(InputError, match=r'item "c", column "typo": "oops"'):
        table.numbers("typo")
    with pytest.raises(InputError, match="no column"):
        table.numbers("gone")


def test_role_names_follow_the_sentence():
    rows = (Item(roles={"END": 3, "V1": 1}), Item(roles={"MV": 9, "cue": 8, "V1": 7, "END": 9}))
    assert ItemTable(rows).role_names == ("V1", "cue", "MV", "END")


@pytest.mark.parametrize(
    ("edited", "words"),
    [
        ("The old van parked by the gate was red.", "The van parked by the gate was red."),
        ("The van stopped by the gate was red.", "The van stopped by the gate was red."),
        ("The van parked by the gate was red all over.", "The van parked by the gate was over."),
        ("The van by the gate was red.", "The van - by the gate was red."),
        ("The van left standing by the gate was red.", "The van - by the gate was red."),
        ("The cook tasted all the soup before lunch.", "- - - - - - - -"),
    ],
)
def test_roles_follow_their_words(edited, words):
    item = Item("a", sentence=SENTENCE, roles=ROLES).with_sentence(edited)
    assert [item.words[item.roles[r]] if r in item.roles else "-" for r in ROLES] == words.split()


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        (
            "The retired judge seen in the old town smiled.",
            "The judge seen in the old smiled. smiled.",
        ),
        ("The boy who was sent the file kept it.", "The boy sent - - - kept it."),
        ("The cook tasted the soup.", "The cook tasted - - - - soup."),
        ("Hello", "- - - - - - - Hello"),
    ],
)
def test_guess(sentence, words):
    roles = guess_roles(sentence.split())
    assert [sentence.split()[roles[r]] if r in roles else "-" for r in ROLES] == words.split()


def test_example_stimuli():
    text = files("syntrace.resources").joinpath("example-stimuli.tsv").read_text("utf-8")
    table = ItemTable.from_tsv(text, "example")
    rows = table.analysed()
    assert len({item.sentence for item in rows}) == len(table.numbers("unrelated")) == 120
    for high, low in zip(rows[::2], rows[1::2], strict=True):
        assert (high.set, high.condition, low.condition) == (low.set, "HiTrans", "LoTrans")
        assert [i for i, word in enumerate(high.words) if word != low.words[i]] == [2]
        assert high.roles == low.roles == {**ROLES, "END": len(high.words) - 1}
    assert sum(guess_roles(item.words) == item.roles for item in rows) >= 114


def test_importing_the_item_table_is_light():
    code = "import sys, syntrace.analysis.stimuli.items; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "numpy", "openpyxl", "PySide6"} & set(loaded)
