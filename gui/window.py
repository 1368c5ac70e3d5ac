"""The main window: it builds the panels and connects them to the session."""

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QTabWidget

from syntrace.gui import dialogs
from syntrace.gui.actions import Actions
from syntrace.gui.docks import PanelList, Panels
from syntrace.gui.dropping import Drops
from syntrace.gui.layouts import START
from syntrace.gui.panels.bert import BERT_PANELS
from syntrace.gui.panels.brain import BRAIN_RESULTS, brain_panels
from syntrace.gui.panels.brain.asking import Asking
from syntrace.gui.panels.brain.cortex import CortexPanel
from syntrace.gui.panels.erp import ERP_PANELS
from syntrace.gui.panels.jobs import JobsPanel
from syntrace.gui.panels.lstm import LSTM_PANELS, LSTM_RESULTS, TRANSFORMER_RESULTS, offered_panels
from syntrace.gui.panels.lstm.banner import UnitsOffBanner
from syntrace.gui.panels.lstm.picker import ModelPicker
from syntrace.gui.panels.paper import PAPER_PANELS
from syntrace.gui.panels.recordings import RecordingsPanel
from syntrace.gui.panels.start import StartPage
from syntrace.gui.panels.stimuli.balance import BalancePanel
from syntrace.gui.panels.stimuli.lists import ListsPanel
from syntrace.gui.panels.stimuli.panel import StimuliPanel
from syntrace.gui.panels.study import StudyPanel
from syntrace.gui.panels.surprisal import SURPRISAL_PANELS
from syntrace.gui.session import Session
from syntrace.gui.status_bar import StatusBar
from syntrace.gui.studies import Studies
from syntrace.gui.workspace_bar import WorkspaceBar
from syntrace.gui.workspaces import Workspaces

_OTHER_WINDOW_MS = 500
_GEOMETRY = "window/geometry"  # not that of 0.1.0, which could be taller than the screen
_ROOMY = QSize(1600, 950)
_FRAME = QSize(20, 60)  # ample for what a window manager adds


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        session = self.session = Session(self)
        self._run_seen: object = None
        self.studies = Studies(self, session)
        self.start = StartPage(self.studies, session)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        # Qt's own menu would list the docks of every workspace.
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.jobs = JobsPanel(session.jobs)
        self.stimuli = StimuliPanel(session)
        self.recordings = RecordingsPanel(session)
        self.cortex = CortexPanel(session)
        self.asking = Asking(session)
        study = StudyPanel(session, [LSTM_RESULTS, TRANSFORMER_RESULTS, *BRAIN_RESULTS])
        self.status = StatusBar(self, session, study, self.jobs)
        self.setStatusBar(self.status)
        panels: dict[str, PanelList] = {
            "Stimuli": {"Stimuli": self.stimuli, "Balance": BalancePanel, "Lists": ListsPanel},
            "Surprisal": SURPRISAL_PANELS,
            "LSTM": LSTM_PANELS,
            "BERT": BERT_PANELS,
            "Recordings": {"Recordings": self.recordings},
            "ERPs": ERP_PANELS,
            "Brain": brain_panels(self.asking, self.cortex),
            "Paper": PAPER_PANELS,
        }
        self.workspaces = Workspaces(self, session, self.start, panels)
        self.panels = Panels(self.workspaces.docks, {"Study": study, "Jobs": self.jobs})
        self.commands = Actions(
            self, session, self.studies, self.workspaces, self.status, self.stimuli, self.recordings
        )
        self.units_model, self.units_off = ModelPicker(session), UnitsOffBanner(session)
        self.workspace_bar = WorkspaceBar(
            self, session, self.workspaces, {"LSTM": self.units_model}, {"LSTM": self.units_off}
        )
        self.workspaces.switched.connect(self.status.details.hide)
        self.setAcceptDrops(True)
        self._drops = Drops(self, session, self.studies, self.stimuli, self.recordings)
        for signal in (session.opened, session.changed):
            signal.connect(lambda: self.workspaces.offer("LSTM", *offered_panels(session.study)))
        session.opened.connect(self._show_study)
        session.opened.connect(self.jobs.forget)
        session.standing_changed.connect(self._show_title)
        session.saving_changed.connect(self._show_title)
        session.standing_changed.connect(self._follow_run)
        session.standing_changed.connect(self._name_map)
        session.results.changed.connect(self._name_map)
        self.cortex.picked.connect(lambda _: self.workspaces.show_panel("Time course"))
        self.asking.changed.connect(lambda: self.workspaces.offer("Brain", *self.asking.panels))
        session.panel_wanted.connect(self.workspaces.show_panel)
        self.start.story_wanted.connect(self.recordings.add_story)
        session.table_offered.connect(self.stimuli.import_table)
        session.jobs.failed.connect(lambda message: dialogs.show_error(self, message))
        self._show_title()

    def show_on_screen(self) -> None:
        """Where it was left. At first it fills a small screen, title bar and all."""
        geometry, room = QSettings().value(_GEOMETRY), self.screen().availableSize()
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize(_ROOMY.boundedTo(room - _FRAME))
            if self.size() != _ROOMY:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.show()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.studies.may_leave():
            event.ignore()
            return
        self.workspaces.remember()
        QSettings().setValue(_GEOMETRY, self.saveGeometry())
        self.hide()
        self.session.jobs.shut_down()  # or the process would linger with no window
        if self.cortex.view:
            self.cortex.view.release()
        event.accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self._drops.offer(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self._drops.offer(event)

    def changeEvent(self, event: QEvent) -> None:
        # The user may have come back from changing the recordings in another program.
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.session.check_status()
            # And another window may only now be saving the cell that was being typed in it.
            QTimer.singleShot(_OTHER_WINDOW_MS, self, self._look_again)
        super().changeEvent(event)

    def _look_again(self) -> None:
        if self.isVisible():  # a closed window has no workers
            self.session.look_for_changes()

    def _show_study(self) -> None:
        study = self.session.study
        if not self.session.is_open:
            self.workspaces.switch(START)
        elif (study.recordings and study.tested) or study.maps:
            self.workspaces.show_panel("Cortex")
        elif study.recordings and study.tests:
            self.workspaces.switch("Brain")
        elif study.recordings and not study.items.items:
            self.workspaces.switch("ERPs")
        elif (study.agreement.items or study.trees.sentences) and not study.items.items:
            self.workspaces.switch("LSTM")
        else:
            self.workspaces.switch("Stimuli")
        self._show_title()

    def _follow_run(self) -> None:
        """A run that starts with the recordings in front brings up the maps as they come."""
        job, before = self.session.run_job, self._run_seen
        self._run_seen = job
        from_recordings = self.workspaces.current == "Recordings" and self.session.study.tests
        if job and job is not before and from_recordings:
            self.session.panel_wanted.emit("Cortex")

    def _name_map(self) -> None:
        self.workspaces.docks["Cortex"].setWindowTitle(self.session.results.map_noun.capitalize())

    def _show_title(self) -> None:
        folder, standing = self.session.folder, self.session.standing
        mark = " (simulated data)" if standing and standing.simulated else ""
        mark += " (not saved)" if self.session.cannot_save else ""
        self.setWindowTitle(f"{folder.path.name}{mark} – Syntrace" if folder else "Syntrace")
