"""The menus and the tool bar. Each command is declared once, with the rule that enables it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from syntrace.analysis.plots.colours import GREEN
from syntrace.gui import help_pages, icons, importing, reporting
from syntrace.gui.clearing import clear_old_results
from syntrace.gui.doctor_dialog import DoctorDialog
from syntrace.gui.layouts import LAYOUTS, START
from syntrace.gui.manual import show_manual
from syntrace.gui.panels.recordings import RecordingsPanel
from syntrace.gui.panels.stimuli.panel import StimuliPanel
from syntrace.gui.relinking import offer_relinking
from syntrace.gui.session import Session
from syntrace.gui.settings_dialog import SettingsDialog
from syntrace.gui.status_bar import StatusBar
from syntrace.gui.studies import Studies
from syntrace.gui.widgets import menu_text
from syntrace.gui.workspace_bar import gap
from syntrace.gui.workspaces import Workspaces

Rule = Callable[[], bool]

_NATIVE = QKeySequence.SequenceFormat.NativeText


class Actions(QObject):
    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        studies: Studies,
        workspaces: Workspaces,
        status: StatusBar,
        stimuli: StimuliPanel,
        recordings: RecordingsPanel,
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._studies = window, session, studies
        self._rules: dict[QAction, Rule] = {}
        self.named: dict[str, QAction] = {}
        add, bar = self._add, window.menuBar()

        def is_open() -> bool:
            return session.is_open

        def in_study() -> bool:
            return workspaces.current != START

        file = bar.addMenu("&File")
        file.setToolTipsVisible(True)
        add(file, "&New study…", studies.new, "Ctrl+N")
        add(file, "&Open a study…", studies.choose, "Ctrl+O")
        self._recent = file.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        add(file, "&Example study", studies.example)
        save = add(file, "&Save now", studies.save, "Ctrl+S", is_open)
        save.setToolTip("Every edit is saved as you make it")
        file.addSeparator()
        add(file, "&Import stimuli…", stimuli.import_file, "Ctrl+I", is_open)
        add(file, "Add recordings from a &folder…", recordings.choose_folder, "", is_open)
        add(file, "Add recording fi&les…", recordings.choose_files, "", is_open)
        add(file, "Add a stor&y…", recordings.add_story, "", is_open)
        add(file, "Add &word times…", recordings.add_word_times, "", is_open)
        open_map = partial(importing.open_source_estimate, window, session)
        add(file, "Open a source es&timate…", open_map, "", is_open)
        close_maps = partial(session.edit, "Close source estimates", maps=())
        add(file, "Close source esti&mates", close_maps, "", lambda: bool(session.study.maps))
        file.addSeparator()
        report = partial(reporting.start_report, window, session)
        add(file, "Write the re&port…", report, "", is_open)
        add(file, "Relin&k missing files…", partial(offer_relinking, window, session), "", is_open)
        add(file, "Clear ol&d results…", partial(clear_old_results, window, session), "", is_open)
        file.addSeparator()
        add(file, "&Close study", studies.close, "Ctrl+W", is_open)
        add(file, "&Quit", window.close, "Ctrl+Q")

        edit = bar.addMenu("&Edit")
        undo = self.named["Undo"] = session.history.createUndoAction(self, "&Undo")
        redo = self.named["Redo"] = session.history.createRedoAction(self, "&Redo")
        undo.setShortcuts(QKeySequence.StandardKey.Undo)
        redo.setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
        undo.setIconText("Undo")
        redo.setIconText("Redo")
        undo.setIcon(icons.drawn("undo"))
        redo.setIcon(icons.drawn("redo"))
        edit.addActions([undo, redo])

        view, switches = bar.addMenu("&View"), QActionGroup(self)
        titles = {START: ("&Start", "Open or make a study")}
        titles |= {name: (each.title, each.question) for name, each in LAYOUTS.items()}
        for number, (name, (text, question)) in enumerate(titles.items()):
            rule = None if name == START else is_open
            action = add(view, text, partial(workspaces.switch, name), f"Ctrl+{number}", rule)
            self.named[name] = action
            action.setCheckable(True)
            action.setIcon(icons.drawn(name))
            action.setIconVisibleInMenu(False)
            action.setToolTip(f"{question} ({action.shortcut().toString(_NATIVE)})")
            switches.addAction(action).setChecked(name == START)
        view.addSeparator()
        panels = view.addMenu("Pane&ls")
        for name, layout in LAYOUTS.items():
            own = [panel for panel, home in workspaces.homes.items() if home == name]
            menu = panels.addMenu(layout.title) if len(own) > 1 else panels
            for panel in own:
                entry = menu.addAction(panel)
                entry.triggered.connect(partial(self._visit, panel))
                workspaces.docks[panel].windowTitleChanged.connect(partial(entry.setText))
        add(view, "Status and &jobs", status.toggle_details, "Ctrl+J")
        self._rules[panels.menuAction()] = in_study
        add(view, "&Next panel", partial(workspaces.step_focus, 1), "F6", in_study)
        add(view, "Pre&vious panel", partial(workspaces.step_focus, -1), "Shift+F6", in_study)
        add(view, "&Reset layout", workspaces.reset, "", in_study)

        analysis = bar.addMenu("&Analysis")
        run = add(analysis, "&Run", session.run, "F5", self._can_run)
        run.setIcon(icons.play(GREEN))
        run.setToolTip("Compute what is missing or stale (F5)")
        add(analysis, "&Cancel the run", self._cancel, "", lambda: session.run_job is not None)
        add(analysis, "&Settings…", self._open_settings, "Ctrl+,")

        guide = bar.addMenu("&Help")
        add(guide, "&Manual", partial(show_manual, window), "F1")
        add(guide, "Check &installation", lambda: DoctorDialog(window, session.jobs).show())
        add(guide, "&Credits", partial(help_pages.show_credits, window))
        add(guide, "&About Syntrace", partial(help_pages.show_about, window))

        self.tools = window.addToolBar("Workspaces")
        self.tools.setObjectName("Workspaces")
        self.tools.setMovable(False)
        self.tools.toggleViewAction().setVisible(False)
        self.tools.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.tools.setIconSize(QSize(16, 16))
        self.tools.addActions(switches.actions())
        self.tools.addWidget(gap())
        self.tools.addActions([undo, redo, run])
        for tool in map(self.tools.widgetForAction, [*switches.actions(), undo, redo, run]):
            tool.setMinimumSize(tool.sizeHint() + QSize(0, 4))

        workspaces.switched.connect(lambda name: self.named[name].setChecked(True))
        workspaces.switched.connect(self._enable)
        for signal in (session.opened, session.changed, session.standing_changed):
            signal.connect(self._enable)
        self._enable()

    def _add(
        self,
        menu: QMenu,
        text: str,
        command: Callable[[], object],
        shortcut: str = "",
        rule: Rule | None = None,
    ) -> QAction:
        action = self.named[text.replace("&", "")] = menu.addAction(text)
        action.setShortcut(QKeySequence(shortcut))
        action.triggered.connect(lambda: command())
        if rule:
            self._rules[action] = rule
        return action

    def _visit(self, panel: str, _checked: bool = False) -> None:
        self._session.panel_wanted.emit(panel)

    def _enable(self) -> None:
        for action, rule in self._rules.items():
            action.setEnabled(rule())

    def _open_settings(self) -> None:
        dialog = SettingsDialog(self._window, self._session.jobs)
        # A cluster can run what is too large here.
        dialog.accepted.connect(self._session.check_status)
        dialog.open()

    def _can_run(self) -> bool:
        return self._session.is_open and self._session.run_job is None

    def _cancel(self) -> None:
        if job := self._session.run_job:
            job.progress.cancel()

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in self._studies.recent():
            entry = self._recent.addAction(menu_text(str(path)))
            entry.triggered.connect(lambda _=False, path=path: self._studies.open(path))
        if self._recent.isEmpty():
            self._recent.addAction("No studies yet").setEnabled(False)
