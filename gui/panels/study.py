"""The study's inputs and results, each current, stale (and why), running or failed."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.analysis import methods_of
from syntrace.analysis.study.moved_files import missing_files
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.task import Task
from syntrace.gui import dialogs
from syntrace.gui.icons import dot
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.result_rows import ResultRows
from syntrace.gui.relinking import offer_relinking
from syntrace.gui.session import Session
from syntrace.gui.tints import STATES
from syntrace.gui.views.chart import COPY_SCRIPT
from syntrace.gui.widgets import menu_text, named, tooltip

_LONGEST_REASON = 60
_RELINK = "Relink"  # in place of a panel to visit


class StudyPanel(Panel):
    visited = Signal()  # an entry was clicked, and the list has done its job

    def __init__(self, session: Session, listed: Sequence[ResultRows]) -> None:
        super().__init__(session)
        self._listed = listed
        self.entries = named(QListWidget(), "Inputs and results")
        self.entries.setWordWrap(True)
        self.entries.setIconSize(QSize(14, 14))
        self.entries.setSpacing(1)
        self.entries.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.entries.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.entries.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.entries.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.entries.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.entries.itemClicked.connect(self._visit)
        self.entries.itemActivated.connect(self._visit)
        self.entries.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.entries.customContextMenuRequested.connect(self._offer_scripts)
        self.menu = QMenu(self)
        self._tasks: dict[int, Sequence[Task]] = {}  # by row
        self.body.addWidget(self.entries)
        self.setMinimumWidth(200)
        self._dots = {state: dot(colour) for state, colour in STATES.items()}
        self.follow(session.standing_changed)

    def refresh(self) -> None:
        scrolled, current = self.entries.verticalScrollBar().value(), self.entries.currentRow()
        self.entries.clear()
        self._tasks.clear()
        if (standing := self.session.standing) is None:
            return
        self._add_inputs(standing)
        for listed in self._listed:
            if listed.heading:
                if any(standing.tasks(row.step.name, "") for row in listed.rows):
                    self._add_rows(standing, listed, listed.panel, "")
                continue
            tested = (each for each in methods_of(standing.study) if each.first_level)
            measures = [name for method in tested for name, _ in method.effects(standing.study)]
            measures += [task.measure for task in standing.status]
            known = standing.study.measure_names
            for measure in filter(None, dict.fromkeys(measures)):
                self._add_rows(standing, listed, listed.panel if measure in known else "", measure)
        if standing.study.description:
            self._add("About this study", "", "")
            self.entries.addItem(standing.study.description)
        self.entries.doItemsLayout()
        self.entries.setCurrentRow(current)
        self.entries.verticalScrollBar().setValue(scrolled)

    def _add_inputs(self, standing: StudyStatus) -> None:
        self._add("Inputs", "", "")
        try:
            items = len(standing.study.items.analysed())
            self._add(
                f"Stimuli: {counted(items, 'item')}", "current" if items else "not run", "Stimuli"
            )
        except InputError as error:
            entry = self._add("Stimuli: an id to mend", "cannot run", "Stimuli")
            entry.setToolTip(tooltip(str(error)))
        for inputs in filter(None, (listed.inputs for listed in self._listed)):
            for panel, (count, noun) in inputs(standing.study).items():
                if count:
                    self._add(counted(count, noun), "current", panel)
        enrolments, epochs = standing.enrolments, standing.study.epochs
        problems = [each.problem for each in enrolments if each.at_fault]
        people = {each.recording.participant for each in enrolments}
        read = [each.participant for each in enrolments if each.participant]
        simulated = {each.name for each in read if each.contents.simulated}
        kind = "simulated participant" if simulated and simulated == people else "participant"
        text = f"Recordings: {counted(len(people), kind)}"
        if simulated and simulated != people:
            text += f" ({len(simulated)} simulated)"
        if len(epochs) > 1:
            text += f" in {len(epochs)} epochs"
        if left_out := {each.recording.participant for each in enrolments if each.left_out}:
            text += f", {len(left_out)} left out"
        if problems:
            text += f", {len(problems)} to mend"
        state = "cannot run" if problems else "current" if enrolments else "not run"
        self._add(text, state, "Recordings").setToolTip(tooltip(next(iter(problems), "")))
        for path, title in missing_files(standing.study).items():
            entry = self._add(f"{title}: not found (click to relink)", "cannot run", _RELINK)
            entry.setToolTip(tooltip(str(path)))

    def _add_rows(
        self, standing: StudyStatus, listed: ResultRows, panel: str, measure: str
    ) -> None:
        self._add(listed.heading or measure, "", panel, measure)
        for row in listed.rows:
            if tasks := standing.tasks(row.step.name, measure):
                self._add_result(standing, row.title, tasks, row.panel)

    def _add_result(
        self, standing: StudyStatus, title: str, tasks: Sequence[Task], panel: str
    ) -> None:
        running, failed, states = self.session.running, self.session.failures, {}
        for task in tasks:
            status = standing.status[task]
            if status.state != "current" and task.key in running:
                states[task] = ("running", "")
            elif status.state != "current" and task.key in failed:
                states[task] = ("failed", failed[task.key])
            else:
                states[task] = (status.state, status.reason)
        counts = Counter(state for state, _ in states.values())
        state = next(state for state in STATES if counts[state])
        reason = next(reason for found, reason in states.values() if found == state)
        text = f"{title}: {state}"
        if reason:
            text += f" ({reason})" if len(reason) <= _LONGEST_REASON else " (click for the reason)"
        if 0 < counts["current"] < len(tasks):
            text += f"; {counts['current']} of {len(tasks)} current"
        epochs = {task.epoch for task in tasks}
        entry = self._add(
            text, state, panel, tasks[0].measure, min(epochs) if len(epochs) == 1 else ""
        )
        self._tasks[self.entries.row(entry)] = tasks
        entry.setToolTip(tooltip(reason or tasks[0].step.methods(tasks[0].settings)))
        if len(reason) > _LONGEST_REASON:
            entry.setData(Qt.ItemDataRole.UserRole + 1, reason)

    def _add(
        self, text: str, state: str, panel: str, measure: str = "", epoch: str = ""
    ) -> QListWidgetItem:
        """With no state, a heading."""
        entry = QListWidgetItem(text, self.entries)
        entry.setData(Qt.ItemDataRole.UserRole, (panel, measure, epoch))
        if state:
            entry.setIcon(self._dots[state])
        else:
            font = self.entries.font()
            font.setBold(True)
            entry.setFont(font)
        return entry

    def _offer_scripts(self, at: QPoint) -> None:
        if not (tasks := self._tasks.get(self.entries.indexAt(at).row())):
            return
        self.menu.deleteLater()
        self.menu = QMenu(self)
        menu = self.menu.addMenu(COPY_SCRIPT) if len(tasks) > 1 else self.menu
        for task in tasks:
            which = ", ".join(filter(None, [task.participant, task.epoch])) or task.measure
            action = menu.addAction(menu_text(which) if len(tasks) > 1 else COPY_SCRIPT)
            action.triggered.connect(lambda _=False, task=task: self.copy_script(Address.of(task)))
        self.menu.popup(self.entries.viewport().mapToGlobal(at))

    def _visit(self, entry: QListWidgetItem) -> None:
        reason = entry.data(Qt.ItemDataRole.UserRole + 1)
        panel, measure, epoch = entry.data(Qt.ItemDataRole.UserRole) or ("", "", "")
        if not (reason or panel):
            return
        self.visited.emit()
        window = self.window()
        if reason:
            dialogs.show_error(window, reason)
            return
        if panel == _RELINK:
            offer_relinking(window, self.session)
            return
        study = self.session.study
        if any(row.by_name for each in self._listed for row in each.rows if row.panel == panel):
            self.session.selection.result.set((measure, epoch))
            self.session.selection.drafting.set(None)
        elif measure in (each.measure for each in study.tests):
            epoch = epoch or self.session.selection.epoch.value or ""
            self.session.results.select(EffectKey(measure, epoch))
        self.session.panel_wanted.emit(panel)
