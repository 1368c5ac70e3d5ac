"""The example study's lesions: of the units that drive a simulated region, and two controls."""

import numpy as np

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.measures.word_tasks import compute_word_values
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stimuli.measure import Measure

_UNITS = 4
_RANDOM = 40


def with_lesions(
    study: Study, epoch: str, threads: int, progress: Progress
) -> tuple[Study, Measure]:
    """With the measure to plant: the last layer's units that vary most at the epoch's word.

    The next most varied are lesioned too, which is a harder control than any others.
    """
    network = study.lstm.source.network(progress)
    layer = len(network.layers)
    whole = LstmMeasure(kind="layer", layer=layer, role=epoch)
    spread = compute_word_values(study, whole, threads, progress).values.std(axis=0)
    ranked = [network.layer_units(layer)[column] for column in np.argsort(-spread)]
    driving, others = (
        Lesion(units=(*units,), role=epoch, layer=layer, epoch=epoch, random=_RANDOM)
        for units in (ranked[:_UNITS], ranked[_UNITS : 2 * _UNITS])
    )
    measure = LstmMeasure(kind="units", units=(*ranked[:_UNITS],), role=epoch)
    study = study.edited(
        word_measures=(measure,),
        lesions=(driving, others, driving.model_copy(update={"method": "drop columns"})),
    )
    return study, compute_word_values(study, measure, threads, progress)


def describe_lesions(study: Study) -> str:
    driving, others, _ = (lesion.spelled_units for lesion in study.lesions)
    return f"The LSTM's {driving} drive a region, and its {others} drive none."
