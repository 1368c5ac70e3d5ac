from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox

from syntrace.gui import dialogs
from syntrace.gui.reporting import ReportDialog


def asked(hands):
    hands.menu("Write the report…")
    return hands.dialog(ReportDialog)


def test_the_paper_workspace_offers_the_report(hands):
    hands.click(hands.tab("Figures").empty_button)
    hands.dialog(ReportDialog).reject()


def test_the_report_is_written_and_offered(hands, monkeypatch):
    opened = []
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    hands.session.edit("Describe", description="As it is now")
    hands.click(asked(hands).write)
    hands.wait(lambda: bool(opened))
    page = hands.session.folder.path / "report" / "report.html"
    assert [url.toLocalFile() for url in opened] == [page.as_posix()]
    assert "As it is now" in page.read_text("utf-8")


def test_with_no_browser_the_report_is_named(hands, monkeypatch):
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: False)
    hands.click(asked(hands).write)
    box = hands.dialog(QMessageBox)
    assert "report.html" in box.text()
    box.accept()


def test_sections_are_chosen_by_ticks_which_are_remembered(hands, monkeypatch):
    offered = []
    monkeypatch.setattr(dialogs, "confirm", lambda *_: offered.append(True))
    dialog = asked(hands)
    for box in dialog.boxes.values():
        box.click()
    assert not dialog.write.isEnabled()
    dialog.boxes["Methods"].click()
    hands.click(dialog.write)
    hands.wait(lambda: bool(offered))
    page = (hands.session.folder.path / "report" / "report.html").read_text("utf-8")
    assert 'id="methods"' in page
    assert 'id="findings"' not in page
    dialog = asked(hands)
    assert [name for name, box in dialog.boxes.items() if box.isChecked()] == ["Methods"]
    dialog.close()
