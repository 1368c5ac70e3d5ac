"""The Lists panel: counterbalanced lists, each trial by trial, and their export."""

from syntrace.analysis.analyses.lists.making import COLUMNS, Lists, make_lists
from syntrace.analysis.analyses.lists.psychopy import write_lists
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.study.address import Address
from syntrace.gui import dialogs
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.stimuli.design_choice import DesignChoice
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, button, column, combo, fill, label, row, scrolling

_NEED = (
    "Each counterbalanced list has one version of each set, and all the fillers. Add items with "
    "sets and conditions on the sheet."
)
_FORM_WIDTH = 290


class ListsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.design = DesignChoice(session, lambda: session.study.lists.factors, self._choose)
        self.form = SettingsForm(session.study.lists)
        self.form.edited.connect(lambda settings, title: session.edit(title, lists=settings))
        self.form.follow(session.changed, lambda: session.study.lists)
        self.summary, self.notes = label(wrap=True), Notice()
        self.which = combo(8)
        self.trials = RowTable(("Trial", "Id", "Condition", "Sentence"))
        self.trials.chosen.connect(self._select)
        self.counts = RowTable(("Condition", "Trials"))
        self.for_psychopy = button(
            "Export for PsychoPy…", self._export_files, "A conditions file for each list."
        )
        self.export = button("Export table…", self._export_table, "All the lists in one table.")
        self.script = self.script_button(lambda: Address("lists"))
        self._making = Request[Lists](self, "Making the lists")
        self.lists: Lists | None = None

        left = column(scrolling(column(self.form, None)), self.counts)
        left.setFixedWidth(_FORM_WIDTH)
        right = column(row("Show", self.which, self.summary), self.notes, self.trials)
        self.body.addLayout(row(self.design, None, self.script, self.export, self.for_psychopy))
        self.body.addLayout(row(left, right), 1)
        self.follow(session.changed, self.which.activated)

    def refresh(self) -> None:
        study = self.session.study
        if not study.items.items:
            self.show_empty(_NEED, "Go to the sheet", self.visit("Stimuli"))
            return
        self.show_body()
        self.design.refresh()
        key = (study.items, study.lists, study.fillers, study.propose_sets)
        lists = self.lists = self._making.get(key, lambda progress: make_lists(study, progress))
        for widget in (self.for_psychopy, self.export, self.script, self.which):
            widget.setEnabled(lists is not None)
        self.summary.setText(lists.summary if lists else "")
        self.notes.say(" ".join(lists.notes) if lists else "", "warning")
        if lists:
            self._show(lists)
        else:
            for table in (self.trials, self.counts):
                table.show_rows(0, lambda _: ())

    def _show(self, lists: Lists) -> None:
        names = [f"List {number}" for number in range(1, len(lists.trials) + 1)]
        fill(self.which, names, self.which.currentText())
        at, conditions = self.which.currentIndex(), lists.design.conditions
        trials = [
            (str(number), item.id, conditions.get(item.id, "(filler)"), item.sentence)
            for number, item in enumerate(lists.trials[at], 1)
        ]
        counts = [(name, f"{own[at]:,}") for name, own in lists.counts.items()]
        counts.append(("(fillers)", f"{len(lists.design.fillers):,}"))
        self.trials.show_rows(len(trials), trials.__getitem__)
        self.counts.show_rows(len(counts), counts.__getitem__)

    def _choose(self, factors: tuple[str, ...]) -> None:
        settings = self.session.study.lists.model_copy(update={"factors": factors})
        self.session.edit("Choose conditions", lists=settings)

    def _select(self, trial: int) -> None:
        if self.lists:
            self.session.selection.item.set(self.lists.trials[self.which.currentIndex()][trial].id)

    def _export_files(self) -> None:
        lists, table = self.lists, self.session.items
        if not (lists and (folder := dialogs.open_folder(self, "Where the folder of lists goes"))):
            return

        def done(notes: list[str]) -> None:
            self.session.edit("Export lists", exported_lists=lists.digest)
            self.notice.say(" ".join(notes), "warning" if notes[1:] else "info")

        self.session.jobs.start(
            "Writing the lists",
            lambda progress: write_lists(lists, table, folder, progress),
            done,
            self.notice.fail,
        )

    def _export_table(self) -> None:
        if lists := self.lists:
            jobs = self.session.jobs
            if export(
                jobs,
                self.notice,
                "lists",
                TABLES,
                lambda to, _: write_table(to, COLUMNS, lists.rows),
            ):
                self.session.edit("Export lists", exported_lists=lists.digest)
