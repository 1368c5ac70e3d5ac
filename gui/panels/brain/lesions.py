"""Lesion to brain: where and when a layer's fit depends on chosen units."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox

from syntrace.analysis.analyses.lesion.layer import Lesion, check_lesion
from syntrace.analysis.analyses.lesion.loss import Loss
from syntrace.analysis.analyses.lesion.step import LESION
from syntrace.analysis.analyses.measures.lstm import spelled_units, unit_ranges
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import EffectResults, current_tests, load_effect
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.effects.views import cluster_vertices, largest_view
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.plots.cortex.layout import VIEWS
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.study.status import Status, StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.panels.brain.analysis_list import AskingPanel
from syntrace.gui.panels.brain.base import p_text, show_view
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.cluster_chart import TIME
from syntrace.gui.views.colours import BLUE, GREY, INK, ORANGE
from syntrace.gui.views.cortex_item import warm_up
from syntrace.gui.views.maps_chart import MapsChart
from syntrace.gui.widgets import button, combo, fill, row, tooltip

_FIELDS = Lesion.model_fields
_Loaded = tuple[EffectResults, Overlay, str]  # with the view to begin in


class LesionsPanel(AskingPanel[Lesion]):
    field, step = "lesions", LESION
    hint = "Lesion units of the LSTM, and see where and when its fit to the brain depends on them."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.units, self.role = QLineEdit(placeholderText="22, or 1-20, 105"), combo(4)
        self.layer, self.random = QSpinBox(minimum=0), QSpinBox(maximum=1000)
        self.layer.setSpecialValueText("last")
        self.random.setValue(_FIELDS["random"].default)
        self.drop = QCheckBox("Also only drop their columns, as a control")
        for name, widget in (
            *(("units", self.units), ("role", self.role), ("layer", self.layer)),
            *(("random", self.random), ("method", self.drop)),
        ):
            widget.setToolTip(tooltip(str(_FIELDS[name].description)))
        self.add = button(
            "Lesion", self._add, "Add this lesion, and run it with any that are out of date"
        )
        self.cortex = button("Cortex", self._show_on_cortex, "Show it over time, in 3D")
        self.chart = self.exportable(MapsChart((0, 0, 1, 2), view=VIEWS[0]))
        self.scriptable(self.address, self.chart)
        self.chart.setMinimumHeight(220)
        self.chart.maps[0].picked.connect(session.selection.vertex.set)
        self.body.addLayout(
            row("Units", self.units, "Word", self.role, "Layer", self.layer, *self.epoch_choice())
        )
        self.body.addLayout(row("Random lesions", self.random, self.drop, None, self.add))
        self.angle = self.chart.view_list()
        self.body.addLayout(self.listing(self.cortex, self.angle))
        for part, stretch in ((self.state, 0), (self.chart, 1), (self.remark, 0)):
            self.body.addWidget(part, stretch)
        self.role.textActivated.connect(self.epoch.setCurrentText)
        self._opening = Request[Network](self, "Opening the LSTM")
        self._loading = Request[_Loaded](self, "Loading a lesion", self.chart)
        self._network: Network | None = None
        self._switched_off: tuple[int, ...] = ()
        self._drawn: tuple[EffectResults, int] | None = None
        self.follow(session.selection.cluster.changed)

    def keys(self, asked: Lesion) -> list[EffectKey]:
        return [EffectKey(asked.name, asked.epoch)]

    def offer(self) -> str:
        study, source = self.session.study, self.session.study.lstm.source
        if not study.items.role_names:
            return "It needs the sentences, with roles for their words, in the Stimuli workspace."
        fill(self.role, study.items.role_names, self.role.currentText() or study.epochs[0])
        if self._switched_off != study.lstm.ablated:
            self._switched_off = study.lstm.ablated
            self.units.setText(unit_ranges(study.lstm.ablated))
        self._network = self._opening.get((source.model, source.vocabulary), source.network)
        self.add.setEnabled(self._network is not None)
        if self._network:
            self.layer.setMaximum(len(self._network.layers))
        return ""

    def prefill(self, asked: Lesion) -> None:
        self.units.setText(unit_ranges(asked.units))
        self.role.setCurrentText(asked.role)
        self.layer.setValue(asked.layer)
        self.random.setValue(asked.random)

    def draw(self, asked: Lesion | None, statuses: Sequence[Status]) -> None:
        standing, folder = self.session.standing, self.session.folder
        self.cortex.setEnabled(bool(statuses))
        if not (asked and statuses and standing and folder):
            self._loading.forget()
            return
        others = [task and task.key for task in current_tests(standing).values()]
        if not (
            loaded := self._loading.get(
                (statuses, others), partial(_load, folder.results, standing, asked)
            )
        ):
            return
        findings, overlay, view = loaded
        loss = findings.group
        assert isinstance(loss, Loss)
        selected = self.session.selection.cluster.value
        own = self.session.results.effect == findings.effect and selected in loss.significant
        cluster = selected if own and selected else next(iter(loss.leading), 1)
        self.remark.setText(
            " ".join(filter(None, [loss.verdict(), findings.corrected, *loss.notes]))
        )
        self.remark.setToolTip(tooltip(findings.methods))
        if self._drawn != (findings, cluster):
            if not self._drawn or self._drawn[0] is not findings:
                show_view(self.angle, findings.mesh, view)
            self._drawn = findings, cluster
            self.chart.begin(findings.effect.heading, ", ".join(findings.marks))
            self.chart.maps[0].show_map(findings.mesh, overlay)
            if len(loss.p):
                self._draw_cluster(loss, asked, cluster)
            self.chart.share_cells()

    def _draw_cluster(self, loss: Loss, lesion: Lesion, cluster: int) -> None:
        name = f"Cluster {cluster}" + ("" if cluster in loss.significant else ", not significant")
        p = p_text(loss.p[cluster - 1])
        heading = f"{name}: p = {p}" if p else f"Cluster {cluster}, not tested over items"
        axes = self.chart.axes(TIME, loss.fit_label, heading=heading, at=(1, 0))
        means, sems = loss.mean_courses(cluster)
        for dash, (name, colour) in enumerate((("Intact", BLUE), ("Lesioned", ORANGE))):
            band = means[dash] - sems[dash], means[dash] + sems[dash]
            axes.line(f"{name} ± SEM", loss.times_ms, means[dash], colour, band=band, dash=dash)
        inside = (loss.labels == cluster).any(axis=0)
        axes.points("In the cluster", loss.times_ms[inside], means[0, inside], INK, size=3)
        axes.rule(y=0)
        count = len(loss.random_losses)
        heading = f"Against random lesions: p = {p_text(loss.random_p[cluster - 1])}" * bool(count)
        words = f"{count} random", "Chosen"
        axes = self.chart.axes("", "Summed loss (ρ)", words=words, heading=heading, at=(1, 1))
        units = [spelled_units(each) for each in loss.random_units.tolist()]
        across = np.linspace(-0.3, 0.3, count)
        axes.points("Random", across, loss.random_losses, GREY, size=5, listed=False, labels=units)
        own, labels = [loss.losses[cluster - 1]], [spelled_units(lesion.units)]
        axes.points("Chosen", [1], own, ORANGE, size=9, listed=False, labels=labels)
        axes.limits(y=(0, max([*own, *loss.random_losses])))

    def _add(self) -> None:
        network = self._network
        assert network
        try:
            lesion = Lesion(
                units=tuple(network.read_units(self.units.text(), "Units")),
                role=self.role.currentText(),
                layer=self.layer.value() or len(network.layers),
                epoch=self.epoch.currentText(),
                random=self.random.value(),
            )
            dropped = lesion.model_copy(update={"method": "drop columns"})
            new = [lesion, *[dropped] * self.drop.isChecked()]
            for each in new:
                check_lesion(each, network)
        except InputError as error:
            self.notice.fail(str(error))
        else:
            self.ask("Add a lesion", *new)

    def _show_on_cortex(self) -> None:
        if lesion := self.chosen:
            self.show_asked(lesion)
            self.session.panel_wanted.emit("Cortex")


def _load(store: ResultStore, standing: StudyStatus, lesion: Lesion, _: Progress) -> _Loaded:
    findings = load_effect(store, standing, lesion.name, lesion.epoch)
    overlay = findings.mass_overlay("Fit lost")
    warm_up(findings.mesh, overlay)
    return findings, overlay, largest_view(findings.mesh, cluster_vertices(findings))
