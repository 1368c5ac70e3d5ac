"""Plan a study: how often simulated studies of each size find an effect."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QTabWidget

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.power.plots import power_plot
from syntrace.analysis.analyses.power.results import COLUMNS, LIMITS, Power, shares
from syntrace.analysis.analyses.power.settings import PowerSettings, plannable_regions
from syntrace.analysis.analyses.power.step import POWER
from syntrace.analysis.analyses.power.tasks import planned, power_seconds
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, duration
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.brain.base import BrainPanel, stretched
from syntrace.gui.panels.brain.names import NameList
from syntrace.gui.panels.brain.questions import Kind, Question, stored_key
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import Notice, button, column, fill, label, row, scrolling, tooltip

_HINT = "Counts how many simulated studies find this effect."
_NEED = (
    "Planning a study needs a measure, but no recordings. Add stimuli with a column of numbers, "
    "or make a measure from a model."
)
_DROP = "Running the whole study also brings this plan up to date, until you put it aside."
_FORM_WIDTH = 250


class PlanningPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.measure, self.region = self._list("measure"), self._list("region")
        self.form = self.settings_form("power")
        self.chart = self.exportable(Chart())
        self.result = StoredResult(self, POWER, "Simulate", _HINT, self.chart)
        self.aside = button("Put aside", self._put_aside, _DROP)
        self.export = button("Export table…", self._export)
        self.numbers = RowTable(("Participants", "Power (95% CI)", "Any cluster (95% CI)"))
        self.estimate, self.verdict, self.methods = Notice(), label(wrap=True), label(wrap=True)
        for text in (self.verdict, self.methods):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._lay_out()
        self._shown: tuple[Power, str] | None = None  # with the note for its figure
        self.follow(session.changed)

    def _list(self, name: str) -> QComboBox:
        box = NameList(name.capitalize(), 8)
        box.setToolTip(tooltip(str(PowerSettings.model_fields[name].description)))
        box.textActivated.connect(partial(self._choose, name))
        return box

    def _lay_out(self) -> None:
        settings = column(
            scrolling(column(self.form, None)), self.estimate, row(self.result.button, self.aside)
        )
        settings.setFixedWidth(_FORM_WIDTH)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.chart, "Curve")
        self.tabs.addTab(column(self.numbers, row(None, self.export)), "Numbers")
        self.tabs.addTab(scrolling(column(self.methods, None)), "Methods")
        self.add_parts(stretched(row("Measure", self.measure, "Region", self.region), 1, 3))
        self.body.addLayout(row(settings, column(self.result.notice, self.tabs)), 1)
        self.body.addWidget(self.verdict)

    def refresh(self) -> None:
        study = self.session.study
        if not (settings := planned(study)).measure:
            self.show_empty(_NEED, "Go to the stimuli", self.visit("Stimuli"))
            return
        self.show_body()
        # A measure that has gone stays listed, or another would seem to be the one planned.
        names = dict.fromkeys([*study.measure_names, settings.measure])
        fill(self.measure, [*names], settings.measure)
        fill(self.region, plannable_regions(), settings.region)
        result = self.result.get()
        running = self.session.job_for(POWER.name) is not None
        self.aside.setEnabled(POWER.name in study.wanted and not running)
        self._show_estimate(running)
        self.export.setEnabled(result is not None)
        note = ", ".join(filter(None, ["simulated", self.result.note]))
        shown = (result, note) if result else None
        if not shown:
            self.numbers.show_rows(0, lambda _: ())
            self.verdict.setText(LIMITS)
            self.methods.clear()
        elif shown != self._shown:
            self.chart.show_plot(power_plot(*shown))
            self._show_numbers(shown[0])
        self._shown = shown

    def _show_estimate(self, running: bool) -> None:
        threads = self.session.threads
        try:
            seconds = power_seconds(self.session.study, threads)
        except InputError as error:
            self.estimate.fail(str(error))
            self.result.notice.forget_failure()  # it would say the same
            self.result.button.setEnabled(running)
        else:
            self.estimate.say(f"Takes about {duration(seconds)} on {counted(threads, 'thread')}.")

    def _show_numbers(self, result: Power) -> None:
        power, anywhere = (
            [
                f"{share:.0%} ({low:.0%} to {high:.0%})"
                for share, low, high in zip(*shares(outcomes), strict=True)
            ]
            for outcomes in (result.found, result.anywhere)
        )
        sizes = [f"{size} simulated" for size in result.sizes]
        self.numbers.show_rows(len(sizes), lambda at: (sizes[at], power[at], anywhere[at]))
        self.verdict.setText(result.summary)
        self.methods.setText(result.methods)

    def _choose(self, name: str, text: str) -> None:
        settings = self.session.study.power.model_copy(update={name: text})
        self.session.edit(f"Choose the planned {name}", power=settings)

    def _put_aside(self) -> None:
        wanted = [step for step in self.session.study.wanted if step != POWER.name]
        self.session.edit("Put the plan aside", wanted=wanted)

    def _export(self) -> None:
        if self._shown:
            result, note = self._shown
            name = "power (simulated)"
            export_table(self.session.jobs, self.notice, name, COLUMNS, result.rows(note))


class _HowMany(Kind):
    asks, method, step = "How many participants?", "power", POWER
    prompt = "Describe the effect that you expect below, and press Simulate."
    panel, panel_title = PlanningPanel, "Plan a study"
    rows, rows_heading = (ResultRow(POWER, "Simulated power", panel_title),), panel_title

    def questions(self, study: Study) -> Iterator[Question]:
        if POWER.name in study.wanted:
            plan = planned(study)
            name = f"{plan.measure} in {plan.region}"
            yield Question(self, name, f"How many participants would find {name}?")

    def answer(self, store: ResultStore, standing: StudyStatus, question: Question) -> str:
        return store.read(stored_key(standing, question), Power).verdict()


HOW_MANY = _HowMany()
