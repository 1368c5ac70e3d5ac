"""Latin squares, their orders, and their files for PsychoPy."""

from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise, permutations, product
from random import Random

import pandas as pd
import pytest

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.lists.making import make_lists
from syntrace.analysis.analyses.lists.psychopy import write_lists
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.pairing import trimmed, varying_trims
from syntrace.analysis.stimuli.items import Item, ItemTable


def items_of(kinds, fillers):
    """`kinds` maps the conditions of a kind of set, as letters, to how many such sets there are."""
    items = [
        Item(f"{kind}{n}{name}", f"{kind}{n}", name)
        for kind, count in kinds.items()
        for n in range(count)
        for name in kind
    ]
    return (*items, *(Item(f"f{n}", condition="Filler") for n in range(fillers)))


def lists_of(items, **settings):
    return make_lists(Study(items=ItemTable(tuple(items)), lists=settings), Progress())


def keeps_to(order, most_in_a_row, runs, gap, fillers_first, **_):
    places = [at for at, name in enumerate(order) if name != "Filler"]
    counted = [order[at] for at in places] if runs == "are skipped" else order
    longest = max(len([*run]) for name, run in groupby(counted) if name != "Filler")
    spaced = all(later - earlier > gap for earlier, later in pairwise(places))
    return longest <= most_in_a_row and spaced and places[0] >= fillers_first


def test_random_designs_are_counterbalanced_and_keep_to_their_limits():
    random, made = Random(0), 0
    for seed in range(80):
        kinds = {k: random.randint(1, 9) for k in random.sample(["ab", "cde", "fghi", "j"], 2)}
        items = items_of(kinds, fillers := random.randint(0, 40))
        settings = {
            "most_in_a_row": random.randint(1, 3),
            "runs": random.choice(["end a run", "are skipped"]),
            "gap": random.randint(0, 2),
            "fillers_first": random.randint(0, 3),
            "lists": random.choice([None, 12]),
            "seed": seed,
        }
        try:
            lists = lists_of(items, **settings).trials
        except InputError:
            continue
        made += 1
        shown = Counter(item for own in lists for item in own)
        sizes = Counter(item.set or item.id for item in items)
        assert all(shown[item] * sizes[item.set or item.id] == len(lists) for item in items)
        for own in lists:
            assert Counter(item.set or item.id for item in own) == dict.fromkeys(sizes, 1)
            assert keeps_to(order := [item.condition for item in own], **settings)
            assert order.count("Filler") == fillers
            for kind in kinds:
                assert max(map(order.count, kind)) - min(map(order.count, kind)) <= 1
        assert lists_of(items[::-1], **settings).trials == lists
    assert made > 40


def test_an_order_is_refused_exactly_when_there_is_none():
    for a, b, fillers in product((1, 3, 4), (0, 1), (0, 1, 2)):
        items = items_of({"a": a, "b": b}, fillers)
        orders = set(permutations(item.condition for item in items))
        for values in product((1, 2), ("end a run", "are skipped"), (0, 1), (0, 1)):
            settings = dict(
                zip(("most_in_a_row", "runs", "gap", "fillers_first"), values, strict=True)
            )
            if any(keeps_to(order, **settings) for order in orders):
                [trials] = lists_of(items, **settings).trials
                assert keeps_to([item.condition for item in trials], **settings)
            else:
                with pytest.raises(InputError, match=r"Add fillers|Raise that limit"):
                    lists_of(items, **settings)


def test_the_seed_and_the_list_change_the_order():
    items = items_of({"ab": 8}, 8)
    orders = [
        [x.set or x.id for x in own] for s in (0, 1) for own in lists_of(items, seed=s).trials
    ]
    assert len(set(map(tuple, orders))) == 4


def test_a_square_that_cannot_be_even_is_refused():
    items = items_of({"abc": 6}, 0)
    with pytest.raises(InputError, match='"abc0b" lacks a version in “a”'):
        lists_of(items[1:])
    with pytest.raises(InputError, match="multiple of 3"):
        lists_of(items, lists=4)


