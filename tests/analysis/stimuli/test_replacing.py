"""Replacing text keeps each role on its word, or says that it could not."""

import pytest

from syntrace.analysis.stimuli.editing import ID, SENTENCE
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.replacing import Search, replace_in

VAN = "The van parked by the gate was red."
ROLES = {"SN": 1, "V1": 2, "PP2": 4, "MV": 6, "END": 7}
TABLE = ItemTable((Item("van1", sentence=VAN, roles=ROLES),))
NEW, LOST = "A new word now has the role {} in row 1.", "No word is left for {} in row 1."


@pytest.mark.parametrize(
    ("old", "new", "places", "warning"),
    [
        ("van", "old van", [2, 3, 5, 7, 8], ""),
        ("parked", "left", [1, 2, 4, 6, 7], NEW.format("V1")),
        ("parked", "set down", [1, None, 5, 7, 8], LOST.format("V1")),
        ("the ", "", [0, 1, None, 4, 5], LOST.format("PP2")),
        ("n p", "np", [None, None, 3, 5, 6], LOST.format("SN, V1")),
        ("red.", "red today.", [1, 2, 4, 6, 8], NEW.format("END")),
        ("a", r"\1", [1, 2, 4, 6, 7], NEW.format("SN, V1, MV")),
        (".", "!", [1, 2, 4, 6, 7], ""),
        (" ", " so ", [2, 4, 8, 12, 14], ""),
    ],
)
def test_roles_follow_their_words_or_are_reported(old, new, places, warning):
    search = Search(old)
    made = replace_in(TABLE, search.cells(TABLE, [0], [SENTENCE]), search, new)
    [item] = made.table.items
    assert item.sentence == search.replaced(VAN, new)
    assert [item.roles.get(role) for role in ROLES] == places
    assert made.warning == warning


def test_case_and_whole_words_narrow_the_search_and_a_changed_id_is_reported():
    def found(*search):
        return Search(*search).cells(TABLE, [0], range(4))

    assert found("VAN") == [(0, ID), (0, SENTENCE)]
    assert found("VAN", False, True) == [(0, SENTENCE)]
    assert found("VAN", True) == found("") == found("v.n") == []
    made = replace_in(TABLE, [(0, ID)], Search("van"), "car")
    assert made.table.items == (Item("car1", sentence=VAN, roles=ROLES),)
    assert "The id changed in row 1" in made.warning
