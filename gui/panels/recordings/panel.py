"""Adding participants, and showing how their trials match the items before anything runs."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit, QSplitter, QTabWidget

from syntrace.analysis.analyses.rsa.cohorts import searchlight_of
from syntrace.analysis.analyses.rsa.limits import rsa_problem
from syntrace.analysis.analyses.rsa.run_cost import RunCost, run_cost
from syntrace.analysis.analyses.stories.importing import is_only_a_story, likely_parts
from syntrace.analysis.analyses.stories.overview import LISTENER_COLUMNS, listener_rows
from syntrace.analysis.analyses.trials.participants import only_of, participants_table
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.continuous.finding import new_listeners
from syntrace.analysis.recordings.draft import Draft, read_alike
from syntrace.analysis.recordings.finding import (
    family,
    find_participants,
    following,
    joined,
    missing_parts,
    new_recordings,
)
from syntrace.analysis.recordings.joining import check_in_space
from syntrace.analysis.recordings.pairing import asks_for_ids
from syntrace.analysis.recordings.reading import Run, kind_of
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.stimuli.roles import STANDARD_ROLES
from syntrace.analysis.study.enrolment import Enrolment
from syntrace.gui import dialogs
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.recordings.covariates_menu import CovariatesButton
from syntrace.gui.panels.recordings.details import WHAT_TO_ADD, details_text
from syntrace.gui.panels.recordings.grid import MatchGrid
from syntrace.gui.panels.recordings.guide import Guide
from syntrace.gui.panels.recordings.own_erp import OwnErp
from syntrace.gui.panels.recordings.participant_table import ParticipantTable
from syntrace.gui.panels.recordings.predictors_view import PredictorsView
from syntrace.gui.panels.recordings.space_form import MESH_FILES, MESH_TITLE
from syntrace.gui.panels.recordings.story_dialog import StoryDialog
from syntrace.gui.panels.recordings.word_times_dialog import WordTimesDialog
from syntrace.gui.relinking import relink
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.widgets import (
    button,
    label,
    menu_button,
    named,
    row,
    tooltip,
)

_TABLES = "*.csv *.tsv *.xlsx *.rds *.rda *.RData"
RECORDING_FILES = (
    "Recordings (*.fif *.fif.gz *.vhdr *.ahdr *.set *.edf *.bdf *.gdf *.cnt *.raw *.cdt *.nedf "
    "*.nxe *.lay *.eeg *.data *.con *.sqd *.bin *.mat *.npy *.npz "
    f"{_TABLES});;Trial tables ({_TABLES});;All files (*)"
)
_UNLIKE = (
    "These recordings are read with different choices. Select those to change; they will all "
    "get the choices of the first."
)


class RecordingsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._enrolments: list[Enrolment] = []
        self.add_folder = button("Add folder…", self.choose_folder, "One participant, or many")
        self.add_files = button(
            "Add files…", self.choose_files, "Epochs, averages, recordings, arrays or tables"
        )
        self.story = button(
            "Story…", self.add_story, "A story's text, word times and continuous recordings"
        )
        self.word_times = button("Word times…", self.add_word_times, "To cut epochs at words")
        self.options = button("Options…", self._edit, "How the selected recordings are read")
        self.remove = button("Remove", self._remove)
        meshes: dict[str, Callable[[], object]] = {
            "The bundled fsaverage": lambda: session.edit("Change mesh", mesh=None),
            "From a file…": self._choose_mesh,
        }
        self.mesh = menu_button("", meshes)
        self.export = button("Export…", self._export, "Save this table")
        self.table = ParticipantTable(session, self.notice)
        self.covariates = CovariatesButton(session, self.table, self.notice)
        self.table.itemSelectionChanged.connect(self._show_details)
        self.details = named(QPlainTextEdit(readOnly=True), "Details")
        self.join = button("Join the ids that differ only in spelling", self._join)
        self.match = button("Match the ids…", self._match, "Say which item each trial is")
        self.relink = button(
            "Relink…", partial(relink, self, session), "Choose the folder that the files are in now"
        )
        self.grid = self.exportable(MatchGrid())
        self.grid.cell_picked.connect(self._pick)
        self.views = QTabWidget(documentMode=True)
        self.views.addTab(self.table, "Participants")
        self.views.addTab(self.grid, "Participants × items")
        self.listeners = RowTable(LISTENER_COLUMNS)
        self.listeners.chosen.connect(self._pick_listener)
        self.views.addTab(self.listeners, "Story")
        self.predictors = PredictorsView(self)
        self.views.addTab(self.predictors, "Predictors")
        self.views.currentChanged.connect(lambda _: self.outdate())
        self.outlook = label(wrap=True)
        self._cost = Request[RunCost](self, "Estimating the run")
        buttons = (self.add_folder, self.add_files, self.story, self.word_times)
        self.see = button("See the ERPs", self.visit("Waveforms"), "Grand averages and maps")
        self.ask = button(
            "Response functions", self.visit("Response function"), "Test a predictor of the story"
        )
        self.body.addLayout(
            row(
                *buttons,
                self.options,
                self.remove,
                self.covariates,
                None,
                self.mesh,
                self.export,
                self.see,
                self.ask,
            )
        )
        self.own_erp, sides = OwnErp(session), QSplitter(childrenCollapsible=False)
        sides.addWidget(self.views)
        sides.addWidget(self.own_erp)
        sides.setSizes([6500, 3500])
        self.body.addWidget(sides, 1)
        self.details.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 10)
        self.body.addWidget(self.details)
        remedies = (self.match, self.join, self.relink)
        self.body.addLayout(row(self.outlook, *remedies))
        self.follow(session.standing_changed)

    def refresh(self) -> None:
        self._enrolments = self.session.standing.enrolments if self.session.standing else []
        mesh = self.session.study.mesh
        self.mesh.setText(f"Mesh: {'from a file' if mesh else 'fsaverage'}")
        self.mesh.setToolTip(
            tooltip(str(mesh or "The surface or source space that the sources lie on"))
        )
        self.table.show_people(self._enrolments)
        self.covariates.setEnabled(bool(self._enrolments))
        on_predictors = self.views.currentWidget() is self.predictors
        self.details.setVisible(not on_predictors)
        self.see.setEnabled(bool(self._enrolments))
        self.own_erp.setVisible(bool(self._enrolments) and self.views.currentWidget() is self.table)
        if on_predictors:
            self.predictors.refresh()
        self.export.setEnabled(bool(self._enrolments))
        self.join.setVisible(any(map(_has_unjoined_lookalikes, self._enrolments)))
        self.match.setVisible(any(map(_hardly_matches, self._enrolments)))
        self.relink.setVisible(
            any(e.problem and missing_parts(e.recording) for e in self._enrolments)
        )
        people = [each.participant for each in self._enrolments]
        self.mesh.setVisible(not any(each and each.space.from_recordings for each in people))
        standing = self.session.standing
        listed = any(each is None or each.match.has_stimuli for each in people)
        heard = listener_rows(self._enrolments)
        listed = listed and len(heard) < len(people)
        self.ask.setVisible(bool(heard))
        # Of the study itself: its tab is turned to before the new recordings have been read.
        has_story = any(each.story for each in self.session.study.recordings)
        for view, shown in ((self.grid, listed), (self.listeners, has_story)):
            if not shown and self.views.currentWidget() is view:  # Qt would turn to the next tab
                self.views.setCurrentWidget(self.table)
            self.views.setTabVisible(self.views.indexOf(view), shown)
        self.listeners.show_rows(len(heard), heard.__getitem__)
        self.grid.show_matches(
            [each.recording.title for each in self._enrolments],
            [item.id for _, item in standing.study.items.chosen()] if standing else [],
            [each.match if each else None for each in people],
        )
        self._show_outlook()
        self._show_details()

    def _show_outlook(self) -> None:
        standing, threads = self.session.standing, self.session.threads
        trials = (each for each in self._enrolments if not each.recording.story)
        usable = (each for each in trials if not (rsa_problem(each) or each.left_out))
        # The estimate is of a searchlight, which a single channel cannot have.
        ready = [e.participant for e in usable if e.participant and len(e.participant.vertices) > 1]
        if not (standing and ready):
            self.outlook.setText("")
            return
        study = standing.study
        if cost := self._cost.get(
            (study, len(ready), threads), lambda _: run_cost(study, ready, threads)
        ):
            text = cost.describe(threads)
            if advice := ready[0].space.radius_advice(searchlight_of(standing).patch_mm):
                text += f" {advice}"
            if not any(status.record for status in standing.status.values()):
                text += " The very first run on a computer takes up to a minute more, to compile."
            self.outlook.setText(text)

    def choose_folder(self) -> None:
        if folder := dialogs.open_folder(self, "A participant's folder, or a folder of them"):
            self.add_paths([folder])

    def choose_files(self) -> None:
        if paths := dialogs.open_files(self, "Recordings", RECORDING_FILES):
            self.add_paths(paths)

    def add_word_times(self) -> None:
        WordTimesDialog(self, self.session).open()

    def add_story(self) -> None:
        StoryDialog(self, self.session, RECORDING_FILES, self.add_paths).open()

    def add_paths(self, chosen: Sequence[Path], parts: Sequence[str] = ()) -> None:
        """Recordings, and folders that are searched for them; of a story, if it has `parts`."""
        study = self.session.study
        if not parts and is_only_a_story(study):
            parts = likely_parts(study)
        roles = dict.fromkeys([*study.items.role_names, *STANDARD_ROLES])

        def work(progress: Progress) -> tuple[Draft, list[str], bool]:
            paths: list[Path] = []
            for each in chosen:
                if not (found := find_participants(each, progress) if each.is_dir() else [each]):
                    raise InputError(f"{each} holds no recordings. {WHAT_TO_ADD}")
                paths += found
            if parts:
                files = new_listeners(paths, study.recordings, parts)
                if first := next((each for each in study.recordings if each.story), None):
                    files = [following(first.changed(runs=()), file) for file in files]
            else:
                files = new_recordings(paths, study.recordings, roles)
            draft = Draft(tuple(files), study.mesh)
            return draft, [family(f.path) for f in files], not parts and _needs_no_choices(draft)

        def take(found: tuple[Draft, list[str], bool]) -> None:
            draft, families, plain = found
            if plain:  # Options offers the guide all the same
                recordings = (*self.session.study.recordings, *draft.files)
                self.session.edit("Add recordings", recordings=recordings)
            else:
                self._guide(draft, families, "Add recordings", parts)

        self.notice.say("")
        self.session.panel_wanted.emit("Recordings")
        self.session.jobs.start("Looking at the recordings", work, take, self.notice.fail)

    def _edit(self) -> None:
        if len({bool(each.recording.story) for each in self.table.selected()}) > 1:
            self.notice.say("Select either a story's recordings or the others.", "warning")
        elif self.table.selected() or read_alike(self.session.study.recordings):
            self.notice.say("")
            self._change(self.table.selected() or self._enrolments)
        else:
            self.notice.say(_UNLIKE, "warning")

    def _match(self) -> None:
        guide = self._change([each for each in self._enrolments if _hardly_matches(each)])
        guide.skip_to(guide.trials)

    def _change(self, which: Sequence[Enrolment]) -> Guide:
        study, paths = self.session.study, {each.recording.path for each in which}
        # All epochs that are cut from one file change together.
        draft = Draft.of([each for each in study.recordings if each.path in paths], study.mesh)
        families = [family(file.path) for file in draft.files]
        parts = likely_parts(study) if draft.example.story else ()
        return self._guide(draft, families, "Change recordings", parts)

    def _guide(
        self, draft: Draft, families: Sequence[str], text: str, parts: Sequence[str]
    ) -> Guide:
        guide = Guide(self, self.session, draft, families, parts)

        def accept() -> None:
            # In their old rows, or the selection would pass to someone else.
            study = self.session.study
            rows = {_place(r): at for at, r in enumerate(study.recordings)}
            everyone = (*guide.others(), *guide.review.recordings)
            recordings = sorted(everyone, key=lambda r: rows.get(_place(r), len(rows)))
            rebuilt = guide.review.sentences
            items = rebuilt.added_to(study.items) if rebuilt else study.items
            self.session.edit(text, recordings=recordings, mesh=guide.draft.mesh, items=items)
            if parts:
                self.views.setCurrentWidget(self.listeners)
            if table := guide.review.items:
                self.session.table_offered.emit(table)

        guide.accepted.connect(accept)
        guide.open()
        return guide

    def _pick(self, place: int, column: int) -> None:
        self.table.selectRow(place)
        self.session.selection.item.set(self.grid.items_shown[column])

    def _pick_listener(self, number: int) -> None:
        rows = [at for at, each in enumerate(self._enrolments) if each.recording.story]
        self.table.selectRow(rows[number])

    def _show_details(self) -> None:
        selected = self.table.selected()
        self.own_erp.show_epoch(selected[0].recording.epoch if selected else None)
        self.remove.setEnabled(bool(selected))
        self.options.setEnabled(bool(self._enrolments))
        shown, standing = selected or self._enrolments, self.session.standing
        self.details.setPlainText(details_text(shown, bool(selected), standing))

    def _join(self) -> None:
        alike = {each.recording for each in self._enrolments if _has_unjoined_lookalikes(each)}
        present = self.session.study.recordings
        recordings = (each.changed(loose_ids=True) if each in alike else each for each in present)
        self.session.edit("Join ids", recordings=tuple(recordings))

    def _remove(self) -> None:
        gone = {each.recording for each in self.table.selected()}
        kept = tuple(each for each in self.session.study.recordings if each not in gone)
        self.table.clearSelection()
        forgotten = only_of(self.session.study, {each.participant for each in kept})
        self.session.edit("Remove recordings", recordings=kept, **forgotten)

    def _choose_mesh(self) -> None:
        if path := dialogs.open_file(self, MESH_TITLE, MESH_FILES):
            self.notice.say("")
            self.session.jobs.start(
                "Reading the mesh",
                lambda _: load_mesh(path),
                lambda _: self.session.edit("Change mesh", mesh=path),
                self.notice.fail,
            )

    def _export(self) -> None:
        if self.views.currentWidget() is self.predictors:
            self.predictors.export(self.notice)
            return
        if self.views.currentWidget() is self.listeners:
            heard = listener_rows(self._enrolments)
            export_table(self.session.jobs, self.notice, "listeners", LISTENER_COLUMNS, heard)
            return
        columns, rows = participants_table(self.session.study, self._enrolments)
        export_table(self.session.jobs, self.notice, "participants", columns, rows)


def _place(recording: Recording) -> object:
    return recording.path, recording.table_participant, recording.epoch


def _needs_no_choices(draft: Draft) -> bool:
    """Source estimates on the study's mesh, one folder to a recording, say all that is needed."""
    files = draft.files
    if len(joined(files)) < len(files) or {*map(kind_of, files)} - {"estimates", "simulation"}:
        return False
    try:
        signals = Run(draft.example).signals
        check_in_space(draft.example, signals, load_mesh(draft.mesh))
    except InputError:  # such as an individual brain, which the guide can morph
        return False
    return True


def _hardly_matches(each: Enrolment) -> bool:
    if asks_for_ids(each.problem):
        return True
    return bool(each.participant and each.participant.hardly_matches)


def _has_unjoined_lookalikes(each: Enrolment) -> bool:
    person = each.participant
    return bool(person and person.match.lookalikes and not person.match.loose)
