"""A region's fit and noise ceiling, against plain loops."""

import numpy as np
import pytest
from brain_making import SOURCES
from contrast_making import REGION, data_rdms, group_of, rdm_of
from lesion_making import IDS, LAYER, LAYER_MEASURE, hidden
from scipy import stats
from scipy.spatial.distance import squareform

from syntrace.analysis.analyses.region_fit.circularity import circularity
from syntrace.analysis.analyses.region_fit.step import REGION_FIT, RegionChoice, RegionFit
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.stimuli.editing import add_columns


def test_a_measure_that_shares_no_item_with_its_control_is_refused(made, run):
    items = add_columns(made[1].items, {"late": [""] * (len(IDS) - 3) + ["1", "2", "4"]})
    with pytest.raises(InputError, match="No item of p0 has both"):
        run(items=items, controls=["gappy"], region_fits=[RegionChoice("late", REGION)])


def region_fit(made, standing, choice):
    [task] = standing.tasks(REGION_FIT.name, choice.name)
    return made[0].results.read(task.key, RegionFit)


def test_a_regions_layers_and_noise_ceiling_equal_a_plain_loop(made, run):
    choice = RegionChoice(LAYER_MEASURE.name, REGION)
    found = region_fit(made, run(region_fits=[choice]), choice)
    inside = np.array([fsaverage().region(vertex) == REGION for vertex in SOURCES])
    rdms = [data_rdms(trials, [inside])[0] for trials in made[2].values()]
    firsts, states = [len(IDS) - len(trials) for trials in made[2].values()], hidden()
    assert found.layers == ["1", "2"]
    for person, (own, first) in enumerate(zip(rdms, firsts, strict=True)):
        for row, units in enumerate((slice(6), LAYER)):
            model = rdm_of(states[first:, units])
            expected = [stats.spearmanr(rdm, model).statistic for rdm in own]
            assert found.fits[person, row] == pytest.approx(expected, abs=1e-5)
    for time in (0, 6):
        squares = np.full((len(rdms), len(IDS), len(IDS)), np.nan)
        for square, own, first in zip(squares, rdms, firsts, strict=True):
            square[first:, first:] = squareform(stats.zscore(stats.rankdata(own[time])))
        bounds = [
            [
                stats.spearmanr(
                    own[time], squareform(np.nanmean(pool, 0)[first:, first:])
                ).statistic
                for pool in (np.delete(squares, person, 0), squares)
            ]
            for person, (own, first) in enumerate(zip(rdms, firsts, strict=True))
        ]
        assert found.ceiling[:, time] == pytest.approx(np.mean(bounds, axis=0), abs=1e-3)
    assert abs(found.ceiling[0, 0]) < 0.1 < found.ceiling[0, 6]
    assert (found.mean < found.ceiling[1]).all()
    assert found.peak[0] == 1
    assert found.inside[1, 4:8].all()


def test_a_region_chosen_from_the_same_data_brings_a_warning(made, run):
    own, circular = RegionChoice("true", REGION), RegionChoice("noisy", "true", from_clusters=True)

    def warning(standing, choice):
        vertices = region_fit(made, standing, choice).vertices
        return circularity(made[0].results, standing, choice, vertices)

    assert not warning(run(region_fits=[own]), own)
    standing = run(region_fits=[own, circular], tested=["true"])
    assert "If it was chosen after seeing that" in warning(standing, own)
    assert "was chosen from the same data" in warning(standing, circular)
    assert not region_fit(made, standing, circular).inside.any()
    assert "It is not tested" in region_fit(made, standing, circular).verdict()
    assert region_fit(made, standing, own).inside.any()
    clustered = (group_of(made, standing, "true").labels == 1).any(axis=1)
    assert region_fit(made, standing, circular).vertices.tolist() == SOURCES[clustered].tolist()
    with pytest.raises(InputError, match="no longer tested"):
        run(region_fits=[circular])
