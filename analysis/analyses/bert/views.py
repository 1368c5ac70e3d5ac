"""The choices that the window's, the report's and scripts' views of BERT have in common."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.analyses.bert.state import BertStudy
from syntrace.analysis.models.transformer.depth_table import DepthTable
from syntrace.analysis.stats.shuffles import set_numbers

USUAL_VARIABLE = "Transitivity (counts)"
OVER_SETS = "over the sets, where an item with no set counts as one"
IMPORTANCE_SHUFFLES = 100
PROBE_SCORES = {"root_accuracy": "Root accuracy", "spearman": "Spearman ρ with true depth"}


def sentence_sets(study: BertStudy, table: DepthTable) -> np.ndarray:
    """(sentences,): the number of each one's set."""
    sets = study.sets
    return set_numbers([sets[sentence.id] for sentence in table.sentences])


def correlated_stops(roles: Sequence[str], word: str) -> list[str]:
    """From the one at which that word is heard."""
    return list(roles[roles.index(word) if word in roles else 0 :])


def is_ratio(name: str, values: np.ndarray) -> bool:
    """Ratios crowd near zero, so they are drawn on a log scale."""
    is_constraint = name.endswith(("(counts)", "(continuations)"))
    return is_constraint and "share" not in name and not (values <= 0).any()
