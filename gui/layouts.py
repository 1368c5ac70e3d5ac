"""The workspaces, in the order of the work: what each asks, and where its panels go."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.wording import counted

Tabs = tuple[str, ...]  # docks that share one place
Column = tuple[int, dict[Tabs, int]]  # its width, and its rows with their heights

START = "Start"
OTHERS: Tabs = ()  # each panel of the workspace that no other row names
STRIPS = ("Layer and word", "Answer")  # too low for a title, so they have a grip at the side


class Layout(NamedTuple):
    title: str  # with "&" before its letter in the View menu
    question: str
    columns: tuple[Column, ...]
    opens: Tabs | None = None  # at first; None for all of its panels
    # What it works on, by the panel in which that is chosen.
    pickers: Mapping[str, Callable[[Study], str]] = {}


def _participants(study: Study) -> str:
    return f"Data: {counted(len({each.participant for each in study.recordings}), 'participant')}"


_ONE_PLACE: tuple[Column, ...] = ((1360, {OTHERS: 700}),)
LAYOUTS = {
    "Stimuli": Layout("S&timuli", "Which sentences are studied?", _ONE_PLACE),
    "Surprisal": Layout("Surpr&isal", "How surprising is each word to a model?", _ONE_PLACE),
    "LSTM": Layout(
        "&Units",
        "Which units of an LSTM or a transformer carry number and syntax?",
        ((995, {OTHERS: 700}), (365, {("Traces",): 430, ("Accuracy",): 250})),
        ("Traces", "Accuracy"),  # the kind of model brings the rest
        {
            "Agreement items": lambda study: f"Agreement items: {len(study.agreement.items):,}",
            "Tree sentences": lambda study: f"Tree sentences: {len(study.trees.sentences):,}",
        },
    ),
    "BERT": Layout(
        "Structure (&BERT)",
        "What structure does BERT give a sentence as it unfolds?",
        ((1120, {("Layer and word",): 40, OTHERS: 660}), (240, {("Measures",): 700})),
        ("Layer and word", "Word by word", "Distributions", "Trajectories", "Measures"),
        {
            "Layers": lambda study: f"Model and layers: {study.bert_source.model}",
            "Stimuli": lambda study: f"Sentences: {len(study.items.items):,}",
        },
    ),
    "Recordings": Layout("Re&cordings", "Who was recorded, and on which trials?", _ONE_PLACE),
    "ERPs": Layout("&ERPs", "What do the averages look like?", _ONE_PLACE),
    "Brain": Layout(
        "Br&ain",
        "Where and when does the brain follow a model?",
        (
            (300, {("Questions",): 280, ("Analysis", "Time course"): 400}),
            (1060, {("Answer",): 44, OTHERS: 460, ("Clusters",): 190}),
        ),
        ("Questions", "Answer"),  # the selected question brings the rest
        {"Recordings": _participants},
    ),
    "Paper": Layout("&Paper", "Which figures go into the paper?", _ONE_PLACE),
}

PURPOSES = {
    "Balance": "Are the conditions matched, and which subset matches them best?",
    "Lists": "Counterbalanced lists with fillers, for PsychoPy",
    "Sentence": "How surprising is each word, and what did the model expect?",
    "Conditions": "Where does surprisal differ between conditions?",
    "People": "Does surprisal follow reading times, cloze or ratings?",
    "Test suites": "Do SyntaxGym's and BLiMP's predictions hold?",
    "Words": "Every word's measures, in one table",
    "Units": "What does each unit do as a sentence is read?",
    "Traces": "How does one unit change from word to word, and where does a head attend?",
    "Ablation": "Which units does agreement depend on?",
    "Accuracy": "How well does the model choose, intact and with units off?",
    "Patching": "At which layer and word is the difference between two sentences carried?",
    "LSTM model": "Open another LSTM, change its warm-up, or train one",
    "Decoding": "Which units hold the subject's number, and when?",
    "Connections": "Which units drive this one, and which words does it favour?",
    "Syntax": "Which units follow the depth of the parse tree?",
    "Word by word": "How does the parse of one sentence change as it unfolds?",
    "Readings": "Which parses could the sentences have?",
    "Distributions": "How do the depths differ between conditions?",
    "Trajectories": "Which reading do the sentences move towards?",
    "Components": "Which words' depths vary most?",
    "Constraints": "What do the nouns and verbs lead a reader to expect?",
    "Correlations": "Does the parse follow those expectations?",
    "Waveforms": "Averages by condition, their difference and its map",
    "Butterfly": "Every channel's average at once",
    "Maps over time": "How does the map change through the epoch?",
    "Single trials": "Every trial at the chosen channels, sorted by a predictor",
    "Analysis": "The measures to test, and the settings that every question uses",
    "Regression": "A predictor's slope, its map and the fitted response",
    "Contrast": "The difference between two conditions, and its map",
    "Response function": "A predictor's kernel over lags, and what it adds to held-out prediction",
    "Window": "One test of the mean amplitude in a chosen window",
    "Language models": "What each model's surprisal explains, alone and beyond the others",
    "Encoding model": "How well each layer predicts held-out words, and where it adds",
    "Encoding lesion": "Where a layer predicts less well without certain units",
    "Cortex": "The map, over time",
    "Cluster figure": "A cluster's map, regions and time course in one figure",
    "Clusters": "Every cluster with its p, period and peak",
    "Time course": "The fit over time at the point that you click on the map",
    "Regions": "Each participant's fit in one region",
    "RDMs": "The distances between items, in the measure and in the brain",
    "Overview": "All tests in one table, with the correction across them",
    "Two effects": "Where and when do two effects overlap?",
}
