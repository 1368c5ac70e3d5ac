"""Step 5: the choices applied to everyone, with the files that each participant still lacks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QInputDialog, QVBoxLayout

from syntrace.analysis.brain.recordings import COMPANIONS, Recording
from syntrace.analysis.brain.sources.draft import OWN_FIELDS
from syntrace.analysis.brain.sources.finding import lacking
from syntrace.analysis.brain.sources.morphing import freesurfer_subjects
from syntrace.analysis.progress import Progress
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study.roster import ROSTER_COLUMNS, Enrolment, enrol
from syntrace.analysis.tables import Table, column_key
from syntrace.analysis.wording import listed
from syntrace.gui import dialogs
from syntrace.gui.panels.recordings.page import TABLE_FILES, Page, tick_box
from syntrace.gui.panels.recordings.space_form import INVERSE_FILES, MORPH_FILES
from syntrace.gui.row_table import RowTable
from syntrace.gui.widgets import button, fill_table, read_only_table, row

if TYPE_CHECKING:
    from syntrace.gui.panels.recordings.guide import Guide

_TITLES = {**COMPANIONS, "subject": "FreeSurfer subject"}
_FILTERS = {"inverse": INVERSE_FILES, "morph": MORPH_FILES}


@dataclass
class Look:
    files: list[Recording]
    roster: list[Enrolment]


class ReviewPage(Page[Look]):
    title = "Everyone"
    purpose = (
        "Each participant's own files were looked for by analogy with those of {name}. To choose "
        "others, select their rows first."
    )

    def __init__(self, guide: "Guide") -> None:
        super().__init__(guide)
        self.recordings: list[Recording] = []
        self.files = read_only_table(
            ["Participant", "File", *(text[0].upper() + text[1:] for text in _TITLES.values())]
        )
        self.choosers = {
            name: button(
                f"Choose {text}…", partial(self._choose_own, name), "For the selected rows"
            )
            for name, text in _TITLES.items()
        }
        self.roster = RowTable(ROSTER_COLUMNS)
        self.make_items = tick_box(
            "Make the study's items from the example's trials",
            lambda _: guide.update_draft(self.draft),
        )
        self.make_items.setChecked(not any(guide.session.items.chosen()))
        self.make_items.setVisible(self.make_items.isChecked())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.files, 1)
        layout.addLayout(row(*self.choosers.values(), None))
        layout.addWidget(self.roster, 1)
        layout.addWidget(self.make_items)

    def items_table(self) -> Table | None:
        """A row per id, under the name "id" so that the import takes it for one."""
        pairing = self.guide.trials.pairing
        if not (pairing and self.make_items.isChecked()):
            return None
        source, id_column = pairing.source, self.draft.example.id_column
        names = [name for name in source.columns if name != id_column]
        rows: dict[str, list[str]] = {}
        for item, *cells in zip(pairing.ids(id_column), *map(source.texts, names), strict=True):
            # What differs between an item's trials, such as a response time, is no fact of it.
            known = rows.setdefault(item, cells)
            rows[item] = [new if new == old else "" for new, old in zip(cells, known, strict=True)]
        names = [f"trial {name}" if column_key(name) == "id" else name for name in names]
        filled = [[item, *cells] for item, cells in rows.items() if item]
        return Table(f"The trials of {self.draft.example.path.name}", ["id", *names], filled)

    def look(self) -> Callable[[Progress], Look]:
        draft, others, session = self.draft, self.guide.others(), self.guide.session
        study, folder = session.study, session.folder
        if table := self.items_table():
            study = study.edited(items=ItemTable(tuple(map(Item, table.texts("id")))))

        def work(progress: Progress) -> Look:
            assert folder
            files = draft.each_file()
            if any(lacking(draft.example, file) for file in files):
                return Look(files, [])
            planned = study.edited(recordings=(*others, *draft.recordings()), mesh=draft.mesh)
            return Look(files, enrol(planned, folder.scans, progress)[len(others) :])

        return work

    def show_look(self, look: Look) -> str:
        example, roster = self.draft.example, look.roster
        self.recordings = [each.recording for each in roster]

        def named(file: Recording, name: str) -> str:
            value = getattr(file, name)
            return getattr(value, "name", value) or "(choose one)"

        rows = [[f.title, f.path.name, *(named(f, n) for n in OWN_FIELDS)] for f in look.files]
        fill_table(self.files, rows)
        for number, name in enumerate(OWN_FIELDS, 2):
            self.files.setColumnHidden(number, not getattr(example, name))
            self.choosers[name].setVisible(bool(getattr(example, name)))
        self.files.setVisible(any(getattr(example, name) for name in OWN_FIELDS))
        self.roster.show_rows(
            len(roster), lambda n: roster[n].summary(), lambda n: roster[n].problem
        )
        for name, text in COMPANIONS.items():
            if people := [f.participant for f in look.files if name in lacking(example, f)]:
                return f"No {text} was found for {listed(people)}. Choose it, or untick the file."
        return ""

    def _choose_own(self, name: str) -> None:
        draft = self.draft
        rows = sorted({index.row() for index in self.files.selectedIndexes()})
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
            own = {**draft.own, **{(path, name): value for path in paths}}
            self.guide.update_draft(replace(draft, own=own))
