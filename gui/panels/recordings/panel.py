"""Adding participants, and showing how their trials match the items before anything runs."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QPlainTextEdit

from syntrace.analysis.brain.anatomy import load_mesh
from syntrace.analysis.brain.epochs import Preview, preview_epochs
from syntrace.analysis.brain.recordings import Recording, find_participants, new_recordings
from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.steps.rsa import RSA
from syntrace.analysis.study.roster import ROSTER_COLUMNS, Enrolment
from syntrace.analysis.tables import Table, write_table
from syntrace.gui import dialogs
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.recordings.epochs_dialog import EpochsDialog
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, fill_table, menu_button, read_only_table, row, tooltip

_MESHES = "Source space or surface (*.fif *.fif.gz *.gii lh.* rh.*);;All files (*)"
_LISTED_IDS = 500
_NEED = (
    "Add a folder of per-trial source estimates (<id>-lh.stc and <id>-rh.stc), a folder of such "
    "folders, or MNE epochs files with their inverse operators."
)


class RecordingsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._roster: list[Enrolment] = []
        self.add_folder = button("Add folder…", self.choose_folder, "One participant, or many")
        self.add_epochs = button("Add epochs…", self.choose_epochs, "NAME-epo.fif files")
        self.options = button("Options…", self._edit, "Inverse operator, id column and reference")
        self.remove = button("Remove", self._remove)
        self.mesh = menu_button(
            "",
            {
                "The bundled fsaverage": lambda: session.edit("Change mesh", mesh=None),
                "From a file…": self._choose_mesh,
            },
        )
        self.export = button("Export…", self._export, "Save this table")
        self.table = read_only_table(ROSTER_COLUMNS)
        self.table.itemSelectionChanged.connect(self._show_details)
        self.details = QPlainTextEdit(readOnly=True)
        self.join = button("Join the ids that differ only in spelling", self._join)
        buttons = (self.add_folder, self.add_epochs, self.options, self.remove)
        self.body.addLayout(row(*buttons, None, self.mesh, self.export))
        self.body.addWidget(self.table, 3)
        self.body.addWidget(self.details, 1)
        self.body.addLayout(row(self.join, None))
        self.follow(session.surveyed)

    def refresh(self) -> None:
        self._roster = self.session.survey.roster if self.session.survey else []
        mesh = self.session.study.mesh
        self.mesh.setText(f"Mesh: {'from a file' if mesh else 'fsaverage'}")
        self.mesh.setToolTip(tooltip(str(mesh or "The surface that the sources lie on")))
        fill_table(self.table, [each.summary() for each in self._roster])
        for place, each in enumerate(self._roster):
            if each.problem and (cell := self.table.item(place, len(ROSTER_COLUMNS) - 1)):
                cell.setBackground(QColor("#fde3e1"))
                cell.setForeground(Qt.GlobalColor.black)
        self.export.setEnabled(bool(self._roster))
        self.join.setVisible(any(map(_has_unjoined_lookalikes, self._roster)))
        self._show_details()

    def choose_folder(self) -> None:
        if folder := dialogs.open_folder(self, "A participant's folder, or a folder of them"):
            self._add(lambda: find_participants(folder), f"{folder} holds no recordings. {_NEED}")

    def choose_epochs(self) -> None:
        if paths := dialogs.open_files(self, "Epochs files", "MNE epochs (*.fif *.fif.gz)"):
            self._add(lambda: paths, "")

    def _add(self, find: Callable[[], list[Path]], if_none: str) -> None:
        present = self.session.study.recordings

        def work(progress: Progress) -> tuple[list[Recording], list[Preview]]:
            if not (paths := find()):
                raise InputError(if_none)
            recordings = new_recordings(paths, present)
            return recordings, _previews(recordings, progress)

        self.notice.say("")
        self.session.panel_wanted.emit("Recordings")
        self.session.jobs.start(
            "Looking at the recordings", work, lambda found: self._ask(*found), self.notice.fail
        )

    def _edit(self) -> None:
        recordings = [each.recording for each in self._selected() if each.recording.is_epochs]
        self.session.jobs.start(
            "Looking at the recordings",
            lambda progress: _previews(recordings, progress),
            lambda previews: self._ask(recordings, previews),
            self.notice.fail,
        )

    def _ask(self, recordings: list[Recording], previews: list[Preview]) -> None:
        if not previews:
            self._put(recordings)
            return
        ids = {item.id for _, item in self.session.items.chosen()}
        dialog = EpochsDialog(self, [r for r in recordings if r.is_epochs], previews, ids)

        def accept() -> None:
            self._put([*(r for r in recordings if not r.is_epochs), *dialog.recordings()])
            if dialog.make_items.isChecked():
                table = _metadata_table(dialog.recordings()[0], previews[0])
                self.session.table_offered.emit(table)

        dialog.accepted.connect(accept)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _put(self, recordings: Sequence[Recording], text: str = "Add recordings") -> None:
        by_path = {each.path: each for each in (*self.session.study.recordings, *recordings)}
        self.session.edit(text, recordings=tuple(by_path.values()))

    def _selected(self) -> list[Enrolment]:
        places = sorted({index.row() for index in self.table.selectedIndexes()})
        return [self._roster[place] for place in places if place < len(self._roster)]

    def _show_details(self) -> None:
        selected = self._selected()
        self.remove.setEnabled(bool(selected))
        self.options.setEnabled(any(each.recording.is_epochs for each in selected))
        told = [self._describe(each, bool(selected)) for each in selected or self._roster]
        fine = "Each item has exactly one trial in every participant." if self._roster else _NEED
        self.details.setPlainText("\n".join(filter(None, told)) or fine)

    def _describe(self, each: Enrolment, fully: bool) -> str:
        name, survey = each.recording.participant, self.session.survey
        lines = [each.problem] if each.problem else []
        if each.participant:
            lines += each.participant.match.details(_LISTED_IDS if fully else 6)
        if survey:
            for task, status in survey.status.items():
                if task.slot[::2] == (RSA.name, name) and status.state == "current":
                    assert status.record
                    notes = status.record.values.get("notes")
                    lines += map(str, notes) if isinstance(notes, list) else []
        if fully:
            lines.append(f"From {each.recording.path}")
        return f"{name}: {' '.join(dict.fromkeys(lines))}" if lines else ""

    def _join(self) -> None:
        alike = filter(_has_unjoined_lookalikes, self._roster)
        self._put([e.recording.model_copy(update={"loose_ids": True}) for e in alike], "Join ids")

    def _remove(self) -> None:
        gone = {each.recording.path for each in self._selected()}
        kept = tuple(each for each in self.session.study.recordings if each.path not in gone)
        self.table.clearSelection()
        self.session.edit("Remove recordings", recordings=kept)

    def _choose_mesh(self) -> None:
        if path := dialogs.open_file(self, "The mesh that the sources lie on", _MESHES):
            self.notice.say("")
            self.session.jobs.start(
                "Reading the mesh",
                lambda _: load_mesh(path),
                lambda _: self.session.edit("Change mesh", mesh=path),
                self.notice.fail,
            )

    def _export(self) -> None:
        rows = [each.summary() for each in self._roster]
        export(
            self.session.jobs,
            self.notice,
            "recordings",
            TABLES,
            lambda path, _: write_table(path, ROSTER_COLUMNS, rows),
        )


def _has_unjoined_lookalikes(each: Enrolment) -> bool:
    return (
        bool(each.participant and each.participant.match.lookalikes)
        and not each.recording.loose_ids
    )


def _previews(recordings: Sequence[Recording], progress: Progress) -> list[Preview]:
    epochs = [recording.path for recording in recordings if recording.is_epochs]
    return [preview_epochs(path) for path, _ in progress.each(epochs)]


def _metadata_table(recording: Recording, preview: Preview) -> Table:
    """A row per id, under the name "id" so that the import takes it for one."""
    columns = dict(preview.metadata)
    ids = columns.pop(recording.id_column)
    rows: dict[str, list[str]] = {}
    for item, *cells in zip(ids, *columns.values(), strict=True):
        # What differs between an item's trials, such as a response time, is no fact of the item.
        known = rows.setdefault(item, cells)
        rows[item] = [cell if cell == old else "" for cell, old in zip(cells, known, strict=True)]
    names = [f"metadata {name}" if name.strip().casefold() == "id" else name for name in columns]
    filled = [[item, *cells] for item, cells in rows.items() if item]
    return Table(f"The metadata of {recording.path.name}", ["id", *names], filled)
