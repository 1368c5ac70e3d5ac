"""A trial that is a word finds its place in its sentence, or is refused."""

from pathlib import Path

import numpy as np
import pytest
from trial_making import ITEMS, WORDS

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.joining import matched
from syntrace.analysis.recordings.recording import Contents, Recording

CELLS = {
    "word": lambda item, at, word: word.strip(".").lower(),
    "word_pos": lambda item, at, word: at,
    "WordIndex": lambda item, at, word: at - 1,
    "place": lambda item, at, word: at + 2,
}


def match_of(rows, *columns, items=ITEMS.items, **choices):
    cells = {name: tuple(str(CELLS[name](*row)) for row in rows) for name in columns}
    ids = tuple(row[0] for row in rows)
    stored = Contents(trial_ids=ids, columns=cells, left=(0,), start_ms=0, step_ms=1, samples=1)
    recording = Recording(participant="p", path=Path("p.fif"), **choices)
    return matched(recording, stored, [item.id for item in items], items)[0]


def in_order(rows):
    return {f"{item}#{at}": (trial,) for trial, (item, at, _) in enumerate(rows)}


@pytest.mark.parametrize(
    "columns", [(), ("word",), ("word_pos",), ("WordIndex",), ("WordIndex", "word")]
)
def test_words_are_noticed_and_never_taken_for_repeats(columns):
    assert match_of(WORDS, *columns).trials == in_order(WORDS)


@pytest.mark.parametrize("seed", range(20))
def test_no_word_is_ever_misplaced_when_trials_are_lost(seed):
    random = np.random.default_rng(seed)
    rows = [row for row in WORDS if random.random() > 0.1]
    for columns in ((), ("word",), ("WordIndex",), ("word_pos", "word")):
        try:
            found = match_of(rows, *columns, trials_are="" if columns else "words").trials
        except InputError:
            assert not columns
        else:
            assert found and found.items() <= in_order(rows).items()


def test_true_repeats_stay_repeats():
    rows = [row for row in WORDS if row[1] == 3 for _ in range(3)]
    assert match_of(rows, "word", "word_pos").repeated == dict.fromkeys("abcde", 3)
    assert not match_of(WORDS, "word", trials_are="items").by_word


def test_positions_that_could_count_from_0_or_1_need_a_word_or_an_answer():
    inner = [row for row in WORDS if row[1] in (2, 3)]
    with pytest.raises(InputError, match="from 0 or from 1"):
        match_of(inner, "WordIndex")
    assert match_of(inner, "WordIndex", first_position=0).trials == in_order(inner)
    assert match_of(inner, "WordIndex", "word").trials == in_order(inner)


def test_words_that_disagree_with_the_sentence_are_left_out_or_refused():
    rows = [*WORDS[:-1], ("e", 5, "blue")]
    match = match_of(rows, "word_pos", "word")
    assert match.trials == in_order(WORDS[:-1])
    assert "1 trial with another word than the sentence has" in match.details()[0]
    with pytest.raises(InputError, match="do not fit the sentences"):
        match_of(WORDS, "place", "word", position_column="place")


def test_only_the_critical_word_can_be_kept():
    kept = match_of(WORDS, "word_pos", word_region="critical+1").trials
    assert kept == {word: own for word, own in in_order(WORDS).items() if word.endswith("#4")}


def test_words_are_told_apart_with_no_stimuli():
    assert match_of(WORDS, "WordIndex", items=()).trials == in_order(WORDS)
