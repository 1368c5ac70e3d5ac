"""The id and the sentence, which stay at the sheet's left edge once they would scroll away."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from syntrace.analysis.stimuli import editing

_ID, _SENTENCE = editing.ID + 1, editing.SENTENCE + 1  # as the view counts
_MOST_OF_WIDTH = 0.55


class PinnedColumns(QTableView):
    """It lies over the sheet, and only shows. A click goes to the sheet's own cell."""

    def __init__(self, sheet: QTableView) -> None:
        super().__init__(sheet)
        self._sheet = sheet
        self.setModel(sheet.model())
        self.setSelectionModel(sheet.selectionModel())
        self.setAccessibleName("Id and sentence")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setAutoScroll(False)
        self.setWordWrap(False)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(sheet.verticalHeader().defaultSectionSize())
        header, theirs = self.horizontalHeader(), sheet.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setDefaultAlignment(theirs.defaultAlignment())
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.sectionClicked.connect(theirs.sectionClicked)
        scrolled = (
            sheet.horizontalScrollBar().valueChanged,
            sheet.verticalScrollBar().valueChanged,
        )
        for signal in (*scrolled, theirs.sectionResized, sheet.model().modelReset):
            signal.connect(self._place)
        self.verticalScrollBar().rangeChanged.connect(self._place)
        sheet.viewport().installEventFilter(self)
        self.hide()

    @property
    def covered(self) -> int:
        """How much of the sheet's cells it hides, in pixels from their left edge."""
        return sum(self._widths().values())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return super().eventFilter(watched, event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self._sheet.setFocus()
            self._sheet.setCurrentIndex(index)
            self._sheet.scrollTo(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Dragging would select the columns that lie hidden between the two."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._sheet.wheelEvent(event)

    def _widths(self) -> dict[int, int]:
        """Of the columns that are pinned now."""
        sheet, room = self._sheet, round(_MOST_OF_WIDTH * self._sheet.viewport().width())
        if sheet.columnViewportPosition(_ID) >= 0:
            return {}
        widths = {_ID: min(sheet.columnWidth(_ID), room // 2)}
        if sheet.columnViewportPosition(_SENTENCE) < widths[_ID]:
            widths[_SENTENCE] = min(sheet.columnWidth(_SENTENCE), room - widths[_ID])
        return widths

    def _place(self) -> None:
        sheet, widths = self._sheet, self._widths()
        self.setVisible(bool(widths))
        if not widths:
            return
        for column in range(self.model().columnCount()):
            self.setColumnHidden(column, column not in widths)
        for column, width in widths.items():
            self.setColumnWidth(column, width)
        cells, theirs = sheet.viewport().geometry(), sheet.horizontalHeader()
        self.horizontalHeader().setFixedHeight(theirs.height())
        self.setGeometry(cells.adjusted(0, -theirs.height(), self.covered - cells.width(), 0))
        self.verticalScrollBar().setValue(sheet.verticalScrollBar().value())
