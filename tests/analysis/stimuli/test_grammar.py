import re
from functools import cache
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stimuli.chart import ChartParser
from syntrace.analysis.stimuli.grammar import Sampler, default_grammar, generate_trees
from syntrace.analysis.stimuli.grammar_rules import parse_grammar
from syntrace.analysis.stimuli.trees import (
    DEPTHS,
    POSITIONS,
    cell_counts,
    trees_from_text,
    trees_to_text,
)

ATTACHMENT = """
S -> NP VP
NP -> owls | hens | NP PP (0.3)
VP -> see NP | VP PP (0.3)
PP -> near NP
"""


def generate(text, count=50, per_cell=0, seed=0):
    return generate_trees(text, count=count, per_cell=per_cell, seed=seed, progress=Progress())


def texts(made):
    return {" ".join(sentence.words) for sentence in made.sentences}


def test_the_default_fills_every_cell():
    made = generate_trees(default_grammar(), seed=3, progress=Progress())
    assert cell_counts(made.sentences, POSITIONS, DEPTHS).min() >= 30
    assert made.notes == ()
    assert len(texts(made)) == len(made.sentences)
    assert all(2 <= len(sentence.words) <= 25 for sentence in made.sentences)
    assert tuple(trees_from_text(trees_to_text(made.sentences))) == made.sentences


def test_the_seed_decides():
    first, again, other = (generate(default_grammar(), 10, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_numbers_agree_and_a_small_language_is_used_up():
    made = generate(
        'S → NP[n] V[n]\nNP[n] -> this/these N[n]\nNP[sg] -> "Ann"\nN -> owl/owls\nV -> flies/fly'
    )
    assert texts(made) == {"This owl flies", "These owls fly", "Ann flies"}
    assert "gave 3 sentences, not 50" in made.notes[0]


def test_weights_set_the_odds():
    sampler = Sampler(parse_grammar("S -> it X\nX -> a (3)\n | b/b"), seed=0)
    share = sum(sampler.draw().words[1] == "a" for _ in range(2000)) / 2000
    assert share == pytest.approx(0.75, abs=0.03)


def test_ambiguous_sentences_are_dropped_and_counted():
    made = generate(ATTACHMENT, count=12)
    assert re.match(r"Dropped [1-9]\d* sentences with several parses", made.notes[0])
    assert len(made.sentences) == 12
    for text in texts(made):
        subject, rest = text.split(" see ")
        assert subject.count("near") <= 1
        assert "near" not in rest


def test_number_that_does_not_show_is_no_ambiguity():
    assert texts(generate("S -> N[n] V[n]\nN -> sheep\nV -> slept")) == {"Sheep slept"}


@given(st.sets(st.lists(st.sampled_from("SAab"), min_size=2, max_size=3).map(tuple), max_size=5))
def test_the_chart_counts_as_plain_enumeration_does(alternatives):
    rules = {"S": sorted({*alternatives, ("A",), ("b", "A")}), "A": [("a",), ("A", "b")]}

    @cache
    def count(parts, words):
        if not parts or len(words) < len(parts):
            return int(not parts and not words)
        if len(parts) > 1:
            cuts = range(1, len(words))
            return sum(
                count(parts[:1], words[:cut]) * count(parts[1:], words[cut:]) for cut in cuts
            )
        if parts[0] not in rules:
            return int(words == parts)
        return sum(count(alternative, words) for alternative in rules[parts[0]])

    text = "\n".join(f"{name} -> {' '.join(parts)}" for name in rules for parts in rules[name])
    parser = ChartParser(parse_grammar(text))
    for words in (*product("ab", repeat=3), *product("ab", repeat=4)):
        assert parser.count_parses(words, Progress()) == min(count(("S",), words), 2)


def test_left_recursion_that_hardly_ends_stays_within_25_words():
    made = generate("S -> S a (1000) | S b (1000) | c", count=20)
    assert len(made.sentences) == 20
    assert max(len(sentence.words) for sentence in made.sentences) == 25


def test_cells_out_of_reach_are_reported():
    made = generate("S -> a b | a c", count=2, per_cell=5)
    assert "Cells with fewer than 5 words: 36. Position 7, depth 3 has 0" in made.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing", "has no rules"),
        ("S -> S a", "line 1: S can never end"),
        ("S -> a A | a b\nA -> A b", "line 2: A can never end"),
        ("S -> a A\nA -> B | a\nB -> A", "line [23]: . -> . -> . goes round"),
        ("S -> a Nuon\nNoun -> owl", "line 1: Nuon has no rule"),
        ("S -> a b\nowl hen", "line 2: write one name, an arrow"),
        ("S -> a b | | c", "line 1: give each alternative 1 to 25 parts"),
        ("S -> a b (0)", r"line 1: \(0\) is not a weight"),
        ("S -> a (very) b", "line 1: .* is neither a name nor a word"),
        ("S -> A A\nA -> " + "a " * 13, "line 1: every sentence has more than 25 words"),
        ("S -> a | b", "no sentence of 2 to 25 words"),
        ("S -> A b | B b\nA -> a\nB -> a", 'several parses, such as "A b"'),
    ],
)
def test_faults_are_explained(text, message):
    with pytest.raises(InputError, match=message):
        generate(text)


def test_cancel():
    progress = Progress(lambda bar: bar.cancel() if bar.fraction > 0.01 else None)
    with pytest.raises(Cancelled):
        generate_trees(default_grammar(), seed=0, progress=progress)
    assert progress.fraction < 0.1
