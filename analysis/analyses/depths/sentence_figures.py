"""Its plots of one sentence in a saved figure. BERT may be loaded, but is never downloaded."""

from pydantic import NonNegativeInt, PositiveInt

from syntrace.analysis.analyses.depths import sentence_plots as plots
from syntrace.analysis.analyses.depths.view import layers_in_view
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.transformer.depths import DepthReader
from syntrace.analysis.models.transformer.probes import predict_depths
from syntrace.analysis.models.transformer.treebank import read_treebank
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def word_by_word(
    snapshot: Snapshot,
    *,
    words: list[str],
    heard: PositiveInt | None,
    layer: NonNegativeInt,
    neighbours: NonNegativeInt,
) -> Plot:
    """When so many words have been heard, or with none the map of every step."""
    if (heard or 1) > len(words):
        raise InputError("The sentence has no such word.")
    reader, layers, where = figure_reading(snapshot, layer, neighbours)
    [depths] = reader.unfold({"The sentence": tuple(words)}, snapshot.progress).values()
    depths = depths[layers].mean(axis=0)
    if heard:
        return plots.prefix_plot(words, depths, heard, where)
    return plots.unfolding_plot(words, depths, where)


def treebank_sentence(
    snapshot: Snapshot,
    *,
    number: PositiveInt,
    words: list[str],
    layer: NonNegativeInt,
    neighbours: NonNegativeInt,
) -> Plot:
    path = snapshot.study.bert.shown_treebank
    found = read_treebank(path)[number - 1 : number] if path else []
    if [[*each.words] for each in found] != [words]:
        raise InputError(f"Sentence {number} of the chosen treebank is no longer this one.")
    [sentence], (reader, layers, where) = found, figure_reading(snapshot, layer, neighbours)
    [(_, vectors)] = reader.encoder.encode([sentence.words], snapshot.progress, [sentence.text])
    predicted = predict_depths(reader.probes.maps, vectors)[layers].mean(axis=0)
    return plots.treebank_plot(f"Sentence {number}, {where}", sentence, predicted)


def readings(snapshot: Snapshot, *, item: str) -> Plot:
    study = snapshot.study
    if not (own := [each for each in study.items.items if each.id == item and each.roles]):
        raise InputError(f'The study no longer has an item "{item}" with roles.')
    if not study.bert.readings:
        raise InputError("The study no longer has readings.")
    return plots.readings_plot(own[0], study.geometry)


def figure_reading(
    snapshot: Snapshot, layer: int, neighbours: int
) -> tuple[DepthReader, range, str]:
    source = snapshot.study.bert_source
    if layer >= (count := len(source.probes().maps)):
        raise InputError(f"The model no longer has a layer {layer}.")
    if not source.is_here():
        raise InputError("BERT is not on this computer. Open Word by word, and download it.")
    reader = source.reader(snapshot.progress)
    reader.encoder.use_threads(snapshot.threads)
    return reader, *layers_in_view(count, layer, neighbours)
