"""Reading the subject's number from activity, and whether its code lasts across words.

`plural` has one truth value per sentence. Words are those that every sentence reaches, so the
sentences should share one template.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import spread
from syntrace.analysis.models.language_model import Unit, UnitActivity
from syntrace.analysis.stats.fitting import (
    DEAD_SPREAD,
    deal_folds,
    numbered,
    numberless,
    standardised,
)

FOLDS = 5
_SEED = 0
PENALTY = 0.1  # per training sentence, so the same shrinkage whatever their number


def across_time(
    activity: UnitActivity,
    plural: Sequence[bool] | np.ndarray,
    threads: int,
    progress: Progress,
    units: Sequence[Unit] | None = None,
) -> np.ndarray:
    """(trained word, tested word) AUC of a ridge classifier on standardised units; folds' mean."""
    labels = np.asarray(plural, bool)
    fold_of = _folds(activity, labels)
    words = _words(activity, units)
    folds = range(fold_of.max() + 1)
    auc = np.empty((len(folds), len(words), len(words)))

    def fit(task: tuple[int, int]) -> None:
        fold, trained = task
        held = fold_of == fold
        values, row_of = words[trained]
        weights = _classifier(values[row_of[~held]].astype(np.float64), labels[~held])
        scores = [(tested @ weights)[rows[held]] for tested, rows in words]
        auc[fold, trained] = _auc(np.column_stack(scores), labels[held])

    tasks = [(fold, word) for fold in folds for word in range(len(words))]
    spread(fit, tasks, threads, progress)
    return auc.mean(axis=0)


def each_unit_across_time(
    activity: UnitActivity, plural: Sequence[bool] | np.ndarray, progress: Progress
) -> np.ndarray:
    """(units, trained word, tested word): `across_time` for each unit alone.

    All that a classifier of one unit can learn is a sign, so nothing needs fitting.
    """
    labels = np.asarray(plural, bool)
    fold_of = _folds(activity, labels)
    words = _words(activity)
    folds = range(fold_of.max() + 1)
    signs, gains = np.empty((2, len(folds), len(words), len(activity.units)))
    for fold, part in progress.each(folds):
        held = fold_of == fold
        for word, _ in part.each(range(len(words))):
            values, row_of = words[word]
            signs[fold, word] = np.sign(_correlations(values[row_of[~held]], labels[~held]))
            gains[fold, word] = _auc(values[row_of[held]], labels[held]) - 0.5
    return 0.5 + np.einsum("fau,fbu->uab", signs, gains) / len(folds)


def number_selectivity(activity: UnitActivity, plural: Sequence[bool] | np.ndarray) -> np.ndarray:
    """(units,) from -1 (higher for singular) to 1 (for plural); sort by its size.

    The correlation with number, averaged over the words at which the sentences have parted. It
    keeps its sign, so a unit that changes sides at the next noun scores low.
    """
    labels = np.asarray(plural, bool)
    if labels.all() or not labels.any():
        return np.zeros(len(activity.units))
    words = _words(activity)
    found = [_correlations(values[rows], labels) for values, rows in words if len(values) > 1]
    return np.mean(found, axis=0) if found else np.zeros(len(activity.units))


def _folds(activity: UnitActivity, labels: np.ndarray) -> np.ndarray:
    for groups in _groupings(activity.sentences, labels):
        plurals, singulars = set(groups[labels]), set(groups[~labels])
        if (fewest := min(len(plurals), len(singulars))) >= 2:
            # Those of both numbers are dealt between the others, so every fold gets both.
            strata = np.array([(group in plurals) - (group in singulars) for group in groups])
            return deal_folds(groups, min(FOLDS, fewest), _SEED, strata)
    raise InputError(
        "Decoding needs at least two different sentences of each number, but there are "
        f"{len(singulars)} singular and {len(plurals)} plural. Choose a set that has both."
    )


def _groupings(sentences: Sequence[Sequence[str]], labels: np.ndarray) -> Iterator[np.ndarray]:
    """By the subject, which is the first word that tells the number; failing that, by context.

    A classifier that had met the tested nouns could learn them by heart, in any network.
    """
    for word in range(min(map(len, sentences), default=0) - 1):
        words = [sentence[word] for sentence in sentences]
        if len(set(words)) == len(set(zip(words, labels, strict=True))):
            yield numbered(map(numberless, words))
    yield numbered(tuple(map(numberless, sentence[:-1])) for sentence in sentences)


def _words(
    activity: UnitActivity, units: Sequence[Unit] | None = None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Per word, the (beginnings, units) values and each sentence's row in them.

    Sentences that begin alike share a row, and dead units are flat, so that they tie exactly:
    an AUC would make as much of rounding errors as of real differences.
    """
    column_of = {unit: column for column, unit in enumerate(activity.units)}
    columns = [column_of[unit] for unit in (activity.units if units is None else units)]
    words = []
    for word in range(min(map(len, activity.sentences))):
        seen = None if activity.sees_ahead else word + 1
        row_of = numbered(sentence[:seen] for sentence in activity.sentences)
        values = activity.values[np.unique(row_of, return_index=True)[1], word][:, columns]
        values[:, values.std(axis=0, dtype=np.float64) < DEAD_SPREAD] = 0
        words.append((values, row_of))
    return words


def _correlations(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    target = (labels - labels.mean()) / labels.std()
    return (target @ standardised(values)[0] / len(labels)).round(12)


def _classifier(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Weights on the raw values. An AUC needs no intercept."""
    standard, scale = standardised(values)
    target, (count, width) = labels - labels.mean(), standard.shape
    ridge = PENALTY * count * np.eye(min(count, width))
    if count < width:
        return scale * (np.linalg.solve(standard @ standard.T + ridge, target) @ standard)
    return scale * np.linalg.solve(standard.T @ standard + ridge, target @ standard)


def _auc(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of each column; a tie counts one half."""
    from scipy.stats import rankdata

    plurals = labels.sum()
    ranks = rankdata(scores, axis=0)[labels].sum(axis=0, dtype=np.float64)
    return (ranks - plurals * (plurals + 1) / 2) / (plurals * (len(labels) - plurals))
