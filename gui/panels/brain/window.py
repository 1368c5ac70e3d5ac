"""One test of the mean amplitude in a chosen window, and the base of what else uses a window."""

from collections.abc import Iterator
from itertools import count
from typing import ClassVar, TypeVar

from PySide6.QtWidgets import QWidget

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.trials.predictors import Predictor, predictors_of
from syntrace.analysis.analyses.window.model import Window
from syntrace.analysis.analyses.window.plots import window_plot
from syntrace.analysis.analyses.window.results import WindowResult, load_window
from syntrace.analysis.analyses.window.step import WINDOW
from syntrace.analysis.analyses.window.tasks import forewarnings, named_places
from syntrace.analysis.core.wording import listed
from syntrace.analysis.effects.results import counted_tests
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.spaces.regions import rows_of
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.panels.brain.analysis_list import AnalysisListPanel
from syntrace.gui.panels.brain.answers import marked
from syntrace.gui.panels.brain.model_check import fault_and_warnings
from syntrace.gui.panels.brain.questions import Kind, Question
from syntrace.gui.panels.brain.regression_form import RegressionForm
from syntrace.gui.panels.brain.trial_export import trials_button
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.panels.common.ticks import Ticks
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import Notice, button, column, label, row, tooltip

W = TypeVar("W", bound=Window)
L = TypeVar("L")

_BEFOREHAND = "Choose these before you look at the data, or the p is too small."


class WindowedPanel(AnalysisListPanel[W, L]):
    kind: type[W]
    edit: ClassVar[str]  # its name in the history

    def __init__(self, session: Session, *below: QWidget) -> None:
        super().__init__(session, chart := Chart())
        self.chart, self.warning = chart, Notice()
        self.chart.setMinimumHeight(200)
        self.test = button("Test", self._test)
        self.export = trials_button(self)
        self.form = RegressionForm(*self.epoch_choice, self.test, contrast=False)
        self.places = Ticks("Channels or regions", "Choose…", "Their mean is tested")
        self.start, self.end = self.form.times.lend_period()
        self._at, self._period = label("at"), column(row("from", self.start, "to", self.end))
        choices = row("Mean", self._at, self.places, self._period, label(_BEFOREHAND, wrap=True))
        choices.setStretch(4, 4)
        choices.setStretchFactor(self.places, 3)
        self._window = column(choices)
        self.footer = self.listing(self.export)
        self.footer.takeAt(1)
        self.footer.insertWidget(1, self.remark, 1)
        self.add_parts(
            self._window, self.form, self.warning, self.state, chart, *below, self.footer
        )
        self._offered_for: object = None
        self._lacking = ""
        self._atlas = Request[list[str]](self, "Reading regions")
        self._checking = Request[tuple[str, list[str]]](self, "Checking the predictors")
        self._chosen_places: list[str] = []  # outlasts the list, which is empty while it is read
        self.places.changed.connect(lambda: setattr(self, "_chosen_places", self.places.ticked))
        self.follow(self.form.changed, self.places.changed, self.epoch.activated)
        self.follow(session.selection.result.changed)

    @property
    def selected(self) -> tuple[str, str] | None:
        return self.session.selection.result.value

    def select(self, key: EffectKey) -> None:
        self.session.selection.result.set(key)

    @property
    def epochs(self) -> list[str]:
        """A story's words are trials too."""
        return self.session.study.every_epoch

    def keys(self, asked: W) -> list[EffectKey]:
        return asked.effects

    def offer(self) -> str:
        epochs, epoch = self.epochs, self.epoch.currentText()
        return self._offer_in(epoch if epoch in epochs else epochs[0])

    def offer_predictors(self, predictors: list[Predictor]) -> str:
        """As `offer`."""
        self.form.offer(predictors)
        return "" if predictors else "It needs a column of numbers or conditions."

    def prefill(self, asked: W) -> None:
        self._chosen_places = list(asked.places)
        self._offer_in(asked.epoch)
        self.form.choose(asked)

    def refresh(self) -> None:
        if not self.session.standing:
            return
        super().refresh()
        self._check(self.chosen)

    def _offer_in(self, epoch: str) -> str:
        if not (standing := self.session.standing):
            return ""
        if (standing, epoch) != self._offered_for:
            self._offered_for = standing, epoch
            found = predictors_of(standing.study, standing.enrolments, epoch)
            self._lacking = self.offer_predictors(found)
        if first := next((each for each in standing.enrolled(epoch) if each.is_placed), None):
            self.form.times.offer(first.contents.start_ms, first.contents.end_ms)
            files, several = standing.study.regions, len(first.vertices) > 1
            names = self._atlas.get(
                (first.space.digest, first.vertices.tobytes(), self.atlas_key()),
                lambda _: [*rows_of(named_places(files, first.space), first.vertices)],
            )
            self.places.offer((names or []) if several else [], self._chosen_places)
            for part in (self._at, self.places):
                part.setVisible(several)
            self._period.setVisible(first.contents.samples > 1)
            self._window.setVisible(several or first.contents.samples > 1)
        return self._lacking

    def _in_form(self) -> W:
        model = dict(self.form.model(self.epoch.currentText()))
        if self._period.isHidden():
            model |= {"start_ms": None, "end_ms": None}
        return self.kind.model_validate(model | {"places": self.places.ticked})

    def _check(self, chosen: W | None) -> None:
        """What the form holds is checked as it changes, and so before anything runs."""
        model = self._in_form()
        fault, warnings = "", list[str]()
        complete = bool(model.terms and (model.places or self.places.isHidden()))
        if complete:
            fault, warnings = fault_and_warnings(self.session, self._checking, forewarnings, model)
        same = chosen is not None and chosen.model_copy(update={"label": ""}) == model
        mild = all(warning.startswith("Left out") for warning in warnings)
        text = "" if same and self.loaded else fault or " ".join(warnings)  # or else it is below
        self.warning.say(text, "error" if fault else "info" if mild else "warning")
        self.test.setText("Update" if chosen else "Test")
        self.test.setEnabled(complete and not (fault or same))

    def _test(self) -> None:
        model, chosen = self._in_form(), self.chosen
        same = [each for each in self.asked if each.model_copy(update={"label": ""}) == model]
        taken = set(counted_tests(self.session.study)) - set(chosen.effects if chosen else ())
        labels = (f"model {number}" if number > 1 else "" for number in count(1))
        models = (model.model_copy(update={"label": label}) for label in labels)
        new = same[0] if same else next(each for each in models if taken.isdisjoint(each.effects))
        self.ask(self.edit, new, replacing=chosen)


