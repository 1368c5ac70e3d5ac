"""One window, reached from every workspace, that adds, lists and exports the word measures."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QListWidget, QPlainTextEdit

from syntrace.analysis.analyses.measures.state import AnyMeasure
from syntrace.analysis.analyses.measures.word_measure import WORD_MEASURE
from syntrace.analysis.analyses.measures.word_tasks import word_values
from syntrace.analysis.analyses.words.activity import ActivityColumn
from syntrace.analysis.analyses.words.steps import WORD_ACTIVITY
from syntrace.analysis.analyses.words.table import table_of
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.stimuli.regions import regions_of
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.status import Status
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.jobs import Job
from syntrace.gui.panels.common.measure_form import MeasureForm
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.tab_order import order_tabs
from syntrace.gui.widgets import button, column, heading, named, row, stack, tooltip

TITLE = "Test against the brain"
_Listed = AnyMeasure | ActivityColumn


class WordMeasuresPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.form, self.listed = MeasureForm(), named(QListWidget(), "In the study")
        self.about = named(QPlainTextEdit(readOnly=True), "About the measure")
        self.add = button("Add", self._add, "Compute it, and tick it in the Brain workspace")
        self.remove, self.export = button("Remove", self._remove), button("Export…", self._export)
        self.onward = button("Go to Brain", lambda: self._leave("Analysis"))
        self.standardise = QCheckBox("Standardise transformers' states")
        self.standardise.setToolTip(
            tooltip(
                "Each dimension gets mean 0 and SD 1 over the items, since a few large ones would "
                "otherwise decide the distances. It holds for all the study's measures and lesions."
            )
        )
        self.standardise.clicked.connect(
            lambda on: session.edit("Standardise states", standardise_states=on)
        )
        self.script = self.script_button(self._address)
        self._opening = Request[Network](self, "Opening the LSTM")
        self._network: Network | None = None
        self._job: Job | None = None
        self._newest = ""
        left = column(heading("New measure"), self.form, row(None, self.add), None)
        left.setFixedWidth(330)
        buttons = row(self.remove, self.export, self.script, None, self.onward)
        right = column(heading("In the study"), self.listed, self.about, self.standardise, buttons)
        self.body.addLayout(row(left, right))
        self.listed.currentRowChanged.connect(self._describe)
        self.follow(session.changed, session.standing_changed, session.jobs.ended)
        self.follow(self.form.kinds.currentIndexChanged)

    def offer_choices(self) -> None:
        layers, best = 1, 0
        with suppress(InputError):  # adding a BERT measure says what is wrong with the probes
            probes = self.session.study.bert_source.probes()
            layers, best = len(probes.maps), probes.card.best_layer
        self.form.offer(list(self.session.items.role_names), layers, best)
        self.form.offer_words(self.session.study.word_columns, regions_of(self.session.items))

    def refresh(self) -> None:
        study = self.session.study
        ready = any(item.sentence for item in study.items.items)
        if not (ready or study.word_measures):
            self.show_empty(
                "A measure is taken from the words of the sentences that the participants met. "
                "Add those sentences in the Stimuli workspace.",
                "Go to Stimuli",
                lambda: self._leave("Stimuli"),
            )
            return
        self.show_body()
        self.standardise.setChecked(study.standardise_states)
        self.offer_choices()
        if self.form.needs_network:
            source = study.lstm.source
            self._network = self._opening.get((source.model, source.vocabulary), source.network)
            ready &= self._network is not None
        busy = self._job in self.session.jobs.active
        self.add.setEnabled(ready and not busy)
        self.add.setText("Computing…" if busy else "Add")
        names = [measure.name for measure in (*study.word_measures, *study.word_activity)]
        chosen = names.index(self._newest) if self._newest in names else self.listed.currentRow()
        self._newest = ""
        if names != [self.listed.item(at).text() for at in range(self.listed.count())]:
            self.listed.clear()
            self.listed.addItems(names)
        self.listed.setCurrentRow(min(max(chosen, 0), len(names) - 1))
        self._describe()

    @property
    def _chosen(self) -> _Listed | None:
        entry, study = self.listed.currentItem(), self.session.study
        measures: list[_Listed] = [*study.word_measures, *study.word_activity]
        return next((each for each in measures if entry and each.name == entry.text()), None)

    def _status(self, measure: _Listed) -> Status | None:
        standing = self.session.standing
        step = WORD_ACTIVITY if isinstance(measure, ActivityColumn) else WORD_MEASURE
        tasks = standing.tasks(step.name, measure.name) if standing else []
        return standing.status[tasks[0]] if standing and tasks else None

    def _describe(self) -> None:
        measure, lines = self._chosen, []
        methods = measure.methods if measure else ""
        for widget in (self.remove, self.export, self.script):
            widget.setEnabled(measure is not None)
        if measure and (status := self._status(measure)):
            state = status.state.capitalize()
            lines.append(f"{state}: {status.reason}" if status.reason else state)
            if status.state == "current" and status.record:
                methods = status.record.methods
                notes = status.record.values["notes"]
                lines += map(str, notes) if isinstance(notes, list) else []
        text = "\n".join([*lines, "", methods]).strip() if measure else ""
        if text != self.about.toPlainText():  # or a running job would undo the scrolling
            self.about.setPlainText(text)

    def _add(self) -> None:
        session, control = self.session, self.form.control.isChecked()
        study, folder, threads = session.study, session.folder, session.threads
        assert folder
        try:
            wanted = self.form.measures(self._network)
        except InputError as error:
            self.notice.fail(str(error))
            return
        taken = {*study.measure_names, *study.word_columns}
        if all(each.name in taken for each in wanted):
            self.notice.say("The study has a measure of that name already.", "warning")
            return
        if isinstance(wanted[0], ActivityColumn):
            self._add_column(wanted[0])
            return
        new = [m for m in wanted if m.name not in taken and not isinstance(m, ActivityColumn)]

        def work(progress: Progress) -> tuple[list[AnyMeasure], str]:
            """Computed first, so that a measure that RSA could not use never joins the study."""
            made, faults = [], []
            for measure, part in progress.each(new):
                try:
                    word_values(study, measure, folder.results, threads, part)
                except InputError as error:
                    # One layer may be constant, but a fault that recurs would recur for all.
                    faults.append(str(error))
                    if faults.count(str(error)) > 1:
                        break
                else:
                    made.append(measure)
            if not made:
                raise InputError(faults[0])
            return made, " ".join(dict.fromkeys(faults))

        self.notice.say("")
        self._job = session.jobs.start(
            f"Computing {new[0].name}",
            work,
            lambda found: self._take(*found, control),
            self.notice.fail,
        )
        self.outdate()

    def _add_column(self, new: ActivityColumn) -> None:
        session, folder, threads = self.session, self.session.folder, self.session.threads
        grown = session.study.edited(word_activity=(*session.study.word_activity, new))
        assert folder

        def take(_: object) -> None:
            if new.name not in session.study.word_columns:
                self._newest = new.name
                session.edit("Add column", word_activity=(*session.study.word_activity, new))
                self.notice.flash("Added to the table of words. It is a predictor of word trials.")

        self.notice.say("")
        work = partial(table_of, grown, folder.results, [new.name], threads)
        self._job = session.jobs.start(f"Computing {new.name}", work, take, self.notice.fail)
        self.outdate()

    def _take(self, made: list[AnyMeasure], faults: str, control: bool) -> None:
        study = self.session.study
        new = [measure for measure in made if measure.name not in study.measure_names]
        names = [measure.name for measure in new]
        ticks = study.testing_of({measure.name: measure.role for measure in new})
        if control:
            tested = [name for name in study.tested if name not in names]
            ticks = {"tested": tested, "controls": [*dict.fromkeys([*study.controls, *names])]}
        measures, self._newest = (*study.word_measures, *new), made[0].name
        self.session.edit("Add measure", word_measures=measures, **ticks)
        if faults:
            self.notice.say(f"Added {len(new)}, but not all. {faults}", "warning")
        else:
            role, several = made[0].role, len(study.epochs) > 1
            own = f"the {role or 'unnamed'}"
            where = f" in {own if role in study.epochs else 'every'} epoch"
            usual = f"to be tested{where}" if several else "to be tested"
            ticked = "as a control of every fit" if control else usual
            self.notice.flash(f"Added, and ticked {ticked}. Press Run in the Brain workspace.")

    def _remove(self) -> None:
        study = self.session.study
        if isinstance(gone := self._chosen, ActivityColumn):
            kept = [each for each in study.word_activity if each != gone]
            changes = study.removal_of(gone.name)
            changes |= study.edited(**changes).with_word_columns(word_activity=kept)
            self.session.edit("Remove column", **changes)
        elif gone:
            self.session.edit("Remove measure", **study.removal_of(gone.name))

    def _address(self) -> Address | None:
        if isinstance(self._chosen, ActivityColumn):
            return Address("words", columns=[self._chosen.name])
        return Address(WORD_MEASURE.name, measure=self._chosen.name) if self._chosen else None

    def _export(self) -> None:
        study, folder, threads = self.session.study, self.session.folder, self.session.threads
        if not (folder and (measure := self._chosen)):
            return

        def write(path: Path, progress: Progress) -> None:
            if isinstance(measure, ActivityColumn):
                table = table_of(study, folder.results, [measure.name], threads, progress)
                write_table(path, table.header, table.rows())
                return
            found = word_values(study, measure, folder.results, threads, progress)
            ids = [item.id for item in study.items.analysed()]
            write_table(path, ["id", *found.columns], found.rows(ids))

        export(self.session.jobs, self.notice, measure.name, TABLES, write)

    def _leave(self, panel: str) -> None:
        self.window().hide()
        self.session.panel_wanted.emit(panel)


class MeasureDialog(QDialog):
    """Only hidden when it is closed, since a job that it started may still be running."""

    def __init__(self, opener: Panel) -> None:
        super().__init__(opener.topLevelWidget())
        self.setWindowTitle(TITLE)
        self.panel = WordMeasuresPanel(opener.session)
        self.panel.add.setDefault(True)
        stack(self, self.panel, row(None, button("Close", self.reject)))
        order_tabs(self)
        opener.session.opened.connect(self.hide)
        self.resize(820, 440)


def show_measures(opener: Panel, suggested: AnyMeasure | None = None) -> None:
    dialog = opener.topLevelWidget().findChild(MeasureDialog) or MeasureDialog(opener)
    dialog.panel.offer_choices()
    if suggested:
        dialog.panel.form.suggest(suggested)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
