"""Patching between the two sentences of each pair, as layers or units by words."""

from PySide6.QtWidgets import QLineEdit

from syntrace.analysis.analyses.patching.analysis import READING
from syntrace.analysis.analyses.patching.plots import condition_labels, patching_plot
from syntrace.analysis.analyses.patching.step import PATCHING, Patched, patching_seconds
from syntrace.analysis.analyses.units.inputs import analysed_items
from syntrace.analysis.analyses.units.state import MOST_PATCHED
from syntrace.analysis.core.errors import InputError
from syntrace.gui.panels.lstm.stored import StoredPanel
from syntrace.gui.session import Session
from syntrace.gui.widgets import combo, fill, named, row


class PatchingPanel(StoredPanel):
    only_for = "transformer"
    tells_of_model = True

    def __init__(self, session: Session) -> None:
        super().__init__(session, PATCHING)
        self.units = QLineEdit(placeholderText="Each layer. Or type units, such as L8H5")
        self.units.editingFinished.connect(self._type_units)
        self.form = self.transformer_form("patching")
        self.mapped = named(combo(8), "Pairs shown")
        self.follow(self.mapped.activated)
        self.lay_out(self.form, "Set", self.scope, below=(self.mapped,))
        self.body.insertLayout(0, row("Copy", self.units, self.controls))

    def draw(self) -> None:
        own, layout, session = self.transformer, self.unit_layout, self.session
        if not own or self.lacks_items("Patching copies activity between the sentences of"):
            return
        self.show_scope()
        if not self.units.isModified():
            self.units.setText(", ".join(own.patching.units))
        items = analysed_items(session.study)
        seconds = patching_seconds(own.patching, layout, items, session.threads) if layout else None
        found: Patched | None = self.stored(PATCHING, "Run", READING, seconds)
        self.mapped.setVisible(found is not None and len(found.conditions) > 1)
        if found:
            fill(self.mapped, ["All pairs", *condition_labels(found)], None)
            condition = self.mapped.currentText() if self.mapped.currentIndex() else ""
            self.chart.show_plot(patching_plot(found, condition, self.result.note))
            brief = (
                "At 1, the copy alone makes the model choose as in the sentence that it is from."
            )
            intact = ["The intact model."] if own.ablated else []
            self.remark.setText(" ".join([*intact, brief, *found.notes]))

    def _type_units(self) -> None:
        if not (self.model and self.transformer and self.units.isModified()):
            return
        try:
            text = self.units.text().strip()
            units = dict.fromkeys(self.model.read_units(text, "The list") if text else [])
            if len(units) > MOST_PATCHED:
                raise InputError(f"At most {MOST_PATCHED} units can be copied. Name fewer.")
        except InputError as error:
            self.notice.fail(str(error))
            return
        self.units.setModified(False)
        asked = self.transformer.patching.model_copy(update={"units": tuple(map(str, units))})
        self.edit_studied("Units copied", patching=asked)
