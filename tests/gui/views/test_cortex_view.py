import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageColor
from pointing import position_of
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtWidgets import QApplication

from syntrace.analysis.plots.cortex.figure import SIMULATED_FILL
from syntrace.analysis.plots.cortex.layout import VIEWS
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.surface_scene import specimen
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.gui.views import opengl
from syntrace.gui.views.cortex import CortexView, prepare

LEFT_BUTTON = Qt.MouseButton.LeftButton
ICO4 = np.concatenate([np.arange(2562), 10242 + np.arange(2562)])


@pytest.fixture(scope="module", autouse=True)
def prepared():
    with ThreadPoolExecutor(1) as worker:
        assert worker.submit(prepare).result(), "These tests need OpenGL 3.2; Mesa's will do."


@pytest.fixture
def open_view(qtbot):
    views = []

    def make(three_d):
        view = CortexView(three_d)
        qtbot.addWidget(view)
        views.append(view)
        view.set_space(fsaverage())
        view.resize(700, 400)
        with qtbot.waitExposed(view):
            view.show()
        return view

    yield make
    for view in views:
        view.release()


@pytest.fixture(params=[True, False], ids=["3D", "2D"])
def view(request, open_view):
    return open_view(request.param)


def pixels(view):
    image = view.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)


def colour_at(view, vertex):
    place = position_of(view, vertex)
    return pixels(view)[place.y(), place.x()]


def middle_of(region):
    mesh = fsaverage()
    members = np.array([vertex for vertex in ICO4 if mesh.region(vertex) == region])
    points = mesh.surfaces["inflated"][members]
    return int(members[np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()])


def temporal_overlay(value, **more):
    inside = (fsaverage().regions[ICO4] == "superior temporal") & (ICO4 < 10242)
    return Overlay(ICO4, np.where(inside, value, np.nan), -1, 1, "Fit", **more)


def has_mark(image):
    return (image == ImageColor.getrgb(SIMULATED_FILL)).all(axis=2).sum() > 500


def test_colours_follow_the_overlay_on_the_right_side_of_the_brain(view):
    left, right = middle_of("left superior temporal"), middle_of("right superior temporal")
    view.set_overlay(temporal_overlay(0.9))
    red, _, blue = colour_at(view, left)
    assert red > blue + 50
    assert np.ptp(colour_at(view, right)) == 0
    assert position_of(view, left).x() < 320 < position_of(view, right).x()
    view.set_overlay(temporal_overlay(-0.9))
    red, _, blue = colour_at(view, left)
    assert blue > red + 50
    view.set_overlay(None)
    assert np.ptp(colour_at(view, left)) == 0


def test_both_renderers_draw_the_same_picture(open_view):
    solid, flat = open_view(True), open_view(False)
    flat.resize(700, 412)  # room for its small print
    mesh = fsaverage()
    inside_out = replace(mesh, triangles=mesh.triangles[:, ::-1], sulc=None)
    for shown, surface, name in [(mesh, "inflated", VIEWS[0]), (inside_out, "pial", "Ventral")]:
        for view in (solid, flat):
            view.set_space(shown)
            view.set_surface(surface)
            view.set_view(name)
            view.set_overlay(Overlay(ICO4, np.sin(mesh.surfaces["white"][ICO4, 1] / 9), 0, 1))
        assert np.abs(pixels(solid)[:390] - pixels(flat)[:390]).mean() < 1
    assert (pixels(flat)[394:] < 150).any()
    assert (pixels(solid)[394:] == 255).all()


def test_a_click_picks_the_vertex_under_it_and_the_background_none(view, qtbot):
    picks = []
    view.picked.connect(picks.append)
    vertices = [middle_of(name) for name in ("left superior temporal", "right precuneus")]
    for vertex in vertices:
        qtbot.mouseClick(view, LEFT_BUTTON, pos=position_of(view, vertex))
    qtbot.mouseClick(view, LEFT_BUTTON, pos=QPoint(8, 200))
    qtbot.mouseClick(view, LEFT_BUTTON, pos=QPoint(695, 2))
    assert picks == vertices


