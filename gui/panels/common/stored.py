"""The button that runs a step, the line that says where its result stands, and that result."""

from typing import Any, Generic, TypeVar

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.status import Status
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import Notice, button, tooltip

R = TypeVar("R")


def show_state(
    notice: Notice, status: Status | None, running: bool, failure: str, not_run: str
) -> None:
    """Say where a result stands, unless it is current."""
    if status is None or status.state == "current":
        notice.say("")
    elif running:
        notice.say("Running. The status bar shows the time left.")
    elif failure or status.state == "cannot run":
        notice.fail(failure or status.reason)
    elif status.state == "stale":
        notice.say(f"Out of date: {status.reason}.", "warning")
    else:
        notice.say(not_run)


class StoredResult(Generic[R]):
    def __init__(
        self, panel: Panel, step: Step[Any, Any, R], action: str, hint: str, *figures: Chart
    ) -> None:
        self._session, self._step = panel.session, step
        self._action, self._hint, self._same = action, hint, ""
        self._request = Request[R](panel, "Loading a result", *figures)
        self.button = button(action, lambda: panel.session.run_or_cancel(self._step.name), hint)
        self.notice = Notice()
        self.note = ""  # for the figures: "out of date", or nothing
        panel.follow(self._session.changed, self._session.standing_changed)
        panel.scriptable(lambda: Address(self._step.name), *figures)

    def aim(self, step: Step[Any, Any, R], action: str, hint: str, same: str = "") -> None:
        """From now on. An earlier result is shown only while its input named `same` is so."""
        self._step, self._action, self._hint, self._same = step, action, hint, same
        self.button.setToolTip(tooltip(hint))

    def get(self, ready: bool = True) -> R | None:
        """The current result, or else the latest one. Until `ready`, the hint says what to do."""
        session, name = self._session, self._step.name
        standing, folder = session.standing, session.folder
        running = session.job_for(name) is not None
        self.button.setText("Cancel" if running else self._action)
        self.button.setEnabled(running or ready)
        if not (standing and folder and (tasks := standing.tasks(name, ""))):
            self.notice.say(self._hint)
            self._request.forget()
            return None
        status = standing.status[tasks[0]]
        current, failure = status.state == "current", session.failures.get(tasks[0].key, "")
        self.note = "" if current else "out of date"
        self.button.setEnabled(running or (ready and not current))
        if ready:
            show_state(self.notice, status, running, failure, self._hint)
        else:
            self.notice.say(self._hint)
        record, same = status.record, self._same
        if not record or record.inputs.get(same) != tasks[0].inputs.get(same):
            self._request.forget()
            return None

        def load(_: Progress) -> R:
            try:
                return folder.results.read(record.key, self._step.result)
            except InputError:
                session.results.damaged.emit()
                raise

        result = self._request.get((record.key, record.finished), load)
        if session.checking:  # its note is not known yet
            self._request.hold()
        return result
