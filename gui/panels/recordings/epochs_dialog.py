"""The choices that epochs files need: an inverse operator, an id column and a reference."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from syntrace.analysis.brain.epochs import Preview
from syntrace.analysis.brain.recordings import Recording
from syntrace.analysis.wording import listed
from syntrace.gui import dialogs
from syntrace.gui.widgets import button, combo, fill, fill_table, label, read_only_table, row


class EpochsDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        recordings: Sequence[Recording],
        previews: Sequence[Preview],
        item_ids: set[str],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Epochs")
        self._recordings, self._ids = list(recordings), item_ids
        self._metadata = previews[0].metadata
        self.table = read_only_table(["Participant", "Epochs", "Inverse operator"])
        self.inverse = button(
            "Choose inverse operator…", self._choose_inverse, "For the selected rows, or for all"
        )
        columns = [name for name in self._metadata if all(name in p.metadata for p in previews)]
        self.id_column, self.match = combo(18), label(wrap=True)
        fill(self.id_column, columns, max(columns, key=self._merit, default=None))
        self.id_column.currentTextChanged.connect(self._refresh)
        self.average = QCheckBox("Re-reference the EEG to the average (the files stay as they are)")
        self.average.setChecked(True)
        self.make_items = QCheckBox("Make the study's items from this metadata")
        self.make_items.setChecked(not item_ids)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(self.table, 1)
        layout.addLayout(row(self.inverse, None))
        layout.addLayout(row("Item ids are in the metadata column", self.id_column, None))
        layout.addWidget(self.match)
        self._offers_average = any(preview.needs_average_reference for preview in previews)
        if self._offers_average:
            need = "MNE's inverse needs an average reference, and this EEG was saved with another."
            layout.addWidget(label(need, wrap=True))
            layout.addWidget(self.average)
        layout.addWidget(self.make_items)
        layout.addWidget(self.buttons)
        self.resize(640, 400)
        self._refresh()

    def recordings(self) -> list[Recording]:
        choices = {
            "id_column": self.id_column.currentText(),
            "average_reference": self._offers_average and self.average.isChecked(),
        }
        return [recording.model_copy(update=choices) for recording in self._recordings]

    def _merit(self, column: str) -> tuple[int, bool, int]:
        values = set(self._metadata[column])
        return len(values & self._ids), column == self._recordings[0].id_column, len(values)

    def _choose_inverse(self) -> None:
        if path := dialogs.open_file(self, "Inverse operator", "MNE inverse (*.fif *.fif.gz)"):
            chosen = {index.row() for index in self.table.selectedIndexes()}
            for place in chosen or range(len(self._recordings)):
                self._recordings[place] = self._recordings[place].model_copy(
                    update={"inverse": path}
                )
            self._refresh()

    def _refresh(self) -> None:
        fill_table(
            self.table,
            [
                [r.participant, r.path.name, r.inverse.name if r.inverse else "(choose one)"]
                for r in self._recordings
            ],
        )
        values = self._metadata.get(self.id_column.currentText())
        if values is None:
            self.match.setText("These files have no metadata column in common. Add them apart.")
        else:
            found = f"; {len(set(values) & self._ids)} match an item" if self._ids else ""
            self.match.setText(
                f"{self._recordings[0].participant} has {len(values)} trials with "
                f"{len(set(values))} different ids ({listed(dict.fromkeys(values), 3)}){found}."
            )
        ready = values is not None and all(recording.inverse for recording in self._recordings)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(ready)
