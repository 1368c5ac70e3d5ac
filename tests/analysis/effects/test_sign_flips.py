"""The test over participants' maps, with one tail and with two."""

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.cluster_table import cluster_columns
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.effects.sign_flips import MapsRequest, sign_flips
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.stats.verdict import Tails


def clusters(tails):
    values = np.random.default_rng(0).normal(size=(10, 3, 30))
    values[:, 0, 2:8] += 4
    values[:, 1, 15:27] -= 4
    frame = {"left": np.arange(3), "right": np.arange(0), "start_ms": 0.0, "step_ms": 1.0}
    maps = {f"p{at}": SourceMap(values=own, **frame) for at, own in enumerate(values)}
    found = sign_flips(GroupSettings(), MapsRequest(maps, fsaverage(), tails), 1, Progress())
    return found, cluster_columns(found, fsaverage())


def test_two_tails_give_clusters_of_each_sign():
    found, table = clusters(Tails.TWO)
    assert table["sign"][:2] == [-1, 1]
    assert table["start_ms"][:2] == [15, 2]
    assert table["peak_t"][:2] == [found.values.min(), found.values.max()]
    assert table["effect_size"][0] < 0 < table["effect_size"][1]
    assert table["p"][0] == 2 / 2**10
    assert "two-tailed" in GroupSettings().methods(tails=Tails.TWO)


def test_one_tail_sees_only_what_is_above_zero():
    (_, one), (_, halved) = clusters(Tails.ONE), clusters(Tails.ONE_OF_TWO)
    assert set(one["sign"]) == set(halved["sign"]) == {1}
    assert halved["p"][0] == 2 * one["p"][0]
