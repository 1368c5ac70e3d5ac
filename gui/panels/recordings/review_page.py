"""Step 5: the choices applied to everyone, with the files that each participant still lacks."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QInputDialog, QTableWidgetSelectionRange

from syntrace.analysis.analyses.stories.overview import LISTENER_COLUMNS, listener_rows
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.draft import OWN_FIELDS
from syntrace.analysis.recordings.finding import has_events, lacking
from syntrace.analysis.recordings.pairing import items_of
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.recording import COMPANIONS, Recording
from syntrace.analysis.recordings.stages.morphing import freesurfer_subjects
from syntrace.analysis.recordings.stores.trial_table import is_table
from syntrace.analysis.recordings.trial_tables import Sentences, rebuild_sentences
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study.enrolment import ENROLMENT_COLUMNS, Enrolment, enrol
from syntrace.gui import dialogs
from syntrace.gui.dialogs import TABLE_FILES
from syntrace.gui.panels.recordings.bad_channels import ask_bad_channels
from syntrace.gui.panels.recordings.controls import stack, tick_box
from syntrace.gui.panels.recordings.page import DraftDialog, Page
from syntrace.gui.panels.recordings.space_form import INVERSE_FILES, MORPH_FILES
from syntrace.gui.row_table import RowTable
from syntrace.gui.widgets import Notice, button, fill_table, read_only_table, row

_TITLES = {**COMPANIONS, "subject": "FreeSurfer subject"}
_FILTERS = {"inverse": INVERSE_FILES, "morph": MORPH_FILES}


@dataclass
class Look:
    files: list[Recording]
    enrolments: list[Enrolment]
    items: Table | None = None
    sentences: Sentences | None = None


class ReviewPage(Page[Look]):
    title = "Everyone"
    purpose = (
        "Everyone is read alike. Check what counts. If each has further files, those were found "
        "by their names; to choose others, select their rows first."
    )

    def __init__(self, guide: DraftDialog) -> None:
        super().__init__(guide)
        self.recordings: list[Recording] = []
        self.items: Table | None = None  # to offer to the Stimuli panel
        self.sentences: Sentences | None = None  # to add to the items as they are
        titles = (text[0].upper() + text[1:] for text in _TITLES.values())
        self.files = read_only_table(["Participant", "File", *titles, "Bad channels"])
        self.choosers = {
            name: button(f"Choose {text}…", partial(self._choose, name), "For the selected rows")
            for name, text in _TITLES.items()
        }
        self.mark_bad = button("Mark bad channels…", self._mark_bad, "In the selected rows")
        self.enrolments, self.faults = RowTable(ENROLMENT_COLUMNS), Notice()
        self.enrolments.selectionModel().selectionChanged.connect(self._select_their_files)
        self.make_items = tick_box(
            "Make the study's items from the trials' ids", lambda _: self.change()
        )
        self.make_items.setChecked(True)
        buttons = row(*self.choosers.values(), self.mark_bad, None)
        layout = stack(self, self.files, buttons, self.enrolments, self.faults, self.make_items)
        for table in (self.files, self.enrolments):
            layout.setStretchFactor(table, 1)

    def look(self) -> Callable[[Progress], Look]:
        draft, others, session = self.draft, self.guide.others(), self.guide.session
        study, folder = session.study, session.folder
        offered = has_events(draft.example.path) and not any(session.items.chosen())
        self.make_items.setVisible(offered)
        make_items = offered and self.make_items.isChecked()

        def work(progress: Progress) -> Look:
            assert folder
            files = draft.each_file()
            if any(lacking(draft.example, file) for file in files):
                return Look(files, [])
            recordings = draft.recordings(progress.part(0, 0))
            planned = study.edited(recordings=(*others, *recordings), mesh=draft.mesh)
            sentences = None
            if draft.makes_sentences and is_table(draft.example.path):
                sentences = rebuild_sentences(files, progress.part(0, 0))
                planned = planned.edited(items=sentences.added_to(study.items))
            table = _items(files, progress.part(0, 0.3)) if make_items else None
            if table:
                planned = planned.edited(items=ItemTable(tuple(map(Item, table.texts("id")))))
            enrolments = enrol(planned, folder.scans, progress.part(0.3 if make_items else 0, 1))
            return Look(files, enrolments[len(others) :], table, sentences)

        return work

    def show_look(self, look: Look) -> str:
        example, enrolments = self.draft.example, look.enrolments
        self.recordings, self.items = [each.recording for each in enrolments], look.items
        self.sentences = look.sentences
        if enrolments and self.make_items.isChecked() and not look.items:  # nothing to make them of
            self.make_items.hide()

        def named(file: Recording, name: str) -> str:
            value = getattr(file, name)
            lacks = "(choose one)" if getattr(example, name) else ""
            return getattr(value, "name", value) or lacks

        rows = [
            [f.title, f.path.name, *(named(f, n) for n in OWN_FIELDS), ", ".join(f.bad_channels)]
            for f in look.files
        ]
        fill_table(self.files, rows)
        offered = {name for name in OWN_FIELDS if getattr(example, name)}
        # Only some may lie on a brain of their own.
        if any(each.recording.morph or "morph" in each.problem for each in enrolments):
            offered.add("morph")
        for number, name in enumerate(OWN_FIELDS, 2):
            self.files.setColumnHidden(number, name not in offered)
            self.choosers[name].setVisible(name in offered)
        self.files.setColumnHidden(len(OWN_FIELDS) + 2, not example.holds_sensors)
        self.mark_bad.setVisible(example.holds_sensors)
        self.files.setVisible(example.holds_sensors or bool(offered))
        cells = listener_rows(enrolments) if example.story else [e.summary() for e in enrolments]
        self.enrolments.set_columns(LISTENER_COLUMNS if example.story else ENROLMENT_COLUMNS)
        self.enrolments.show_rows(
            len(enrolments),
            cells.__getitem__,
            lambda n: enrolments[n].problem if enrolments[n].at_fault else "",
        )
        self.faults.say(_warnings(look), "warning")
        for name, text in COMPANIONS.items():
            if people := [f.participant for f in look.files if name in lacking(example, f)]:
                return f"No {text} was found for {listed(people)}. Choose it, or untick the file."
        return ""

    def _select_their_files(self) -> None:
        """A fault shows in the lower table, so that is where people click before they mend it."""
        chosen = (self.recordings[number] for number in self.enrolments.selected_rows())
        paths = {run.path for recording in chosen for run in recording.all_runs}
        self.files.clearSelection()
        for number, file in enumerate(self.draft.files):
            if file.path in paths:
                span = QTableWidgetSelectionRange(number, 0, number, self.files.columnCount() - 1)
                self.files.setRangeSelected(span, True)

    def _selected(self) -> list[int]:
        return sorted({index.row() for index in self.files.selectedIndexes()})

    def _mark_bad(self) -> None:
        if rows := self._selected():
            files = self.draft.each_file()
            ask_bad_channels(self.guide, [files[number] for number in rows])
        else:
            self.guide.notice.say("Select the files in the upper table first.", "warning")

    def _choose(self, name: str) -> None:
        draft, rows = self.draft, self._selected()
        if not rows and name != "inverse":  # only a template's inverse can serve everyone
            self.guide.notice.say(f"Select the participant whose {_TITLES[name]} it is.", "warning")
            return
        value: object
        if name == "subject" and (folder := draft.example.subjects_dir):
            known = freesurfer_subjects(folder)
            text, agreed = QInputDialog.getItem(self, "Subject", _TITLES[name], known, 0, False)
            value = text if agreed else None
        else:
            value = dialogs.open_file(self, _TITLES[name], _FILTERS.get(name, TABLE_FILES))
        if value:
            paths = [draft.files[number].path for number in rows or range(len(draft.files))]
            self.change(own={**draft.own, **{(path, name): value for path in paths}})


def _items(files: list[Recording], progress: Progress) -> Table | None:
    pairings, id_columns = [], files[0].id_columns
    for file, _ in progress.each(files):
        with suppress(InputError):  # its enrolment says what is wrong with that file
            (pairing := Run(file).pairing).ids(id_columns)
            pairings.append(pairing)
    table = items_of(pairings, id_columns) if pairings else None
    # Ids alone give nothing to test, and the user's own table of items is still to come.
    return table if table and table.columns[1:] else None


def _warnings(look: Look) -> str:
    told = []
    if faults := [each for each in look.enrolments if each.at_fault]:
        told.append(
            f"{counted(len(faults), 'recording')} cannot be analysed yet. "
            f"{faults[0].recording.title}: {faults[0].problem}"
        )
    told += [each.note for each in look.enrolments if each.left_out][:3]
    people = [each.participant for each in look.enrolments if each.participant]
    warned: dict[str, list[str]] = {}
    for person in (person for person in people if person.contents.warnings):
        warned.setdefault(person.contents.warnings[0], []).append(person.recording.title)
    told += [f"{listed(titles, 3)}: {warning}" for warning, titles in warned.items()][:2]
    logs = Counter(log for _, log in {(file.participant, file.log) for file in look.files} if log)
    if shared := sorted(log.name for log, people in logs.items() if people > 1):
        told.append(
            f"Several participants share {listed(shared)}, which is right only if they heard the "
            "items in the same order."
        )
    return " ".join(told)
