"""What a panel computes in the background for its own figures."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject

from syntrace.analysis.core.progress import Progress
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.views.chart import Chart

T = TypeVar("T")

_NOTHING = object()


class Request(QObject, Generic[T]):
    """A panel asks for a value at every refresh, and is refreshed again once it has come.

    Its figures are faded and cannot be exported until the panel has taken the value to draw it.
    If it fails they are blank, and the panel says why. A figure of several requests waits for all.
    """

    def __init__(self, panel: Panel, title: str, *figures: Chart) -> None:
        super().__init__(panel)
        self._panel, self._title, self._figures = panel, title, figures
        self._lane = f"{title} {id(self)}"
        self._key: object = _NOTHING
        self._value: T | None = None
        self._error = ""
        self._show(waiting=False, blank=True)
        panel.session.opened.connect(self.forget)

    def get(self, key: object, work: Callable[[Progress], T]) -> T | None:
        """`key` holds everything that the value depends on."""
        if key != self._key:
            self._key, self._value, self._error = key, None, ""
            self.hold()
            self._panel.session.jobs.start(
                self._title,
                work,
                self._settle,
                lambda message: self._settle(None, message),
                on_cancelled=lambda: self._settle(None, f"{self._title} was cancelled."),
                lane=self._lane,
            )
        elif self._error:
            self._panel.show_fault(self._error, self._retry)
        elif self._value is not None:
            self._show(waiting=False, blank=False)
        return self._value

    @property
    def failed(self) -> bool:
        return bool(self._error)

    def hold(self) -> None:
        """For when the key is itself still on its way. It lasts until a value is next taken."""
        self._show(waiting=True, blank=self._blank)

    def forget(self) -> None:
        self._panel.session.jobs.drop(self._lane)
        self._key, self._value, self._error = _NOTHING, None, ""
        self._show(waiting=False, blank=True)

    def _retry(self) -> None:
        self.forget()
        self._panel.outdate()

    def _settle(self, value: T | None, error: str = "") -> None:
        self._value, self._error = value, error
        if value is None:
            self._show(waiting=False, blank=True)
        self._panel.outdate()

    def _show(self, *, waiting: bool, blank: bool) -> None:
        self._waiting, self._blank = waiting, blank
        requests = [child for child in self._panel.children() if isinstance(child, Request)]
        for figure in self._figures:
            own = [request for request in requests if figure in request._figures]
            figure.show_waiting(any(request._waiting for request in own))
            figure.show_nothing(any(request._blank for request in own))
