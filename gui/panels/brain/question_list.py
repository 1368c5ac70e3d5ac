"""The study's questions about the brain, and the button that adds one."""

from itertools import groupby

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QTextLayout, QTextOption
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from syntrace.gui import icons
from syntrace.gui.panels.brain.asking import Asking
from syntrace.gui.panels.brain.fit import FIT
from syntrace.gui.panels.brain.kinds import KINDS
from syntrace.gui.panels.brain.questions import Question
from syntrace.gui.panels.common.measure_dialog import show_measures
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.session import Session
from syntrace.gui.tints import STATES
from syntrace.gui.widgets import button, menu_text, named, row

_NONE_YET = "The study has no question yet. Press New question to ask one."
_CHECKING = "not checked yet"
_ICON_GAP, _MARGINS = 6, 16


class _WholeRows(QStyledItemDelegate):
    """It breaks the lines itself, even inside a long word, so that no name is cut short."""

    def __init__(self, entries: QListWidget) -> None:
        super().__init__(entries)
        self._entries = entries

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        icon = 0 if option.icon.isNull() else option.decorationSize.width() + _ICON_GAP
        layout, wrapping, lines = QTextLayout(option.text, option.font), QTextOption(), []
        wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(wrapping)
        layout.beginLayout()
        units = option.text.encode("utf-16-le")  # as Qt counts
        while (line := layout.createLine()).isValid():
            line.setLineWidth(self._entries.viewport().width() - icon - _MARGINS)
            own = units[2 * line.textStart() : 2 * (line.textStart() + line.textLength())]
            lines.append(own.decode("utf-16-le").rstrip())
        layout.endLayout()
        option.text = "\N{LINE SEPARATOR}".join(lines)
        option.features &= ~QStyleOptionViewItem.ViewItemFeature.WrapText


class QuestionsPanel(Panel):
    def __init__(self, session: Session, asking: Asking) -> None:
        super().__init__(session)
        self.asking = asking
        self.new = QPushButton(icons.drawn("add"), "New question")
        self.new.setMenu(menu := QMenu(self.new))
        self.measures = menu.addMenu(FIT.title)
        self.measures.aboutToShow.connect(self._list_measures)
        for kind in KINDS[1:]:
            menu.addAction(kind.title).triggered.connect(
                lambda _=False, kind=kind: asking.draft(kind)
            )
        self.remove = button("Remove", asking.remove, "Take this question out of the study")
        self.entries = named(QListWidget(), "Questions")
        self.entries.setObjectName("Questions")  # for the look
        self.entries.setWordWrap(True)
        self.entries.setItemDelegate(_WholeRows(self.entries))
        self.entries.setTextElideMode(Qt.TextElideMode.ElideNone)  # names may differ anywhere
        self.entries.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.entries.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.entries.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.entries.setIconSize(QSize(14, 14))
        self.entries.setSpacing(2)
        self.entries.itemSelectionChanged.connect(self._choose)
        self.body.addLayout(row(self.new, None, self.remove))
        self.body.addWidget(self.entries, 1)
        self.setMinimumWidth(270)
        self.listed: dict[int, Question] = {}  # by row
        self._drawn: list[tuple[Question, str]] | None = None
        self._dots = {state: icons.dot(colour) for state, colour in STATES.items()}
        self._dots[_CHECKING] = self._dots["not run"]
        self.follow(asking.changed, session.standing_changed)

    def refresh(self) -> None:
        current = self.asking.current
        self.remove.setEnabled(current is not None)
        with QSignalBlocker(self.entries):
            if (states := [(q, self._state(q)) for q in self.asking.questions]) != self._drawn:
                self._drawn = states
                self._fill(states)
            at = next((at for at, each in self.listed.items() if each == current), -1)
            if at != self.entries.currentRow():
                self.entries.setCurrentRow(at)
            if at < 0:
                self.entries.clearSelection()
            else:
                self.entries.item(at).setSelected(True)

    def _fill(self, states: list[tuple[Question, str]]) -> None:
        scrolled = self.entries.verticalScrollBar().value()
        self.entries.clear()
        self.listed.clear()
        if not states:
            self._add_heading(_NONE_YET)
        for title, own in groupby(states, lambda each: each[0].kind.title):
            self._add_heading(title)
            for question, state in own:
                text = question.name if state == "current" else f"{question.name}: {state}"
                self.listed[self.entries.count()] = question
                QListWidgetItem(self._dots[state], text, self.entries)
        self.entries.doItemsLayout()
        self.entries.verticalScrollBar().setValue(scrolled)

    def _add_heading(self, text: str) -> None:
        entry = QListWidgetItem(text, self.entries)
        entry.setFlags(Qt.ItemFlag.NoItemFlags)

    def _state(self, question: Question) -> str:
        session, standing = self.session, self.session.standing
        if not standing:  # its results may well be there
            return _CHECKING
        running, failures, states = session.running, session.failures, set[str]()
        for task in question.kind.progress(standing, question):
            state, keys = standing.status[task].state, {each.key for each in (*task.needs, task)}
            if state != "current" and keys & running:
                states.add("running")
            elif state != "current" and keys & failures.keys():
                states.add("failed")
            states.add(state)
        return next((state for state in STATES if state in states), "not run")

    def _choose(self) -> None:
        for entry in self.entries.selectedItems():
            question = self.listed.get(self.entries.row(entry))
            if question and question in self.asking.questions:  # the list may lag an edit
                self.asking.choose(question)

    def _list_measures(self) -> None:
        study, menu = self.session.study, self.measures
        menu.clear()
        for name in self.session.brain_measures:
            if sum(each.measure == name for each in study.effects) < len(study.epochs):
                action = menu.addAction(menu_text(name))
                action.triggered.connect(lambda _=False, name=name: self.asking.test(name))
        menu.addSeparator()
        menu.addAction("Your own numbers: Join… in Stimuli").triggered.connect(
            self.visit("Stimuli")
        )
        menu.addAction("A new measure from a model…").triggered.connect(lambda: show_measures(self))
