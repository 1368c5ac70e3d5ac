"""What the sheet asks: whether to use proposed sets and marks, and whether -999 is real."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.missing_codes import code_fault
from syntrace.analysis.stimuli.editing import write_sets
from syntrace.analysis.stimuli.item_sets import proposed_sets
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.problems import Doubt, blank_code
from syntrace.analysis.stimuli.regions import CRITICAL, region_words
from syntrace.gui.panels.stimuli.model import ItemModel
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, button, row


def proposal_for(table: ItemTable) -> Mapping[str, str]:
    try:
        return proposed_sets(table.analysed())
    except InputError:  # the ids are marked in the sheet, and nothing runs until they are sound
        return {}


class Question(QWidget):
    def __init__(self, session: Session, model: ItemModel, *answers: QWidget) -> None:
        super().__init__()
        self._session, self._model = session, model
        self.text = Notice()
        layout = row(self.text, *answers)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.hide()


class SetsQuestion(Question):
    def __init__(self, session: Session, model: ItemModel) -> None:
        self.write = button("Write them in", self._write, "Then you can edit them like any cell.")
        self.decline = button(
            "Decline", lambda: self._use(False), "Items with no set then count as independent."
        )
        self.take_up = button("Use them", lambda: self._use(True))
        super().__init__(session, model, self.write, self.decline, self.take_up)
        self._proposed: Mapping[str, str] = {}

    def ask(self, proposed: Mapping[str, str]) -> None:
        self._proposed, used = proposed, self._session.study.propose_sets
        sets = counted(len(set(proposed.values())), "set")
        items = counted(len(proposed), "item")
        if used:
            self.text.say(f"Tests use {sets}, shown in grey, for {items} with words in common.")
        else:
            self.text.say(
                f"You declined {sets} for {items} with words in common, so tests take them for "
                "independent.",
                "warning",
            )
        self.write.setVisible(used)
        self.decline.setVisible(used)
        self.take_up.setVisible(not used)
        self.setVisible(bool(proposed))
        self.setEnabled(True)

    def _write(self) -> None:
        self._model.edit("Write sets", write_sets, self._proposed)

    def _use(self, used: bool) -> None:
        self._session.edit("Use proposed sets" if used else "Decline sets", propose_sets=used)


class MarksQuestion(Question):
    """Shown from when marks were taken out of the text until the next edit."""

    def __init__(self, session: Session, model: ItemModel) -> None:
        self.decline = button(
            "Keep as text", lambda: session.history.undo(), "Put the * or [ ] back in the sentence."
        )
        super().__init__(session, model, self.decline)
        model.marks_taken.connect(self._tell)
        session.changed.connect(self.hide)

    def _tell(self, rows: list[int]) -> None:
        item = self._model.table.items[rows[0]]
        words = " ".join(item.words[at] for at in region_words(item, CRITICAL))
        self.text.say(
            f"The marks in {counted(len(rows), 'sentence')} were removed, and what they marked is "
            f"now the critical region: “{words[:60]}” in row {rows[0] + 1}.",
            "warning",
        )
        self.show()


class CodeQuestion(Question):
    """One column and code at a time."""

    def __init__(self, session: Session, model: ItemModel) -> None:
        self.blank = button("Make blank", self._blank, "These values are missing.")
        self.keep = button("Keep as real", self._keep, "These values were measured.")
        super().__init__(session, model, self.blank, self.keep)
        self._doubts: list[Doubt] = []

    def ask(self, doubts: list[Doubt]) -> None:
        self._doubts = doubts
        for column, code, rows in doubts[:1]:
            self.text.say(
                f'In "{self._model.table.columns[column]}" ({counted(len(rows), "cell")}), '
                f"{code_fault(code)} The column cannot be used until you choose.",
                "error",
            )
        self.setVisible(bool(doubts))
        self.setEnabled(True)

    def _blank(self) -> None:
        self._model.edit("Make blank", blank_code, self._doubts[0])

    def _keep(self) -> None:
        (column, code, _), real = self._doubts[0], self._session.study.real_values
        name = self._model.table.columns[column]
        self._session.edit("Keep as real", real_values={**real, name: (*real.get(name, ()), code)})
