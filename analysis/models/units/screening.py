"""Neurons are too many to sweep, so a gradient picks those that are then really ablated."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.ablation import Sweep, ranking_half, sweep
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.language_model import numbered_units
from syntrace.analysis.models.units.layout import NEURON

if TYPE_CHECKING:
    from syntrace.analysis.models.units.margins import PreparedPairs


def screen_neurons(
    scorer: AgreementScorer, best: int, seed: int, threads: int, progress: Progress
) -> Sweep:
    """A sweep of a `Transformer`'s `best` neurons by attribution, which it holds for all of them.

    The attribution uses half of the items, so that the curve can be scored on the other half.
    """
    half = ranking_half(scorer, seed)
    counts = np.bincount(scorer.condition_of[half], minlength=len(scorer.conditions))
    weights = half / counts.clip(1)[scorer.condition_of] / np.count_nonzero(counts)
    first = 8 / (8 + best)
    progress.update(0, "Screening the neurons")
    prepared = cast("PreparedPairs", scorer.prepared)
    losses = prepared.attribution(weights, threads, progress.part(0, first))
    numbers, order = scorer.model.numbers(NEURON), np.argsort(-losses, axis=None, kind="stable")
    chosen = numbered_units(scorer.model, [numbers[at] for at in order[:best]])
    confirmed = sweep(scorer, chosen, threads, progress.part(first, 1))
    return replace(confirmed, attribution=losses, screened_on=half)
