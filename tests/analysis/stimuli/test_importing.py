import math
from dataclasses import replace

import pytest

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table, read_table
from syntrace.analysis.stimuli.editing import append
from syntrace.analysis.stimuli.exchange import export_items, is_export, read_export
from syntrace.analysis.stimuli.filters import RowFilter, filtered
from syntrace.analysis.stimuli.importing import (
    ImportChoices,
    RolePosition,
    build_items,
    suggest_choices,
)
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.joining import JoinChoices, join, suggest_key

DESIGN = Table(
    "design.csv",
    ["item", "cond", "text", "pos", "rating", "length"],
    [
        ["1", "rr", "The clerk mailed the form lost it.", "6", "1,250", "0,5"],
        ["1", "filler", "Nothing much happened today.", "", "2,500", "1"],
        ["2", "rr", "The new clerk lent the pen kept it.", "7", "3,750", "2"],
    ],
)
POSITIONS = (RolePosition("MV", "pos"), RolePosition("V1", "pos", -3))


def role_words(item, *roles):
    return [item.words[item.roles[role]] for role in roles]


def test_ids_filters_and_positions():
    suggested = suggest_choices(DESIGN)
    assert suggested == ImportChoices("text", ("item", "cond"), "item", "cond")
    choices = replace(suggested, filters=(RowFilter("cond", "is", "RR"),), positions=POSITIONS)
    table, warnings = build_items(DESIGN, choices)
    assert not warnings
    assert table.numbers("rating") == {"1_rr": 1.25, "2_rr": 3.75}
    assert role_words(table.items[1], "Det", "SN", "V1", "MV") == ["The", "clerk", "lent", "kept"]


def test_a_missing_position_is_reported_and_not_guessed():
    table, warnings = build_items(DESIGN, ImportChoices("text", positions=POSITIONS))
    assert "line 3" in warnings[0]
    assert not {"V1", "MV"} & set(table.items[1].roles)


@pytest.mark.parametrize(
    ("row_filter", "lines"),
    [
        (RowFilter("cond", "is not", "rr"), (3,)),
        (RowFilter("text", "contains", "NEW"), (4,)),
        (RowFilter("text", "lacks", "clerk"), (3,)),
        (RowFilter("pos", "is at least", "7"), (4,)),
        (RowFilter("pos", "is at most", "6,5"), (2,)),
    ],
)
def test_filters(row_filter, lines):
    assert filtered(DESIGN, [row_filter]).lines == lines


def test_a_filter_does_not_change_what_a_number_means():
    rows = [["a", "1.234", ""], ["b", "2.345", ""], ["c", "3.111", "2,5"]]
    table, without_c = (
        Table("t", ["id", "n", "m"], rows, separator="\t"),
        RowFilter("id", "is not", "c"),
    )
    items, _ = build_items(table, ImportChoices(ids=("id",), filters=(without_c,)))
    assert items.numbers("n") == {"a": 1234, "b": 2345}
    assert filtered(table, [without_c, RowFilter("n", "is at least", "2000")]).texts("id") == ["b"]


def test_a_filter_can_reach_rows_that_show_the_decimal_mark():
    rows = [["a", "1", "2"]] * 1000 + [["b", "1.234", "2,5"]]
    table = Table("t", ["id", "n", "m"], rows, separator=";")
    assert filtered(table, [RowFilter("id", "is", "b")]).numbers("n") == [1234]


def test_columns_that_were_meant_as_numbers_and_rows_that_are_no_items_are_named():
    rows = [["A cat sat.", "512 ms", "1", "50%"], ["A dog ran.", "498 ms", "l", "25%"]]
    noted = Table("t.csv", ["text", "rt", "n", "cloze"], [*rows, ["", "", "", "37.5%"]])
    table, warnings = build_items(noted, ImportChoices("text"))
    assert list(table.numbers("cloze").values()) == [0.5, 0.25, 0.375]
    assert warnings[0].startswith('t.csv, line 2, column "rt": "512 ms" is not a number')
    assert warnings[0].endswith("Check also: n.")
    assert "no sentence: 1, first on line 4" in warnings[1]
    joined = join(table, noted, JoinChoices((("sentence", "text"),), ("rt",)))
    assert '"512 ms" is not a number' in joined.warnings[0]


