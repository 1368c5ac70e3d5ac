from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.lexicon import parse_lexicon
from syntrace.analysis.stimuli.templates import (
    default_lexicon,
    default_templates,
    generate_agreement,
    task_names,
)

LEXICON = """
bird: owl/owls, goose/geese   # two lines
  hen / hens
animal: hen/hens fox/foxes
verb: flies/fly, is/are
"""
NEAR = "near: The {bird 1} near the {animal 2} {verb 1}"


def defaults(tasks, per_condition, seed):
    return generate_agreement(default_templates(), default_lexicon(), tasks, per_condition, seed)


def test_the_default_tasks_are_full_and_balanced():
    made = defaults(None, 600, 0)
    counts = Counter((item.task, item.condition) for item in made.items)
    assert set(counts.values()) == {600}
    assert not made.notes
    assert Counter(task for task, _ in counts) == {
        **dict.fromkeys(["simple", "adv", "adv_adv", "adv_conjunction", "namepp"], 2),
        **dict.fromkeys(["nounpp", "nounpp_adv", "subjrel"], 4),
        "double_subjrel": 8,
    }
    assert len({item.id for item in made.items}) == len(made.items)
    assert len({(item.context, item.correct) for item in made.items}) == len(made.items)


@given(st.integers(0, 2**32))
def test_double_relatives_agree_and_repeat_no_word(seed):
    entries = [e for words in parse_lexicon(default_lexicon()).values() for e in words if e[1:]]
    number = {form: "SP"[index] for entry in entries for index, form in enumerate(entry)}
    lemma = {form: entry for entry in entries for form in entry}
    for item in defaults(["double_subjrel"], 3, seed).items:
        _, first, _, verb, _, second, _, inner_verb, _, third = item.context
        assert number[first] + number[second] + number[third] == item.label
        assert number[verb] == number[item.correct] == number[first] != number[item.wrong]
        assert number[inner_verb] == number[second]
        assert lemma[item.correct] == lemma[item.wrong]
        assert len({lemma[w] for w in (first, second, third, verb, inner_verb, item.correct)}) == 6


def test_a_preview_is_part_of_the_full_set_of_its_seed():
    preview = set(defaults(["nounpp"], 5, 1).items)
    assert preview < set(defaults(None, 20, 1).items)
    assert preview.isdisjoint(defaults(["nounpp"], 5, 2).items)


def test_a_small_lexicon_is_used_up_with_a_note():
    made = generate_agreement(NEAR, LEXICON, None, 50, 0)
    # 3 birds x 2 animals, less the hen near the hen, x 2 verbs
    assert len({(item.context, item.correct) for item in made.items}) == len(made.items) == 4 * 10
    assert "near has 10 items per condition, not 50" in made.notes[0]


def test_fixed_numbers_and_written_words():
    template = "t: Today, the fox's {bird 1} near {animal plural} {verb 1}"
    items = generate_agreement(template, LEXICON, None, 9, 0).items
    assert {item.condition for item in items} == {"singular", "plural"}
    assert {item.context[:5] for item in items} == {("Today", ",", "the", "fox", "'s")}
    assert {item.context[-1] for item in items} == {"hens"}


def test_templates_go_by_their_names():
    assert task_names(f"# two\r\n{NEAR}\r\nshort: {{bird 1}} {{verb 1}}") == ["near", "short"]
    with pytest.raises(InputError, match='No template is named "far"'):
        generate_agreement(NEAR, "", ["far"], 1, 0)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("The {bird 1} {verb 1}", "write a name, a colon"),
        ("near: {bird 1} {verb 1}", "also named"),
        ("t: {bird 1 {verb 1}", "is not a slot"),
        ("t: {fish 1} {verb 1}", 'no class "fish"'),
        ("t: {bird 1} {animal} {verb 1}", "say which"),
        ("t: {bird 1} {verb 1} today", "end the sentence at the verb"),
        ("t: {bird 2} {verb 1}", "agrees with nothing"),
        ("t: {bird 1} {verb 1} {verb 1} {verb 1}", "without using a word twice"),
        ("t: " + "{bird 1} " * 50 + "{verb 1}", "without using a word twice"),
    ],
    ids=range(9),
)
def test_template_faults_name_their_line(line, message):
    with pytest.raises(InputError, match=f"Templates, line 3: .*{message}"):
        generate_agreement(f"{NEAR}\n\n{line}", LEXICON, None, 2, 0)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("runs", "has both"),
        ("a/b/c", "singular/plural"),
        ("put/put", "does not show number"),
        ("fish:", "has no words"),
        ("big fish: eel/eels", "one-word name"),
    ],
)
def test_lexicon_faults_name_their_line(line, message):
    with pytest.raises(InputError, match=f"Lexicon, line 6: .*{message}"):
        parse_lexicon(LEXICON + line)


@pytest.mark.parametrize("count", [0, 50_001])
def test_the_number_of_items_is_limited(count):
    with pytest.raises(InputError, match="1 to 50,000 items per condition"):
        generate_agreement(NEAR, LEXICON, None, count, 0)
