from dataclasses import replace

import mne
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.interpolate import RegularGridInterpolator

from syntrace.analysis.plots.cortex.film import Film
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.cortex.topography import PIXELS, reach, topography
from syntrace.analysis.spaces.sensors import Sensor, sensor_layout


def cap(name):
    places = mne.channels.make_standard_montage(name).get_positions()["ch_pos"]
    return sensor_layout(Sensor(label, *(1000 * place)) for label, place in places.items())


def read(layout, image, places):
    line = np.linspace(-reach(layout), reach(layout), PIXELS)
    return RegularGridInterpolator((line, line), image[::-1].astype(float))(places[:, ::-1])


@pytest.mark.parametrize("name", ["biosemi32", "GSN-HydroCel-128"])
def test_the_map_is_the_one_that_mne_draws(name):
    layout = cap(name)
    x, y = layout.flat.T
    noise = np.random.default_rng(0).normal(0, 0.03, layout.count)
    levels = 0.5 + 0.3 * np.sin(2 * x + 1) * np.cos(3 * y - 0.5) + noise
    ours = topography(layout, levels)
    image, _ = mne.viz.plot_topomap(
        levels, layout.flat, sphere=1.0, contours=0, axes=Figure().add_subplot(), show=False
    )
    theirs, (left, right, bottom, top) = image.get_array(), image.get_extent()
    grid = np.stack(np.meshgrid(np.linspace(left, right, 64), np.linspace(bottom, top, 64)), -1)
    on_head = np.linalg.norm(grid, axis=-1) < 1
    apart = np.abs(read(layout, ours[..., 0], grid[on_head]) - theirs[on_head])
    assert apart.mean() < 0.002
    assert apart.max() < 0.03
    assert read(layout, ours[..., 0], layout.flat) == pytest.approx(levels, abs=0.01)
    assert (ours[..., 1] > 0.99).all()


@pytest.mark.parametrize("name", ["biosemi16", "GSN-HydroCel-256"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_colour_lies_on_a_clusters_sensors_and_on_no_other(name, share):
    layout, random = cap(name), np.random.default_rng(1)
    inside = random.permutation(layout.count) < share * layout.count
    values = np.where(inside, random.uniform(3, 9, layout.count), np.nan)
    pixels = scene_of(layout).pixels(Overlay(np.arange(layout.count), values, 0, 9))
    assert ((read(layout, np.ptp(pixels, axis=-1), layout.flat) > 0) == inside).all()


def test_only_a_clusters_sensors_are_marked_in_pictures_tables_and_frames():
    layout = cap("biosemi32")
    marked = np.isin(layout.channels, ["T7", "C3"])
    overlay = Overlay(np.arange(32), np.full(32, 4.0), 0, 9, "t", marked=marked)
    scene = scene_of(layout, width=300, height=300, density=2)
    columns, rows = (2 * scene.placed(layout.flat)).astype(int).T
    assert ((scene.picture(overlay)[rows, columns] == 255).all(axis=1) == marked).all()
    assert {row[0] for row in scene.numbers(overlay)[1] if row[2] == "yes"} == {"T7", "C3"}
    both = replace(overlay, values=np.ones((32, 2)), marked=np.column_stack([~marked, marked]))
    assert (Film(scene, both, [0, 10]).frame(1).marked == marked).all()
