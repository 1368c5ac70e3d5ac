from dataclasses import replace

import imageio_ffmpeg as ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageColor

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.cortex import film
from syntrace.analysis.plots.cortex.figure import SIMULATED_FILL
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.matplotlib_renderer import save_figure
from syntrace.analysis.plots.page import Page
from syntrace.analysis.spaces.anatomy import fsaverage


def left_temporal(**more):
    vertices = np.arange(2562)
    values = np.where(fsaverage().regions[vertices] == "superior temporal", 4.0, np.nan)
    return Overlay(vertices, values, 2, 6, "t", **more)


def save(path, mesh, overlay, view="Lateral and medial", width_mm=180):
    plot = Plot(overlay.title, camera=Camera(view))
    plot.map(mesh, replace(overlay, title=""))
    save_figure([plot], Page(width_mm=width_mm), path, Progress())
    return read(path)


def bare():
    return Overlay(np.arange(1), np.full(1, np.nan), 0, 1)


def read(path):
    with Image.open(path) as image:
        assert image.format == "PNG"
        return np.asarray(image.convert("RGB")).astype(int)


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
    pixels = save(tmp_path / "bare.png", plain, bare(), "Dorsal", 70)
    assert (pixels.max(axis=2) < 240).mean() > 0.4
    assert np.ptp(pixels, axis=2).max() == 0


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"out\.png"):
        save(tmp_path / "file" / "out.png", fsaverage(), bare(), "Front", 40)


def test_an_mp4_has_each_frame(tmp_path):
    overlay = left_temporal()
    both = replace(overlay, values=np.column_stack([overlay.values, overlay.values * np.nan]))
    frames = film.Film(scene_of(fsaverage(), camera=Camera("Lateral")), both, [0, 10])
    film.save_movie(path := tmp_path / "é: film.mp4", frames, Progress())
    assert ffmpeg.count_frames_and_secs(path)[0] == 2
