"""Which measures meet the brain, and with what settings."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from syntrace.analysis.analyses.rsa.cohorts import searchlight_of
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.group_settings import BOTH_TESTS, ONE_PARTICIPANT
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.stats.verdict import t_threshold
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.task import count_results
from syntrace.gui.panels.brain.base import NO_MEASURE, BrainPanel
from syntrace.gui.panels.brain.names import NameCells
from syntrace.gui.panels.common.measure_dialog import show_measures
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, button, heading, label, scrolling, tooltip

_TEST, _CONTROL = 1, 2
_MOST_ROWS = 10  # so that the settings below begin in view


class AnalysisPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed: list[tuple[str, list[str]]] = []
        self.measures = QTreeWidget()
        self.measures.setAccessibleName("Measures")
        self.measures.setItemsExpandable(False)
        self.measures.setRootIsDecorated(False)
        self.measures.setHeaderLabels(["Measure", "Test", "Control"])
        self.measures.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.measures.setItemDelegateForColumn(0, NameCells(self.measures))
        self.measures.headerItem().setToolTip(_CONTROL, "Partial this measure out of every fit")
        header = self.measures.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.measures.itemChanged.connect(self._tick)
        self.searchlight = self.settings_form("searchlight")
        self.group = self.settings_form("group")
        self.item_test = self.settings_form("item_test")
        self.threshold, self.period, self.spacing = label(wrap=True), label(wrap=True), Notice()
        self.sets = label(BOTH_TESTS, wrap=True)
        self.period.hide()
        self.searchlight.more.toggled.connect(self.period.setVisible)
        inner = QWidget()
        column = QVBoxLayout(inner)
        column.setContentsMargins(0, 0, 2, 0)
        column.addWidget(self.measures)
        self.more = button("Model measures and controls…", lambda: show_measures(self))
        column.addWidget(self.more)
        for part in (
            *(heading("Searchlight"), self.searchlight, self.period, self.spacing),
            *(heading("Test over participants"), self.group, self.threshold),
            *(heading("Test over items"), self.item_test, self.sets),
        ):
            column.addWidget(part)
        column.addStretch()
        self.outlook = Notice()
        self.run = button("Run", session.run, "Compute what is missing or stale")
        self.body.addWidget(scrolling(inner), 1)
        self.add_parts(self.outlook, self.run)
        self.setMinimumWidth(270)
        self.follow(session.changed, session.standing_changed)

    def refresh(self) -> None:
        study = self.session.study
        names = list(dict.fromkeys([*self.session.brain_measures, *study.tested, *study.controls]))
        if not names:
            self.show_empty(NO_MEASURE, "Make a BERT measure", self.visit("Measures"))
            return
        self.show_body()
        self._show_measures(names)
        standing = self.session.standing
        counting = [e.recording for e in standing.enrolments if not e.left_out] if standing else []
        people = max(Counter(each.epoch for each in counting).values(), default=0)
        if people > 1:
            t = t_threshold(study.group.vertex_p, people)
            self.threshold.setText(f"With {people} participants the threshold is t > {t:.2f}.")
        else:
            self.threshold.setText(ONE_PARTICIPANT if people else "")
        self._describe_recordings()
        self._show_outlook()

    def _describe_recordings(self) -> None:
        """What the searchlight's settings mean for them."""
        standing, radius = self.session.standing, self.session.study.searchlight.radius_mm
        enrolments = standing.enrolments if standing else []
        people = [each.participant for each in enrolments if each.participant]
        text = "The period is in ms from the epoch's zero, such as its word's onset."
        if people:
            start, end = (getattr(people[0].contents, at) for at in ("start_ms", "end_ms"))
            text += f" {people[0].name} runs from {start:g} to {end:g} ms."
        self.period.setText(text)
        space, advice = people[0].space if people else None, ""
        if standing and space and radius is None:
            self.spacing.say(
                f"For these recordings the radius is {searchlight_of(standing).patch_mm:g} mm."
            )
            return
        if space and radius is not None and (advice := space.radius_advice(radius)):
            advice += " With this one most patches hold only one; leave it blank to follow them."
        self.spacing.say(advice, "warning")

    def _show_measures(self, names: list[str]) -> None:
        """A tested measure has a row for each epoch, if there are several."""
        study, tree = self.session.study, self.measures
        epochs = study.epochs if len(study.epochs) > 1 else []
        wanted = [(name, epochs if name in study.tested else []) for name in names]
        tree.blockSignals(True)
        if wanted != self._listed:
            self._listed, scrolled = wanted, tree.verticalScrollBar().value()
            tree.clear()
            for name, own in wanted:
                entry = QTreeWidgetItem(tree, [name])
                entry.setToolTip(0, tooltip(name))
                for epoch in own:
                    QTreeWidgetItem(entry, [f"{epoch or 'Unnamed'} epoch"])
            tree.expandAll()
            rows = min(sum(1 + len(own) for _, own in wanted), _MOST_ROWS)
            frame = tree.header().sizeHint().height() + 2 * tree.frameWidth()
            tree.setFixedHeight(frame + (rows + 1) * tree.sizeHintForRow(0))
            tree.verticalScrollBar().setValue(scrolled)
        effects = set(study.effects)
        for entry in _children(tree.invisibleRootItem()):
            _show_tick(entry, _TEST, entry.text(0) in study.tested)
            _show_tick(entry, _CONTROL, entry.text(0) in study.controls)
            for each in _children(entry):
                _show_tick(each, _TEST, self._effect_of(each, entry) in effects)
        tree.blockSignals(False)

    def _effect_of(self, entry: QTreeWidgetItem, parent: QTreeWidgetItem) -> EffectKey:
        return EffectKey(parent.text(0), self.session.study.epochs[parent.indexOfChild(entry)])

    def _show_outlook(self) -> None:
        session, standing = self.session, self.session.standing
        waiting = standing.to_run if standing else []
        self.run.setEnabled(bool(waiting) and session.run_job is None)
        self.run.setText("Running…" if session.run_job else "Run")
        failed = [session.failures.get(task.key) for task in waiting]
        if not session.study.recordings:
            self.outlook.say("Add participants in the Recordings workspace.")
        elif not session.study.tested:
            self.outlook.say("Tick a measure to test.")
        elif standing and (problems := [*standing.problems, *filter(None, failed)]):
            self.outlook.fail(problems[0])
        else:
            self.outlook.say(self._expected(standing) if standing and waiting else "")

    def _expected(self, standing: StudyStatus) -> str:
        due = count_results(standing.to_run)
        stale = count_results(t for t, own in standing.status.items() if own.state == "stale")
        among = f", {stale} of them stale" if 0 < stale < due else ""
        text = f"{counted(due, 'result')} to compute{among}."
        shuffles, level = standing.study.item_test.shuffles, standing.study.group.cluster_p
        if shuffles * level <= 1:
            text += f" With {shuffles:,} shuffles no cluster can reach p < {level:g}; ask for more."
        return text

    def _tick(self, entry: QTreeWidgetItem, column: int) -> None:
        study, name = self.session.study, entry.text(0)
        ticked = entry.checkState(column) == Qt.CheckState.Checked
        if parent := entry.parent():
            own = self._effect_of(entry, parent)
            rest = [effect for effect in study.skipped if effect != own]
            self.session.edit("Choose tests", skipped=rest if ticked else [*rest, own])
            return
        tested = [other for other in study.tested if other != name]
        controls = [other for other in study.controls if other != name]
        if ticked:
            (tested if column == _TEST else controls).append(name)
        self.session.edit("Choose measures", tested=tested, controls=controls)


def _children(entry: QTreeWidgetItem) -> list[QTreeWidgetItem]:
    return list(filter(None, map(entry.child, range(entry.childCount()))))


def _show_tick(entry: QTreeWidgetItem, column: int, ticked: bool) -> None:
    entry.setCheckState(column, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
