from dataclasses import replace

import numpy as np
import pytest

from syntrace.analysis.plots.cortex.borders import borders
from syntrace.analysis.plots.cortex.hemispheres import hemispheres
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.cortex.overlay import Overlay, colour_maps, palette
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.matplotlib_renderer import render
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.regions import own_regions, region_numbers


@pytest.mark.parametrize("side", ["Left", "Right"])
@pytest.mark.parametrize("view", ["hemisphere", "lateral", "medial"])
def test_a_view_of_one_hemisphere_shows_no_other(side, view):
    scene = scene_of(fsaverage(), camera=Camera(f"{side} {view}"), width=200, height=120)
    seen = {scene.vertex_at(x, y) for x in range(0, 200, 2) for y in range(0, 120, 2)} - {None}
    regions = {scene.space.region(vertex) for vertex in seen}
    assert {name.split()[0] for name in regions} == {side.lower()}
    assert (f"{side.lower()} cuneus" in regions) == (view != "lateral")
    assert (f"{side.lower()} supramarginal" in regions) == (view != "medial")


@pytest.mark.parametrize("name", [*colour_maps(-1, 1), "Viridis"])
def test_signed_values_always_diverge_from_a_pale_zero(name):
    colours = palette(-1.0, 3.0, name)[1].astype(int)
    assert colours[64].min() > 240
    assert np.abs(colours[0] - palette(-3.0, 3.0, name)[1, 85]).max() < 6


def test_borders_are_unbroken_and_lie_between_regions():
    mesh = fsaverage()
    left, _ = hemispheres(mesh, "inflated")
    numbers = region_numbers(own_regions(mesh), mesh)[left.vertices]
    lines = borders(left, numbers)
    _, meetings = np.unique(lines.reshape(-1, 3).round(6), axis=0, return_counts=True)
    assert set(meetings) == {2, 3}
    for point in lines[::40, 0]:
        nearest = np.linalg.norm(left.points - point, axis=1).argsort()[:8]
        assert len(set(numbers[nearest])) > 1


def test_overlapping_regions_each_keep_their_border():
    mesh = fsaverage()
    one, other = (mesh.within(np.array([7]), radius).indices for radius in (10, 20))
    assert len(set(region_numbers({"small": one, "large": other}, mesh))) == 3


def test_a_figure_on_paper_has_every_choice():
    def drawn(camera, **choices):
        plot = Plot(camera=camera)
        plot.map(mesh, replace(overlay, **choices))
        return np.asarray(render(plot).axes[0].images[0].get_array()).astype(int)

    mesh, camera = fsaverage(), Camera("Left lateral")
    overlay = Overlay(np.arange(642), np.ones(642), 0, 2, "t")
    plain = drawn(camera)
    red, green, _ = drawn(camera, colours="Viridis").mean(axis=(0, 1))
    assert green > red
    assert plain[..., 0].mean() > plain[..., 1].mean()
    faint = np.ptp(drawn(camera, opacity=0.5), axis=-1).mean()
    assert faint == pytest.approx(np.ptp(plain, axis=-1).mean() / 2, rel=0.05)
    lined = drawn(camera, regions=region_numbers(own_regions(mesh), mesh))
    assert 0.005 < (lined != plain).any(axis=-1).mean() < 0.15
    assert not np.array_equal(drawn(replace(camera, surface="pial")), plain)
