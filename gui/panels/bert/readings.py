"""The readings that depths are compared with: the presets, and the user's own, role by role."""

from pydantic import ValidationError
from PySide6.QtWidgets import QComboBox, QFormLayout, QInputDialog, QListWidget, QWidget

from syntrace.analysis.analyses.depths.sentence_plots import readings_plot
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.transformer.readings import (
    BELOW_UNHEARD,
    IS_ROOT,
    PRESETS,
    ROOT,
    UNHEARD,
    Reading,
)
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.session import Session
from syntrace.gui.tab_order import order_tabs
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, column, combo, fill, heading, label, named, row, scrolling

_LEFT_OUT = "(not in this reading)"


class ReadingsPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.listed = named(QListWidget(), "Readings")
        self.listed.setMaximumHeight(110)
        self.add = button("New…", self._add, "Starts as a copy of the selected reading")
        self.remove = button("Remove", self._remove)
        self.presets = button("Presets", self._restore, "Bring back Passive and Active")
        self.links: dict[str, QComboBox] = {}
        links = QWidget()
        self._form = QFormLayout(links)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.chart, self.remark = self.exportable(Chart()), label(wrap=True)
        buttons = row(self.add, self.remove, self.presets)
        self.fixed = label("A preset is fixed. New… makes a copy that you can change.", wrap=True)
        title = heading("Each role hangs from")
        side = column(self.listed, buttons, title, self.fixed, scrolling(links))
        side.setFixedWidth(260)
        self.chart.placeholder = "There are no readings. Press Presets or New…"
        self.body.addLayout(row(side, self.chart), 1)
        self.body.addWidget(self.remark)
        self.follow(self.listed.currentRowChanged)

    @property
    def reading(self) -> Reading | None:
        readings, at = self.bert.readings, max(self.listed.currentRow(), 0)
        return readings[min(at, len(readings) - 1)] if readings else None

    def draw(self) -> None:
        if self.lacks_roles():
            return
        readings, reading, scheme = self.bert.readings, self.reading, self.probes.card.scheme
        self.listed.blockSignals(True)
        self.listed.clear()
        self.listed.addItems([each.name for each in readings])
        self.listed.setCurrentRow(readings.index(reading) if reading else -1)
        self.listed.blockSignals(False)
        self.remove.setEnabled(reading is not None)
        self.presets.setEnabled(not {each.name for each in readings} >= set(PRESETS))
        self.fixed.setVisible(reading is not None and reading.name in PRESETS)
        self._show_links(reading)
        self.chart.show_nothing(not (readings and self.item))
        if item := self.item:
            self.chart.show_plot(readings_plot(item, self.session.study.geometry))
        links = dict(reading.links) if reading else {}
        loose = [role for role, head in links.items() if head not in (*links, ROOT, UNHEARD)]
        text = f"Not joined to the root, so left out with what hangs below: {listed(loose)}."
        self.left_out.say(text if loose else "", "warning")
        self.remark.setText(
            "Passive and Active follow the treebank that the probes learned, where a preposition "
            f"{'heads' if scheme.prepositions_head else 'hangs from'} its noun and an auxiliary "
            f"{'heads' if scheme.auxiliaries_head else 'hangs from'} its verb. For another "
            "ambiguity, give its words roles in the Stimuli workspace and make new readings."
        )

    def _links_of(self, reading: Reading | None) -> dict[str, str]:
        """A preset's are those that it has in the item in view."""
        if reading is None or reading.name not in PRESETS or (item := self.item) is None:
            return dict(reading.links) if reading else {}
        names = {at: role for role, at in reversed(list(item.roles.items()))}
        heads = reading.heads(item.words, item.roles, self.probes.card.scheme)
        tops = {**names, IS_ROOT: ROOT, BELOW_UNHEARD: UNHEARD}
        return {names[at]: tops[head] for at, head in heads.items() if at in names and head in tops}

    def _show_links(self, reading: Reading | None) -> None:
        links = self._links_of(reading)
        roles = list(dict.fromkeys([*self.roles, *links]))
        if roles != list(self.links):
            while self._form.rowCount():
                self._form.removeRow(0)
            self.links = {role: combo(12) for role in roles}
            for role, box in self.links.items():
                box.textActivated.connect(lambda head, role=role: self._link(role, head))
                self._form.addRow(label(role), named(box, f"{role} hangs from"))
            order_tabs(self)
        for role, box in self.links.items():
            others = [other for other in roles if other != role]
            fill(box, [_LEFT_OUT, ROOT, UNHEARD, *others], links.get(role, _LEFT_OUT))
            box.setEnabled(bool(reading and reading.name not in PRESETS))

    def _link(self, role: str, head: str) -> None:
        old = self.reading
        assert old
        try:
            new = old.relinked(role, None if head == _LEFT_OUT else head)
        except ValidationError as error:
            fault = error.errors()[0]["msg"].removeprefix("Value error, ")
            self.notice.fail(f"That would be no tree: {fault}. Change the other word first.")
            self.outdate()
            return
        self.notice.say("")
        self.edit("Edit reading", readings=[new if r is old else r for r in self.bert.readings])

    def _add(self) -> None:
        dialog = QInputDialog(self)
        dialog.setWindowTitle("New reading")
        dialog.setLabelText("Its name:")
        dialog.textValueSelected.connect(self._add_named)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _add_named(self, typed: str) -> None:
        name, readings = " ".join(typed.split()), self.bert.readings
        if not name or name in (*PRESETS, *(reading.name for reading in readings)):
            self.notice.fail("Give the reading a name of its own.")
            return
        self.notice.say("")
        links = tuple(self._links_of(self.reading).items())
        self.edit("Add reading", readings=(*readings, Reading(name=name, links=links)))
        self.listed.addItem(name)
        self.listed.setCurrentRow(len(readings))

    def _remove(self) -> None:
        kept = [reading for reading in self.bert.readings if reading is not self.reading]
        self.edit("Remove reading", readings=kept)

    def _restore(self) -> None:
        own = [reading for reading in self.bert.readings if reading.name not in PRESETS]
        self.edit("Restore presets", readings=[*(Reading(name=name) for name in PRESETS), *own])
