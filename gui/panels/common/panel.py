"""What all panels share: redrawing only when seen, a notice line, and an empty state."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer, SignalInstance
from PySide6.QtGui import QPaintEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study.address import Address
from syntrace.gui.plot_commands import offer_commands
from syntrace.gui.session import Session
from syntrace.gui.views.chart import COPY_SCRIPT, Chart
from syntrace.gui.widgets import Lagging, Notice, button, column, label, row, stack

C = TypeVar("C", bound=Chart)
Addressing = Callable[[], Address | None]  # of what is shown now, if anything is


class Panel(Lagging):
    """Subclasses fill `body`, call `follow` with the signals that concern them, and `refresh`."""

    needs_study = True

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.notice = Notice()
        self._content = QWidget()
        self._content.setEnabled(False)  # a quick click could come before the first refresh
        self.body = stack(self._content, margin=0, spacing=4)

        self.empty_text = label(wrap=True)
        self.empty_text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.empty_button = button("", lambda: self._remedy and self._remedy())
        self._remedy: Callable[[], object] | None = None
        self._empty = QWidget()
        stack(self._empty, None, self.empty_text, row(None, self.empty_button, None), None)

        self.fault = Notice()
        self.retry = button("Try again", lambda: self._retry())
        self._retry: Callable[[], object] = self.outdate
        self._fault_row = column(row(self.fault, self.retry))
        self._fault_row.hide()

        layout = stack(self, self.notice, self._fault_row, margin=4, spacing=4)
        layout.addWidget(self._content, 1)
        layout.addWidget(self._empty, 1)
        self._empty.hide()

        self._outdated = True
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self.catch_up)
        session.opened.connect(lambda: self.notice.say(""))
        session.changed.connect(self.notice.forget_failure)  # the edit may have mended it
        self.follow(session.opened)

    def follow(self, *signals: SignalInstance) -> None:
        """Refresh after any of these. A burst gives one refresh, and a hidden panel waits."""
        for signal in signals:
            signal.connect(self.outdate)

    def exportable(self, figure: C) -> C:
        offer_commands(self.session, self.notice, figure)
        return figure

    def scriptable(self, address: Addressing, *figures: Chart) -> None:
        """Put Copy as Python in each figure's menu."""
        for figure in figures:
            figure.export_button.add(COPY_SCRIPT, lambda: self.copy_script(address()))

    def script_button(self, address: Addressing) -> QPushButton:
        """For a result that has no figure."""
        tip = "A script that reproduces this result"
        return button(COPY_SCRIPT, lambda: self.copy_script(address()), tip)

    def copy_script(self, address: Address | None) -> None:
        folder, study = self.session.folder, self.session.study
        if not (folder and address):
            self.notice.flash("No result of this study is shown here, so nothing was copied.")
            return

        def write(progress: Progress) -> str:
            from syntrace.analysis.scripting.script import write_script
            from syntrace.analysis.study.snapshot import Snapshot

            return write_script(Snapshot(folder, study, progress=progress), address)

        def copy(script: str) -> None:
            QApplication.clipboard().setText(script)
            self.notice.flash("Copied. Paste the script into a Python file or a notebook.")

        self.session.jobs.start("Writing a script", write, copy, self.notice.fail, lane="script")

    def outdate(self) -> None:
        self._outdated = True
        self._timer.start()

    def refresh(self) -> None:
        raise NotImplementedError

    def show_empty(
        self, need: str, action: str = "", remedy: Callable[[], object] | None = None
    ) -> None:
        """In place of the body, say what the panel needs and offer the button for it."""
        self.empty_text.setText(need)
        self.empty_button.setText(action)
        self.empty_button.setVisible(remedy is not None)
        self._remedy = remedy
        self._content.hide()
        self._empty.show()

    def show_fault(self, message: str, retry: Callable[[], object]) -> None:
        """Until the next refresh."""
        self.fault.fail(message)
        self._retry = retry
        self._fault_row.show()

    def visit(self, panel: str) -> Callable[[], None]:
        return lambda: self.session.panel_wanted.emit(panel)

    def show_body(self) -> None:
        self._empty.hide()
        self._content.show()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._timer.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._outdated:
            self._timer.start()

    def catch_up(self) -> bool:
        behind = self._outdated
        # Qt calls a dock behind another's tab visible. It catches up when it is next painted.
        ready = self.session.is_open or not self.needs_study
        if behind and ready and not self.visibleRegion().isEmpty():
            self._outdated = False
            self._fault_row.hide()
            self._content.setEnabled(True)
            self.refresh()
        return behind
