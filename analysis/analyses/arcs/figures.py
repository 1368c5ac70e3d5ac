"""Its plot in a saved figure. BERT may be loaded, but is never downloaded."""

from pydantic import NonNegativeInt, PositiveInt

from syntrace.analysis.analyses.arcs.plots import Shown, arcs_plot
from syntrace.analysis.analyses.depths.sentence_figures import figure_reading
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.transformer.parses import Growth, unfold_distances
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def arcs(
    snapshot: Snapshot,
    *,
    sentences: list[tuple[str, list[str], PositiveInt]],
    layer: NonNegativeInt,
    neighbours: NonNegativeInt,
) -> Plot:
    """Each sentence is its name, its words and how many of them have been heard."""
    if not sentences or any(heard > len(words) for _, words, heard in sentences):
        raise InputError("The sentence has no such word.")
    reader, layers, where = figure_reading(snapshot, layer, neighbours)
    shown = []
    for (name, words, heard), part in snapshot.progress.each(sentences):
        distances = unfold_distances(reader, tuple(words), part)
        shown.append(Shown(name, Growth.of(tuple(words), distances, layers), heard))
    return arcs_plot(shown, reader.probes, layers, where)
