"""What a panel computes in the background for its own figures."""

from collections.abc import Callable
from typing import Generic, TypeVar

from syntrace.analysis.core.progress import Progress
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.views.chart import Chart

T = TypeVar("T")

_NOTHING = object()


class Request(Generic[T]):
    """A panel asks for a value at every refresh, and is refreshed again once it has come.

    Until then the figures are faded; if it fails they are blank, and the panel says why.
    """

    def __init__(self, panel: Panel, title: str, *figures: Chart) -> None:
        self._panel, self._title, self._figures = panel, title, figures
        self._lane = f"{title} {id(self)}"
        self._key: object = _NOTHING
        self._value: T | None = None
        self._error = ""
        self._blank(True)
        panel.session.opened.connect(self.forget)

    def get(self, key: object, work: Callable[[Progress], T]) -> T | None:
        """`key` holds everything that the value depends on."""
        if key != self._key:
            self._key, self._value, self._error = key, None, ""
            for figure in self._figures:
                figure.show_waiting(True)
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
        return self._value

    def forget(self) -> None:
        self._panel.session.jobs.drop(self._lane)
        self._key, self._value, self._error = _NOTHING, None, ""
        self._blank(True)

    def _retry(self) -> None:
        self.forget()
        self._panel.outdate()

    def _settle(self, value: T | None, error: str = "") -> None:
        self._value, self._error = value, error
        self._blank(value is None)
        self._panel.outdate()

    def _blank(self, blank: bool) -> None:
        for figure in self._figures:
            figure.show_waiting(False)
            figure.show_nothing(blank)
