"""Step 1: which files, whose they are, and which epoch they hold."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QTableWidget, QTableWidgetItem

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.recordings.name_parts import Version, rival_versions, version_of
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.stores.trial_table import is_table
from syntrace.gui.panels.recordings.controls import chooser, offer, stack
from syntrace.gui.panels.recordings.page import DraftDialog, Page
from syntrace.gui.widgets import fill_table, label, named, read_only_table, row

_USE, _NAME, _EPOCH, _FILE = range(4)


class FilesPage(Page[None]):
    title = "Files"
    purpose = (
        "Untick what does not belong, and double-click a name to change it. Files with the same "
        "participant and epoch are joined as runs. The first file serves as the example."
    )

    def __init__(self, guide: DraftDialog, families: Sequence[str]) -> None:
        super().__init__(guide)
        self._found = list(zip(families, self.draft.files, strict=True))
        self._listed: list[Recording] = []
        self.family = chooser(lambda _: self._list())
        self.family.setMinimumContentsLength(28)
        present = {run.path for r in guide.session.study.recordings for run in r.all_runs}
        # Files that are in the study were chosen already.
        fresh = [each for each in self.draft.files if each.path not in present]
        self._versions = rival_versions(fresh)
        best = Counter(kind for kind, f in self._found if version_of(f) in self._versions[:1])
        counts = Counter(families)
        texts = {name: f"{name} ({count})" for name, count in counts.most_common()}
        offer(self.family, texts, (best or counts).most_common(1)[0][0])
        self.version = named(chooser(lambda n: self._list(self._versions[n])), "Task and stage")
        self.version.setMinimumContentsLength(36)
        self._version_label = label("Task and stage")
        self.epoch = QLineEdit(placeholderText="such as MV")
        self.epoch.setMaximumWidth(140)
        self.epoch.textEdited.connect(self._name_epochs)
        self.table = read_only_table(["Use", "Participant", "Epoch", "File"])
        self.table.setEditTriggers(QTableWidget.EditTrigger.DoubleClicked)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.summary = label(wrap=True)
        role = "If they are all cut at one word already, its role"
        if self.draft.example.story:
            found = row("Found", self.family, None)
            self.table.hideColumn(_EPOCH)
            self.purpose = self.purpose.replace("participant and epoch", "participant")
        else:
            found = row("Found", self.family, None, role, self.epoch)
        versions = row(self._version_label, self.version, None)
        stack(self, found, versions, self.table, self.summary).setStretchFactor(self.table, 1)
        self._fill(self.family.currentData())
        guide.draft = replace(self.draft, files=tuple(self._chosen()))
        self.table.itemChanged.connect(lambda _: self._update())

    def look(self) -> Callable[[Progress], None]:
        return lambda _: None

    def show_look(self, look: None) -> str:
        chosen = self._chosen()
        runs = Counter((each.participant, each.epoch) for each in chosen)
        people = counted(len({name for name, _ in runs}), "participant")
        told = [f"{counted(len(chosen), 'file')} of {people}."]
        if chosen and is_table(chosen[0].path):
            told = [f"{counted(len(chosen), 'table')}. A column can name the participants instead."]
        if len(runs) < len(chosen):
            told.append("Some are joined as runs.")
        if self._versions:
            told.append("Other tasks and stages of the same people were found too.")
            ticked = {each.path for each in chosen}
            have = {each.participant for _, each in self._found if each.path in ticked}
            if lacking := sorted({each.participant for _, each in self._found} - have):
                told.append(f"No file is ticked for {listed(lacking)}.")
        self.summary.setText(" ".join(told))
        if not all(each.participant for each in chosen):
            return "Give every participant a name."
        return "" if chosen else "Tick at least one file."

    def _list(self, version: Version | None = None) -> None:
        self._fill(self.family.currentData(), version)
        self._update()

    def _fill(self, family: str, version: Version | None = None) -> None:
        """Ticks that version's files, or the likeliest one's, and lists them first."""
        files = [each for kind, each in self._found if kind == family]
        counts = Counter(map(version_of, files))
        offered = {n: each for n, each in enumerate(self._versions) if each in counts}
        version = version or next(iter(offered.values()), None)
        texts = {n: f"{each.title} ({counts[each]})" for n, each in offered.items()}
        offer(self.version, texts, self._versions.index(version) if version else None)
        for widget in (self._version_label, self.version):
            widget.setVisible(bool(offered))
        wanted = [each for each in files if version in (None, version_of(each))]
        self._listed = [*wanted, *(each for each in files if each not in wanted)]
        self.table.blockSignals(True)
        fill_table(self.table, [["", r.participant, r.epoch, str(r.path)] for r in self._listed])
        for number in range(len(self._listed)):
            state = Qt.CheckState.Checked if number < len(wanted) else Qt.CheckState.Unchecked
            self._cell(number, _USE).setCheckState(state)
            for cell in (self._cell(number, _USE), self._cell(number, _FILE)):
                cell.setFlags(cell.flags() & ~Qt.ItemFlag.ItemIsEditable)
        self.table.setColumnWidth(_NAME, max(180, self.table.columnWidth(_NAME)))
        self.table.blockSignals(False)

    def _name_epochs(self, text: str) -> None:
        with QSignalBlocker(self.table):
            for number in range(len(self._listed)):
                self._cell(number, _EPOCH).setText(text)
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
        draft = self.draft
        own = {
            each.path: {"bad_channels": each.bad_channels, "story_part": each.story_part}
            for each in draft.files
        }
        chosen = [each.changed(**own.get(each.path, {})) for each in self._chosen()]
        if chosen and chosen[0].path == draft.example.path:  # keep what later steps have chosen
            names = {"participant": chosen[0].participant, "epoch": chosen[0].epoch}
            chosen[0] = draft.example.changed(**names)
        self.change(files=tuple(chosen) or draft.files)

    def _cell(self, number: int, column: int) -> QTableWidgetItem:
        cell = self.table.item(number, column)
        assert cell is not None
        return cell
