"""File choosers and message boxes. Choosers remember the last folder."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from syntrace.analysis.io.files import file_name

TABLE_FILES = "Tables (*.csv *.tsv *.txt *.log *.xlsx *.xlsm *.xls *.ods);;All files (*)"


def fits(path: Path, filters: str) -> bool:
    """Whether a chooser with these filters would list it, other than among all files."""
    return path.name.lower().endswith(tuple(re.findall(r"\*(\.[\w.]+)", filters)))


def open_files(parent: QWidget, title: str, filters: str) -> list[Path]:
    return _choose(parent, title, QFileDialog.FileMode.ExistingFiles, filters)


def open_file(parent: QWidget, title: str, filters: str) -> Path | None:
    return next(iter(_choose(parent, title, QFileDialog.FileMode.ExistingFile, filters)), None)


def open_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(_choose(parent, title, QFileDialog.FileMode.Directory, "")), None)


def save_file(parent: QWidget, title: str, name: str, filters: str) -> Path | None:
    """`filters` reads like "PNG (*.png);;SVG (*.svg)"; the path ends in one of its suffixes."""
    return next(iter(_choose(parent, title, QFileDialog.FileMode.AnyFile, filters, name)), None)


def new_folder(parent: QWidget, title: str, name: str) -> Path | None:
    return next(iter(_choose(parent, title, QFileDialog.FileMode.AnyFile, "", name)), None)


def confirm(parent: QWidget, text: str, action: str) -> bool:
    return ask(parent, text, [action]) == action


def confirm_risk(parent: QWidget, text: str, action: str) -> bool:
    """Enter cancels."""
    box = _box(parent, QMessageBox.Icon.Warning, text)
    risky = box.addButton(action, QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    return box.clickedButton() is risky


def ask(parent: QWidget, text: str, actions: Sequence[str], neither: str = "Cancel") -> str:
    """The text of the button that was pressed."""
    box = _box(parent, QMessageBox.Icon.Information, text)
    buttons = {box.addButton(each, QMessageBox.ButtonRole.AcceptRole): each for each in actions}
    box.setDefaultButton(next(iter(buttons)))
    box.addButton(neither, QMessageBox.ButtonRole.RejectRole)
    box.exec()
    return next((each for b, each in buttons.items() if b is box.clickedButton()), neither)


def ask_name(parent: QWidget, title: str, on_name: Callable[[str], object], name: str = "") -> None:
    dialog = QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    dialog.setLabelText("Name:")
    dialog.setTextValue(name)
    dialog.textValueSelected.connect(on_name)
    dialog.open()


def inform(parent: QWidget, text: str) -> None:
    _open(_box(parent, QMessageBox.Icon.Information, text))


def show_error(parent: QWidget, text: str, details: str = "") -> None:
    """One box for one fault, though several jobs may meet it and add to what is said."""
    for box in parent.findChildren(QMessageBox):
        shorter, longer = sorted([text, box.text()], key=len)
        if box.isVisible() and longer.startswith(shorter):
            box.setText(longer)
            return
    box = _box(parent, QMessageBox.Icon.Warning, text)
    box.setDetailedText(details)
    _open(box)


def _box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "Syntrace", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def _open(box: QMessageBox) -> None:
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def _choose(
    parent: QWidget, title: str, mode: QFileDialog.FileMode, filters: str, name: str = ""
) -> list[Path]:
    settings = QSettings()
    dialog = QFileDialog(parent, title, str(settings.value("folder", str(Path.home()))), filters)
    dialog.setFileMode(mode)
    suffixes = _suffixes(filters) if name else []
    if name:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(file_name(name))
    if suffixes:
        dialog.setDefaultSuffix(suffixes[0])
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(_suffixes(kind)[0]))
    paths = [Path(file) for file in dialog.selectedFiles()] if dialog.exec() else []
    if paths:
        settings.setValue("folder", str(paths[0].parent))
        if suffixes and not any(paths[0].name.lower().endswith(f".{end}") for end in suffixes):
            paths = [paths[0].with_name(f"{paths[0].name}.{dialog.defaultSuffix()}")]
            # The chooser asked about the name as it was typed.
            if paths[0].exists() and not confirm(parent, f"{paths[0].name} exists.", "Replace"):
                paths = []
    dialog.deleteLater()
    return paths


def _suffixes(filters: str) -> list[str]:
    return re.findall(r"\*\.([\w.]+)", filters)
