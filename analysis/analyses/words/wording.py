"""What to say of a model's scores: notes for the user, and methods that tell only what was done."""

from collections.abc import Iterable, Sequence

import numpy as np

from syntrace.analysis.analyses.words.scoring import TextScores
from syntrace.analysis.analyses.words.settings import WordModel, WordSettings
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.stimuli.words import plain, sentence_starts
from syntrace.analysis.study.references import KAUF, OH, PIMENTEL

_MOST_NAMED = 200


def unknown_note(start: str, words: Iterable[str]) -> list[str]:
    distinct = sorted(set(words))
    return [f"{start}: {listed(distinct, _MOST_NAMED)}."] if distinct else []


def score_notes(settings: WordSettings, scores: Sequence[TextScores]) -> list[str]:
    if not scores:
        return []
    procedure = scores[0].procedure
    notes = unknown_note("Read as unknown", (word for own in scores for word in own.unknown))
    if blank := sum(int(np.isnan(own.surprisal).sum()) for own in scores):
        first = "" if procedure.start else " A first word has nothing to be predicted from."
        notes.append(f"Surprisal is blank for {counted(blank, 'word')}.{first}")
    if procedure.kind == "masked":
        notes.append("This model sees the later words too, so its values are pseudo-surprisal.")
    if procedure.kind == "causal" and settings.boundary and not procedure.boundary:
        notes.append("This model's pieces do not mark spaces, so no word boundary is included.")
    return [*notes, *procedure.notes]


def surprisal_methods(
    model: WordModel, settings: WordSettings, scores: Sequence[TextScores]
) -> str:
    if not scores:
        return ""
    procedure = scores[0].procedure
    word = "A word was the text between spaces, with its punctuation."
    if any(plain(each) != each for own in scores for each in own.words):
        word += " Curly quotes were straightened and accents composed."
    if procedure.kind == "lstm":
        stories = any(sentence_starts(own.words)[1:] for own in scores)
        return (
            f"{word} The LSTM read {'its warm-up and then ' if procedure.start else ''}each item"
            f"{', with its end mark between sentences' if stories else ''}. Surprisal, in nats, "
            "was summed over a word and its clitics and punctuation, and left blank if one of "
            "those was unknown."
        )
    if procedure.kind == "masked":
        text = (
            f"A masked language model ({model.origin}) read each whole item. Pseudo-surprisal, in "
            "nats, was summed over a word's pieces, each scored with it and the word's later "
            "pieces masked (Kauf and Ivanova 2023)."
        )
        windows = "with each word in a window of up to {} pieces around it"
    else:
        start = " after its start token" if procedure.start else ", with no start token"
        boundary = (
            "and corrected for the probability of a word boundary before and after it (Oh and "
            "Schuler 2024; Pimentel and Meister 2024)"
            if procedure.boundary
            else "with no correction for the word boundary"
        )
        text = (
            f"A causal language model ({model.origin}) read each item{start}. Surprisal, in nats, "
            f"was summed over a word's pieces, {boundary}."
        )
        windows = (
            f"in windows of up to {{}} pieces that overlapped by {100 * settings.overlap:g}%, "
            "each word in the window that gave it the most context"
        )
    if long := [own.procedure.window for own in scores if own.procedure.window]:
        items = counted(len(long), "longer item")
        text += f" It read {items} {windows.format(f'{long[0]:,}')}."
    return f"{word} {text}"


def entropy_methods(settings: WordSettings, scores: Sequence[TextScores]) -> str:
    kind, when = scores[0].procedure.kind if scores else "causal", settings.entropy
    if kind == "masked":
        whose = "the word's" if when == "before" else "the next word's"
        return f"Entropy, in nats, was that of {whose} first piece, with all its pieces masked."
    what = "token" if kind == "lstm" else "piece"
    return f"Entropy, in nats, was that of the next {what}, just {when} the word."


def score_references(scores: Sequence[TextScores]) -> list[str]:
    if scores and scores[0].procedure.kind == "masked":
        return [KAUF]
    return [OH, PIMENTEL] if scores and scores[0].procedure.boundary else []