class WindowPanel(WindowedPanel[Window, WindowResult]):
    field, step, kind, edit = "windows", WINDOW, Window, "Test a window"
    hint = "Test one predictor or two conditions, on the mean amplitude in a window."

    def load(self, store: ResultStore, standing: StudyStatus, asked: Window) -> WindowResult:
        return load_window(store, standing, standing.tasks(WINDOW.name, *asked.effects[0])[0])

    def draw(self, loaded: WindowResult | None) -> None:
        if loaded:
            self.chart.show_plot(window_plot(loaded))
            self.remark.setText(listed(loaded.found.notes, 3).replace(".,", "."))
            self.remark.setToolTip(
                tooltip("\n\n".join([loaded.record.methods, *loaded.found.notes]))
            )


class _InWindow(Kind):
    asks, method = "Is there an effect in a chosen window?", "mean amplitude"
    step, field = WINDOW, "windows"
    prompt = "Choose the window and a predictor or a column of conditions below, and press Test."
    panel, panel_title = WindowPanel, "Window"
    others: tuple[str, ...] = ("Analysis", "Overview")
    rows = (ResultRow(WINDOW, "Window", panel_title, by_name=True),)

    def questions(self, study: Study) -> Iterator[Question]:
        for each in study.windows:
            beyond = f", beyond {listed(each.controls, 4)}" if each.controls else ""
            for key in each.effects:
                yield Question(
                    self, key.name, f"Does {key.name} differ from zero{beyond}?", (key,), each
                )

    def answer(self, store: ResultStore, standing: StudyStatus, question: Question) -> str:
        result = load_window(store, standing, question.tasks(standing)[0])
        return marked(result.answer, result.found.simulated)


IN_WINDOW = _InWindow()
