from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox

from syntrace.gui import dialogs


def test_one_click_writes_the_report_and_offers_to_open_it(hands, monkeypatch):
    opened = []
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    hands.session.edit("Describe", description="As it is now")
    hands.menu("Write the report")
    hands.wait(lambda: bool(opened))
    page = hands.session.folder.path / "report" / "report.html"
    assert [url.toLocalFile() for url in opened] == [page.as_posix()]
    assert "As it is now" in page.read_text("utf-8")


def test_with_no_browser_the_report_is_named(hands, monkeypatch):
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: False)
    hands.menu("Write the report")
    box = hands.dialog(QMessageBox)
    assert "report.html" in box.text()
    box.accept()