def test_factors_cross_and_one_of_them_alone_is_balanced_too():
    cells = [*product("xy", "pq")]
    items = [Item(f"{n}{a}{b}", str(n), values=(a, b)) for n in range(6) for a, b in cells]
    table = ItemTable((*items, Item("f", values=("", ""))), ("one", "two"))
    for factors, counts in ((["one", "two"], [1, 1, 2, 2]), (["one"], [3, 3])):
        lists = make_lists(Study(items=table, lists={"factors": factors}), Progress())
        assert [sorted(own) for own in zip(*lists.counts.values(), strict=True)] == [counts] * 4
        assert "count as fillers: f" in lists.notes[-1]


def read_as_psychopy(path):
    """What its importConditions does to a file, without the `eval` that no cell may reach."""
    frame = (
        pd.read_excel(path, engine="openpyxl")
        if path.suffix == ".xlsx"
        else pd.read_csv(path, encoding="utf-8-sig")
    )
    assert all(name.isidentifier() and name.isascii() for name in frame.columns)

    def converted(cell):
        try:
            return float(cell.replace(",", ".")) if isinstance(cell, str) else cell
        except ValueError:
            return cell

    return frame.map(converted)


@pytest.mark.parametrize("ids", [("1_2", "12", "007"), ("NA", "true", "é"), ("1", "2", "30")])
def test_ids_come_back_from_psychopy(tmp_path, ids):
    table = ItemTable(tuple(Item(name, condition="a") for name in ids))
    write_lists(lists_of(table.items), table, tmp_path, Progress())
    logged = [str(cell) for cell in read_as_psychopy(tmp_path / "lists/list_1.csv")["item_id"]]
    offered = [
        {trimmed(name, trim) for name in logged} for trim in [(0, 0), *varying_trims(logged)]
    ]
    assert set(ids) in offered


def test_cells_stay_text_and_earlier_lists_are_not_overwritten(tmp_path):
    item = Item(
        "a", "", "x", "[Émile left]", {"critical": 1}, True, ("['f', 'j']", "None", "[go()]")
    )
    table = ItemTable((item,), ("keys", "2nd option?", "2nd option!"))
    notes = write_lists(lists_of(table.items), table, tmp_path, Progress())
    [row] = read_as_psychopy(tmp_path / "lists/list_1.xlsx").to_dict("records")
    assert (row["sentence"], row["item_2nd_option_2"]) == ("[Émile left] ", "[go()] ")
    assert (row["item_keys"], row["item_critical_position"]) == ("['f', 'j']", 2)
    assert "“None” in item_2nd_option" in notes[1]
    table = replace(table, items=(replace(item, sentence="- Hello there", values=("", "", "")),))
    write_lists(lists_of(table.items), table, tmp_path, Progress())
    assert read_as_psychopy(tmp_path / "lists-2/list_1.xlsx")["sentence"][0] == "- Hello there"
    table = ItemTable(tuple(Item(name, "", "x", values=(name,)) for name in ("1", "2")), ("key",))
    for values, name in (("2", "lists-3/list_1.csv"), ("f", "lists-4/list_1.xlsx")):
        table = replace(table, items=(table.items[0], replace(table.items[1], values=(values,))))
        write_lists(lists_of(table.items), table, tmp_path, Progress())
        assert 1 in [*read_as_psychopy(tmp_path / name)["item_key"]]


def test_a_script_makes_and_exports_the_lists(tmp_path):
    study = api.Study(tmp_path / "study", create=True)
    rows = [(x.id, x.set, x.condition) for x in items_of({"ab": 4}, 5)]
    study.change(stimuli=pd.DataFrame(rows, columns=["id", "set", "condition"]), lists={"gap": 1})
    result = study.result("lists")
    assert "at least 1 filler between" in result["methods"] and "in a row" not in result["methods"]
    study.export_lists(tmp_path)
    second = read_as_psychopy(tmp_path / "lists/list_2.csv")
    assert [*second["item_id"]] == [*result["trials"].query("list == 2")["id"]]
