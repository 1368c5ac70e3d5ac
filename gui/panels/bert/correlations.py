"""A measure against every constraint and column: one layer's bars, the map, and the scatter."""

from pathlib import Path

import numpy as np

from syntrace.analysis.analyses.bert.correlations import (
    COLUMNS,
    Comparison,
    compare,
    comparison_rows,
    variables_of,
)
from syntrace.analysis.analyses.bert.views import (
    USUAL_VARIABLE,
    correlated_stops,
    is_ratio,
    sentence_sets,
)
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.models.transformer.depth_table import DepthTable
from syntrace.analysis.models.transformer.quantities import Quantity, scalar_quantities
from syntrace.analysis.study.address import Address
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.bert.marks import draw_scatter
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import INK, PALE
from syntrace.gui.views.heat_map import HeatMap, Side
from syntrace.gui.widgets import button, combo, fill, label, row

_RHO = "Spearman ρ"


class CorrelationsPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.measure, self.variable = combo(26), combo(24)
        self.measure.setAccessibleName("Measure")
        self.form = self.settings_form("correlation")
        self.export = button(
            "Export all…", self._export, "Every BERT measure, word and layer against every variable"
        )
        self.bars, self.scatter = self.exportable(Chart()), self.exportable(Chart())
        self.heat = self.exportable(HeatMap())
        self.bars.clicked.connect(lambda x, _: self._pick_bar(x))
        self.heat.picked.connect(self._pick_cell)
        self.scatter.picked.connect(self.select_item)
        self.remark = label(wrap=True)
        self.body.addLayout(row(self.measure, "with", self.variable, None, self.export))
        self.body.addWidget(self.bars, 5)
        self.body.addLayout(row(self.heat, self.scatter), 6)
        self.body.addLayout(row(self.remark, self.form))
        figures = self.bars, self.heat, self.scatter
        self.scriptable(self._address, *figures)
        self._variables = Request[dict[str, np.ndarray]](self, "Gathering the variables", *figures)
        self._compared = Request[Comparison](self, "Correlating", *figures)
        self.follow(self.measure.activated, self.variable.activated)

    def _address(self) -> Address:
        measure = self.measure.currentText()
        return Address("correlations", measure=measure, neighbours=self.neighbours)

    def draw(self) -> None:
        if not (table := self.depth_table()):
            return
        study, geometry, settings = (
            self.session.study,
            self.geometry_of_study,
            self.bert.correlation,
        )
        whole, word = self.session.depths.table, geometry.roles[-1]
        assert whole
        key = (whole, study.bert, study.depth_measures)
        variables = self._variables.get(key, lambda _: variables_of(study, whole, geometry))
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
        self._quantities = {q.name: q for q in scalar_quantities(word, geometry)}
        sets = sentence_sets(study, table)
        self._everything = table, variables, sets
        fill(self.measure, [*self._quantities, *variables], self.measure.currentText())
        fill(self.variable, list(variables), self.variable.currentText() or USUAL_VARIABLE)
        name = self.measure.currentText()
        measure: Quantity | str = self._quantities.get(name, name)
        stops = correlated_stops(self.roles, word)
        compared = self._compared.get(
            (key, self.neighbours, measure, sets.tobytes()),
            lambda progress: compare(
                measure, stops, table, geometry, variables, sets, settings, progress
            ),
        )
        if compared:
            self._stops = compared.stops
            self._draw(name, table, compared, variables)

    def _draw(
        self, name: str, table: DepthTable, compared: Comparison, variables: dict[str, np.ndarray]
    ) -> None:
        layered, chosen = bool(compared.stops[0]), self.variable.currentText()
        layer, rate = self.layer * layered, self.bert.correlation.rate
        stop = compared.stops.index(self.heard) if self.heard in compared.stops else 0
        place = f" at {compared.stops[stop]}, {self.layer_text}" * layered
        found = compared.found
        self.bars.begin(f"{name}{place}")
        names = [variable for variable in variables if variable != name]
        axes = self.bars.axes("", _RHO, words=[_brief(variable) for variable in names])
        here = [found[variable][stop] for variable in names]
        rho, p, q = np.reshape([(c.rho[layer], c.p[layer], c.q[layer]) for c in here], (-1, 3)).T
        for series, among, colour in (
            (f"FDR < {rate:g}" if layered else f"p < {rate:g}", q < rate, INK),
            ("Not significant", ~(q < rate), PALE),
        ):
            at = np.flatnonzero(among)
            labels = [f"p = {p[i]:.2g}, q = {q[i]:.2g}, {here[i].sample}" for i in at]
            axes.bars(series, at, rho[at], colour, labels=labels)
        axes.rule(y=0)
        for undefined in np.flatnonzero(np.isnan(rho)).tolist():
            axes.text("n/a", undefined, 0, (0.5, 1))
        self._names = names

        self.heat.setVisible(layered)
        if layered:
            rhos, qs = np.swapaxes([(c.rho, c.q) for c in found[chosen]], 0, 1)
            reach = max(0.3, float(np.nanmax(np.abs(np.nan_to_num(rhos)))))
            layers = Side("Layer", [str(at) for at in range(rhos.shape[1])])
            title = f"With {_brief(chosen)}; • FDR < {rate:g}"
            self.heat.show_values(
                title,
                rhos,
                layers,
                Side("Heard up to", compared.stops),
                _RHO,
                (-reach, reach),
                diverging=True,
                stars=qs < rate,
            )
            self.heat.outline([(stop, layer, 1, 1)])

        one, x = found[chosen][stop], variables[chosen]
        figures = (
            f"ρ = {one.rho[layer]:.2f}, p = {one.p[layer]:.2g}"
            + f", q = {one.q[layer]:.2g}" * layered
        )
        self.scatter.begin(
            (figures if np.isfinite(one.rho[layer]) else "Undefined here") + f", {one.sample}"
        )
        self.scatter.file_name = f"{name} against {_brief(chosen)}"
        ratio = is_ratio(chosen, x)
        axes = self.scatter.axes(f"log₁₀ {_brief(chosen)}" if ratio else _brief(chosen), name)
        draw_scatter(
            axes,
            table,
            np.log10(x) if ratio else x,
            compared.values[stop][layer],
            self.session.selection.item.value,
        )
        corrected = "FDR is across layers only" if layered else "Uncorrected"
        self.remark.setText(f"Two-sided, by shuffles that keep sets together. {corrected}.")

    def _pick_bar(self, x: float) -> None:
        if 0 <= round(x) < len(self._names):
            self.variable.setCurrentText(self._names[round(x)])
            self.outdate()

    def _pick_cell(self, stop: int, layer: int) -> None:
        self.session.selection.heard.set(self._stops[stop])
        self.session.selection.layer.set(layer)

    def _export(self) -> None:
        table, variables, sets = self._everything
        measures: list[Quantity | str] = [*self._quantities.values(), *variables]
        geometry, settings, stops = self.geometry_of_study, self.bert.correlation, self.roles
        averaged = self.neighbours

        def write(path: Path, progress: Progress) -> None:
            rows = [
                [*cells, averaged]
                for measure, part in progress.each(measures)
                for cells in comparison_rows(
                    compare(measure, stops, table, geometry, variables, sets, settings, part)
                )
            ]
            write_table(path, [*COLUMNS, "neighbours_averaged"], rows)

        export(self.session.jobs, self.notice, "correlations", TABLES, write)


def _brief(name: str) -> str:
    return (
        name.removesuffix(" (counts)")
        .replace(" (continuations)", " (cont.)")
        .replace("Non-directional", "Non-dir.")
    )
