"""Its plots in a saved figure, made again from the study as it is now."""

from syntrace.analysis.analyses.lstm.inputs import units_of
from syntrace.analysis.analyses.tree_depth.live import standardised_hidden, word_counts
from syntrace.analysis.analyses.tree_depth.plots import (
    counts_plot,
    depth_plot,
    folds_plot,
    tree_plot,
    weights_plot,
)
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.current import current_result
from syntrace.analysis.study.snapshot import Snapshot


def depth_regression(snapshot: Snapshot, *, weights: bool) -> Plot:
    fit = current_result(snapshot, SYNTAX)
    return weights_plot(fit) if weights else folds_plot(fit)


def tree(snapshot: Snapshot, *, words: list[str], brackets: list[int]) -> Plot:
    return tree_plot(snapshot.study.trees.sentences[_place_of(snapshot, words, brackets)])


def tree_counts(snapshot: Snapshot) -> Plot:
    if not (sentences := snapshot.study.trees.sentences):
        raise InputError("The study no longer has tree sentences.")
    return counts_plot(word_counts(sentences))


def depth_traces(
    snapshot: Snapshot, *, words: list[str], brackets: list[int], units: list[int]
) -> Plot:
    sentence = snapshot.study.trees.sentences[at := _place_of(snapshot, words, brackets)]
    units_of(snapshot, units)
    hidden = standardised_hidden(snapshot.study.lstm.source, sentence.words, snapshot.progress)
    return depth_plot(f"Activity and depth in sentence {at + 1}", sentence, hidden, units)


def _place_of(snapshot: Snapshot, words: list[str], brackets: list[int]) -> int:
    """The same words may have two trees."""
    for at, each in enumerate(snapshot.study.trees.sentences):
        if [*each.words] == words and [*each.brackets] == brackets:
            return at
    raise InputError(f"The tree sentences no longer include “{' '.join(words)}”.")
