"""The choices of how a map is drawn, and its cursor."""

import numpy as np
import pytest
from driving import LEFT, pixels
from making import CENTRE, ICO3, write_map
from pointing import position_of
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from syntrace.analysis.spaces.anatomy import fsaverage


@pytest.fixture(params=["0", "1"], ids=["3D", "2D"])
def cortex(hands, choose, tmp_path, monkeypatch, request):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", request.param)
    choose(write_map(tmp_path / "signed", fsaverage().positions[[*ICO3, *(10242 + ICO3)], 1:]))
    hands.menu("Open a source estimate…")
    hands.settle()
    return hands.root.cortex


def test_each_choice_changes_the_map_and_the_cursor_is_read_and_cleared(hands, cortex):
    def changed():
        hands.settle()
        seen.append(pixels(cortex.view)[30:, :-100])
        return (np.abs(seen[-1] - seen[-2]).max(axis=-1) > 10).mean() > 0.003

    display, seen = cortex.display, [pixels(cortex.view)[30:, :-100]]
    hands.select(cortex.angle, "Left hemisphere")
    assert changed()
    hands.click(display)
    assert display.low.value() == -display.high.value()
    assert display.colours.findText("Viridis") < 0
    hands.select(display.colours, "Purple and orange")
    assert changed()
    if not display.choices.isVisible():  # with no window manager, a list takes it along in closing
        hands.click(display)
    QTest.keyClick(display.opacity, Qt.Key.Key_Home)
    assert changed()
    hands.click(display.borders)
    assert changed()
    hands.enter(display.low, 0)
    assert display.colours.currentText() == "Inferno"
    hands.click(display.auto)
    assert display.colours.currentText() == "Purple and orange"
    QTest.keyClick(display.choices, Qt.Key.Key_Escape)
    assert not display.choices.isVisible()
    assert not changed()

    numbers = ", ".join(f"{mm:.0f}" for mm in fsaverage().positions[CENTRE]).replace("-", "−")
    for clear in (
        lambda: hands.click(cortex.place.clear),
        lambda: QTest.mouseClick(cortex.view, LEFT, pos=QPoint(3, 3)),
    ):
        QTest.mouseClick(cortex.view, LEFT, pos=position_of(cortex.view, CENTRE))
        assert cortex.place.words.text().endswith(f"MNI {numbers} mm")
        clear()
        assert hands.session.selection.vertex.value is None
        assert "MNI" not in cortex.place.words.text()
        assert not changed()
