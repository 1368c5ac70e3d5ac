"""Response functions: the form, and one predictor's kernel and gain."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.response.model import WORD_ONSET, Lags, ResponseModel
from syntrace.analysis.analyses.response.plots import front_to_back, response_of, response_plot
from syntrace.analysis.analyses.response.step import RESPONSE
from syntrace.analysis.analyses.response.tasks import forewarnings
from syntrace.analysis.analyses.stories.source import story_predictors
from syntrace.analysis.analyses.stories.state import ENVELOPE
from syntrace.analysis.analyses.trials.predictors import Predictor
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.analyses.words.state import FREQUENCY, LENGTH
from syntrace.analysis.core.wording import listed, p_text, short, with_and
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.slopes import signed
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.stimuli.own_words import ONSET
from syntrace.analysis.study.status import StudyStatus
from syntrace.gui.panels.brain.answers import answer_of_test, caveat, marked
from syntrace.gui.panels.brain.lag_boxes import BACKWARD_LAGS, LagBoxes
from syntrace.gui.panels.brain.model_check import fault_and_warnings
from syntrace.gui.panels.brain.placed import PlacedPanel
from syntrace.gui.panels.brain.questions import OneTest, Question
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.panels.common.ticks import Ticks
from syntrace.gui.panels.common.word_models import add_word_model
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, combo, fill, named, row, tooltip


class ResponsePanel(PlacedPanel[ResponseModel]):
    field, step = "responses", RESPONSE
    hint = "Fit the overlapping responses to a story's words, and test what each predictor adds."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart.cell_picked.connect(self._pick_row)
        tip = "Each is tested, with word onset and the rest in the model"
        self.predictors, self.lags = Ticks("Predictors", "Choose…", tip), LagBoxes()
        self.controls = Ticks("Controls", "None", "These are in the model, and are not tested")
        self.test, self.kernel = button("Test", self._test), named(combo(14), "Kernel")
        self.kernel.activated.connect(self._choose_kernel)
        self.add_surprisal = button(
            "Add surprisal",
            self._add_surprisal,
            "Test GPT-2's surprisal. Choose any other model in Surprisal",
        )
        self._has_controls = False  # the usual ones are proposed once in a study
        self._awaited = ""  # a predictor to tick once it is offered
        self._offered: Sequence[Predictor] = ()
        self._offered_for: StudyStatus | None = None
        self._untested = ""  # the kernel that is shown, if not the tested predictor's
        self._checking = Request[tuple[str, list[str]]](self, "Checking the predictors")
        tested = "Predictors", self.predictors, self.add_surprisal
        form = row(*tested, "Controls", self.controls, self.lags, self.test)
        form.setStretchFactor(self.predictors, 3)
        form.setStretchFactor(self.controls, 2)
        choices = row(self.run, self.remark, self.kernel, self.place, self.angle)
        choices.setStretch(1, 1)
        self.add_parts(form, self.warning, self.state, self.chart, choices)
        self.follow(self.predictors.changed, self.controls.changed, self.lags.changed)
        self.epoch_choice = ()  # a study has one story

    def start_afresh(self) -> None:
        super().start_afresh()
        self.predictors.ticked, self._has_controls, self._awaited = [], False, ""
        self.lags.choose(Lags())

    def keys(self, asked: ResponseModel) -> list[EffectKey]:
        return self.session.study.gains_of(asked)

    def offer(self) -> str:
        if (standing := self.session.standing) and standing is not self._offered_for:
            self._offered_for = standing
            self._offered = story_predictors(standing.study, standing.enrolments)
        self._arrange()
        self.add_surprisal.setVisible(not self.session.study.word_models)
        if self.session.study.story_epoch is None:
            return "It needs recordings of a story."
        return "" if self._offered else "It needs the story's words, with their times."

    def lacking_in(self) -> str:
        return "Recordings"

    def prefill(self, asked: ResponseModel) -> None:
        self.predictors.ticked, self.controls.ticked = [*asked.predictors], [*asked.controls]
        self._has_controls = True
        self._arrange()
        self.lags.choose(asked)

    def refresh(self) -> None:
        if not self.session.standing:
            self.show_empty("This appears once the study has been checked.")
            return
        super().refresh()
        self._check(chosen := self.chosen)
        if (results := self.results_of(chosen)) and chosen:
            self._show(chosen, results)
        else:
            self.kernel.hide()

    def _add_surprisal(self) -> None:
        self._awaited = (model := WordModel()).surprisal_column
        add_word_model(self, self.session, model)

    def _arrange(self) -> None:
        if any(p.name == self._awaited for p in self._offered):
            self.predictors.ticked = [*dict.fromkeys([*self.predictors.ticked, self._awaited])]
            self._awaited = ""
        ticked = *self.predictors.ticked, *self.controls.ticked
        # A word's time in the story would be taken for word onset, which is in every model.
        offered = [p for p in self._offered if p.column != ONSET or p.name in ticked]
        self.predictors.offer([p.name for p in offered if len(p.levels) < 3])
        rest = [p for p in offered if p.name not in self.predictors.ticked]
        usual = [p.name for p in rest if p.origin == "word" and p.column in (LENGTH, FREQUENCY)]
        usual += [p.name for p in rest if p.name == ENVELOPE]
        self.controls.offer([p.name for p in rest], None if self._has_controls else usual)
        self._has_controls |= bool(usual)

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
        if model := self._model:
            self._untested = ""
            self.ask("Test a response function", self.labelled(model), replacing=self.chosen)

    def _show(self, chosen: ResponseModel, results: EffectResults) -> None:
        group, ms = response_of(results), self.session.selection.time.value
        kernel = group.names.index(self._untested) if self._untested in group.names else 0
        at, _ = self.point(results, group)
        lag = group.peak_lag(at, kernel) if ms is None else group.lag_at(ms)
        fill(self.kernel, [*dict.fromkeys([*chosen.tested, *group.names])], group.names[kernel])
        self.kernel.show()
        self.remark.setText(
            f"Here at {round(group.lags_ms[lag], 1):g} ms: {group.weight_at(at, lag, kernel)}. "
            f"The whole model's held-out r here is {group.mean_r(at)}."
            if np.isfinite(group.values[at, 0])
            else "Here the values never vary or are missing."
        )
        self.remark.setToolTip(tooltip("\n\n".join([results.methods, *group.notes])))
        draw = partial(response_plot, results, kernel, at, lag)
        self.draw_plot(results, (kernel, at, lag), draw, at)

    def _pick_time(self, time: float, _: float) -> None:
        """A lag, since the gain's map has only one time."""
        self.session.selection.time.set(time)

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
            names, beyond = listed(model.tested, 4), with_and([WORD_ONSET, *model.controls], 5)
            whole = f"Does {names} improve held-out prediction, beyond {beyond}?"
            if len(model.tested) > 1:
                whole = (
                    f"Which of {with_and(model.tested, 4)} improve held-out prediction, beyond "
                    f"{beyond}? Choose each below the plot."
                )
            name = ", ".join(filter(None, [names, model.label]))
            yield Question(self, name, whole, (*study.gains_of(model),), model)

    def answer_from(self, results: EffectResults) -> str:
        """It is of one predictor, so a "Yes" could be taken for the others' too."""
        if not results.group:
            return answer_of_test(results)
        group, but = response_of(results), caveat(results)
        if not (found := len(group.significant)):
            why = group.verdict()
            return marked(f"{results.effect.measure}: {why[0].lower()}{why[1:]}", group.simulated)
        best = results.leading
        which = (
            "a significant cluster" if found == 1 else f"the best of {found} significant clusters"
        )
        row = results.vertices.tolist().index(best.peak_vertex)
        peak = f"{signed(float(group.kernels[0, row, group.peak_lag(row)]))} {group.units[0]}"
        text = (
            f"{group.names[0]} adds {short(group.effect_sizes[best.cluster - 1])}{group.unit} "
            f"in {which}, with p = {p_text(group.test_p)} over {group.scope}"
            f"{f', but {but}' if but else ''}. Where t is largest ({best.peak_region}), its kernel "
            f"peaks at {best.peak_ms:z.0f} ms ({peak})."
        )
        return marked(text, group.simulated)


RESPONDS = _Responds()
