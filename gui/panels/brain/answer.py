"""The selected question in full, and its answer."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from syntrace.analysis.effects.group_settings import ONE_PARTICIPANT
from syntrace.analysis.effects.results import current_tests
from syntrace.gui.panels.brain.asking import Asking
from syntrace.gui.panels.brain.questions import OneTest, Question
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.widgets import heading, label

_LOADING = "Loading…"
_MARGIN = 4  # of any panel


class AnswerPanel(Panel):
    def __init__(self, session: Session, asking: Asking) -> None:
        super().__init__(session)
        self._asking = asking
        self.question, self.answer = heading("", 1.1), label(wrap=True)
        self.question.setWordWrap(True)
        self.question.setMinimumWidth(1)
        self.body.setSpacing(1)
        for text in (self.question, self.answer):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self.body.addWidget(text)
        self._stored = Request[str](self, "Reading an answer")
        self.follow(asking.changed, session.standing_changed, session.results.changed)

    def refresh(self) -> None:
        kind, question = self._asking.kind, self._asking.current
        shown = self.session.results.shown
        if kind.is_test and "Cortex" in self._asking.panels[0] and shown and shown.is_file:
            asked, answer = shown.title, "This map was opened from a file, and is not tested here."
        elif question:
            asked, answer = question.in_full, self._answer(question)
        else:
            asked, answer = kind.asks, kind.prompt
        self.question.setText(asked)
        self.answer.setText(answer)
        self._fit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.outdate()

    def _fit_height(self) -> None:
        """Just its lines, since the rest belongs to the map."""
        room = self.width() - 2 * _MARGIN
        lines = sum(max(0, text.heightForWidth(room)) for text in (self.question, self.answer))
        fault = self.retry.sizeHint().height() + 2 * _MARGIN if self.fault.isVisible() else 0
        self.setFixedHeight(lines + fault + 2 * _MARGIN + self.body.spacing())

    def _answer(self, question: Question) -> str:
        session, standing, folder = self.session, self.session.standing, self.session.folder
        if not (standing and folder):
            return _LOADING
        if not (tasks := question.tasks(standing)):
            people = {each.participant for each in session.study.recordings}
            if len(people) == 1:
                return ONE_PARTICIPANT
            return (
                "It cannot be run yet." if people else "It needs recordings, which the study lacks."
            )
        if unfounded := next((task.unfounded for task in tasks if task.unfounded), ""):
            return unfounded
        statuses = [standing.status[task] for task in tasks]
        behind = next((each for each in statuses if each.state != "current"), None)
        if behind and not all(each.record for each in statuses):
            if session.run_job or session.job_for(question.kind.step.name):
                return "The answer appears here when it has been computed."
            keys = (each.key for task in tasks for each in (*task.needs, task))
            failure = next(filter(None, map(session.failures.get, keys)), "")
            if failure or behind.state == "cannot run":
                return f"It could not be run. {failure or behind.reason}"
            return "It has not been run yet. Press Run to answer it."
        stale = f"Out of date ({behind.reason.removesuffix('.')}). " if behind else ""
        if isinstance(kind := question.kind, OneTest):
            results = session.results.loaded
            if results and results.effect in question.keys:
                own = results.records.get("")
                if not own or own in (each.record for each in statuses):
                    return f"{stale}{kind.answer_from(results)} {results.deep_peaks}".rstrip()
            return session.results.error or _LOADING
        # The other tests bear on its corrected p, and on whether a region is circular.
        others = [task and task.key for task in current_tests(standing).values()]
        key = question, statuses, others, standing.study.reporting
        answer = self._stored.get(key, lambda _: kind.answer(folder.results, standing, question))
        return stale + answer if answer else _LOADING
