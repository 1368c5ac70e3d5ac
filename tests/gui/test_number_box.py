import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from syntrace.gui.number_box import NumberBox


def typed(qtbot, text, language="en_US", decimals=6):
    box = NumberBox(decimals)
    qtbot.addWidget(box)
    box.setLocale(QLocale(language))
    box.setSuffix(" ms")
    box.setRange(-10, 2000)
    box.setValue(3)
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)
    return box.value()


@pytest.mark.parametrize("language", ["en_US", "de_DE", "fr_FR", "ar_EG"])
def test_either_decimal_mark_works_in_any_language(qtbot, language):
    meant = {"0,05": 0.05, "0.05": 0.05, "0,001": 0.001, "-7,5": -7.5, ".5": 0.5, "1e-3": 0.001}
    assert {text: typed(qtbot, text, language) for text in meant} == meant


def test_the_language_settles_what_could_be_thousands(qtbot):
    assert [typed(qtbot, "1,250"), typed(qtbot, "1.250")] == [1250, 1.25]
    assert [typed(qtbot, "1,250", "de_DE"), typed(qtbot, "1.250", "de_DE")] == [1.25, 1250]


@pytest.mark.parametrize("text", ["7,5", "7.5", "5000", "1,2,3", "-", "1e"])
def test_what_does_not_fit_leaves_the_number_as_it_was(qtbot, text):
    assert typed(qtbot, text, decimals=0) == 3
    assert QToolTip.text() == "Not changed. Type a whole number from -10 up to 2000."


@pytest.mark.parametrize("language", ["en_US", "de_DE"])
def test_in_a_whole_number_either_mark_is_for_thousands(qtbot, language):
    assert {typed(qtbot, text, language, 0) for text in ("1.000", "1,000", "1 000")} == {1000}
