import math

import pytest
from lab_making import textgrid, write_rows

from syntrace.analysis.brain.sources.word_times import (
    EventColumns,
    event_transcripts,
    read_textgrid,
)
from syntrace.analysis.errors import InputError
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study.word_columns import aligned_columns, mapped_columns, with_times
from syntrace.analysis.tables import read_table

SENTENCE = "The dog found in the park was Anna's, I think."
ITEMS = ItemTable((Item("7", sentence=SENTENCE, roles={"V1": 2, "MV": 6, "END": 9}),))
LABELS = [
    "",
    "the",
    "dog",
    "sp",
    "found",
    "in",
    "the",
    "park",
    "",
    "was",
    "anna",
    "'s",
    "i",
    "think",
]


def columns(path, labels, roles=("V1", "END")):
    words = [(label, number / 10) for number, label in enumerate(labels, 1)]
    grid = read_textgrid(textgrid(path, words, [0.47]))
    return aligned_columns(ITEMS, [grid.transcript(uniqueness_tier="UP")], roles)


def test_silences_case_and_split_words_do_not_shift_the_roles(tmp_path):
    found = columns(tmp_path / "007.TextGrid", LABELS)
    assert not found.faults
    items = with_times(ITEMS, found.times)
    assert dict(zip(items.user_columns, items.items[0].values, strict=True)) == {
        **{"V1 onset": "400", "V1 uniqueness point": "470", "V1 offset": "500"},
        **{"END onset": "1300", "END offset": "1400"},
    }


def test_nine_intervals_for_ten_words_are_named_with_their_sentence(tmp_path):
    labels = ["the", "dog", "sp", "found", "the", "park", "was", "anna's", "i", "think", ""]
    found = columns(tmp_path / "7.TextGrid", labels)
    assert not found.times
    assert found.faults["7"].startswith('7.TextGrid has 9 words, "the dog found the park')
    assert SENTENCE in found.faults["7"]


def test_an_onset_inside_an_interval_is_blank_and_named(tmp_path):
    labels = ["the", "dog found", "in", "the", "park", "was", "anna's", "i", "think"]
    found = columns(tmp_path / "7.TextGrid", labels, ["V1", "MV"])
    assert "V1 onset" not in found.times
    assert found.times["MV onset"] == {"7": 500}
    assert 'no border before "found"' in found.faults["7"]


def test_a_bad_textgrid_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.TextGrid starts at 12\.5 s"):
        read_textgrid(textgrid(tmp_path / "a.TextGrid", [("the", 13)], start=12.5))
    with pytest.raises(InputError, match=r"b\.TextGrid is not a TextGrid"):
        read_textgrid(write_rows(tmp_path / "b.TextGrid", ["word", "onset"]))
    with pytest.raises(InputError, match=r'no tier "ORT" .* Its tiers are words, UP'):
        read_textgrid(textgrid(tmp_path / "c.TextGrid", [("the", 1)])).transcript("ORT")


@pytest.mark.parametrize(
    ("name", "sentence", "onset", "offset"),
    [
        ("mary", "Mary rolled the barrel.", 675.55, 983.91),
        ("mary_longfile", "Mary rolled the barrel.", 675.55, 983.91),
        ("bobby_words", "Bobby ripped the ledger.", 411.56, 657.69),
        ("mfa_michael", "Montreal Forced Aligner", 550, 910),
    ],
)
def test_real_textgrids_are_read_as_they_are(shared_data, name, sentence, onset, offset):
    items = ItemTable((Item("1", sentence=sentence, roles={"V1": 1}),))
    grid = read_textgrid(shared_data / "word-times" / f"{name}.TextGrid")
    times = aligned_columns(items, [grid.transcript()], ["V1"]).times
    assert times["V1 onset"]["1"] == pytest.approx(onset, abs=0.01)
    assert times["V1 offset"]["1"] == pytest.approx(offset, abs=0.01)


def test_word_events_count_from_their_sentence(tmp_path):
    rows = [[50, 0, "7", "n/a", "n/a"]]
    rows += [[50.25 + n / 2, 0.25, "n/a", w, 0.125] for n, w in enumerate(SENTENCE.split())]
    path = write_rows(tmp_path / "events.tsv", ["onset", "duration", "item", "word", "up"], *rows)
    transcripts = event_transcripts(read_table(path), EventColumns("item", "word", "up"))
    assert aligned_columns(ITEMS, transcripts, ["V1"]).times == {
        "V1 onset": {"7": 1250},
        "V1 uniqueness point": {"7": 1375},
        "V1 offset": {"7": 1500},
    }


def test_own_columns_are_converted_and_checked():
    items = ItemTable((Item("a", values=("0.5", "0.25")), Item("b", values=("", ""))), ("on", "up"))
    times = mapped_columns(items, ["on", "up", ""], "MV", 1000, relative=True).times
    assert (times["MV onset"]["a"], times["MV uniqueness point"]["a"]) == (500, 750)
    assert math.isnan(times["MV onset"]["b"])
    with pytest.raises(InputError, match="uniqueness point comes before the onset in a"):
        mapped_columns(items, ["on", "up", ""], "MV", 1000, relative=False)
