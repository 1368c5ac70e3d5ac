import numpy as np
import pytest

from syntrace.analysis.plots.cortex.overlay import Overlay, palette, ticks
from syntrace.analysis.plots.cortex.smoothing import spread
from syntrace.analysis.spaces.anatomy import fsaverage

GRIDS = [642, 2562, 10242]


def sources(per_hemisphere):
    return np.concatenate([np.arange(per_hemisphere), 10242 + np.arange(per_hemisphere)])


@pytest.mark.parametrize("count", GRIDS)
def test_colour_covers_every_source_with_a_value_and_stays_in_their_territory(count):
    mesh, vertices = fsaverage(), sources(count)
    vertices = vertices[mesh.regions[vertices] != "medial wall"]
    rng = np.random.default_rng(0)
    values = np.where(rng.random(len(vertices)) < 0.4, rng.random(len(vertices)), np.nan)
    coloured = spread(mesh, Overlay(vertices, values, 0, 1))[:, 1] >= 0.5
    assert coloured[vertices[~np.isnan(values)]].all()
    owners = mesh.nearest_source(vertices)[coloured]
    assert (owners >= 0).all()
    assert not np.isnan(values[owners]).any()


@pytest.mark.parametrize("count", GRIDS)
def test_smoothing_keeps_the_values_at_the_sources(count):
    mesh, vertices = fsaverage(), sources(count)
    values = np.random.default_rng(0).random(len(vertices))
    levels = spread(mesh, Overlay(vertices, values, 0, 1))[:, 0]
    assert np.abs(levels[vertices] - values).max() < 1e-6


def test_a_gradient_on_sparse_sources_comes_out_without_steps():
    mesh, vertices = fsaverage(), sources(642)
    along = mesh.surfaces["inflated"][:, 1]
    overlay = Overlay(vertices, along[vertices], along.min(), along.max())
    truth = (along - along.min()) / np.ptp(along)
    stepped = truth[vertices][mesh.nearest_source(vertices)]
    assert np.std(spread(mesh, overlay)[:, 0] - truth) < 0.5 * np.std(stepped - truth)


@pytest.mark.parametrize(
    ("values", "low", "high", "drawn"),
    [
        ([2, 2], 2, 2, True),
        ([np.inf, -np.inf], -1, 1, True),
        ([0, 1], 1, 0, True),
        ([np.nan, np.nan], np.nan, np.nan, False),
        ([], 0, 1, False),
    ],
)
def test_awkward_values_and_limits(values, low, high, drawn):
    overlay = Overlay(np.arange(len(values)), np.array(values, float), low, high)
    result = spread(fsaverage(), overlay)
    assert np.isfinite(result).all()
    assert (result[:, 1] >= 0.5).any() == drawn
    assert ticks(*overlay.limits, 10)


def test_zero_is_neutral_even_between_unequal_limits():
    colours = palette(-1.0, 3.0)[1].astype(int)
    assert np.ptp(colours[64]) < 6
    assert colours[0, 2] > colours[0, 0]
    assert colours[-1, 0] > colours[-1, 2]


def test_no_sequential_colour_is_grey():
    assert np.ptp(palette(0.0, 3.0)[1], axis=1).min() > 60


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (2.5, 6.1349, "2.5 3 4 5 6.13"),
        (-0.083, 0.083, "−0.083 −0.05 0 0.05 0.083"),
        (0.0, 0.3, "0 0.05 0.1 0.15 0.2 0.25 0.3"),
        (0.0, 2e-12, "0 5e−13 1e−12 1.5e−12 2e−12"),
        (1000.1, 1000.3, "1000.1 1000.15 1000.2 1000.25 1000.3"),
    ],
)
def test_ticks_are_the_limits_and_round_numbers(low, high, expected):
    assert " ".join(text for _, text in ticks(low, high, 14)) == expected
