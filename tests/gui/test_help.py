import re
import sys
import threading

import pytest
from driving import WindowHands
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from syntrace.analysis.cli import main
from syntrace.analysis.installation.doctor import Finding
from syntrace.gui import display_checks, doctor_dialog
from syntrace.gui.doctor_dialog import DoctorDialog
from syntrace.gui.manual import FOLDER, Manual, pages
from syntrace.gui.views import opengl


@pytest.fixture
def manual(qtbot):
    qtbot.addWidget(parent := QWidget())
    manual = Manual(parent)
    with qtbot.waitExposed(manual):
        manual.show()
    yield manual
    manual.close()


def test_every_link_and_picture_of_the_manual_is_there_offline(manual):
    page, installed = manual.page, (FOLDER, FOLDER.parent / "resources")
    assert manual.contents.count() == len([*FOLDER.glob("*.md")])
    links = [
        (source, mark, QUrl(target))
        for source in pages()
        for mark, target in re.findall(
            r"(!?)\[[^]]*\]\((?!http)([^)]+)\)", source.read_text("utf-8")
        )
    ]
    assert any(mark for _, mark, _ in links)
    assert any(link.fragment() for *_, link in links)
    for source, is_picture, link in links:
        file = (FOLDER / link.path()).resolve() if link.path() else source
        assert file.is_file() and any(map(file.is_relative_to, installed)), (source.name, link)
        if is_picture:
            picture = page.loadResource(QTextDocument.ResourceType.ImageResource.value, link)
            assert 0 < picture.deviceIndependentSize().width() < page.viewport().width()
        elif link.fragment():
            page.setSource(QUrl.fromLocalFile(file))
            assert f'<a name="{link.fragment()}">' in page.toHtml(), (source.name, link)


def test_the_readme_lists_each_page_once():
    readme = (FOLDER.parent / "README.md").read_text("utf-8")
    listed = re.findall(r"\| \[.*?\]\(docs/(.*?\.md)\)", readme)
    assert sorted(listed) == sorted(page.name for page in FOLDER.glob("*.md"))


def test_the_manual_has_every_command_and_flag_and_no_other(capsys):
    def helped(*command):
        with pytest.raises(SystemExit):
            main([*command, "--help"])
        return capsys.readouterr().out

    page, usage = (FOLDER / "commands.md").read_text("utf-8"), helped()
    commands = re.findall(r"^    ([a-z-]+)", usage, re.MULTILINE)
    assert sorted(re.findall(r"\| `syntrace ([a-z-]+)", page)) == sorted(commands)
    flags = re.findall(r"^  (?:-h, )?(--[a-z-]+)", usage + "".join(map(helped, commands)), re.M)
    flags += re.findall(r"^  --[a-z-]+, (--no-[a-z-]+)", helped("rsa"), re.M)
    assert {*re.findall(r"--[a-z][a-z-]*", page)} == {*flags}


def test_a_link_leads_to_its_heading_and_back(manual):
    page = manual.page
    manual.contents.setCurrentRow(pages().index(FOLDER / "commands.md"))
    assert page.find("people save")
    place = page.cursorRect().center() - QPoint(10, 0)
    QTest.mouseClick(page.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert manual.contents.currentItem().text() == "File formats and limits"
    assert page.verticalScrollBar().value() > 0
    assert page.find("Items, trial logs", QTextDocument.FindFlag.FindCaseSensitively)
    assert page.viewport().rect().contains(page.cursorRect())
    QTest.mouseClick(manual.back, Qt.MouseButton.LeftButton)
    assert manual.contents.currentItem().text() == "Commands"
    assert page.toPlainText().startswith("Commands")


def test_a_search_that_finds_nothing_says_so(manual):
    QTest.keyClicks(manual.search, "grangerx")
    assert manual.no_match.isVisible()
    QTest.keyClick(manual.search, Qt.Key.Key_Backspace)
    assert not manual.no_match.isVisible()


def test_search_lists_the_pages_that_have_the_text_and_finds_it(manual):
    QTest.keyClicks(manual.search, "granger")
    QTest.keyClick(manual.search, Qt.Key.Key_Return)
    listed = [page for n, page in enumerate(pages()) if not manual.contents.isRowHidden(n)]
    assert listed == [page for page in pages() if "granger" in page.read_text("utf-8").lower()]
    assert manual.page.path in listed
    assert manual.page.textCursor().selectedText().lower() == "granger"
    assert manual.isVisible()


def test_the_help_menu_opens_one_manual_and_a_check_that_blocks_nothing(window, qtbot, monkeypatch):
    may_end = threading.Event()

    def examine(*_):
        may_end.wait(60)
        return [("Models", Finding("Problem", "<b>lab</b> is gone.", "Connect it."))]

    monkeypatch.setattr(doctor_dialog, "examine", examine)
    hands = WindowHands(window, qtbot)
    hands.menu("Check installation")
    [dialog] = window.findChildren(DoctorDialog)
    assert not dialog.copy.isEnabled()
    for _ in range(2):
        window.commands.named["Manual"].trigger()
    [manual] = window.findChildren(Manual)
    assert manual.isVisible()
    manual.close()
    may_end.set()
    hands.wait(dialog.copy.isEnabled)
    assert "<b>lab</b> is gone." in dialog.page.toPlainText()
    hands.click(dialog.copy)
    assert "Problem Models: <b>lab</b> is gone.\n" in QApplication.clipboard().text()
    qtbot.keyClick(dialog.page, Qt.Key.Key_Return)
    assert not dialog.isVisible()
    window.close()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_the_display_checks_survive_having_no_display(monkeypatch):
    assert next(display_checks._window()).status == "OK"
    monkeypatch.delenv("DISPLAY")
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    [finding] = display_checks._window()
    assert finding.status == "Problem"
    assert "could not connect to display" in finding.text


def test_missing_opengl_is_told_apart_from_opengl_that_is_switched_off(monkeypatch):
    monkeypatch.delenv("SYNTRACE_NO_OPENGL", raising=False)
    monkeypatch.setattr(opengl, "_trial_passes", lambda: False)
    assert "driver" in next(display_checks._opengl()).remedy
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    assert "Unset" in next(display_checks._opengl()).remedy
