"""Working the Stimuli panel by clicks and keys."""

from driving import Hands
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
USE, ID, SET, CONDITION, SENTENCE, OWN = range(6)
VAN, PONY = "The van parked by the gate was red.", "The pony led to the barn had a limp."
LONG = "The old van parked by the gate was red."
BLOCK = (
    f"id\tset\tcondition\tsentence\tfreq\ns10\t1\tHi\t{VAN}\t9\n"
    f"s2\t2\tLo\t{PONY}\t10\ns1\t3\tHi\t{LONG}\t-1\n"
)


class User(Hands):
    def __init__(self, panel, qtbot):
        super().__init__(panel, qtbot)
        self.panel, self.sheet = panel, panel.sheet

    @property
    def items(self):
        return self.session.items.items

    def shown(self, column=ID):
        model = self.panel.model
        return [model.index(row, column).data() for row in range(model.rowCount() - 1)]

    def click_cell(self, row, column, modifier=Qt.KeyboardModifier.NoModifier):
        QApplication.processEvents()
        self.sheet.scrollTo(index := self.panel.model.index(row, column))
        box = self.sheet.visualRect(index)
        QTest.mouseClick(
            self.sheet.viewport(), LEFT, modifier, QPoint(box.x() + 9, box.center().y())
        )

    def click_header(self, column):
        header = self.sheet.horizontalHeader()
        QTest.mouseClick(
            header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(column) + 15, 8)
        )

    def click_word(self, index, role):
        QApplication.processEvents()
        words = self.panel.strip.words
        QTest.mouseClick(
            words.viewport(), LEFT, pos=words.visualItemRect(words.item(index)).center()
        )
        self.pick(self.panel.strip.menu, role)

    def type(self, text):
        QTest.keyClicks(self.sheet, text[0])
        editor = self.sheet.indexWidget(self.sheet.currentIndex())
        QTest.keyClicks(editor, text[1:])
        QTest.keyClick(editor, Key.Key_Return)
        self.wait(lambda: self.sheet.state() != self.sheet.State.EditingState)

    def paste(self, text):
        QApplication.clipboard().setText(text)
        QTest.keyClick(self.sheet, Key.Key_V, CONTROL)
