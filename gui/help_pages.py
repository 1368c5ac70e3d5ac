"""The pages of the Help menu."""

from importlib.metadata import version
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QTextBrowser, QWidget

from syntrace import resources
from syntrace.gui.widgets import Dialog, button, named, row, stack


def show_credits(parent: QWidget) -> None:
    show_page(parent, "Credits", resources.FOLDER / "credits.md")


def show_page(parent: QWidget, title: str, page: Path) -> None:
    """One of Syntrace's own, in Markdown."""
    _browser(parent, title).setMarkdown(page.read_text("utf-8"))


def show_text(parent: QWidget, title: str, text: str) -> None:
    _browser(parent, title).setPlainText(text)


def _browser(parent: QWidget, title: str) -> QTextBrowser:
    dialog = Dialog(parent, title, 760, 600)
    page = named(QTextBrowser(openExternalLinks=True), title)
    close = button("Close", dialog.close)
    close.setDefault(True)
    stack(dialog, page, row(None, close))
    dialog.open()
    return page


def show_about(parent: QWidget) -> None:
    text = f"Syntrace {version('syntrace')}\nFree software under the BSD 3-Clause licence."
    QMessageBox.about(parent, "About Syntrace", text)