def test_a_drag_turns_without_picking_and_a_standard_view_resets(view, qtbot):
    view.set_view("Lateral")
    view.set_overlay(temporal_overlay(0.9))
    before = pixels(view)
    temporal, medial = middle_of("left superior temporal"), middle_of("left precuneus")
    assert position_of(view, medial) is None
    start = position_of(view, temporal)
    with qtbot.assertNotEmitted(view.picked):
        qtbot.mousePress(view, LEFT_BUTTON, pos=start)
        qtbot.mouseMove(view, start + QPoint(30, 0))
        assert position_of(view, temporal).x() > start.x()
        qtbot.mouseRelease(view, LEFT_BUTTON, pos=start + QPoint(314, 0))
    assert position_of(view, temporal) is None
    assert np.ptp(colour_at(view, medial)) == 0
    with qtbot.waitSignal(view.picked) as pick:
        qtbot.mouseClick(view, LEFT_BUTTON, pos=position_of(view, medial))
    assert pick.args == [medial]
    view.set_view("Lateral")
    assert (pixels(view) == before).all()


def test_the_wheel_zooms_about_the_pointer(view):
    view.set_overlay(temporal_overlay(0.9))
    vertex = middle_of("left superior temporal")
    place = position_of(view, vertex)
    before = (np.ptp(pixels(view)[:, :600], axis=2) > 50).sum()
    wheel = QWheelEvent(
        QPointF(place),
        QPointF(view.mapToGlobal(place)),
        QPoint(),
        QPoint(0, 480),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(view, wheel)
    assert (position_of(view, vertex) - place).manhattanLength() <= 4
    assert (np.ptp(pixels(view)[:, :600], axis=2) > 50).sum() > 3 * before


def test_a_patch_shows_only_on_its_own_side(view):
    centre = middle_of("left supramarginal")
    view.set_view("Medial")
    bare_medial = pixels(view)
    view.set_view("Lateral")
    bare = pixels(view)
    view.set_patch(centre, np.array([centre]))
    assert colour_at(view, centre).max() < 40
    lone = (pixels(view) != bare).any(axis=2).sum()
    view.set_patch(centre, fsaverage().within(np.array([centre]), 20).indices)
    assert (pixels(view) != bare).any(axis=2).sum() > 3 * lone
    view.set_view("Medial")
    assert (pixels(view) == bare_medial).all()


def test_a_burst_of_overlays_is_one_frame(view, qtbot, monkeypatch):
    pixels(view)
    frames, render = [], type(view.scene).render
    monkeypatch.setattr(type(view.scene), "render", lambda *a: frames.append(1) or render(*a))
    for value in np.linspace(-1, 1, 30):
        view.set_overlay(temporal_overlay(value))
    qtbot.waitUntil(lambda: bool(frames))
    pixels(view)
    assert len(frames) == 1
    view.set_overlay(temporal_overlay(1))  # the same again
    pixels(view)
    assert len(frames) == 1


def test_another_time_recolours_the_mesh_without_rebuilding_it(view):
    view.set_overlay(temporal_overlay(1))
    before, scene = pixels(view), view.scene
    solids = [*view._renderer._solids.values()] if view.three_d else []
    shapes = [solid.GetPoints().GetMTime() for solid in solids]
    view.set_overlay(temporal_overlay(-1))
    assert (pixels(view) != before).any()
    assert view.scene is scene
    if view.three_d:
        assert [*map(id, view._renderer._solids.values())] == [*map(id, solids)]
        assert [solid.GetPoints().GetMTime() for solid in solids] == shapes


def test_the_mark_is_on_a_small_screen(open_view):
    view = open_view(True)
    view.resize(300, 220)
    view.set_overlay(temporal_overlay(0.9, title="<b>$x$</b> " * 20))
    assert not has_mark(pixels(view))
    view.set_overlay(temporal_overlay(0.9, simulated=True))
    assert has_mark(pixels(view))


def test_opening_and_closing_twenty_times(open_view):
    mesh = specimen().space
    for _ in range(20):
        view = CortexView(True)
        view.set_space(mesh)
        view.resize(300, 220)
        view.show()
        assert (pixels(view) < 250).mean() > 0.1
        view.close()
        view.release()
        view.deleteLater()
    view = open_view(True)
    before = pixels(view)
    view.release()
    assert (pixels(view) == before).all()


def test_importing_the_view_is_light():
    code = (
        "import sys, syntrace.gui.views.cortex;"
        "assert not {'vtkmodules', 'pyvista', 'matplotlib', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-P", "-c", code], check=True)


@pytest.mark.parametrize("trial", ["import os; os._exit(139)", "import time; time.sleep(60)"])
def test_a_trial_that_dies_or_hangs_means_no_opengl(trial, monkeypatch):
    monkeypatch.setattr(opengl, "_TRIAL", [sys.executable, "-c", trial])
    monkeypatch.setattr(opengl, "_PATIENCE_S", 0.5)
    assert not opengl._trial_passes.__wrapped__()


def test_opengl_can_be_switched_off(monkeypatch):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    assert not prepare()
