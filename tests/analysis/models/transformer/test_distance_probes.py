"""Trees, and the distance probes' loss and score, against SciPy, loops and planted trees."""

from functools import partial
from itertools import combinations, pairwise, permutations

import numpy as np
import pytest
import torch
from bert_making import random_probes
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.distance_fitting import distance_loss
from syntrace.analysis.models.transformer.distance_probes import DistanceMaps, DistanceProbes
from syntrace.analysis.models.transformer.probe_recipe import ProbeRecipe
from syntrace.analysis.models.transformer.probes import read_probes, write_probes
from syntrace.analysis.models.transformer.scoring import arcs_found, score_chain, uuas
from syntrace.analysis.models.transformer.training import distance_fitting, fit_probe
from syntrace.analysis.models.transformer.treebank import ParsedSentence
from syntrace.analysis.models.transformer.trees import arcs_between, spanning_trees, tree_distances


def random_sentence(random, length, punctuated=0.0):
    order, heads = random.permutation(length).tolist(), [-1] * length
    for count in range(1, length):
        heads[order[count]] = order[random.integers(count)]
    punctuation = tuple((random.random(length) < punctuated).tolist())
    return ParsedSentence(("w",) * length, (), punctuation, heads=tuple(heads))


def true_arcs(sentence):
    return {tuple(sorted(arc)) for arc in enumerate(sentence.heads) if arc[1] >= 0}


def test_distances_and_paths_in_a_tree_equal_scipy():
    random = np.random.default_rng(0)
    for length in (1, 2, 3, 9, 14):
        sentence, links = random_sentence(random, length), np.zeros((length, length))
        for arc in (arcs := true_arcs(sentence)):
            links[arc] = 1
        expected = shortest_path(links, directed=False)
        np.testing.assert_array_equal(tree_distances(sentence.heads), expected)
        assert all(arcs_between(arcs, *pair) == d for pair, d in np.ndenumerate(expected))
    assert np.isnan(arcs_between({(0, 1)}, 0, 2))


def test_spanning_trees_and_uuas_equal_scipy_and_a_plain_count():
    random, found, expected, total, adjacent = np.random.default_rng(1), [], [0, 0, 0], 0, 0
    sentences = [random_sentence(random, length, 0.25) for length in [1, 2, 2, *range(1, 25)]]
    for sentence in sentences:
        points = random.normal(size=(3, len(sentence.words), 4))
        distances = np.stack([cdist(own, own) for own in points])
        kept = [at for at, is_mark in enumerate(sentence.punctuation) if not is_mark]
        true = {arc for arc in true_arcs(sentence) if set(arc) <= set(kept)}
        for layer, arcs in enumerate(spanning_trees(distances, sentence.punctuation)):
            tree = minimum_spanning_tree(distances[layer][np.ix_(kept, kept)]).nonzero()
            scipys = {tuple(sorted((kept[a], kept[b]))) for a, b in zip(*tree, strict=True)}
            assert sorted(map(tuple, arcs.tolist())) == sorted(scipys)
            expected[layer] += len(scipys & true)
        found.append(arcs_found(sentence, distances))
        total, adjacent = total + len(true), adjacent + len(true & set(pairwise(kept)))
    assert uuas(sentences, found) == pytest.approx([count / total for count in expected])
    assert score_chain(sentences) == pytest.approx(adjacent / total)


def test_the_loss_equals_a_plain_loop_and_its_gradient_autograd():
    random = np.random.default_rng(2)
    trees = [tree_distances(random_sentence(random, 6).heads).tolist() for _ in range(3)]
    points, expected = torch.tensor(random.normal(size=(3, 6, 4)), requires_grad=True), 0
    for own, tree in zip(points, trees, strict=True):
        pairs = list(permutations(range(6), 2))
        errors = [abs((own[a] - own[b]).square().sum() - tree[a][b]) / tree[a][b] for a, b in pairs]
        expected += 6 * sum(errors) / sum(1 / tree[a][b] for a, b in pairs)
    expected.backward()
    loss, gradient = distance_loss(points.detach(), torch.tensor(trees, dtype=torch.float64))
    assert loss.item() == pytest.approx(expected.item())
    np.testing.assert_allclose(gradient, points.grad, atol=1e-12)


def test_planted_trees_are_recovered_as_rounded_and_nothing_from_noise():
    """A word is its head plus a unit step of its own, hidden among louder dimensions."""
    random, width = np.random.default_rng(3), 16
    sentences = [random_sentence(random, random.integers(1, 8)) for _ in range(400)]
    mixing = np.linalg.qr(random.normal(size=(width, width)))[0] * np.geomspace(0.1, 30, width)

    def embedded(sentence):
        points, steps = random.normal(0, 0.5, (len(sentence.heads), width)), random.permutation(8)
        points[:, :8] = 0
        for word, ancestor in enumerate(range(len(points))):
            while ancestor >= 0:
                points[word, steps[ancestor]], ancestor = 1, sentence.heads[ancestor]
        return (points @ mixing + 20).astype("f4")

    def held_out_uuas(vectors):
        training, edges = np.vstack(vectors[:300]), np.cumsum([0, *map(len, vectors)])
        parts = slice(0, edges[100]), slice(edges[100], edges[300])
        blocks = [(partial(training.__getitem__, words), words) for words in parts]
        fitting = distance_fitting(sentences[:300], ProbeRecipe(distance_epochs=40))
        maps = DistanceMaps.rounded(fit_probe(fitting.fit, blocks, Progress())[None])
        predicted = [maps.predict(own[None]) for own in vectors[300:]]
        return uuas(sentences[300:], [*map(arcs_found, sentences[300:], predicted)])[0]

    planted = [*map(embedded, sentences)]
    assert held_out_uuas(planted) > 0.98
    noise = [random.normal(size=own.shape).astype("f4") for own in planted]
    assert held_out_uuas(noise) == pytest.approx(score_chain(sentences[300:]), abs=0.1)


def test_rounded_maps_give_the_distances_however_unequal_the_dimensions():
    random, sizes = np.random.default_rng(4), np.geomspace(0.01, 100, 30)
    maps, vectors = random.normal(size=(2, 20, 30)) / sizes, random.normal(9, 1, (2, 5, 30)) * sizes
    predicted = DistanceMaps.rounded(maps).predict(vectors.astype("f4"))
    for layer, (a, b) in ((n, pair) for n in range(2) for pair in combinations(range(5), 2)):
        exact = np.square(maps[layer] @ (vectors[layer, a] - vectors[layer, b])).sum()
        assert predicted[layer, a, b] == pytest.approx(exact, rel=0.01)


def test_distance_probes_that_do_not_suit_the_depth_probes_are_refused(tmp_path):
    probes = read_probes(random_probes(tmp_path / "probes"))
    card, maps = probes.distances.card, probes.distances.maps
    for wrong in (
        DistanceProbes(card.model_copy(update={"fingerprint": "another"}), maps),
        DistanceProbes(card.model_copy(update={"uuas": (0.5,)}), maps),
        DistanceProbes(card, DistanceMaps.rounded(maps.values[:2])),
        DistanceProbes(card, DistanceMaps(maps.steps, maps.scales * np.nan)),
    ):
        write_probes(tmp_path / "wrong", probes.card, probes.maps, wrong)
        with pytest.raises(InputError, match="is not a probe file"):
            read_probes(tmp_path / "wrong")