def test_a_point_that_the_file_proved_decimal_stays_so_in_the_study():
    rows = [["A cat sat.", "0.5", "512"], ["A dog ran.", "1", "1.433"]]
    given = Table("t.csv", ["text", "a", "b"], rows, separator=",")
    table, warnings = build_items(given, ImportChoices("text"))
    assert (list(table.numbers("b").values()), warnings) == ([512, 1.433], [])


def test_trial_metadata_with_no_sentences_and_repeats():
    trials = Table("metadata", ["word", "label"], [["B", "1"], ["A", "0"], ["A", "0"]])
    table, warnings = build_items(trials, ImportChoices(ids=("word",), first_of_each_id=True))
    assert (table.numbers("label"), table.role_names, warnings) == ({"B": 1, "A": 0}, (), [])


def test_appending_lines_up_columns():
    first = ItemTable((Item("a", values=("1", "2")),), ("x", "y"))
    both = append(first, ItemTable((Item("b", values=("3", "4")),), ("z", "X")))
    assert [item.values for item in both.items] == [("1", "2", ""), ("4", "", "3")]


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx"])
def test_an_export_comes_back_whole(tmp_path, suffix):
    rows = (
        Item("001", "1", "-x", '="A" <unk> is null', {"my role": 0, "END": 3}, False, ("007", "a")),
        Item(values=("", "")),
        Item("1.0", "", "NA", "NA", {}, True, ("0.25", "null")),
    )
    export_items(table := ItemTable(rows, ("x", "note")), path := tmp_path / f"items{suffix}")
    assert is_export(read_table(path).columns)
    assert read_export(read_table(path)) == (table, [])


def test_roles_of_a_sentence_edited_elsewhere_are_dropped_with_a_warning(tmp_path):
    item = Item("a", sentence="The van stopped", roles={"Det": 0, "V1": 2})
    export_items(ItemTable((item,)), path := tmp_path / "items.tsv")
    path.write_text(path.read_text().replace("The van", "The old van"))
    table, warnings = read_export(read_table(path))
    assert table.items[0].roles == {"Det": 0}
    assert "line 2" in warnings[0]


ITEMS = ItemTable((Item("a", "1"), Item("b", "2"), Item("c", "003")))
TIMES = Table(
    "rt.csv",
    ["item", "region", "rt"],
    [["2", "0", "20"], ["1", "0", "10"], ["1", "1", "15"], ["3", "0", "30"]],
)
BY_SET = JoinChoices((("set", "item"),), ("rt",))


def test_join_reports_what_matched():
    assert suggest_key(ITEMS, TIMES) == ("set", "item")
    joined = join(ITEMS, TIMES, replace(BY_SET, filters=(RowFilter("region", "is", "0"),)))
    expected = {"a": 10, "b": 20, "c": math.nan}
    assert joined.table.numbers("rt") == pytest.approx(expected, nan_ok=True)
    assert joined.report == (
        "2 of 3 items matched. Left blank: c. 1 would match if case and zeros were ignored. "
        "In the file but matching no item: 3."
    )


def test_several_rows_for_one_item_need_a_decision():
    with pytest.raises(InputError, match="lines 3 and 4"):
        join(ITEMS, TIMES, BY_SET)
    joined = join(ITEMS, TIMES, replace(BY_SET, average=True, loose=True, prefix="mean"))
    assert joined.table.numbers("mean rt") == {"a": 12.5, "b": 20, "c": 30}


@pytest.mark.parametrize("name", ["items_ClassicGP.csv", "Items for all subsets.xlsx"])
def test_published_reduced_relatives_with_their_reading_times(shared_data, name):
    source = read_table(shared_data / "garden-path" / name)
    choices = replace(
        suggest_choices(source),
        sentence="ambiguous",
        filters=(RowFilter("condition", "contains", "MVRR"),),
        positions=tuple(replace(position, column="disambPositionAmb") for position in POSITIONS),
    )
    table, warnings = build_items(source, choices)
    assert (len(table.analysed()), warnings) == (24, [])
    assert table.role_names == ("Det", "SN", "V1", "MV", "END")
    assert role_words(table.items[1], "SN", "V1", "MV") == ["politician", "handed", "received"]

    effects = read_table(shared_data / "garden-path" / "reading_effects_by_item.csv")
    filters = (RowFilter("coef", "is", "GPE_MVRR"), RowFilter("ROI", "is", "1.0"))
    joined = join(table, effects, JoinChoices((suggest_key(table, effects),), ("mean",), filters))
    assert joined.matched == 24
    assert joined.table.numbers("mean")["1_MVRR_UAMB"] == 190.16752501149182
