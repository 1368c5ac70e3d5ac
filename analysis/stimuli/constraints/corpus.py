"""Counting roles and frames in a parsed corpus, with Universal Dependencies' or spaCy's labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from conllu import Token

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.conllu_files import read_conllu
from syntrace.analysis.stimuli.constraints.counts import FIGURES, Counts, Part
from syntrace.analysis.stimuli.words import bare

_OBJECTS = {"obj", "dobj"}
_PASSIVE_SUBJECTS = {"nsubj:pass", "nsubjpass"}
_PASSIVE_MARKS = {*_PASSIVE_SUBJECTS, "aux:pass", "auxpass", "csubj:pass", "csubjpass"}
_PARTS: dict[str, Part] = {"NOUN": "noun", "VERB": "verb"}

Use = tuple[Part, str, str, str]  # then the form, the lemma, and the figure that it adds to, if any


def count_corpus(paths: Sequence[Path], progress: Progress) -> Counts:
    tally = Counter[Use]()
    for path, part in progress.each(paths):
        for done, uses in enumerate(read_conllu(path, lambda words: list(_uses(words)))):
            tally.update(uses)
            if done % 500 == 0:
                part.update(0, f"Counting {path.name}: {done:,} sentences")
    counts = Counts()
    lemmas: dict[tuple[Part, str], Counter[str]] = defaultdict(Counter)
    for (kind, form, lemma, figure), times in sorted(tally.items()):
        lemmas[kind, form][lemma] += times
        if figure:
            empty = dict.fromkeys(FIGURES[kind][:-1], 0.0)
            counts.figures.setdefault((kind, lemma), empty)[figure] += times
    if not counts.figures:
        raise InputError(
            f"{listed(path.name for path in paths)} has no words tagged NOUN or VERB with subjects "
            "or objects. Choose a corpus with universal tags and dependency labels."
        )
    commonest = {key: choices.most_common(1)[0][0] for key, choices in lemmas.items()}
    counts.lemmas.update({key: lemma for key, lemma in commonest.items() if lemma != key[1]})
    return counts


def _uses(words: list[Token]) -> Iterator[Use]:
    by_id = {word["id"]: word for word in words}
    below: dict[int, set[str]] = defaultdict(set)
    for word in words:
        below[word["head"]].add(word["deprel"])

    def is_passive(verb: Token) -> bool:
        while True:
            labels = below[verb["id"]]
            if labels & _PASSIVE_MARKS or (verb["feats"] or {}).get("Voice") == "Pass":
                return True
            if verb["xpos"] != "VBN" or labels & {"aux", "nsubj"}:
                return False
            # A bare participle is passive, unless it shares the "have" of the verb before it.
            head = by_id.get(verb["head"])
            if not (verb["deprel"] == "conj" and head and head["id"] < verb["id"]):
                return True
            verb = head

    def frame(verb: Token) -> str:
        if verb["deprel"] in ("amod", "case", "prep", "compound"):
            return ""  # used as an adjective or a preposition, it has no frame
        return (
            "object" if below[verb["id"]] & _OBJECTS else "passive" if is_passive(verb) else "other"
        )

    def role(noun: Token) -> str:
        label, head = noun["deprel"], by_id.get(noun["head"])
        if label == "obl:agent" or (head and (label, head["deprel"]) == ("pobj", "agent")):
            return "agent"
        if not head or head["upos"] != "VERB":
            return ""
        if label in _OBJECTS | _PASSIVE_SUBJECTS:
            return "patient"
        return ("patient" if is_passive(head) else "agent") if label == "nsubj" else ""

    for word in words:
        form = bare(word["form"])
        lemma = form if word["lemma"] in ("_", "", None) else bare(word["lemma"])
        if (kind := _PARTS.get(word["upos"])) and " " not in form and any(map(str.isalpha, lemma)):
            yield kind, form, lemma, role(word) if kind == "noun" else frame(word)
