"""A running number is never taken for the item id."""

import numpy as np
import pytest

from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.pairing import plain_id_columns
from syntrace.analysis.stimuli.importing import suggest_choices

NUMBERS = [str(number) for number in range(1, 41)]
MIXED = np.random.default_rng(0).permutation(NUMBERS).tolist()
PADDED = [f"item{int(number):02}" for number in MIXED]


def table(**columns):
    return Table("log", list(columns), [[*row] for row in zip(*columns.values(), strict=True)])


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("n", NUMBERS),
        ("n", NUMBERS[::-1]),
        ("n", ["n/a", *NUMBERS[1:20], "", *NUMBERS[21:]]),
        ("n", ["practice", *NUMBERS[:39]]),
        ("n", NUMBERS[:5] + NUMBERS[:35]),
        ("n", NUMBERS[::2] + NUMBERS[1::2]),  # sorted by condition
        ("trial", MIXED[::-1]),  # sorted by item
        ("trials.thisN", MIXED[::-1]),
        ("item_order", MIXED[::-1]),
    ],
)
def test_a_count_that_matches_every_item_is_not_suggested(name, counts):
    assert plain_id_columns(table(**{name: counts}, sound=PADDED), {*NUMBERS}) == ()


def test_shuffled_numbers_are_suggested():
    assert plain_id_columns(table(item=MIXED, sound=PADDED), {*NUMBERS}) == ("item",)
    assert plain_id_columns(table(trial=NUMBERS, sound=PADDED), {*PADDED}) == ("sound",)


def test_a_counting_column_named_id_is_doubted_only_beside_a_rival():
    assert plain_id_columns(table(id=NUMBERS, item=MIXED), {*NUMBERS}) == ()
    assert plain_id_columns(table(id=NUMBERS, trial=NUMBERS), {*NUMBERS}) == ("id",)


def test_a_table_of_stimuli_is_not_named_by_its_trial_numbers():
    assert suggest_choices(table(trial=NUMBERS, stimulus=PADDED)).ids == ("stimulus",)
    assert suggest_choices(table(item=NUMBERS, stimulus=PADDED)).ids == ("item",)
