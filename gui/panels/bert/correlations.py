"""A measure against every constraint and column: one layer's bars, the map, and the scatter."""

from pathlib import Path

from syntrace.analysis.analyses.constraints import correlations
from syntrace.analysis.analyses.constraints.plots import bars_plot, layers_plot, scatter_plot
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.models.transformer.quantities import Quantity
from syntrace.analysis.study.address import Address
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, combo, fill, label, named, row


class CorrelationsPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.measure, self.variable = named(combo(26), "Measure"), combo(24)
        self.form = self.settings_form("correlation")
        self.export = button(
            "Export all…", self._export, "Every BERT measure, word and layer against every variable"
        )
        figures = self.bars, self.heat, self.scatter = [self.exportable(Chart()) for _ in range(3)]
        self.bars.clicked.connect(lambda x, _: self._pick_bar(x))
        self.heat.cell_picked.connect(self._pick_cell)
        self.scatter.picked.connect(self.select_item)
        self.remark = label(wrap=True)
        self.body.addLayout(row(self.measure, "with", self.variable, None, self.export))
        self.body.addWidget(self.bars, 5)
        self.body.addLayout(row(self.heat, self.scatter), 6)
        self.body.addLayout(row(self.remark, self.form))
        self.scriptable(self._address, *figures)
        self._variables = Request[correlations.Variables](self, "Gathering the variables", *figures)
        self._compared = Request[correlations.Comparison](self, "Correlating", *figures)
        self.follow(self.measure.activated, self.variable.activated)

    def _address(self) -> Address:
        measure = self.measure.currentText()
        return Address("correlations", measure=measure, neighbours=self.neighbours)

    def draw(self) -> None:
        if not (view := self.depth_view()):
            return
        key = (view.unaveraged, view.study.bert, view.study.depth_measures)
        variables = self._variables.get(key, lambda _: correlations.variables_of(view))
        self.export.setEnabled(bool(variables))
        if variables is None:
            return
        if not variables:
            self.show_empty(
                "There is nothing to correlate with. Give the stimuli a numeric column, or a noun "
                "and a verb that the counts know.",
                "Go to Constraints",
                self.visit("Constraints"),
            )
            return
        self._everything, quantities = (view, variables), correlations.quantities_of(view)
        fill(self.measure, [*quantities, *variables], self.measure.currentText())
        name = self.measure.currentText()
        measure: Quantity | str = quantities.get(name, name)
        variables = correlations.without_itself(view, measure, variables)
        others = [other for other in variables if other != name]
        fill(self.variable, others, self.variable.currentText() or correlations.USUAL_VARIABLE)
        if not (variable := self.variable.currentText()):
            self._compared.forget()
            self.remark.setText("The study has no other variable to correlate this one with.")
            return
        compared = self._compared.get(
            (key, self.neighbours, measure, view.sets.tobytes()),
            lambda progress: correlations.compare(view, measure, variables, progress),
        )
        if not compared:
            return
        self._shown = compared
        self.bars.show_plot(bars_plot(view, compared))
        self.heat.setVisible(compared.layered)
        if compared.layered:
            self.heat.show_plot(layers_plot(view, compared, variable))
        self.scatter.show_plot(scatter_plot(view, compared, variable))
        self.scatter.file_name = f"{name} against {variable}"
        corrected = "FDR is across layers only" if compared.layered else "Uncorrected"
        self.remark.setText(f"Two-sided, by shuffles that keep sets together. {corrected}.")

    def _pick_bar(self, x: float) -> None:
        if 0 <= round(x) < len(self._shown.others):
            self.variable.setCurrentText(self._shown.others[round(x)])
            self.outdate()

    def _pick_cell(self, stop: int, layer: int) -> None:
        self.session.selection.heard.set(self._shown.stops[stop])
        self.session.selection.layer.set(layer)

    def _export(self) -> None:
        view, variables = self._everything
        measures: list[Quantity | str] = [*correlations.quantities_of(view).values(), *variables]

        def write(path: Path, progress: Progress) -> None:
            rows: list[list[str | float]] = []
            for measure, part in progress.each(measures):
                others = correlations.without_itself(view, measure, variables)
                compared = correlations.compare(view, measure, others, part, view.roles)
                rows += [[*cells, view.neighbours] for cells in compared.rows()]
            write_table(path, [*correlations.COLUMNS, "neighbours_averaged"], rows)

        export(self.session.jobs, self.notice, "correlations", TABLES, write)
