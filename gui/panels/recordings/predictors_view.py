"""What the trials can be explained by, and what each column is taken for."""

from functools import partial

from PySide6.QtWidgets import QWidget

from syntrace.analysis.analyses.trials.overview import (
    PREDICTOR_COLUMNS,
    Described,
    deciding,
    describe_predictors,
)
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.row_table import RowTable
from syntrace.gui.widgets import Notice, button, label, row, stack

_ABOUT = (
    "Numbers have a slope, and categories are compared with each other. Select a column of "
    "numeric codes or ratings to change what it is taken for."
)
_NONE = "No column of the trials, the stimuli or the participants varies yet."


class PredictorsView(QWidget):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self._session, self._rows = panel.session, list[Described]()
        self._request = Request[list[Described]](panel, "Listing the predictors")
        self.table, self.about = RowTable(PREDICTOR_COLUMNS), label(wrap=True)
        self.table.setSelectionMode(RowTable.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(lambda *_: self._offer())
        self.kind = button("", self._change_kind, "For every analysis of the study")
        self.blank = button("", partial(self._decide, True))
        self.real = button("", partial(self._decide, False))
        stack(self, self.table, row(self.about, self.blank, self.real, self.kind), margin=0)
        self._offer()

    def refresh(self) -> None:
        if not (standing := self._session.standing):
            return
        study, enrolments = standing.study, standing.enrolments
        found = self._request.get(standing, lambda _: describe_predictors(study, enrolments))
        if found is not None:
            self._rows = found
            self.table.show_rows(len(found), lambda n: found[n].cells, lambda n: found[n].problem)
            self._offer()

    def export(self, notice: Notice) -> None:
        rows = [each.cells for each in self._rows]
        export_table(self._session.jobs, notice, "predictors", PREDICTOR_COLUMNS, rows)

    @property
    def _chosen(self) -> Described | None:
        return next(
            (self._rows[n] for n in self.table.selected_rows() if n < len(self._rows)), None
        )

    def _offer(self) -> None:
        chosen = self._chosen
        self.about.setText(_ABOUT if self._rows else _NONE)
        other = "numbers" if chosen and chosen.predictor.categorical else "categories"
        self.kind.setText(f"Take for {other}")
        self.kind.setEnabled(bool(chosen and chosen.could_be_other_kind))
        code = f"{chosen.codes[0]:g}" if chosen and chosen.codes else ""
        for choice, text in ((self.blank, f"Read {code} as blank"), (self.real, f"Keep {code}")):
            choice.setText(text)
            choice.setVisible(bool(code))

    def _change_kind(self) -> None:
        if chosen := self._chosen:
            kind = "number" if chosen.predictor.categorical else "category"
            kinds = {**self._session.study.column_kinds, chosen.predictor.qualified: kind}
            self._session.edit("Change a column's kind", column_kinds=kinds)

    def _decide(self, missing: bool) -> None:
        if (chosen := self._chosen) and chosen.codes:
            name, code = chosen.predictor.qualified, chosen.codes[0]
            title = "Read as blank" if missing else "Keep as real"
            self._session.edit(title, **deciding(self._session.study, name, code, missing))
