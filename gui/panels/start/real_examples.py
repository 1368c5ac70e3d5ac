"""Choosing an example of real EEG, with what it downloads and whose it is."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QRadioButton, QWidget

from syntrace.analysis.example.real import REAL_EXAMPLES, RealExample
from syntrace.gui import studies
from syntrace.gui.widgets import Dialog, button, heading, label, ok_or_cancel, stack


class RealExamplesDialog(Dialog):
    def __init__(self, parent: QWidget, start: Callable[[RealExample], object]) -> None:
        super().__init__(parent, "An example of real EEG", 620, 400)
        self.choices = {QRadioButton(each.title): each for each in REAL_EXAMPLES}
        self.credit = label(wrap=True)
        self.credit.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.ok_button = button("Download and open", self.accept)
        parts: list[QWidget] = []
        for choice, example in self.choices.items():
            choice.toggled.connect(lambda on: self._show_credit() if on else None)
            parts += [choice, about := label(example.about, wrap=True)]
            about.setContentsMargins(22, 0, 0, 8)
        buttons = ok_or_cancel(self.ok_button, self.reject)
        stack(self, *parts, heading("What is downloaded"), self.credit, None, buttons)
        next(iter(self.choices)).setChecked(True)
        self.accepted.connect(lambda: start(self._chosen))

    @property
    def _chosen(self) -> RealExample:
        return next(each for choice, each in self.choices.items() if choice.isChecked())

    def _show_credit(self) -> None:
        example = self._chosen
        place = studies.example_place(example.title)
        told = [example.data.credit, example.more_downloads, f"The study is kept in {place}."]
        self.credit.setText("\n\n".join(filter(None, told)))
        self.ok_button.setText("Open" if (place / "data").is_dir() else "Download and open")
