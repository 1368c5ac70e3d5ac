"""The frame of a chart: its title, legend, buttons and hover read-out."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFont, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from syntrace.analysis.plots.colours import INK
from syntrace.gui.views.legend import Legend
from syntrace.gui.views.painter import DensePainter
from syntrace.gui.views.ticks import Axis
from syntrace.gui.widgets import on_click_of, tool_button, tooltip

COPY_SCRIPT = "Copy as Python"
_ROOMY = 560  # pixels; in a narrower plot the title needs the room


pg.setConfigOptions(background="w", foreground=INK, antialias=True, imageAxisOrder="row-major")


def new_plot(font: QFont) -> pg.PlotItem:
    plot = pg.PlotItem(
        axisItems={side: Axis(side, font) for side in ("bottom", "left")}, enableMenu=False
    )
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    return plot


class Figure(pg.GraphicsLayoutWidget):
    """Subclasses put their plots in `grid`."""

    export_wanted = Signal()
    script_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.small_font = self.font()
        self.small_font.setPointSizeF(self.small_font.pointSizeF() - 1)
        self.setMinimumSize(160, 110)
        self.setAcceptDrops(False)  # they are for the window
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # Tab goes straight to its buttons
        # Partial updates leave traces of axes that have moved.
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        # Or the scene would repaint only where Qt's own `paintEvent` last put an item.
        self.scene().changed.connect(lambda: self.viewport().update())
        self.script_button = tool_button(COPY_SCRIPT, self)
        self.script_button.setAccessibleName(COPY_SCRIPT)
        self.script_button.setToolTip(f"{COPY_SCRIPT}: a script for the result behind this plot")
        on_click_of(self.script_button, self.script_wanted.emit)
        self.script_button.hide()
        self.export_button = tool_button("Export…", self)
        self.export_button.setToolTip("Save this plot as a picture, or its numbers as a table")
        on_click_of(self.export_button, self.export_wanted.emit)
        self._scripted = False
        self._heading = QGraphicsSimpleTextItem()
        self._heading.setFont(self.font())
        self._heading.setPos(8, 6)
        self.scene().addItem(self._heading)
        self.ci.setContentsMargins(4, self.export_button.sizeHint().height() + 8, 10, 4)
        self.ci.setSpacing(2)
        self.grid = self.ci.addLayout(0, 0)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(4)
        self.legend = Legend(self.small_font)
        self.ci.addItem(self.legend, 1, 0)
        self.title = ""
        self.file_name = ""  # to export under, where the title makes a poor one
        self.placeholder = ""  # said in place of a blank plot
        self.scene().sigMouseMoved.connect(lambda at: self.setToolTip(tooltip(self.hover(at))))
        self.scene().sigMouseClicked.connect(lambda event: self.click(event.scenePos()))

    def hover(self, position: QPointF) -> str:
        return ""

    def click(self, position: QPointF) -> None:
        pass

    def offer_script(self) -> None:
        self._scripted = True
        self.script_button.setVisible(not self.export_button.isHidden())

    def set_title(self, text: str) -> None:
        self.title = text
        self.setAccessibleName(text or "Plot")
        buttons = [self.export_button, *([self.script_button] if self._scripted else [])]
        room = max(40, self.width() - sum(each.sizeHint().width() for each in buttons) - 16)
        self._heading.setText(
            self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room)
        )

    def show_nothing(self, nothing: bool) -> None:
        """Blank the plot, so that an old result is never taken for the new one."""
        for part in (self.ci, self._heading, self.export_button):
            part.setVisible(not nothing)
        self.script_button.setVisible(self._scripted and not nothing)

    def show_waiting(self, waiting: bool) -> None:
        """Faded, while what it shows is being computed anew."""
        self.ci.setOpacity(0.35 if waiting else 1)
        self.export_button.setEnabled(not waiting)
        self.script_button.setEnabled(not waiting)

    def paintEvent(self, event: QPaintEvent) -> None:
        blank, area = not self.ci.isVisible(), QRectF(self.viewport().rect())
        if self.devicePixelRatio() == 1 and not blank:
            super().paintEvent(event)
            return
        with DensePainter(self.viewport()) as painter:
            painter.fillRect(area, Qt.GlobalColor.white)
            if blank:
                painter.setPen(INK)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(area.adjusted(12, 0, -12, 0), flags, self.placeholder)
            else:
                self.scene().prepareForPaint()
                self.scene().render(painter, area, area)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "title" in self.__dict__:  # pyqtgraph resizes once before __init__ is through
            self.export_button.adjustSize()
            self.export_button.move(self.width() - self.export_button.width() - 3, 3)
            self.script_button.setText(COPY_SCRIPT if self.width() >= _ROOMY else "Py")
            self.script_button.adjustSize()
            self.script_button.move(self.export_button.x() - self.script_button.width() - 2, 3)
            self.legend.wrap(self.width() - 14)
            self.set_title(self.title)


def in_view(plot: pg.PlotItem, position: QPointF) -> QPointF | None:
    """A point of the scene in the plot's own units, if it is inside."""
    inside = plot.isVisible() and plot.vb.sceneBoundingRect().contains(position)
    return plot.vb.mapSceneToView(position) if inside else None
