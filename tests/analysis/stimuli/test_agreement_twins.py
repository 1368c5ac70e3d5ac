import pytest

from syntrace.analysis.stimuli.agreement_items import AgreementItem
from syntrace.analysis.stimuli.agreement_twins import flipped_contexts
from syntrace.analysis.stimuli.templates import (
    default_lexicon,
    default_templates,
    generate_agreement,
)
from syntrace.analysis.stimuli.words import rejoined, split_words


def flips(*lines):
    rows = [line.split() for line in lines]
    items = [AgreementItem("", "set", row[0], tuple(row[1:-2]), *row[-2:]) for row in rows]
    found = flipped_contexts(items)
    return [" ".join(found.get(item, ())) for item in items]


def test_every_generated_item_gets_its_twin_with_the_other_nouns_unchanged():
    items = generate_agreement(default_templates(), default_lexicon(), None, 20, 0).items
    found = flipped_contexts(items)
    by_words = {(item.task, item.context, item.correct): item for item in items}
    for item in items:
        twin = by_words[item.task, found[item], item.wrong]
        assert twin.condition.split("_")[1:] == item.condition.split("_")[1:]
        assert found[twin] == item.context


def test_a_subject_is_swapped_only_for_a_form_that_the_set_has():
    assert flips(
        "SP The man by the cars knows know",
        "PS The men by the car greet greets",
        "SS The boy by the car knows know",
        "PP The girls by the cars know knows",
    ) == ["The men by the cars", "The man by the car", "", ""]


def test_no_pair_differs_in_more_than_the_subjects_number():
    assert flips("SP The boy by cars is are", "PS The boys by car are is") == ["", ""]
    assert flips("S The boy that is ill is are", "P The boys that are old do does") == ["", ""]
    assert flips("S Il ragazzo ama amano", "P I ragazzi amano ama") == ["I ragazzi", "Il ragazzo"]


@pytest.mark.parametrize(
    "text",
    [
        "The boys' mother, Mr. Li's aunt (who isn't here), can't pay $5 or 10%.",
        """She said: "the 'old' cats' toys" - didn't she?!""",
    ],
)
def test_split_tokens_are_joined_as_they_were_written(text):
    assert "".join(rejoined(split_words(text.split())[0])) == text
