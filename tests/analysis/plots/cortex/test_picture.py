from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.plots.cortex.figure import SIMULATED_FILL, Patch
from syntrace.analysis.plots.cortex.layout import Box, Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.picture import save_scene, scene_of
from syntrace.analysis.spaces.anatomy import fsaverage


def left_temporal(**more):
    vertices = np.arange(2562)
    values = np.where(fsaverage().regions[vertices] == "superior temporal", 4.0, np.nan)
    return Overlay(vertices, values, 2, 6, "t", **more)


def save(path, mesh, overlay, view="Lateral and medial"):
    save_scene(
        path, scene_of(mesh, camera=Camera(view)).fitted(Box(0, 0, 620, 450)), overlay, Patch()
    )
    return read(path)


def read(path):
    with Image.open(path) as image:
        assert image.format == "PNG"
        return np.asarray(image).astype(int)


def is_marked(pixels):
    return (pixels == ImageColor.getrgb(SIMULATED_FILL)).all(axis=2).sum() > 1000


def test_each_overlay_gets_a_figure_and_only_simulated_ones_the_mark(tmp_path):
    path = tmp_path / "résultats 1" / "clusters.png"
    title = r"$\frac{ <b>句子 " + "a long name " * 12
    first = save(path, fsaverage(), left_temporal(title=title))
    second = save(path, fsaverage(), left_temporal(simulated=True))
    assert first.shape[1] > 1800
    assert not is_marked(first)
    assert is_marked(second)
    height, width, _ = first.shape
    coloured = np.ptp(first[:, : int(0.85 * width)], axis=2) > 60
    assert coloured.sum() > 10_000
    assert coloured[: int(0.6 * height), : width // 2].sum() == coloured.sum()
    assert [file.name for file in path.parent.iterdir()] == ["clusters.png"]


def test_a_mesh_with_only_a_white_surface_and_no_overlay(tmp_path):
    mesh = fsaverage()
    plain = replace(mesh, surfaces={"white": mesh.surfaces["white"]}, sulc=None, grids=())
    pixels = save(tmp_path / "bare.png", plain, None, "Dorsal")
    assert (pixels.max(axis=2) < 240).mean() > 0.4
    assert np.ptp(pixels, axis=2).max() == 0


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"out\.png"):
        save(tmp_path / "file" / "out.png", fsaverage(), None, "Front")
