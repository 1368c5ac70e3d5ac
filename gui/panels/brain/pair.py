"""Two effects side by side, with one camera and one time, and where they overlap."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QCheckBox

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.overlap import Overlap, overlap
from syntrace.analysis.effects.results import EffectResults, latest_records, load_effect
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.effects.views import shared_points, summed_t
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.panels.brain.base import BrainPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.colours import BLUE, INK, ORANGE
from syntrace.gui.views.cortex_item import warm_up
from syntrace.gui.views.maps_chart import MapsChart
from syntrace.gui.views.time_cursor import TimeCursor
from syntrace.gui.widgets import label, row, slider


class _Pair(NamedTuple):
    findings: list[EffectResults]
    maps: list[SourceMap]  # t inside the clusters
    marginal: list[bool]  # whether any of those is
    overlap: Overlap


class PairPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        selection = session.selection
        self._pair: _Pair | None = None
        self.effects = [self.effect_list(partial(self._choose, side)) for side in range(2)]
        self.chart = self.exportable(MapsChart((0, 0), (0, 1), (1, 0)))
        self.chart.setMinimumHeight(260)
        self.chart.clicked.connect(lambda time, _: self._go_to(time))
        self.maps = self.chart.maps
        for item in self.maps:
            item.picked.connect(selection.vertex.set)
        self._cursor = TimeCursor()
        self.angle = self.chart.view_list()
        self.whole, self.marginal = QCheckBox("Whole period"), QCheckBox("Marginal clusters too")
        self.whole.setToolTip("Sum t over time. Untick it to see one time")
        self.marginal.setToolTip("Also those with a p below Marginal p, which is set in Overview")
        self.whole.setChecked(True)
        self.whole.toggled.connect(self._paint)
        self.marginal.toggled.connect(self.outdate)
        self.slider = slider("Time")
        self.slider.valueChanged.connect(self._slide)
        self.remark = label(wrap=True)
        choices = row("A", self.effects[0], "B", self.effects[1], self.angle)
        choices.setStretch(1, 1)
        choices.setStretch(3, 1)
        self.body.addLayout(choices)
        self.body.addWidget(self.chart, 1)
        self.body.addLayout(row(self.whole, self.slider, self.marginal))
        self.body.addWidget(self.remark)
        self._request = Request[_Pair](self, "Comparing two effects", self.chart)
        selection.time.changed.connect(self._paint)
        selection.vertex.changed.connect(self._paint)
        self.follow(session.standing_changed)

    def refresh(self) -> None:
        standing, folder = self.session.standing, self.session.folder
        if not (standing and folder and (effects := standing.study.compared)):
            need = "Two effects can be compared once two measures or epochs are tested."
            self.show_empty(need, "Choose measures", self.visit("Analysis"))
            return
        self.show_body()
        for box, effect in zip(self.effects, effects, strict=True):
            self.show_effects(box, effect, fitted=True)
        records = [latest_records(standing, effect) for effect in effects]
        waiting = [e.name for e, (own, _) in zip(effects, records, strict=True) if "" not in own]
        self._pair = None
        self.remark.setText(f"{waiting[0]} has no group test yet." if waiting else "")
        if waiting:
            self._request.forget()
            return
        below = standing.study.reporting.marginal_p * self.marginal.isChecked()
        work = partial(_load, folder.results, standing, effects, below)
        self._pair = self._request.get((effects, records, below, standing.study.mesh), work)
        if self._pair:
            self._draw(self._pair)
            self._paint()

    def _draw(self, pair: _Pair) -> None:
        marks = [mark for each in pair.findings for mark in each.marks]
        marks += ["with marginal clusters"] * any(pair.marginal)
        self.chart.begin("Two effects and their overlap", ", ".join(dict.fromkeys(marks)))
        noun = pair.findings[0].mesh.noun
        both, (one, other) = pair.overlap, (each.effect for each in pair.findings)
        clock = "Time (ms)" if one.epoch == other.epoch else "Time in each epoch (ms)"
        axes = self.chart.axes(clock, f"{noun.capitalize()}s", at=(1, 1))
        for letter, each, own, colour in zip(
            "AB", pair.findings, pair.maps, (BLUE, ORANGE), strict=True
        ):
            counts = np.isfinite(own.values).sum(axis=0)
            axes.line(f"{letter}: {each.effect.name}", own.times_ms, counts, colour)
        if len(both.times_ms):
            axes.line("Both", both.times_ms, both.counts, INK, dash=1)
        self._cursor.add_to(axes)
        axes.limits(y=(0, max(4, *(marks.y.max() for marks in axes.marks))))
        self.chart.share_cells()
        self.angle.setVisible(noun == "source")
        if empty := [
            f.effect.name for f, m in zip(*pair[:2], strict=True) if np.isnan(m.values).all()
        ]:
            self.remark.setText(
                f"There is no significant cluster in {' or '.join(empty)}. Choose others above."
            )
            return
        shared = shared_points(both, pair.findings[0].mesh, one.epoch == other.epoch)
        self.remark.setText(f"The clusters share {shared}. This describes them and is not a test.")

    def _paint(self) -> None:
        if not (pair := self._pair) or self.visibleRegion().isEmpty():
            self._outdated |= pair is not None
            return
        selection, first = self.session.selection, pair.maps[0]
        sample = first.sample_at(selection.time.value or 0)
        self.slider.blockSignals(True)
        self.slider.setMaximum(first.values.shape[1] - 1)
        self.slider.setValue(sample)
        self.slider.blockSignals(False)
        time = None if self.whole.isChecked() else float(first.times_ms[sample])
        self._cursor.setValue(first.times_ms[sample])
        self._cursor.setVisible(time is not None)
        for item, overlay in zip(self.maps, _overlays(pair, time), strict=True):
            item.show_map(pair.findings[0].mesh, overlay)
            item.mark(selection.vertex.value)

    def _slide(self, sample: int) -> None:
        if self._pair:
            self._go_to(float(self._pair.maps[0].times_ms[sample]))

    def _go_to(self, time: float) -> None:
        self.session.selection.time.set(time)
        self.whole.setChecked(False)

    def _choose(self, side: int, effect: EffectKey) -> None:
        if pair := self.session.study.compared:
            other = pair[side] if effect == pair[1 - side] else pair[1 - side]
            self.session.edit(
                "Choose two effects", pair=(other, effect) if side else (effect, other)
            )


def _load(
    store: ResultStore,
    standing: StudyStatus,
    effects: tuple[EffectKey, ...],
    below: float,
    _: Progress,
) -> _Pair:
    findings = [load_effect(store, standing, *effect) for effect in effects]
    one, other = findings
    if one.mesh.digest != other.mesh.digest or not (one.group and other.group):
        raise InputError(
            "The two effects were not tested on one mesh. Run the study, or choose others."
        )
    numbers = [each.reported(below) for each in findings]
    maps = [each.t_inside(own) for each, own in zip(findings, numbers, strict=True)]
    marginal = [
        any(map(each.is_marginal, own)) for each, own in zip(findings, numbers, strict=True)
    ]
    shared = overlap(maps[0], maps[1], one.mesh, one.effect.epoch == other.effect.epoch)
    pair = _Pair(findings, maps, marginal, shared)
    for overlay in _overlays(pair, None):
        warm_up(one.mesh, overlay)
    return pair


def _overlays(pair: _Pair, time: float | None) -> list[Overlay]:
    """A, B and their overlap, on one scale: t at that time, or t-mass over the whole period."""
    both, quantity = pair.overlap, "t-mass" if time is None else "t"
    high = max(
        np.nanmax(summed_t(m.values) if time is None else m.values, initial=1) for m in pair.maps
    )

    def overlay(vertices: np.ndarray, t: np.ndarray, times: np.ndarray, title: str) -> Overlay:
        if time is None:
            return Overlay(vertices, summed_t(t), 0, high, quantity, title)
        at = np.flatnonzero(np.abs(times - time) <= pair.maps[0].step_ms / 2)
        values = t[:, at[0]] if len(at) else np.full(len(vertices), np.nan)
        when = times[at[0]] if len(at) else time
        return Overlay(vertices, values, 0, high, quantity, f"{title}, {when:g} ms")

    overlays, masses = [], []
    for letter, each, own, marginal in zip("AB", *pair[:3], strict=True):
        title = "with marginal clusters" if marginal else "significant clusters"
        title = "none significant" if np.isnan(own.values).all() else title
        overlays.append(overlay(each.vertices, own.values, own.times_ms, f"{letter}: {title}"))
        masses.append(summed_t(own.values[np.isin(each.vertices, both.vertices)]))
    if len(both.times_ms):
        shared = overlay(both.vertices, both.lesser_t, both.times_ms, "Both at once")
    else:
        most = np.nanmax(np.concatenate(masses), initial=1)
        shared = Overlay(
            both.vertices, np.minimum(*masses), 0, most, "t-mass", "Both, at any times"
        )
    return [*overlays, replace(shared, label=f"Lesser {shared.label}")]
