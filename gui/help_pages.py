"""The pages of the Help menu."""

from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMessageBox, QTextBrowser, QVBoxLayout, QWidget

from syntrace import resources
from syntrace.gui.widgets import button, row


def show_credits(parent: QWidget) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Credits")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page = QTextBrowser(openExternalLinks=True)
    page.setMarkdown((resources.FOLDER / "credits.md").read_text("utf-8"))
    layout = QVBoxLayout(dialog)
    layout.addWidget(page)
    layout.addLayout(row(None, button("Close", dialog.close)))
    dialog.resize(760, 600)
    dialog.open()


def show_about(parent: QWidget) -> None:
    text = f"Syntrace {version('syntrace')}\nFree software under the BSD 3-Clause licence."
    QMessageBox.about(parent, "About Syntrace", text)
