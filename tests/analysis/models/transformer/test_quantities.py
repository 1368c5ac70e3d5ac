from dataclasses import replace

import numpy as np
import pytest
from bert_making import ITEMS, ROLES, random_table
from scipy.spatial.distance import cosine, euclidean
from scipy.stats import spearmanr
from sklearn.decomposition import PCA

from syntrace.analysis.analyses.bert.state import BertState
from syntrace.analysis.models.transformer.quantities import (
    Quantity,
    components,
    position_importance,
)
from syntrace.analysis.models.transformer.treebank import Scheme

TABLE, GEOMETRY = random_table(0), BertState().geometry(Scheme())
LANDMARKS = {"Passive": [2, 1, 2], "Active": [2, 1, 0]}


def depths(item, words):
    return TABLE.depths[item.words[:words]][1]


def measured(kind, of, heard, geometry=GEOMETRY):
    return Quantity(kind, of).at(heard, TABLE, geometry)[1]


def test_a_word_its_change_and_the_vectors():
    for row, item in enumerate(ITEMS):
        now = depths(item, 7)
        assert measured("word", "V1", "MV")[row] == now[2]
        assert measured("change", "V1", "MV")[row] == now[2] - depths(item, 6)[2]
        assert measured("shift", "V1", "MV")[row] == now[2] - depths(item, 3)[2]
        assert list(measured("vector", "", "MV")[row]) == list(now)
        assert list(measured("trajectory", "", "PP2")[row]) == list(depths(item, 5)[:3])
    assert np.isnan(measured("change", "V1", "V1")).all()


@pytest.mark.parametrize(("metric", "distance"), [("cosine", cosine), ("Euclidean", euclidean)])
@pytest.mark.parametrize("reading", LANDMARKS)
def test_landmark_distances_equal_scipy(metric, distance, reading):
    geometry = replace(GEOMETRY, metric=metric)
    before, now = np.array(
        [[distance(depths(item, n)[:3], LANDMARKS[reading]) for item in ITEMS] for n in (3, 4)]
    )
    np.testing.assert_allclose(measured("distance", reading, "PP1", geometry), now)
    np.testing.assert_allclose(measured("movement", reading, "PP1", geometry), now - before)


def test_a_mismatch_uses_the_words_that_the_reading_places():
    was = depths(ITEMS[0], 7)
    for reading, heard, expected in (
        ("Passive", "MV", cosine(was, [2, 1, 2, 4, 4, 3, 1])),
        ("Active", "MV", cosine(was[:6], [2, 1, 0, 2, 2, 1])),
        ("Passive", "PP1", cosine(depths(ITEMS[0], 4), [2, 1, 2, 4])),
    ):
        assert measured("mismatch", reading, heard)[0] == pytest.approx(expected)


def test_components_equal_scikit_learn_and_load_on_the_anchor():
    vectors, names = TABLE.vectors("MV")
    found, reference = components(vectors, names, "V1"), PCA(2).fit(vectors[1])
    signs = np.sign(reference.components_[:, 2])
    assert names == list(ROLES)
    np.testing.assert_allclose(found.explained[1], reference.explained_variance_ratio_)
    np.testing.assert_allclose(found.scores[1], reference.transform(vectors[1]) * signs)
    np.testing.assert_array_equal(measured("second component", "", "MV"), found.scores[1, :, 1])


def test_importance_equals_a_plain_loop_and_is_nothing_for_a_constant_position():
    vectors, random = TABLE.vectors("PP2")[0][0], np.random.default_rng(3)
    vectors[:, 4] = 1.5
    expected = []
    for position in range(5):
        changed = vectors.copy()
        changed[:, position] = random.permutation(vectors[:, position])
        pairs = zip(vectors, changed, strict=True)
        expected.append(1 - np.mean([spearmanr(*pair).statistic for pair in pairs]))
    np.testing.assert_allclose(position_importance(vectors, 1, 3)[0], expected, atol=1e-12)
    assert abs(expected[4]) < 1e-12 < min(expected[:4])


def test_neighbours_are_averaged_as_far_as_there_are_any():
    plain, smooth = (t.of_roles(["V1"], "MV") for t in (TABLE, TABLE.smoothed(1)))
    np.testing.assert_allclose(smooth, [plain[:2].mean(0), plain.mean(0), plain[1:].mean(0)])


def test_an_item_without_the_role_is_blank_and_leaves_the_others_alone():
    bare = replace(ITEMS[0], roles={"SN": 1})
    table = replace(TABLE, sentences=(bare, *ITEMS[1:]))
    for quantity in (Quantity("change", "V1"), Quantity("mismatch", "Active")):
        values = quantity.at("MV", table, GEOMETRY)[1]
        np.testing.assert_array_equal(values, [np.nan, *measured(*quantity, "MV")[1:]])


def test_rounding_is_no_change():
    table = replace(TABLE, depths={words: 1 + 1e-7 * d for words, d in TABLE.depths.items()})
    assert not Quantity("change", "V1").at("MV", table, GEOMETRY).any()
    assert not np.ptp(Quantity("word", "V1").at("MV", table, GEOMETRY), axis=1).any()
