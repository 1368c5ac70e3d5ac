"""Measures of the tree that BERT's distance probes give a sentence, as far as it has been heard."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import model_validator

from syntrace.analysis.analyses.measures.word_measure import (
    Found,
    WordMeasure,
    WordRequest,
    heard_prefixes,
    word_request,
)
from syntrace.analysis.analyses.words.wording import unknown_note
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import setting
from syntrace.analysis.models.transformer.depth_table import Words, layer_name, layers_around
from syntrace.analysis.models.transformer.parses import Parse, is_punctuation
from syntrace.analysis.models.transformer.source import BertSource
from syntrace.analysis.models.transformer.trees import arcs_between
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.words import split_words

TreeKind = Literal["distance", "path", "revised"]
TREE_TITLES: dict[TreeKind, str] = {
    "distance": "Tree distance",
    "path": "Arcs between two words",
    "revised": "Arcs revised",
}
_MEANINGS: dict[TreeKind, str] = {
    "distance": "the probe's estimate of the distance in the tree between {} and {}",
    "path": "the number of arcs on the path from {} to {} in the predicted tree",
    "revised": "the number of arcs that the predicted tree had one word earlier, and now lacks",
}


class TreeMeasure(WordMeasure, frozen=True):
    source: Literal["tree"] = "tree"
    kind: TreeKind = setting("revised", "Kind", "What is taken from the tree.")
    between: tuple[str, ...] = setting((), "Between", "Two roles, for a distance or a path.")
    layer: int = setting(0, "Layer", "0 is the embedding.", ge=0, le=1000)
    neighbours: int = setting(0, "Neighbours", "Layers averaged in on each side.", ge=0, le=1000)

    @model_validator(mode="after")
    def _has_its_roles(self) -> Self:
        if self.kind == "revised" and self.between:
            raise ValueError('between is for the kinds "distance" and "path"')
        if self.kind != "revised" and len(self.between) != 2:
            raise ValueError('it needs two roles, such as between=["SN", "V1"]')
        return self

    @property
    def roles(self) -> tuple[str, ...]:
        return self.role, *self.between

    @property
    def name(self) -> str:
        what = {"distance": "{}–{} tree distance", "path": "Arcs between {} and {}"}
        title = what.get(self.kind, TREE_TITLES[self.kind]).format(*self.between)
        return f"{title} at {self.role}, {layer_name(self.layer, self.neighbours)}"

    @property
    def may_be_constant(self) -> bool:
        return True

    @property
    def meaning(self) -> str:
        return _MEANINGS[self.kind].format(*self.between)

    @property
    def methods(self) -> str:
        layers = layer_name(self.layer, self.neighbours)
        if self.neighbours:
            layers += ", with their distances averaged"
        cuts = f"after {self.role}"
        if self.kind == "revised":
            cuts += ", and also one word earlier,"
        text = (
            f"Each sentence was cut {cuts} and encoded on its own. A structural distance probe "
            f"({layers}) estimated the distance in the dependency tree between every two words."
        )
        if self.kind != "distance":
            text += (
                " The predicted tree was the minimum spanning tree of those distances, undirected "
                "and without punctuation."
            )
        return f"{text} The measure was {self.meaning}."


def request_tree(measure: TreeMeasure, items: Sequence[Item], source: BertSource) -> WordRequest:
    probes = source.probes()
    probes.check_layer(measure.layer)
    inputs = {"the model": probes.for_arcs().digest}
    layers = layers_around(len(probes.maps), measure.layer, measure.neighbours)
    read = heard_with_places(measure, items)

    def find(threads: int, progress: Progress) -> Found:
        reader = source.reader(progress.part(0, 0.1))
        reader.encoder.use_threads(threads)
        progress.update(0.1, "BERT is reading")
        for item, (words, _) in read.items():
            reader.encoder.check_length(words, item)
        heard = [words for words, _ in read.values()]
        earlier = [words[:-1] for words in heard if measure.kind == "revised" and words[:-1]]
        found = reader.distances([*heard, *earlier], progress.part(0.1, 1))
        parses = {words: Parse.of(words, distances, layers) for words, distances in found}
        tokens = sorted({token for words in heard for token in split_words(words)[0]})
        unknown = unknown_note("Read as unknown", reader.encoder.unknown(tokens))
        return Found(
            {item: _value(measure.kind, parses, *own) for item, own in read.items()},
            [f"Model: {probes.card.model}.", *unknown, *reader.encoder.notes],
        )

    return word_request(items, read, inputs, find)


def heard_with_places(
    measure: TreeMeasure, items: Sequence[Item]
) -> dict[str, tuple[Words, list[int]]]:
    """By id, the words heard and the places of the measure's two roles, where it has a value."""
    if len(set(measure.between)) == 1:
        raise InputError("A distance needs two different words. Choose another role for one.")
    roles, read = {item.id: item.roles for item in items}, {}
    for item, words in heard_prefixes(items, measure.role).items():
        places = [roles[item].get(role, len(words)) for role in measure.between]
        if all(at < len(words) and not is_punctuation(words[at]) for at in places):
            read[item] = words, places
    if not read:
        raise InputError(
            f"No analysed item has {' and '.join(measure.between)} at or before {measure.role}. "
            "Choose earlier words, or let more be heard."
        )
    return read


def _value(kind: TreeKind, parses: dict[Words, Parse], words: Words, places: list[int]) -> float:
    parse = parses[words]
    if kind == "revised":
        return len(parses[words[:-1]].arcs - parse.arcs) if words[:-1] else 0
    first, second = places
    if kind == "path":
        return arcs_between(parse.arcs, first, second)
    return float(parse.distances[first, second])
