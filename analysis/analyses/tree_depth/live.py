"""The tree sentences' words by position and depth, and one sentence's activity."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.lstm.syntax import DepthRegression
from syntrace.analysis.stats.fitting import standardised
from syntrace.analysis.stimuli.trees import DEPTHS, POSITIONS, TreeSentence, cell_counts

COUNTED_POSITIONS, COUNTED_DEPTHS = range(25), range(1, 13)


def word_counts(sentences: Sequence[TreeSentence]) -> np.ndarray:
    """(COUNTED_POSITIONS, COUNTED_DEPTHS) words."""
    return cell_counts(sentences, COUNTED_POSITIONS, COUNTED_DEPTHS)


def fewest_in_sample(counts: np.ndarray) -> int:
    """How many words the balanced sample can take from each of its cells."""
    return int(counts[list(POSITIONS)][:, np.subtract(DEPTHS, COUNTED_DEPTHS[0])].min())


def standardised_hidden(
    source: LstmSource, words: tuple[str, ...], progress: Progress
) -> np.ndarray:
    """(words, units) in standard deviations within the sentence."""
    model = source.open(progress)
    return standardised(model.activity([words], model.units, "hidden", progress).values[0])[0]


def telling_units(fit: DepthRegression, *selected: int) -> list[int]:
    """The strongest syntax units and those selected; failing both, that of the largest weight."""
    units = list(dict.fromkeys([*fit.syntax_units[:6], *selected]))
    return units or [int(np.abs(fit.weights).argmax()) + 1]
