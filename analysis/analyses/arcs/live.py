"""The arcs and distances of sentences after each word, as tables for a script."""

from itertools import combinations

from pydantic import NonNegativeInt

from syntrace.analysis.analyses.arcs.plots import ARC_COLUMNS, arc_rows
from syntrace.analysis.analyses.bert.state import BertStudy
from syntrace.analysis.analyses.depths.live import MODEL
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.transformer.depth_table import layers_around
from syntrace.analysis.models.transformer.parses import Growth, unfold_distances
from syntrace.analysis.study.analysis import Live
from syntrace.analysis.study.frames import Parts, rows_table
from syntrace.analysis.study.snapshot import Snapshot


def _arcs(
    snapshot: Snapshot,
    *,
    sentence: str,
    layer: NonNegativeInt,
    neighbours: NonNegativeInt = 0,
    beside: str = "",
) -> Parts:
    if not sentence.split():
        raise InputError("The sentence is empty. Give at least one word.")
    source = snapshot.study.bert_source
    probes = source.probes()
    probes.for_arcs()
    probes.check_layer(layer)
    reader, layers = (
        source.reader(snapshot.progress),
        layers_around(len(probes.maps), layer, neighbours),
    )
    reader.encoder.use_threads(snapshot.threads)
    sentences = dict.fromkeys(tuple(text.split()) for text in (sentence, beside) if text.split())
    arcs: list[list[str | float]] = []
    distances = []
    for words, part in snapshot.progress.each([*sentences]):
        growth = Growth.of(words, unfold_distances(reader, words, part), layers)
        for heard, parse in enumerate(growth.parses, 1):
            arcs += arc_rows(growth, heard)
            distances += [
                [" ".join(words), heard, a + 1, words[a], b + 1, words[b], parse.distances[a, b]]
                for a, b in combinations(range(heard), 2)
            ]
    return {
        "arcs": rows_table(ARC_COLUMNS, arcs),
        "distances": rows_table(ARC_COLUMNS[:-1], distances),
    }


def _inputs(study: BertStudy) -> dict[str, str]:
    return {"the model": study.bert_source.probes().for_arcs().digest}


LIVE = {"arcs": Live(_arcs, MODEL, _inputs)}
