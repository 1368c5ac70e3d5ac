"""The ratios of Lyu et al. for a subject noun and its first verb, and their indices."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.stimuli.constraints.counts import Counts, Part, load_counts
from syntrace.analysis.stimuli.words import counted_form

OF_THE_NOUN = ("Agenthood", "Patienthood")
OF_BOTH = (
    "Transitivity",
    "Intransitivity",
    "Passive index",
    "Active index",
    "Non-directional index",
)
ADDED = 0.5  # to each count, so that no ratio is zero or infinite


class ConstraintSettings(Settings, frozen=True):
    noun: str = setting("SN", "Noun", "The role of the noun.")
    verb: str = setting("V1", "Verb", "The role of the verb.")
    passives: Literal["transitive", "intransitive", "left out"] = setting(
        "transitive",
        "Passives are",
        "A passive shows no direct object, but only a verb that takes one has a passive.",
    )
    rare: int = setting(20, "Rare below", "Ratios from fewer uses are flagged.", ge=0, le=10**9)


class Ratio(NamedTuple):
    word: str
    lemma: str
    value: float  # NaN if the word was never seen
    counts: tuple[float, float] | None  # None for a norm, or a word never seen

    def is_rare(self, below: int) -> bool:
        return self.counts is not None and sum(self.counts) < below


def look_up(
    counts: Counts, part: Part, word: str, corrections: Mapping[str, str], passives: str
) -> Ratio:
    """Agenthood for a noun, and transitivity for a verb."""
    form = counted_form(word)
    lemma = corrections.get(form) or counts.lemmas.get((part, form), form)
    if not (counts.lemmas or form in corrections or (part, form) in counts.figures):
        lemma = load_counts(None).lemmas.get((part, form), form)  # a table of norms lists no forms
    figures = counts.figures.get((part, lemma), {})
    if norm := figures.get("agenthood") or figures.get("transitivity"):
        return Ratio(form, lemma, norm, None)
    names = ("agent", "patient") if part == "noun" else ("object", "other")
    above, below = map(figures.get, names)
    if above is None or below is None:
        return Ratio(form, lemma, math.nan, None)
    if passives == "transitive":
        above += figures.get("passive", 0)
    elif passives == "intransitive":
        below += figures.get("passive", 0)
    if not above + below:
        return Ratio(form, lemma, math.nan, None)
    return Ratio(form, lemma, (above + ADDED) / (below + ADDED), (above, below))


def indices(agenthood: float, transitivity: float) -> dict[str, float]:
    """By the names in OF_THE_NOUN and OF_BOTH. What is undefined or infinite is NaN."""
    intransitivity = 1 / transitivity if transitivity else math.inf
    logs = math.log(agenthood) * math.log(intransitivity) if intransitivity else math.nan
    passive, active = transitivity / agenthood, agenthood * intransitivity
    of_both = transitivity, intransitivity, passive, active, logs
    named = zip((*OF_THE_NOUN, *OF_BOTH), (agenthood, 1 / agenthood, *of_both), strict=True)
    return {name: value if math.isfinite(value) else math.nan for name, value in named}
