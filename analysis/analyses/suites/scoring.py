"""Whether a suite's predictions hold, for each of its sets of sentences."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from syntrace.analysis.analyses.suites.formulas import (
    WHOLE,
    Formula,
    Term,
    clauses,
    evaluate,
    in_words,
    terms_of,
)
from syntrace.analysis.analyses.suites.suite import Suite
from syntrace.analysis.analyses.surprisal.values import WordValues
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.regions import region_words

ALL = "All predictions"
_METRICS: dict[str, Callable[[np.ndarray], Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "median": np.median,
    "range": np.ptp,
    "max": np.max,
    "min": np.min,
}


class Claim(NamedTuple):
    name: str  # such as "Prediction 1, part 2"
    formula: Formula
    text: str


class Outcome(NamedTuple):
    """Of one set."""

    label: str
    items: Sequence[Item]
    bits: Mapping[Term, float]
    holds: Mapping[str, bool]  # by claim; empty if it could not be scored
    fault: str = ""


class Score(NamedTuple):
    held: int
    n: int
    share: float
    low: float  # of Wilson's 95% interval
    high: float


@dataclass(frozen=True, eq=False)
class Scored:
    suite: Suite
    model: str
    values: WordValues
    claims: Sequence[Claim]
    outcomes: Sequence[Outcome]

    def score(self, claim: str = ALL) -> Score:
        from scipy.stats import binomtest

        verdicts = [each.holds[claim] for each in self.outcomes if each.holds]
        held, n = sum(verdicts), len(verdicts)
        if not n:
            return Score(0, 0, np.nan, np.nan, np.nan)
        low, high = binomtest(held, n).proportion_ci(method="wilson")
        return Score(held, n, held / n, float(low), float(high))


def claims_of(suite: Suite) -> list[Claim]:
    """Each prediction, and after it its parts if it has several."""
    claims = []
    for number, formula in enumerate(suite.formulas(), 1):
        name, parts = f"Prediction {number}", clauses(formula)
        claims.append(
            Claim(name, formula, "all of its parts" if parts[1:] else _worded(suite, formula))
        )
        for at, part in enumerate(parts if parts[1:] else (), 1):
            claims.append(Claim(f"{name}, part {at}", part, _worded(suite, part)))
    return claims


def score_suite(suite: Suite, model: str, items: Sequence[Item], surprisal: WordValues) -> Scored:
    """`surprisal` is in bits."""
    sets: dict[str, list[Item]] = {}
    for item in items:
        sets.setdefault(item.set, []).append(item)
    claims, terms, outcomes = claims_of(suite), suite.terms(), []
    for label, own in sets.items():
        values, fault = _values(suite, terms, own, surprisal.by_id)
        holds = {} if fault else {c.name: bool(evaluate(c.formula, values)) for c in claims}
        holds |= {ALL: all(holds.values())} if holds else {}
        outcomes.append(Outcome(label, own, values, holds, fault))
    return Scored(suite, model, surprisal, claims, outcomes)


def _values(
    suite: Suite, terms: Sequence[Term], items: Sequence[Item], bits: Mapping[str, np.ndarray]
) -> tuple[dict[Term, float], str]:
    values = {}
    for term in terms:
        found = [item for item in items if item.condition == term.condition]
        if len(found) != 1:
            return {}, f"it has {len(found) or 'no'} ticked sentences in {term.condition}"
        item, own = found[0], bits[found[0].id]
        spans = {number: region_words(item, role) for number, role in suite.regions.items()}
        spans = spans or {WHOLE: range(len(own))}
        # Or a region whose mark was lost in an edit would pass for an empty one.
        if sorted(word for span in spans.values() for word in span) != list(range(len(own))):
            return {}, f"the regions of {item.id} no longer cover each word once"
        wanted = spans.values() if term.region == WHOLE else [spans.get(term.region, range(0))]
        if suite.metric != "sum" and not all(wanted):
            return {}, f"an empty region of {item.id} has no {suite.metric}"
        metric = _METRICS[suite.metric]
        values[term] = sum(float(metric(own[span.start : span.stop])) for span in wanted)
        if not np.isfinite(values[term]):
            return {}, f"the model gives no value for a word of {item.id}"
    return values, ""


def _worded(suite: Suite, formula: Formula) -> str:
    regions = {suite.region_name(term) for term in terms_of(formula)}
    if len(regions) == 1:
        return f"at “{regions.pop()}”, {in_words(formula, lambda term: term.condition)}"
    return in_words(formula, lambda term: f"{term.condition} at {suite.region_name(term)}")
