import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntrace.analysis.stimuli.guessing import guess_roles


def guessed(sentence, known=None):
    words = sentence.split()
    roles = guess_roles(words, known)
    assert roles.pop("END") == len(words) - 1
    return " ".join(f"{name}={words[at]}" for name, at in sorted(roles.items(), key=lambda r: r[1]))


@pytest.mark.parametrize(
    "sentence",
    [
        "Which book did the teacher say the student had borrowed?",
        "Which book did the teacher say the student had borrowed",
        "Did the dog found in the park bark?",
        "The dog walked to the park?",
        "Who painted the fence",
        "It was the lawyer who signed the contract.",
        "What the baker wanted was a larger oven.",
        "That the plan failed surprised the mayor.",
        "She walked to the station.",
        "There stood a tower on the hill.",
        "Please put the kettle on.",
        "Yesterday, the storm flooded the road.",
        "One day Maria opened the shop.",
        "The old man in the garden sings.",
        "The garden shed in the yard leaks.",
        "The dog was found in the park.",
        "The nurse has washed the sheets.",
        "The cat eats fried fish.",
        "The runner gets tired in the heat.",
        "The chef keeps eggs stored in a box.",
        "The boy and the girl crossed the road.",
        "The rat that the cat chased ran away.",
        "Having finished the soup, he left.",
        "Der Vogel sang in dem Garten.",
        "De man met de hoed liep in het park.",
        "Le chien sent la viande.",
        "A menina correu no parque.",
        "No quiero ir a la playa.",
        "公园里的狗睡着了。",
    ],
)
def test_another_shape_gets_no_guess(sentence):
    assert guessed(sentence) == ""


@pytest.mark.parametrize(
    ("sentence", "roles"),
    [
        ("The big brown dog quickly crossed the road.", "Det=The SN=dog V1=crossed"),
        ("The boy near the car waved.", "Det=The SN=boy V1=waved."),
        (
            "Parcels left at the door were wet.",
            "SN=Parcels V1=left PP1=at PP2=the PP3=door MV=were",
        ),
        ("The man ran to the bus stop today.", "Det=The SN=man V1=ran PP1=to PP2=the PP3=bus"),
        ("The girl hoped to get paid.", "Det=The SN=girl V1=hoped"),
        ("The clerk said that the form was lost.", "Det=The SN=clerk V1=said MV=was"),
    ],
)
def test_only_the_roles_that_the_shape_shows_are_guessed(sentence, roles):
    assert guessed(sentence) == roles


def test_a_verb_that_the_user_names_anchors_the_rest():
    roles = guessed("The dog sleeps in the park.", {"V1": 2})
    assert roles == "Det=The SN=dog V1=sleeps PP1=in PP2=the PP3=park."
    assert guessed("Which dog had slept", {"V1": 3}) == "V1=slept"


WORDS = "the dog found in to that was who and quickly ? after"


@given(st.lists(st.sampled_from(WORDS.split())))
def test_guesses_are_words_of_the_sentence_in_their_order(words):
    places = [at for role, at in guess_roles(words).items() if role != "END"]
    assert len(set(places)) == len(places) and set(places) <= set(range(len(words)))


def test_the_main_verb_is_the_published_point_of_disambiguation(shared_data):
    table = pd.read_csv(shared_data / "garden-path/items_ClassicGP.csv")
    for texts, places in (
        ("ambiguous", "disambPositionAmb"),
        ("unambiguous", "disambPositionUnamb"),
    ):
        guesses = [guess_roles(sentence.split()) for sentence in table[texts]]
        assert [roles["MV"] + 1 for roles in guesses] == list(table[places])
        assert all({"Det", "SN", "V1"} <= roles.keys() for roles in guesses)
