"""Which measures meet the brain, and with what settings."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from syntrace.analysis.brain.item_cost import ItemCost
from syntrace.analysis.brain.sources.layout import SensorLayout
from syntrace.analysis.steps.group import ONE_PARTICIPANT
from syntrace.analysis.steps.item_test import ITEM_TEST, too_few_shuffles
from syntrace.analysis.study.brain_state import EffectKey
from syntrace.analysis.study.run_cost import cost_of_item_test
from syntrace.analysis.study.survey import Survey
from syntrace.analysis.wording import counted
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.common.measure_dialog import show_measures
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, button, heading, label, scrolling, tooltip

_TEST, _CONTROL, _ITEMS = 1, 2, 3


class AnalysisPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed: list[tuple[str, list[str]]] = []
        self.measures = QTreeWidget()
        self.measures.setAccessibleName("Measures")
        self.measures.setItemsExpandable(False)
        self.measures.setRootIsDecorated(False)
        self.measures.setMinimumHeight(110)
        self.measures.setHeaderLabels(["Measure", "Test", "Control", "Item test"])
        self.measures.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.measures.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.measures.headerItem().setToolTip(_CONTROL, "Partial this measure out of every fit")
        self.measures.headerItem().setToolTip(_ITEMS, "Also test against shuffles of the items")
        header = self.measures.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.measures.itemChanged.connect(self._tick)
        self.searchlight = SettingsForm(session.study.searchlight)
        self.searchlight.edited.connect(lambda s, name: session.edit(name, searchlight=s))
        self.group = SettingsForm(session.study.group)
        self.group.edited.connect(lambda s, name: session.edit(name, group=s))
        self.item_test = SettingsForm(session.study.item_test)
        self.item_test.edited.connect(lambda s, name: session.edit(name, item_test=s))
        self.threshold, self.period, self.spacing = label(wrap=True), label(wrap=True), Notice()
        self.period.hide()
        self.searchlight.more.toggled.connect(self.period.setVisible)
        inner = QWidget()
        column = QVBoxLayout(inner)
        column.setContentsMargins(0, 0, 2, 0)
        column.addWidget(self.measures, 1)
        self.more = button("Model measures and controls…", lambda: show_measures(self))
        column.addWidget(self.more)
        for part in (
            *(heading("Searchlight"), self.searchlight, self.period, self.spacing),
            *(heading("Group test"), self.group, self.threshold),
            *(heading("Item test"), self.item_test),
        ):
            column.addWidget(part)
        self.outlook = Notice()
        self.run = button("Run", session.run, "Compute what is missing or stale")
        self.body.addWidget(scrolling(inner), 1)
        self.body.addWidget(self.outlook)
        self.body.addWidget(self.run)
        self.setMinimumWidth(270)
        self.searchlight.follow(session.changed, lambda: session.study.searchlight)
        self.group.follow(session.changed, lambda: session.study.group)
        self.item_test.follow(session.changed, lambda: session.study.item_test)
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
        people = max(Counter(each.epoch for each in study.recordings).values(), default=0)
        self.threshold.setText(
            f"With {people} participants the threshold is t > {study.group.threshold(people):.2f}."
            if people > 1
            else ONE_PARTICIPANT * people
        )
        self._describe_recordings()
        self._show_outlook()

    def _describe_recordings(self) -> None:
        """What the searchlight's settings mean for them."""
        survey, radius = self.session.survey, self.session.study.searchlight.radius_mm
        people = [each.participant for each in survey.roster if each.participant] if survey else []
        text = "The period is in ms from the epoch's zero, such as its word's onset."
        if people:
            start, end = (getattr(people[0].contents, at) for at in ("start_ms", "end_ms"))
            text += f" {people[0].name} runs from {start:g} to {end:g} ms."
        self.period.setText(text)
        mesh, advice = people[0].mesh if people else None, ""
        if isinstance(mesh, SensorLayout) and radius < mesh.spacing_mm:
            advice = (
                f"Sensors lie about {mesh.spacing_mm:.0f} mm apart, so with this radius most "
                "patches hold only one."
            )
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
                entry.addChildren(
                    [QTreeWidgetItem([f"{epoch or 'Unnamed'} epoch"]) for epoch in own]
                )
            tree.expandAll()
            tree.verticalScrollBar().setValue(scrolled)
        effects = set(study.effects)
        for entry in _children(tree.invisibleRootItem()):
            _show_tick(entry, _TEST, entry.text(0) in study.tested)
            _show_tick(entry, _CONTROL, entry.text(0) in study.controls)
            for each in (entry, *_children(entry)):
                tested = effects.intersection(self._effects_of(each))
                _show_tick(each, _ITEMS, tested <= {*study.item_tested} if tested else None)
                if each is not entry:
                    _show_tick(each, _TEST, bool(tested))
        tree.blockSignals(False)

    def _effects_of(self, entry: QTreeWidgetItem) -> list[EffectKey]:
        epochs = self.session.study.epochs
        if parent := entry.parent():
            return [EffectKey(parent.text(0), epochs[parent.indexOfChild(entry)])]
        return [EffectKey(entry.text(0), epoch) for epoch in epochs]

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
            self.outlook.say(self._expected(survey) if survey and waiting else "")

    def _expected(self, survey: Survey) -> str:
        text = f"{counted(len(survey.to_run), 'result')} to compute."
        shuffled = [task for task in survey.to_run if task.step is ITEM_TEST]
        if costs := [cost_of_item_test(survey.study, survey.roster, t.epoch) for t in shuffled]:
            serial, parallel, memory = zip(*costs, strict=True)
            cost = ItemCost(sum(serial), sum(parallel), max(memory)).describe(self.session.threads)
            text += f" {counted(len(costs), 'item test')} will take {cost}."
            study = survey.study
            if warning := too_few_shuffles(study.item_test.shuffles, study.group.cluster_p):
                text += f" {warning}"
        return text

    def _tick(self, entry: QTreeWidgetItem, column: int) -> None:
        study, name = self.session.study, entry.text(0)
        ticked = entry.checkState(column) == Qt.CheckState.Checked
        if column == _ITEMS or entry.parent():
            field, own = "item_tested" if column == _ITEMS else "skipped", self._effects_of(entry)
            rest = [effect for effect in getattr(study, field) if effect not in own]
            added = ticked == (column == _ITEMS)
            self.session.edit("Choose tests", **{field: (*rest, *own * added)})
            return
        tested, controls = (
            (*(other for other in chosen if other != name), *[name] * (ticked and column == own))
            for own, chosen in ((_TEST, study.tested), (_CONTROL, study.controls))
        )
        self.session.edit("Choose measures", tested=tested, controls=controls)


def _children(entry: QTreeWidgetItem) -> list[QTreeWidgetItem]:
    return list(filter(None, map(entry.child, range(entry.childCount()))))


def _show_tick(entry: QTreeWidgetItem, column: int, ticked: bool | None) -> None:
    """With None, no box at all."""
    state = None if ticked is None else Qt.CheckState(2 * ticked)
    entry.setData(column, Qt.ItemDataRole.CheckStateRole, state)
