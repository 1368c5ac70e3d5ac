import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab_making import textgrid, write_rows

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import read_table
from syntrace.analysis.recordings.word_columns import aligned_columns, mapped_columns, with_times
from syntrace.analysis.recordings.word_times import (
    EventColumns,
    Transcript,
    Word,
    event_transcripts,
    read_textgrid,
    time_words,
)
from syntrace.analysis.stimuli.items import Item, ItemTable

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
    (empty := tmp_path / "empty.TextGrid").touch()
    with pytest.raises(InputError, match=r"not a TextGrid \(a part of it is missing\)"):
        read_textgrid(empty)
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


def timed(sentence, labels, name="a"):
    words = (Word(label, 100 * n, math.nan, 100 * n + 100) for n, label in enumerate(labels))
    return time_words({"a": sentence.split()}, [Transcript(name, "a.TextGrid", tuple(words))])


def onsets(sentence, labels, name="a"):
    return [word.onset for word in timed(sentence, labels, name).words["a"]]


MARKS = ["<s>", "</s>", "sil", "SIL", "sp", "<unk>", "spn", "{NS}", "{LG}", "[noise]", "<p:>"]
MARKS += [
    "<usb>",
    "++BREATH++",
    "!SIL",
    "SENT-END",
    "silB",
    "pau",
    "(laughs)",
    "#",
    "",
    "um",
    "Uh,",
]


@pytest.mark.parametrize("mark", MARKS)
def test_an_aligners_marks_are_no_words(tmp_path, mark):
    labels = [(mark, 0.2), ("OWLS", 0.45), (mark, 0.5), ("HUNT(2)", 0.9), (mark, 1.2)]
    for name in ("a", "joined by its words"):
        transcript = read_textgrid(textgrid(tmp_path / f"{name}.TextGrid", labels)).transcript()
        words = time_words({"a": ["Owls", "hunt."]}, [transcript]).words["a"]
        assert [(word.onset, word.offset) for word in words] == [(200, 450), (500, 900)]


def test_what_looks_like_a_mark_may_be_a_word():
    assert onsets("Er kam um acht", ["sil", "er", "kam", "äh", "um", "acht"]) == [
        100,
        200,
        400,
        500,
    ]
    assert onsets("S'il pleut", ["sil", "s'il", "pleut"]) == [100, 200]
    assert onsets("Spies pause (too)", ["sp", "spies", "pause", "(too)"]) == [100, 200, 300]
    assert onsets("The zorp hunts", ["<unk>", "the", "<unk>", "hunts"]) == [100, 200, 300]
    assert timed("Owls hunt", ["owl", "<s>", "hunt"]).faults


def test_two_intervals_that_could_each_be_the_word_are_not_guessed():
    fault = timed("The zorp hunts", ["the", "<unk>", "<unk>", "hunts"]).faults["a"]
    assert 'See "<unk>" at 0.2 s' in fault


def test_a_stray_word_in_a_long_text_gets_a_short_message():
    words = [f"w{n}" for n in range(300)]
    assert onsets(" ".join(words), [*words[:150], "um", *words[150:]])[149:151] == [14900, 15100]
    assert timed(" ".join(words), [*words[:150], "that", *words[150:]]).faults["a"] == (
        'a.TextGrid has 301 words, "… w147 w148 w149 that w150 w151 w152 …", but item a is '
        '"… w147 w148 w149 w150 w151 w152 w153 …". See "that" at 15 s. Correct one of them.'
    )
    assert "It ends too soon" in timed("Owls hunt", ["owls", "sil"]).faults["a"]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from([*MARKS, "owls", "s", "spies", "hunt"] + ["the"] * 9)))
def test_marks_anywhere_shift_no_word(labels):
    spoken = [(label, 100 * n) for n, label in enumerate(labels) if label not in MARKS]
    timing = timed(" ".join(label for label, _ in spoken), labels)
    assert [(word.text, word.onset) for word in timing.words.get("a", [])] == spoken


def long_form(path, start, border, end, point):
    head = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    span = [f"xmin = {start}", f"xmax = {end}"]
    lines = [*head, *span, "tiers? <exists>", "size = 2", "item []:", "item [1]:"]
    lines += ['class = "IntervalTier"', 'name = "words"', *span, "intervals: size = 2"]
    lines += ["intervals [1]:", span[0], f"xmax = {border}", 'text = "owls"']
    lines += ["intervals [2]:", f"xmin = {border}", span[1], 'text = "1e-05"']
    lines += ["item [2]:", 'class = "TextTier"', 'name = "UP"', *span, "points: size = 1"]
    lines += ["points [1]:", f"time = {point}", 'mark = "up"']
    path.write_text(" \n".join(lines))
    return path


@pytest.mark.parametrize("start", ["0", "-0", "-0.0", "1e-05", "6,25E-05", "-2.7e-17", "0e+00"])
def test_numbers_as_praat_and_scripts_write_them(tmp_path, start):
    long = long_form(tmp_path / "a.TextGrid", start, "4e-01", "1e+00", "2.5e-1")
    words = [("owls", "4e-01"), ("1e-05", "1e+00")]
    for path in (long, textgrid(tmp_path / "b.TextGrid", words, ["2.5e-1"], start)):
        first, second = read_textgrid(path).transcript("words", "UP").words
        assert first.times == pytest.approx((0, 250, 400), abs=0.1)
        assert (second.text, second.onset, second.offset) == ("1e-05", 400, 1000)


def test_a_time_before_zero_does_not_lose_its_sign(tmp_path):
    with pytest.raises(InputError, match=r"starts at -0\.4 s"):
        read_textgrid(long_form(tmp_path / "a.TextGrid", 0, -0.4, 1, 0.2))
