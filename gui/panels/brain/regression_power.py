"""How many participants and items the test of one slope needs."""

from collections.abc import Iterator
from typing import Any

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.regression_power.plots import slope_power_plot
from syntrace.analysis.analyses.regression_power.step import (
    COLUMNS,
    LIMITS,
    SLOPE_POWER,
    SlopePower,
)
from syntrace.analysis.analyses.window.step import MODEL_TEST, WINDOW
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.study.report_parts import current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.brain.base import BrainPanel
from syntrace.gui.panels.brain.questions import Kind, Question, stored_key
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, column, label, menu_button, menu_text, row, scrolling

_HINT = "Counts how many simulated studies find this slope over participants and items."
_FORM_WIDTH = 290
_OF_SETS = "One item now stands for one of that test's sets, with all its trials."
_OF_AVERAGES = (
    "Averages cannot tell items and noise from participants, so these curves hold only for the "
    "same items as in that test, and leave out how items differ."
)


class SlopePowerPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.form, self.chart = self.settings_form("regression_power"), self.exportable(Chart())
        self.result = StoredResult(self, SLOPE_POWER, "Simulate", _HINT, self.chart)
        self.take = menu_button("Take from a window test", {})
        self.take.setToolTip("Use the slope and the variances of one of this study's window tests")
        self.take.menu().aboutToShow.connect(self._list_tests)
        self.export = button("Export table…", self._export)
        form = scrolling(column(self.form, None))
        settings = column(self.take, form, row(self.result.button, self.export))
        settings.setFixedWidth(_FORM_WIDTH)
        self.body.addLayout(row(settings, column(self.result.notice, self.chart)), 1)
        self.body.addWidget(label(LIMITS, wrap=True))
        self._shown: tuple[SlopePower, str] | None = None  # with the note for its figure

    def refresh(self) -> None:
        self.form.reveal(
            "predictor_sd", self.session.study.regression_power.predictor == "a number"
        )
        self.take.setEnabled(bool(self._tests()))
        result = self.result.get()
        self.export.setEnabled(result is not None)
        note = ", ".join(filter(None, ["simulated", self.result.note]))
        shown = (result, note) if result else None
        if shown and shown != self._shown:
            self.chart.show_plot(slope_power_plot(*shown))
        self._shown = shown

    def _tests(self) -> dict[str, dict[str, Any]]:
        """The values of each current result that has its variances."""
        standing = self.session.standing
        return {
            EffectKey(task.measure, task.epoch).name: record.values
            for task, record in (current(standing, WINDOW, MODEL_TEST) if standing else ())
            if record.values["spreads"]
        }

    def _list_tests(self) -> None:
        (menu := self.take.menu()).clear()
        for name, values in self._tests().items():
            action = menu.addAction(menu_text(name))
            action.triggered.connect(lambda _=False, own=values["spreads"]: self._take(own))

    def _take(self, spreads: dict[str, Any]) -> None:
        short = {n: float(f"{v:.3g}") if isinstance(v, float) else v for n, v in spreads.items()}
        plan = dict(self.session.study.regression_power) | short
        self.session.edit("Plan from a window test", regression_power=plan)
        self.notice.say(_OF_SETS if "items" in spreads else _OF_AVERAGES)

    def _export(self) -> None:
        if self._shown:
            result, note = self._shown
            rows = [[*own, note] for own in result.rows()]
            name = "power (simulated)"
            export_table(self.session.jobs, self.notice, name, (*COLUMNS, "note"), rows)


class _HowManyForASlope(Kind):
    asks, method, step = "What size of study finds a slope?", "regression power", SLOPE_POWER
    prompt = (
        "Give the slope and the SDs below, or take them from a window test, and press Simulate."
    )
    panel, panel_title = SlopePowerPanel, "Plan a regression"
    others: tuple[str, ...] = ("Analysis",)
    rows, rows_heading = (ResultRow(SLOPE_POWER, "Regression power", panel_title),), panel_title

    def questions(self, study: Study) -> Iterator[Question]:
        if SLOPE_POWER.name in study.wanted:
            effect = study.regression_power.effect
            whole = f"How many participants and items would find {effect}?"
            yield Question(self, effect.capitalize(), whole)

    def answer(self, store: ResultStore, standing: StudyStatus, question: Question) -> str:
        return store.read(stored_key(standing, question), SlopePower).verdict()


FOR_A_SLOPE = _HowManyForASlope()
