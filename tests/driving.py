"""Working Syntrace's widgets as a person would, by clicks and keys."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDockWidget, QInputDialog, QTabBar

from syntrace.gui.export_dialog import FORMATS, ExportDialog
from syntrace.gui.panels.brain.kinds import KINDS
from syntrace.gui.panels.stimuli.table_dialog import TableDialog
from syntrace.gui.views.plot_menu import PlotMenu

LEFT = Qt.MouseButton.LeftButton


class Hands:
    def __init__(self, root, qtbot):
        self.root, self.session, self._qtbot = root, root.session, qtbot

    def wait(self, condition):
        # Generous, since it only bounds a hang: models load and kernels compile meanwhile.
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=300_000)

    def settle(self):
        """Until no job is left and the panels have caught up."""
        for _ in range(3):
            self.wait(lambda: not self.session.jobs.active)
            self._qtbot.wait(10)

    def reach(self, widget):
        """Go to where it is, if that is elsewhere."""

    def click(self, widget):
        self.reach(widget)
        QApplication.processEvents()
        assert widget.isEnabled()
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))

    def pick(self, menu, text):
        assert menu.isVisible()
        action = next(a for a in menu.actions() if text in (a.text(), a.text().split(" (")[0]))
        assert action.isEnabled()
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())

    def command(self, button, text):
        self.reach(button)
        button.menu().popup(button.mapToGlobal(QPoint()))
        self.pick(button.menu(), text)

    def export(self, button, suffix):
        """Press a table's button, or go through a plot's menu and the dialog for that format."""
        if not isinstance(button, PlotMenu):
            self.click(button)
            return
        self.reach(button)
        QApplication.processEvents()
        assert button.isEnabled()
        assert button.isVisible()
        self.command(button, "Export…")
        self.save_figure(suffix)

    def save_figure(self, suffix):
        dialog = self.dialog(ExportDialog)
        if (kind := suffix[1:].upper()) in FORMATS:
            self.select(dialog.format, kind)
            self.click(dialog.ok_button)
        else:
            self.click(dialog.numbers)

    def add_to_figure(self, button, name="New figure"):
        self.command(button, "Add to figure")
        [figures] = [action.menu() for action in button.menu().actions() if action.menu()]
        self.wait(figures.isVisible)
        self.pick(figures, name)

    def select(self, box, text):
        self.reach(box)
        box.showPopup()
        view = box.view()
        view.scrollTo(index := box.model().index(box.findText(text), 0))
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())
        if view.isVisible():  # Qt ignores a click that comes straight after the list opens
            QTest.keyClick(view, Qt.Key.Key_Return)
        assert box.currentText() == text

    def enter(self, editor, text):
        self.reach(editor)
        assert editor.isVisible()
        editor.selectAll()
        QTest.keyClicks(editor, str(text))
        QTest.keyClick(editor, Qt.Key.Key_Return)

    def click_row(self, view, row, column=0):
        """Near the cell's left edge, where a tick box is if it has one."""
        self.reach(view)
        view.scrollTo(index := view.model().index(row, column))
        box = view.visualRect(index)
        QTest.mouseClick(view.viewport(), LEFT, pos=QPoint(box.x() + 9, box.center().y()))

    def click_plot(self, plot, x, y, axes=0):
        QApplication.processEvents()
        item = plot.views[axes].item if hasattr(plot, "views") else plot.plot
        place = plot.mapFromScene(item.vb.mapViewToScene(QPointF(x, y)))
        QTest.mouseMove(plot.viewport(), place)
        QTest.mouseClick(plot.viewport(), LEFT, pos=place)

    def name(self, text):
        dialog = self.dialog(QInputDialog)
        QTest.keyClicks(dialog.focusWidget(), text)
        QTest.keyClick(dialog, Qt.Key.Key_Return)

    def dialog(self, kind=TableDialog):
        def found():
            return [dialog for dialog in self.root.findChildren(kind) if dialog.isVisible()]

        self.wait(found)
        return found()[0]

    def add_rule(self, rules, *texts):
        self.click(rules.add_button)
        for box, text in zip(rules.rules[-1].boxes, texts, strict=True):
            self.select(box, text)
        return rules.rules[-1]

    def accept(self, dialog):
        self.wait(dialog.ok_button.isEnabled)
        self.click(dialog.ok_button)

    def import_reduced_relatives(self, panel, sentence, condition, position):
        self.click(panel.import_button)
        dialog = self.dialog()
        self.select(dialog.sentence, sentence)
        self.add_rule(dialog.filters, "condition", "is", condition)
        self.add_rule(dialog.positions, "MV", position)
        offset = self.add_rule(dialog.positions, "V1", position).offset
        for _ in range(3):
            QTest.mouseClick(offset, LEFT, pos=offset.rect().bottomRight() - QPoint(4, 4))
        assert not dialog.notice.text()
        self.accept(dialog)
        items = self.session.items.items
        return [[x.words[x.roles[role]] for role in ("SN", "V1", "MV")] for x in items]


