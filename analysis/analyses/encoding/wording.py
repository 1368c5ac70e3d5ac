"""An encoding model in a methods section."""

from syntrace.analysis.analyses.encoding.gains import set_noun
from syntrace.analysis.analyses.encoding.model import Encoding, Fit
from syntrace.analysis.analyses.encoding.trials import Cohort
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.stats.encoding import PENALTIES


def fit_methods(asked: Fit, cohort: Cohort) -> str:
    split, bins = cohort.split, cohort.bins
    sets, times = counted(split.set_of.max() + 1, set_noun(split)), bins.shape[1]
    folds = f"The {sets} of items, in their mean order of presentation, formed {asked.folds} folds."
    if split.is_story:
        folds = (
            f"The story's {sets} formed {asked.folds} contiguous folds, with gaps of at least "
            f"{split.gap_ms:.0f} ms. Each segment's mean and linear trend were removed from the "
            "data and from every predictor."
        )
    where = "" if bins.shape == (1, 1) else " at each place and time"
    period = bins.frame.times_ms[[0, times * bins.samples - 1]]
    binned = (
        "Samples from {:g} to {:g} ms were averaged in bins of {:.3g} ms."
        if bins.samples > 1
        else "The period ran from {:g} to {:g} ms."
    )
    controls = " and ".join(filter(None, [listed(asked.controls, 99), "an intercept"]))
    return " ".join(
        [
            *([binned.format(*period, bins.step_ms)] if period[1] > period[0] else []),
            folds,
            f"For each held-out fold, the vectors were standardised and reduced to at most "
            f"{asked.components} principal components on the other folds' words alone. Each "
            f"participant's single trials were predicted{where} from those components by ridge "
            f"regression, with {controls} in the model and not penalised. The penalty was one of "
            f"{len(PENALTIES)} from {PENALTIES[0]:g} to {PENALTIES[-1]:,.0f}, the same for all "
            "places, and chosen for each participant and time by holding out each training fold in "
            "turn. The gain was a partial r: the correlation between what the controls left of a "
            "held-out fold and what the vectors added to their prediction. Correlations were taken "
            "within each fold, about the training folds' means, and averaged with the folds' sizes "
            "as weights.",
        ]
    )


def layer_methods(asked: Encoding, layers: int, *, ceiling: bool) -> str:
    sentences = [
        "For the map of layers and times, sums of products were pooled over places. The same was "
        f"done for the same network with untrained weights (seed {asked.seed})."
    ]
    if ceiling:
        sentences.append(
            "The noise ceiling is the root of the mean share of variance that did not differ "
            "between a participant's repeats of a word, or that the controls explained."
        )
    if layers == 1:
        sentences.append(f"Only layer {asked.first_layer} was fitted and tested.")
    elif asked.named_layer is None:
        sentences.append(
            f"For the test, each fold was predicted from the one of {layers} layers that saved the "
            "most variance within its training folds, summed over participants and times."
        )
    else:
        sentences.append(
            f"Layer {asked.named_layer} was tested, and its p values were multiplied by the "
            f"{layers} layers from which it could have been chosen."
        )
    return " ".join(sentences)
