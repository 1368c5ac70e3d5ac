"""Step 1: which files, whose they are, and which epoch they hold."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QTableWidget, QTableWidgetItem, QVBoxLayout

from syntrace.analysis.brain.recordings import Recording
from syntrace.analysis.progress import Progress
from syntrace.analysis.wording import counted
from syntrace.gui.panels.recordings.page import Page, chooser, offer
from syntrace.gui.widgets import fill_table, label, read_only_table, row

if TYPE_CHECKING:
    from syntrace.gui.panels.recordings.guide import Guide

_USE, _NAME, _EPOCH, _FILE = range(4)


class FilesPage(Page[None]):
    title = "Files"
    purpose = (
        "Untick what does not belong, and double-click a name to change it. Files with the same "
        "participant and epoch are joined as runs. The first file serves as the example."
    )

    def __init__(self, guide: "Guide", families: Sequence[str]) -> None:
        super().__init__(guide)
        self._found = list(zip(families, self.draft.files, strict=True))
        self._listed: list[Recording] = []
        self.family = chooser(self._list)
        self.family.setMinimumContentsLength(28)
        counts = Counter(families)
        offer(self.family, {name: f"{name} ({n})" for name, n in counts.most_common()}, None)
        self.family.setCurrentIndex(0)
        self.epoch = QLineEdit(placeholderText="such as MV")
        self.epoch.setMaximumWidth(140)
        self.epoch.textEdited.connect(self._name_epochs)
        self.table = read_only_table(["Use", "Participant", "Epoch", "File"])
        self.table.setEditTriggers(QTableWidget.EditTrigger.DoubleClicked)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.summary = label(wrap=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        named = "If they are all cut at one word already, its role"
        layout.addLayout(row("Found", self.family, None, named, self.epoch))
        layout.addWidget(self.table, 1)
        layout.addWidget(self.summary)
        self._fill(self.family.currentData())
        guide.draft = replace(self.draft, files=tuple(self._chosen()))
        self.table.itemChanged.connect(lambda _: self._update())

    def look(self) -> Callable[[Progress], None]:
        return lambda _: None

    def show_look(self, look: None) -> str:
        chosen = self._chosen()
        runs = Counter((each.participant, each.epoch) for each in chosen)
        people = counted(len({name for name, _ in runs}), "participant")
        joined = " Some are joined as runs." * (len(runs) < len(chosen))
        self.summary.setText(f"{counted(len(chosen), 'file')} of {people}.{joined}")
        if not all(each.participant for each in chosen):
            return "Give every participant a name."
        return "" if chosen else "Tick at least one file."

    def _list(self, family: str) -> None:
        self._fill(family)
        self._update()

    def _fill(self, family: str) -> None:
        self._listed = [each for kind, each in self._found if kind == family]
        self.table.blockSignals(True)
        fill_table(self.table, [["", r.participant, r.epoch, str(r.path)] for r in self._listed])
        for number in range(len(self._listed)):
            self._cell(number, _USE).setCheckState(Qt.CheckState.Checked)
            for cell in (self._cell(number, _USE), self._cell(number, _FILE)):
                cell.setFlags(cell.flags() & ~Qt.ItemFlag.ItemIsEditable)
        self.table.setColumnWidth(_NAME, max(180, self.table.columnWidth(_NAME)))
        self.table.blockSignals(False)

    def _name_epochs(self, text: str) -> None:
        self.table.blockSignals(True)
        for number in range(len(self._listed)):
            self._cell(number, _EPOCH).setText(text)
        self.table.blockSignals(False)
        self._update()

    def _chosen(self) -> list[Recording]:
        return [
            each.changed(
                participant=self._cell(number, _NAME).text().strip(),
                epoch=self._cell(number, _EPOCH).text().strip(),
            )
            for number, each in enumerate(self._listed)
            if self._cell(number, _USE).checkState() == Qt.CheckState.Checked
        ]

    def _update(self) -> None:
        draft, chosen = self.draft, self._chosen()
        if chosen and chosen[0].path == draft.example.path:  # keep what later steps have chosen
            names = {"participant": chosen[0].participant, "epoch": chosen[0].epoch}
            chosen[0] = draft.example.changed(**names)
        self.guide.update_draft(replace(draft, files=tuple(chosen) or draft.files))

    def _cell(self, number: int, column: int) -> QTableWidgetItem:
        cell = self.table.item(number, column)
        assert cell is not None
        return cell
