"""A radius in the wrong unit, and a map with no time course."""

import numpy as np
from driving import LEFT
from making import CENTRE, ICO3, small_study, write_map
from pointing import position_of
from PySide6.QtTest import QTest

from syntrace.analysis.spaces.anatomy import fsaverage


def test_a_radius_is_questioned_and_its_patch_shown(hands, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    study = small_study(tmp_path, 1)
    wanted = {name: getattr(study, name) for name in ("items", "recordings", "tested")}
    hands.session.edit("Set up", searchlight=study.searchlight, **wanted)
    hands.tool("Brain")
    hands.settle()
    analysis, cortex = hands.root.panels["Analysis"], hands.root.cortex
    for radius in (0.01, 450, 20):
        hands.enter(analysis.searchlight.editors["radius_mm"], radius)
        assert ("unit is millimetres" in analysis.searchlight.notice.text()) == (radius != 20)
    hands.settle()
    hands.click(analysis.run)
    hands.settle()
    outlined = []
    monkeypatch.setattr(cortex.view, "set_patch", lambda *patch: outlined.append(patch))
    QTest.mouseClick(cortex.view, LEFT, pos=position_of(cortex.view, CENTRE))
    hands.settle()
    centre, members = outlined[-1]
    within = fsaverage().within(np.array([CENTRE]), 20).indices
    assert centre == CENTRE
    assert set(members) & set(ICO3) == set(within) & set(ICO3) != {CENTRE}


def test_a_map_of_one_time_point_is_clicked_and_has_no_time_axis(
    hands, choose, tmp_path, monkeypatch
):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    choose(write_map(tmp_path / "one", np.arange(1284.0)[:, None]))
    hands.menu("Open a source estimate…")
    hands.settle()
    cortex = hands.root.cortex
    QTest.mouseClick(cortex.view, LEFT, pos=position_of(cortex.view, CENTRE))
    hands.settle()
    assert not any(part.isVisible() for part in (cortex.play, cortex.slider, cortex.time))
    assert not hands.root.panels["Time course"].plot.plot.all_axes[0].x_name
    assert list(hands.root.panels["Time course"].plot.plot.all_axes[0].marks[0].y) == [CENTRE]
