"""Reading the number of open nodes out of hidden states, for sentences that have no tree."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.fitting import standardised
from syntrace.analysis.stats.ridge import FOLDS, nested_ridge


def decode_depth(
    hidden: np.ndarray,
    depths: Sequence[int],
    sentence_of: np.ndarray,
    new: np.ndarray,
    seed: int,
    threads: int,
    progress: Progress,
) -> tuple[np.ndarray, float]:
    """The folds' mean prediction for each row of `new`, and their mean held-out R².

    Word frequency is no covariate here: it would pass into the measure.
    """
    target = np.array(depths, float)
    if len(set(sentence_of)) < FOLDS or not np.ptp(target):
        raise InputError(
            f"Decoding depth needs at least {FOLDS} different tree sentences, with words at "
            "different depths. Add some in the Tree sentences panel."
        )
    fit, guesses = nested_ridge(hidden, target, sentence_of, seed, threads, progress), []
    for fold, weights in enumerate(fit.weights):
        train = fit.fold_of != fold
        centre, scale = hidden[train].mean(axis=0, dtype=np.float64), standardised(hidden[train])[1]
        guesses.append(((new - centre) * scale) @ weights + target[train].mean())
    scored = fit.r2[np.isfinite(fit.r2)]
    return np.mean(guesses, axis=0), float(scored.mean()) if len(scored) else np.nan
