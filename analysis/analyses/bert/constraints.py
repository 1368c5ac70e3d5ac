"""Each analysed item's constraints, with the counts behind them."""

import math
from dataclasses import dataclass

from syntrace.analysis.analyses.bert.state import FROM_CONTINUATIONS, FROM_COUNTS, BertStudy
from syntrace.analysis.io.files import digest, stamp_of, stamped_digest
from syntrace.analysis.stimuli.constraints.continuations import SHARES, Shares, shares_of
from syntrace.analysis.stimuli.constraints.counts import Part, load_counts
from syntrace.analysis.stimuli.constraints.indices import Ratio, indices, look_up
from syntrace.analysis.stimuli.items import Item

_NO_WORD = Ratio("", "", math.nan, None)


@dataclass(frozen=True)
class ItemConstraints:
    id: str
    noun: Ratio
    verb: Ratio
    values: dict[str, float]  # by the measure's name; NaN where blank


def item_constraints(study: BertStudy) -> list[ItemConstraints]:
    bert, settings = study.bert, study.bert.constraints
    counts = load_counts(bert.counts)
    shares = {s.id: s for s in (shares_of(bert.responses) if bert.responses else bert.shares)}

    def ratio(item: Item, part: Part, role: str, corrections: dict[str, str]) -> Ratio:
        if role not in item.roles:
            return _NO_WORD
        return look_up(counts, part, item.words[item.roles[role]], corrections, settings.passives)

    found = []
    for item in study.sentences:
        noun = ratio(item, "noun", settings.noun, bert.noun_lemmas)
        verb = ratio(item, "verb", settings.verb, bert.verb_lemmas)
        own = shares.get(item.id) or Shares(id=item.id)
        counted = indices(noun.value, verb.value)
        continued = indices(noun.value, own.transitivity) | dict(
            zip(SHARES, own.values, strict=True)
        )
        values = {measure: counted[name] for measure, name in FROM_COUNTS.items()}
        values |= {measure: continued[name] for measure, name in FROM_CONTINUATIONS.items()}
        found.append(ItemConstraints(item.id, noun, verb, values))
    return found


def item_inputs(study: BertStudy) -> dict[str, str]:
    """Digests of what the constraints and the columns are read from."""
    counts = study.bert.counts and stamped_digest(stamp_of(study.bert.counts))
    return {"the stimuli": digest(study.items.to_tsv()), "the corpus counts": counts or "bundled"}


def plain_measure(
    study: BertStudy, name: str, constraints: list[ItemConstraints] | None = None
) -> dict[str, float]:
    """A column of the stimuli or a constraint: a number by id, with no model to run."""
    if name in study.items.user_columns or name not in FROM_COUNTS | FROM_CONTINUATIONS:
        return study.items.numbers(name)
    return {row.id: row.values[name] for row in constraints or item_constraints(study)}
