"""The probes' scores and those of their controls, as a table for a script."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from syntrace.analysis.analyses.bert.state import BertStudy
from syntrace.analysis.analyses.depths.live import MODEL
from syntrace.analysis.io.files import digest
from syntrace.analysis.models.transformer.probes import LayerScore
from syntrace.analysis.study.analysis import Live
from syntrace.analysis.study.frames import Parts, rows_table
from syntrace.analysis.study.snapshot import Snapshot

SCORE_COLUMNS = ("layer", "root_accuracy", "spearman", "uuas")


def score_rows(scores: Sequence[LayerScore], uuas: Sequence[float]) -> list[list[float]]:
    """For SCORE_COLUMNS. With no distance probes, UUAS is blank."""
    return [
        [score.layer, score.root_accuracy, score.spearman, np.nan if own is None else own]
        for score, own in zip_longest(scores, uuas)
    ]


def _rows(study: BertStudy) -> list[list[object]]:
    probes = study.bert_source.probes()
    card, arcs = probes.card, probes.distances.card if probes.distances else None
    series = {"Probes": score_rows(card.scores, arcs.uuas if arcs else ())}
    if card.random:
        uuas = arcs.random.uuas if arcs and arcs.random else ()
        series["Random weights"] = score_rows(card.random.scores, uuas)
    if position := card.position:
        series["Word position alone"] = [
            [np.nan, position.root_accuracy, position.spearman, np.nan]
        ]
    if arcs:
        series["Chain of adjacent words"] = [[np.nan, np.nan, np.nan, arcs.chain]]
    return [[name, *row] for name, rows in series.items() for row in rows]


def _scores(snapshot: Snapshot) -> Parts:
    return {"scores": rows_table(("predictor", *SCORE_COLUMNS), _rows(snapshot.study))}


LIVE = {"probe scores": Live(_scores, MODEL, lambda study: {"the model": digest(_rows(study))})}
