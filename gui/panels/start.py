"""The start page: a new study, an existing one, or the example."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCommandLinkButton, QHBoxLayout, QListWidget, QWidget

from syntrace.analysis.plots.colours import GREEN
from syntrace.gui import icons
from syntrace.gui.studies import Studies, example_place
from syntrace.gui.widgets import Notice, button, heading, label, named, row, stack, tooltip


class StartPage(QWidget):
    def __init__(self, studies: Studies) -> None:
        super().__init__()
        self._studies = studies
        self._paths: list[Path] = []
        self.example = QCommandLinkButton(
            "Example study",
            "120 sentences, real BERT measures and simulated participants, computed here in about "
            "four minutes. BERT is downloaded (1.3 GB) unless it is here already.",
        )
        self.example.setToolTip(tooltip(f"It is kept in {example_place()}"))
        self.new = QCommandLinkButton("New study…", "Start from your own sentences and recordings.")
        self.open = QCommandLinkButton("Open a study…", "Choose a study's folder.")
        for choice in (self.example, self.new, self.open):
            choice.setIcon(icons.play(GREEN))
        self.example.clicked.connect(lambda: self._start_example())
        self.new.clicked.connect(studies.new)
        self.open.clicked.connect(studies.choose)
        self.notice = Notice()
        self.local = button("Use a local copy of BERT…", studies.example_with_local_model)
        self.local.hide()
        studies.example_failed.connect(self._fail)
        self._recent_title = heading("Recent")
        self.recent = named(QListWidget(), "Recent studies")
        self.recent.setMaximumHeight(150)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda entry: studies.open(self._paths[self.recent.row(entry)]))

        page = QWidget(minimumWidth=560, maximumWidth=560)
        aim = label("See where and when BERT's reading of a sentence matches the brain.")
        example = self.example, self.notice, row(self.local, None)
        others = self.new, self.open, self._recent_title, self.recent
        column = stack(page, heading("Syntrace", 2.4), aim, *example, *others)
        column.insertSpacing(column.indexOf(self.example), 16)
        column.insertStretch(0, 2)
        column.addStretch(3)
        QHBoxLayout(self).addWidget(page)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._paths = self._studies.recent()
        self.recent.clear()
        self.recent.addItems([f"{path.name}   ({path.parent})" for path in self._paths])
        for widget in (self._recent_title, self.recent):
            widget.setVisible(bool(self._paths))

    def _start_example(self) -> None:
        self._fail("")
        self._studies.example()

    def _fail(self, message: str) -> None:
        self.notice.fail(message)
        self.local.setVisible(bool(message))
