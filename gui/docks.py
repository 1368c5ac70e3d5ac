"""Docks whose panels are made when first needed, so that the window opens without waiting."""

from collections.abc import Callable, Iterator, Mapping

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDockWidget, QWidget

from syntrace.gui.session import Session

# By title: a panel's class, or a panel that the window has needed from the start.
PanelList = Mapping[str, Callable[[Session], QWidget] | QWidget]


class Dock(QDockWidget):
    def __init__(
        self,
        name: str,
        window: QWidget,
        session: Session,
        panel: Callable[[Session], QWidget] | QWidget,
    ) -> None:
        super().__init__(name, window)
        self.setObjectName(name)
        self._session, self._panel = session, panel
        if isinstance(panel, QWidget):
            self.setWidget(panel)

    def panel(self) -> QWidget:
        if not isinstance(self._panel, QWidget):
            self._panel = self._panel(self._session)
            self.setWidget(self._panel)
        return self._panel

    def showEvent(self, event: QShowEvent) -> None:
        self.panel()
        super().showEvent(event)


class Panels(Mapping[str, QWidget]):
    """Every panel by its title. Asking for one makes it."""

    def __init__(self, docks: Mapping[str, Dock], undocked: Mapping[str, QWidget]) -> None:
        self._docks, self._undocked = docks, undocked

    def __getitem__(self, name: str) -> QWidget:
        return self._docks[name].panel() if name in self._docks else self._undocked[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self._docks, *self._undocked])

    def __len__(self) -> int:
        return len(self._docks) + len(self._undocked)
