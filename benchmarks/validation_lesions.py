"""Small simulated studies in which four units of the bundled LSTM drive a region."""

from functools import cache

import numpy as np
import pandas as pd
from numpy.random import Generator
from validation_studies import CLUSTER_TIMES, Outcome, Study
from validation_verdict import analysed, claims

from syntrace import resources
from syntrace.analysis.analyses.catalogue import Study as Stated
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.lstm.state import LstmState
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.measures.word_tasks import compute_word_values
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.scripting.editing import items_table
from syntrace.analysis.stimuli.items import ItemTable

UNITS, RANDOM, STRENGTH = 4, 39, 0.3
_WORD = {"role": "V1", "layer": 2}


@cache
def _layer() -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """One sentence of each of the example's pairs, the layer's units, and their intact states."""
    table = ItemTable.from_tsv((resources.FOLDER / "example-stimuli.tsv").read_text("utf-8"), "")
    table, source = ItemTable(table.items[::2], table.user_columns), LstmState().source
    units = np.array(source.network(Progress()).layer_units(2))
    layer = LstmMeasure.model_validate(_WORD)
    intact = compute_word_values(Stated(items=table), layer, 1, Progress()).values
    return items_table(table), units, intact


def lesions(random: Generator) -> Outcome:
    """The driving units and four others are drawn from the half of layer 2 that varies most."""
    stimuli, units, intact = _layer()
    drawn = random.choice(np.argsort(-intact.std(axis=0))[: len(units) // 2], 2 * UNITS, False)
    study = Study(random, CLUSTER_TIMES, [intact[:, drawn[:UNITS]]])
    study.plant(0, STRENGTH, (40, 100))
    asked = [
        {**_WORD, "units": sorted(units[own].tolist()), "random": RANDOM, "seed": study.seed()}
        for own in np.split(drawn, 2)
    ]
    outcome = Outcome()
    with analysed(study, stimuli, lesions=asked) as run:
        for name, lesion in zip(("driving: ", "others: "), asked, strict=True):
            found = run.result("lesion", measure=Lesion.model_validate(lesion).name)
            outcome |= claims(found["clusters"], name)
    return outcome
