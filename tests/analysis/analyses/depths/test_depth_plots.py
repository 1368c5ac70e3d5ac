"""The plots of made-up depths hold the numbers that they are said to."""

from dataclasses import replace

import numpy as np
import pytest
from bert_making import ITEMS, random_table
from seeing import heights

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.depths import plots, results
from syntrace.analysis.analyses.depths.view import DepthView
from syntrace.analysis.stimuli.items import ItemTable


@pytest.fixture
def view():
    return DepthView(Study(items=ItemTable(ITEMS)), random_table(0), 1, 0, "PP2", "s3")


def test_each_item_is_a_point_that_picks_it_and_the_selection_stays_off_paper(view):
    plot = plots.positions_plot(view, results.positions(view))
    [points] = (marks for marks in plot.all_axes[0].marks if marks.name == "Lo")
    own = points.y[np.array(points.keys) == "s3"]
    assert own.tolist() == view.table.depths[ITEMS[3].words[:5]][1].tolist()
    assert heights(plot, "Passive") == [2, 1, 2, 4, 4]
    assert plot.legend().keys() - plot.legend(on_paper=True).keys() == {"s3"}


def test_the_box_of_trajectories_stays_still_as_words_arrive(view):
    early, late = (
        plots.trajectories_box(own, results.trajectories(own), True, True)
        for own in (view, replace(view, heard="MV"))
    )
    assert (early.paths[0].steps[-1], late.paths[0].steps[-1]) == ("PP2", "MV")
    np.testing.assert_array_equal([early.low, early.size], [late.low, late.size])


def test_distances_are_the_same_stacked_or_side_by_side(view):
    found = results.landmarks(view)
    stacked, beside = (plots.distances_plot(view, found, each) for each in (True, False))
    assert (stacked.shape, beside.shape) == ((2, 1), (1, 2))
    assert stacked.table() == beside.table()
    assert heights(stacked, "Hi", 1) == pytest.approx(found.distances[1, :, ::2].mean(axis=1))
