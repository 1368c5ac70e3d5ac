"""Response functions: the form, and one predictor's kernel and gain."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.response.model import ResponseModel
from syntrace.analysis.analyses.response.plots import front_to_back, response_of, response_plot
from syntrace.analysis.analyses.response.step import RESPONSE
from syntrace.analysis.analyses.response.tasks import forewarnings
from syntrace.analysis.analyses.stories.source import story_predictors
from syntrace.analysis.analyses.trials.predictors import Predictor
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed, p_text, short
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.effects.views import opening_camera
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.panels.brain.analysis_list import AnalysisListPanel
from syntrace.gui.panels.brain.answers import answer_of_test, caveat, marked
from syntrace.gui.panels.brain.lag_boxes import BACKWARD_LAGS, LagBoxes
from syntrace.gui.panels.brain.model_check import fault_and_warnings
from syntrace.gui.panels.brain.questions import OneTest, Question
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.panels.common.ticks import Ticks
from syntrace.gui.session import Session
from syntrace.gui.views.view_list import ViewList
from syntrace.gui.widgets import Notice, button, combo, fill, named, row, tooltip


class ResponsePanel(AnalysisListPanel[ResponseModel, ResponseModel]):
    field, step = "responses", RESPONSE
    hint = "Fit the overlapping responses to a story's words, and test what each predictor adds."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        selection, self.chart = session.selection, self.linked_chart()
        self.scriptable(self.group_address, self.chart)
        self.chart.clicked.connect(lambda ms, _: selection.time.set(ms))
        self.chart.cell_picked.connect(self._pick_row)
        self.chart.setMinimumHeight(200)
        tip = "Each is tested, with word onset and the rest in the model"
        self.predictors, self.lags = Ticks("Predictors", "Choose…", tip), LagBoxes()
        self.controls = Ticks("Controls", "None", "These are in the model, and are not tested")
        self.test, self.warning = button("Test", self._test), Notice()
        self.kernel, self.place = named(combo(14), "Kernel"), named(combo(6), "Channel")
        self.kernel.activated.connect(self._choose_kernel)
        self.place.activated.connect(lambda at: selection.vertex.set(self._places[at]))
        self.angle = ViewList(self.chart)
        self._places: list[int] = []
        self._offered: Sequence[Predictor] = ()
        self._offered_for: StudyStatus | None = None
        self._untested = ""  # the kernel that is shown, if not the tested predictor's
        self._drawn: Plot | None = None
        self._checking = Request[tuple[str, list[str]]](self, "Checking the predictors")
        self._drawing = Request[Plot](self, "Drawing a response function", self.chart)
        form = row("Predictors", self.predictors, "Controls", self.controls, self.lags, self.test)
        form.setStretchFactor(self.predictors, 3)
        form.setStretchFactor(self.controls, 2)
        choices = row(self.run, self.remark, self.kernel, self.place, self.angle)
        choices.setStretch(1, 1)
        self.add_parts(form, self.warning, self.state, self.chart, choices)
        self.follow(self.predictors.changed, self.controls.changed, self.lags.changed)
        self.follow(selection.vertex.changed, selection.time.changed)
        self.epoch_choice = ()  # a study has one story

    def keys(self, asked: ResponseModel) -> list[EffectKey]:
        return self.session.study.gains_of(asked)

    def offer(self) -> str:
        if (standing := self.session.standing) and standing is not self._offered_for:
            self._offered_for = standing
            self._offered = story_predictors(standing.study, standing.enrolments)
        self._arrange()
        if self.session.study.story_epoch is None:
            return "It needs recordings of a story."
        return "" if self._offered else "It needs the story's words, with their times."

    def lacking_in(self) -> str:
        return "Recordings"

    def prefill(self, asked: ResponseModel) -> None:
        self.predictors.ticked, self.controls.ticked = [*asked.predictors], [*asked.controls]
        self._arrange()
        self.lags.choose(asked)

    def load(
        self, store: ResultStore, standing: StudyStatus, asked: ResponseModel
    ) -> ResponseModel:
        """The session has loaded the selected predictor already."""
        return asked

    def draw(self, loaded: ResponseModel | None) -> None:
        self._drawn = None

    def refresh(self) -> None:
        if not self.session.standing:
            return
        super().refresh()
        chosen, results = self.chosen, self.session.results.loaded
        self._check(chosen)
        if chosen and results and results.group and results.effect in self.keys(chosen):
            self._show(chosen, results)
            return
        self._drawing.forget()
        self.remark.clear()
        for control in (self.kernel, self.place, self.angle):
            control.hide()

    def _arrange(self) -> None:
        testable = (each for each in self._offered if len(each.levels) < 3)
        self.predictors.offer([each.name for each in testable])
        self.controls.offer([p.name for p in self._offered if p.name not in self.predictors.ticked])

    @property
    def _model(self) -> ResponseModel | None:
        if not ((lags := self.lags.chosen) and self.predictors.ticked):
            return None
        names = {"predictors": self.predictors.ticked, "controls": self.controls.ticked}
        return ResponseModel.model_validate(dict(lags) | names)

    def _check(self, chosen: ResponseModel | None) -> None:
        """What the form holds is checked as it changes, and so before anything runs."""
        model, warnings = self._model, list[str]()
        fault = "" if self.lags.chosen else BACKWARD_LAGS
        same = chosen and chosen.model_copy(update={"label": ""}) == model
        if model and not same:
            fault, warnings = fault_and_warnings(self.session, self._checking, forewarnings, model)
        self.warning.say(fault or " ".join(warnings), "error" if fault else "info")
        self.test.setText("Update" if chosen else "Test")
        self.test.setToolTip(f"{'Change' if chosen else 'Add'} this question, and run it")
        self.test.setEnabled(bool(model) and not (fault or same))

    def _test(self) -> None:
        if not (model := self._model):
            return
        taken = set(self.session.study.tests) - set(self.keys(self.chosen) if self.chosen else ())
        same = (each for each in self.asked if each.model_copy(update={"label": ""}) == model)
        labels = (f"model {number}" if number > 1 else "" for number in count(1))
        models = (model.model_copy(update={"label": label}) for label in labels)
        new = next(same, None) or next(m for m in models if taken.isdisjoint(self.keys(m)))
        self._untested = ""
        self.ask("Test a response function", new, replacing=self.chosen)

    def _show(self, chosen: ResponseModel, results: EffectResults) -> None:
        group, space, selection = response_of(results), results.space, self.session.selection
        kernel = group.names.index(self._untested) if self._untested in group.names else 0
        at = group.strongest[0]
        if (vertex := selection.vertex.value) is not None and vertex < space.count:
            near = space.nearest_source(results.vertices)[vertex]
            at = int(near) if near >= 0 else at
        ms = selection.time.value
        lag = group.peak_lag(at, kernel) if ms is None else group.lag_at(ms)
        fill(self.kernel, [*dict.fromkeys([*chosen.tested, *group.names])], group.names[kernel])
        self.kernel.show()
        self.place.setVisible(space.from_recordings and len(results.vertices) > 1)
        if space.from_recordings:
            self._places = results.vertices.tolist()
            fill(self.place, [*map(space.region, self._places)], space.region(self._places[at]))
        self.remark.setText(
            f"Here at {round(group.lags_ms[lag], 1):g} ms: {group.weight_at(at, lag, kernel)}. "
            f"The whole model's held-out r is {group.mean_r(at)}."
            if np.isfinite(group.values[at, 0])
            else "Here the values never vary or are missing."
        )
        self.remark.setToolTip(tooltip("\n\n".join([results.methods, *group.notes])))
        if self.session.results.switching or self.session.checking:
            self._drawing.hold()
            return

        def work(_: Progress) -> Plot:
            plot = response_plot(results, kernel, at, lag)
            for each in plot.maps:
                scene_of(space).warm_up(each.overlay)
                plot.camera = opening_camera(results)
            return plot

        plot = self._drawing.get((results, kernel, at, lag), work)
        if plot and plot is not self._drawn:
            if self._drawn and self._drawn.title == plot.title:
                plot.camera = self.chart.viewpoint.camera
            self._drawn = plot
            self.chart.show_plot(plot)
            self.angle.follow(plot)
            self.angle.setVisible(bool(plot.maps) and not self.angle.isHidden())
            for item in self.chart.map_items:
                item.mark(int(results.vertices[at]))

    def _choose_kernel(self, at: int) -> None:
        if chosen := self.chosen:
            tested = at < len(chosen.tested)
            self._untested = "" if tested else self.kernel.currentText()
            if tested:
                self.select(self.keys(chosen)[at])
            self.outdate()

    def _pick_row(self, at: int, _: int) -> None:
        if (results := self.session.results.loaded) and self._drawn:
            self.session.selection.vertex.set(int(results.vertices[front_to_back(results)[at]]))


class _Responds(OneTest):
    asks, method = "How does the response to a story follow a predictor?", "response function"
    step, field = RESPONSE, "responses"
    prompt = "Choose predictors below, and press Test."
    panel, panel_title = ResponsePanel, "Response function"
    beside, others = ("Cortex",), ("Cluster figure", "Clusters", "Analysis", "Overview")
    rows = (ResultRow(RESPONSE, "Response function", "Clusters"),)

    def questions(self, study: Study) -> Iterator[Question]:
        for model in (each for each in study.responses if each.predictors):
            names, beyond = listed(model.tested, 4), listed(["word onset", *model.controls], 5)
            which = f"each of {names}" if len(model.tested) > 1 else names
            whole = f"Does {which} improve held-out prediction, beyond {beyond}?"
            name = ", ".join(filter(None, [names, model.label]))
            yield Question(self, name, whole, (*study.gains_of(model),), model)

    def answer_from(self, results: EffectResults) -> str:
        if not results.group:
            return answer_of_test(results)
        group, but = response_of(results), caveat(results)
        if not (found := len(group.significant)):
            why = group.verdict()
            return marked(f"{results.effect.measure}: {why[0].lower()}{why[1:]}", group.simulated)
        best = results.leading
        which = "a cluster" if found == 1 else f"the best of {counted(found, 'cluster')}"
        text = (
            f"Yes: {group.names[0]} adds {short(group.effect_sizes[best.cluster - 1])}{group.unit} "
            f"in {which} around {best.peak_region}, where its kernel peaks at {best.peak_ms:z.0f} "
            f"ms, with p = {p_text(group.test_p)} over {group.scope}"
        )
        return marked(f"{text}, but {but}." if but else f"{text}.", group.simulated)


RESPONDS = _Responds()