class WindowHands(Hands):
    def tool(self, name):
        commands = self.root.commands
        self.click(commands.tools.widgetForAction(commands.named[name]))
        self.settle()

    def menu(self, name):
        action = self.root.commands.named[name]
        bar = self.root.menuBar()
        title = next(a for a in bar.actions() if action in a.menu().actions())
        QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(title).center())
        self.pick(title.menu(), action.text())

    def reach(self, widget):
        status = self.root.status
        if status.details.isAncestorOf(widget):
            if not status.details.isVisible():
                QTest.mouseClick(status.summary, LEFT)
                self.root.panels["Study"].catch_up()
            return
        status.details.hide()
        while widget and not isinstance(widget, QDockWidget) and not widget.isWindow():
            widget = widget.parentWidget()
        if isinstance(widget, QDockWidget) and widget.isHidden():
            self.tab(widget.objectName())

    def tab(self, name):
        """Bring a panel or one of its tabs to the front, opening it if need be. Returns a panel."""
        workspaces = self.root.workspaces
        if name in workspaces.docks and not self.tabs_named(name):
            if workspaces.current != workspaces.homes[name]:
                self.tool(workspaces.homes[name])
            if workspaces.docks[name].isHidden():
                self._open(name)
        tabs = self.tabs_named(name)
        assert len(tabs) == 1 or (not tabs and workspaces.docks[name].isVisible())
        for bar, index in tabs:
            QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        self.settle()
        return self.root.panels.get(name)

    def tabs_named(self, name):
        QApplication.processEvents()
        dock = self.root.workspaces.docks.get(name)
        name = dock.windowTitle() if dock else name
        return [
            (bar, index)
            for bar in self.root.findChildren(QTabBar)
            for index in range(bar.count())
            if bar.isVisible() and bar.tabText(index) == name
        ]

    def _open(self, name):
        bar, questions = self.root.workspace_bar, self.root.panels["Questions"]
        for action in (bar.openers[name], bar.pickers.get(name)):
            if action and action.isVisible():
                self.click(bar.widgetForAction(action))
                return
        kind = next(kind for kind in KINDS if name in (*kind.opens, *kind.others))
        self.settle()
        if rows := [at for at, each in questions.listed.items() if each.kind is kind]:
            self.click_row(questions.entries, rows[0])
        elif kind is KINDS[0]:
            self.session.panel_wanted.emit(name)  # as View > Panels does
        else:
            self.command(questions.new, kind.asks)
        if self.root.workspaces.docks[name].isHidden():
            self._open(name)

    def study_lines(self):
        """What the status bar lists when it is opened."""
        self.reach(entries := self.root.panels["Study"].entries)
        self.root.panels["Study"].catch_up()
        self.root.status.details.hide()
        return [entries.item(row).text() for row in range(entries.count())]


def pixels(widget):
    """(height, width, 3), as they are on the screen."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    values = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)
    return values[..., :3].astype(int)


def coloured(picture):
    return np.ptp(picture, axis=-1) > 40
