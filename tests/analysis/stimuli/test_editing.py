import pytest

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli import editing
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.ordering import matching_rows, sorted_rows
from syntrace.analysis.stimuli.pasting import paste, read_block, table_to_import
from syntrace.analysis.stimuli.problems import find_problems

VAN, PONY = "The van parked by the gate was red.", "The pony led to the barn had a limp."
LONG = "The old van parked by the gate was red."


def pasted(text, table=None, rows=(), column=0):
    return paste(table or ItemTable(), read_block(text), rows, column)


def test_plain_sentences_get_ids_and_roles():
    table = pasted(f"{VAN}\r\n\r\n{PONY}\r\n")
    assert [(x.id, x.sentence, x.roles["MV"]) for x in table.items] == [
        ("item1", VAN, 6),
        ("item2", PONY, 6),
    ]
    assert pasted(VAN, table).items[2].id == "item3"


def test_a_header_places_columns_by_name_and_rows_by_id():
    table = pasted(f"Sentence\tID\n{VAN}\ta\n{PONY}\tb\n")
    table = pasted("id\tfreq\nb\t2\nc\t3\na\t1\n", table, rows=[0, 1])
    assert table.numbers("freq") == {"a": 1, "b": 2, "c": 3}
    assert [item.sentence for item in table.items] == [VAN, PONY, ""]


@pytest.mark.parametrize("step", [1, -1])
def test_a_pasted_id_goes_to_the_analysed_item_and_not_to_its_unticked_twin(step):
    twins = Item("a", values=("1",)), Item("a", included=False, values=("1",))
    table = pasted("id\tfreq\na\t9\n", ItemTable(twins[::step], ("freq",)))
    assert table.numbers("freq") == {"a": 9}


def test_a_block_grows_the_table_and_blank_lines_keep_rows_in_step():
    table = pasted("1\t2\n\n5\t6\n7\t8\n", pasted(f"{VAN}\n{PONY}\n{LONG}"), [2, 1, 0], column=4)
    assert [x.values for x in table.items] == [("5", "6"), ("", ""), ("1", "2"), ("7", "8")]


def test_a_cell_with_a_line_break_stays_one_cell():
    table = pasted('a\t1\tx\t"Two\nlines ""here"""\n')
    assert table.items[0].sentence == 'Two lines "here"'


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        (f"{VAN}\n{PONY}", False),
        (f"id\tsentence\na\t{VAN}", False),
        (f"a\t1\tHi\t{VAN}", False),
        (f"a\t{VAN}\nb\t{PONY}", True),
        (f"item\ttext\n1\t{VAN}", True),
        (f"id\ttext\n1\t{VAN}", True),
        (f"My list\nid\tsentence\na\t{VAN}", True),
    ],
)
def test_an_unfamiliar_layout_goes_to_the_import(text, asks):
    assert (table_to_import(ItemTable(), read_block(text), 0) is not None) == asks


def test_columns():
    table = editing.add_columns(pasted(VAN), {"a": ["1"], "b": ["2"]})
    table = editing.remove_columns(editing.rename_column(table, 5, "B"), [4])
    assert (table.user_columns, table.items[0].values) == (("B",), ("2",))
    for name in ("b", "Roles", " "):
        with pytest.raises(InputError):
            editing.add_columns(table, {name: None})


def test_a_role_changes_in_all_items_like_it():
    table = pasted(f"{VAN}\n{LONG}\n{PONY}")
    assert editing.rows_like(table, 0) == [0, 2]
    table = editing.set_role(editing.set_role(table, [0, 2], 5, "MV"), [0], 5, "cue")
    assert [item.roles["MV"] for item in table.items] == [5, 7, 5]
    assert "PP3" not in table.items[0].roles
    assert table.items[0].roles["cue"] == 5
    assert editing.set_role(table, [0], 8, "MV") == table


def test_problems():
    table = pasted(f"id\tsentence\tx\na\t{VAN}\t1\na\t{PONY}\t2\nb\t{LONG}\t2x\n")
    table = editing.remove_roles(table, [2], ["V1"])
    problems = find_problems(table)
    assert set(problems) == {(0, 0), (1, 0), (2, 3), (2, 4)}
    assert "V1" in problems[2, 3]
    table = editing.include_only(table, [0])
    assert not find_problems(table)
    assert "cue" in find_problems(table, {"cue"})[0, 3]
    assert "should run" in find_problems(editing.set_role(table, [0], 7, "SN"))[0, 3]


def test_sorting_and_filtering():
    cells = [
        ("s10", "AGREE", "9"),
        ("s2", "UNAGREE", ""),
        ("S1", "AGREE", "-1,5"),
        ("s3", "", "10"),
    ]
    table = ItemTable(tuple(Item(i, condition=c, values=(x,)) for i, c, x in cells), ("x",))
    assert sorted_rows(table, range(4), 0) == [2, 1, 3, 0]
    assert sorted_rows(table, range(4), 4) == [2, 0, 3, 1]
    assert sorted_rows(table, range(4), 4, descending=True) == [3, 0, 2, 1]
    assert matching_rows(table, "agree") == [0, 1, 2]
    assert matching_rows(table, "agree", 2) == [0, 2]
