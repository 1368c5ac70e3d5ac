"""A frame over the window that a click elsewhere closes. Unlike a popup, it lets that click act."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget


class Flyout(QFrame):
    def __init__(self, window: QWidget, opener: QWidget) -> None:
        """A click on `opener` is left to close it."""
        super().__init__(window, frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self._opener = opener
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.hide()

    def open(self) -> None:
        self.show()
        self.raise_()
        # It sees each click before any widget does.
        self.window().windowHandle().installEventFilter(self)

    def hideEvent(self, event: QHideEvent) -> None:
        if handle := self.window().windowHandle():
            handle.removeEventFilter(self)
        super().hideEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.hide()
        else:
            super().keyPressEvent(event)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.hide()
        elif event.type() == QEvent.Type.MouseButtonPress and isinstance(event, QMouseEvent):
            at = event.globalPosition().toPoint()
            inside = any(own.rect().contains(own.mapFromGlobal(at)) for own in (self, self._opener))
            if not (inside or QApplication.activePopupWidget()):
                self.hide()
        return False
