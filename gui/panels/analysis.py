"""Which measures meet the brain, and with what settings."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from syntrace.analysis.steps.group import ONE_PARTICIPANT
from syntrace.analysis.wording import counted
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, button, heading, label, scrolling, tooltip

_TEST, _CONTROL = 1, 2


class AnalysisPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.measures = QTreeWidget()
        self.measures.setRootIsDecorated(False)
        self.measures.setMinimumHeight(110)
        self.measures.setHeaderLabels(["Measure", "Test", "Control"])
        self.measures.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.measures.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.measures.headerItem().setToolTip(_CONTROL, "Partial this measure out of every fit")
        header = self.measures.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.measures.itemChanged.connect(self._tick)
        self.searchlight = SettingsForm(session.study.searchlight)
        self.searchlight.edited.connect(lambda s, name: session.edit(name, searchlight=s))
        self.group = SettingsForm(session.study.group)
        self.group.edited.connect(lambda s, name: session.edit(name, group=s))
        self.threshold = label(wrap=True)
        inner = QWidget()
        column = QVBoxLayout(inner)
        column.setContentsMargins(0, 0, 2, 0)
        column.addWidget(self.measures, 1)
        for part in (heading("Searchlight"), self.searchlight, heading("Group test"), self.group):
            column.addWidget(part)
        column.addWidget(self.threshold)
        self.outlook = Notice()
        self.run = button("Run", session.run, "Compute what is missing or stale")
        self.body.addWidget(scrolling(inner), 1)
        self.body.addWidget(self.outlook)
        self.body.addWidget(self.run)
        self.setMinimumWidth(270)
        self.searchlight.follow(session.changed, lambda: session.study.searchlight)
        self.group.follow(session.changed, lambda: session.study.group)
        self.follow(session.changed, session.surveyed)

    def refresh(self) -> None:
        study = self.session.study
        names = list(dict.fromkeys([*study.measure_names, *study.tested, *study.controls]))
        if not names:
            self.show_empty(
                "There is nothing to test yet. Any numeric column of the stimuli is a measure, "
                "and so are BERT's parse depths.",
                "Make a BERT measure",
                self.visit("Measures"),
            )
            return
        self.show_body()
        self._show_measures(names)
        people = len(study.recordings)
        self.threshold.setText(
            f"With {people} participants the threshold is t > {study.group.threshold(people):.2f}."
            if people > 1
            else ONE_PARTICIPANT * people
        )
        self._show_outlook()

    def _rows(self) -> list[QTreeWidgetItem]:
        root = self.measures.invisibleRootItem()
        return list(filter(None, map(root.child, range(root.childCount()))))

    def _show_measures(self, names: list[str]) -> None:
        study = self.session.study
        self.measures.blockSignals(True)
        if [entry.text(0) for entry in self._rows()] != names:
            self.measures.clear()
            for name in names:
                QTreeWidgetItem(self.measures, [name]).setToolTip(0, tooltip(name))
        for entry in self._rows():
            for column, chosen in ((_TEST, study.tested), (_CONTROL, study.controls)):
                ticked = entry.text(0) in chosen
                entry.setCheckState(column, Qt.CheckState(2 * ticked))
        self.measures.blockSignals(False)

    def _show_outlook(self) -> None:
        session, survey = self.session, self.session.survey
        waiting = len(survey.to_run) if survey else 0
        self.run.setEnabled(bool(waiting) and session.run_job is None)
        self.run.setText("Running…" if session.run_job else "Run")
        failed = [session.failures.get(task.key) for task in survey.to_run] if survey else []
        if not session.study.recordings:
            self.outlook.say("Add participants in the Recordings panel.")
        elif not session.study.tested:
            self.outlook.say("Tick a measure to test.")
        elif survey and (problems := [*survey.problems, *filter(None, failed)]):
            self.outlook.fail(problems[0])
        else:
            self.outlook.say(f"{counted(waiting, 'result')} to compute." if waiting else "")

    def _tick(self, entry: QTreeWidgetItem, column: int) -> None:
        study, name = self.session.study, entry.text(0)
        ticked = entry.checkState(column) == Qt.CheckState.Checked
        tested, controls = (
            (*(other for other in chosen if other != name), *[name] * (ticked and column == own))
            for own, chosen in ((_TEST, study.tested), (_CONTROL, study.controls))
        )
        self.session.edit("Choose measures", tested=tested, controls=controls)
