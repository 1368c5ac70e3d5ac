"""Sentences with roles, made-up depths, and small treebanks."""

import numpy as np
from making import TINY_BERT

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.depth_table import DepthTable, every_stop, prefixes_at
from syntrace.analysis.models.transformer.distance_probes import (
    DistanceCard,
    DistanceMaps,
    DistanceProbes,
)
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.probes import LayerScore, ProbeCard, write_probes
from syntrace.analysis.stimuli.items import Item

ROLES = ("Det", "SN", "V1", "PP1", "PP2", "PP3", "MV")
SENTENCES = [
    "The dog found in the park was wet.",
    "The dog walked in the park was wet.",
    "The king killed at the gate had sons.",
    "The king arrived at the gate had sons.",
    "The child taken to the school cried loudly.",
    "The child moved to the school cried loudly.",
    "The army defeated near the river fled north.",
    "The army marched near the river fled north.",
    "The ship built in the harbour sank later.",
    "The ship sailed in the harbour sank later.",
]
ITEMS = tuple(
    Item(
        f"s{at}",
        condition=("Hi", "Lo")[at % 2],
        sentence=sentence,
        roles={role: place for place, role in enumerate(ROLES)},
    )
    for at, sentence in enumerate(SENTENCES)
)


def random_table(seed, items=ITEMS, layers=3):
    random, prefixes = np.random.default_rng(seed), prefixes_at(items, every_stop(ROLES))
    return DepthTable(items, layers, {p: 3 * random.random((layers, len(p))) for p in prefixes})


def conllu(*words):
    """Each word is its number, its form and its head's number."""
    lines = [
        f"{number}\t{form}\t_\t{'PUNCT' if form == '.' else 'X'}\t_\t_\t{head}\t_\t_\t_"
        for number, form, head in words
    ]
    return "# text = made up\n" + "\n".join(lines) + "\n\n"


def tagged(*sentences):
    """From words written as form/lemma/tag/head/label, and perhaps /Penn tag."""
    text = ""
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            form, lemma, tag, head, label, penn = [*word.split("/"), "_"][:6]
            text += f"{number}\t{form}\t{lemma}\t{tag}\t{penn}\t_\t{head}\t{label}\t_\t_\n"
        text += "\n"
    return text


def toy_treebank(path, count, seed):
    random = np.random.default_rng(seed)
    sentences = []
    for _ in range(count):
        one, other = random.choice(["dog", "girl", "king", "bird", "farmer"], 2)
        verb = random.choice(["saw", "met", "liked"])
        words = ["the", one, verb, "the", other, "."]
        sentences.append(conllu(*zip(range(1, 7), words, [2, 3, 0, 5, 3, 3], strict=True)))
    path.write_text("".join(sentences))
    return path


def random_probes(path, seed=0):
    """For the tiny BERT. The depth probes are always the same; with no seed, they are all."""
    from syntrace.analysis.models.transformer.encoder import Encoder

    fingerprint = Encoder(fetch_model(TINY_BERT, Progress())).fingerprint
    scores = [LayerScore(layer=n, root_accuracy=n / 2, spearman=0) for n in range(3)]
    origin = {"trained_on": "a", "scored_on": "b", "settings": {}, "scores": scores}
    card, distances = ProbeCard(model=TINY_BERT, fingerprint=fingerprint, **origin), None
    if seed is not None:
        maps = np.random.default_rng(seed).normal(0, 0.1, (3, 4, 128))
        about = DistanceCard(fingerprint=fingerprint, settings={}, uuas=(0.5, 0.7, 0.6), chain=0.4)
        distances = DistanceProbes(about, DistanceMaps.rounded(maps))
    write_probes(path, card, np.random.default_rng(0).normal(0, 0.1, (3, 2, 128)), distances)
    return path
