"""Regression and contrasts: the form, and one term's map, size and fitted response."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.regression.model import Regression
from syntrace.analysis.analyses.regression.plots import regressed, slope_plot
from syntrace.analysis.analyses.regression.step import REGRESSION
from syntrace.analysis.analyses.regression.tasks import forewarnings
from syntrace.analysis.analyses.trials.predictors import predictors_of
from syntrace.analysis.core.wording import counted, listed, p_text
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.slopes import signed
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.study.status import StudyStatus
from syntrace.gui.panels.brain.answers import answer_of_test, caveat, marked
from syntrace.gui.panels.brain.model_check import fault_and_warnings
from syntrace.gui.panels.brain.placed import PlacedPanel, size_here
from syntrace.gui.panels.brain.questions import OneTest, Question
from syntrace.gui.panels.brain.regression_form import RegressionForm
from syntrace.gui.panels.brain.trial_export import trials_button
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, combo, fill, named, row, tooltip


class RegressionPanel(PlacedPanel[Regression]):
    field, step = "regressions", REGRESSION
    hint = "Test how the response on single trials changes with a predictor."
    contrast: ClassVar[bool] = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.test = button("Test", self._test)
        self.form = RegressionForm(*self.epoch_choice, self.test, contrast=self.contrast)
        self.term = named(combo(24), "Term")
        self.term.activated.connect(self._choose_term)
        self._left_out: list[str] = []
        self._offered_for: object = None
        self._checking = Request[tuple[str, list[str]]](self, "Checking the predictors")
        self.export = trials_button(self)
        choices = row(self.run, self.remark, self.term, self.place, self.angle, self.export)
        choices.setStretch(1, 1)
        self.add_parts(self.form, self.warning, self.state, self.chart, choices)
        self.follow(self.form.changed, self.epoch.activated)
        session.regression_wanted.connect(self._propose)

    def keys(self, asked: Regression) -> list[EffectKey]:
        return asked.effects

    def offer(self) -> str:
        if not (standing := self.session.standing):
            return ""
        epochs, epoch = self.epochs, self.epoch.currentText()
        self._offer_in(standing, epoch if epoch in epochs else epochs[0])
        if self.form.has_choices:
            return ""
        needed = "conditions" if self.contrast else "numbers or conditions"
        return f"It needs a column of {needed}, in the stimuli or the trials."

    def prefill(self, asked: Regression) -> None:
        if standing := self.session.standing:
            self._offer_in(standing, asked.epoch)
        self.form.choose(asked)

    def refresh(self) -> None:
        if not self.session.standing:
            return
        super().refresh()
        self._check(chosen := self.chosen)
        if (results := self.results_of(chosen)) and chosen:
            self._show(chosen, results)
            return
        self.term.hide()
        self.export.hide()

    def _propose(self, model: Regression) -> None:
        """Show the question that tests it already, or else start one."""
        if model.is_contrast != self.contrast:
            return
        if asked := next((each for each in self.asked if model.effects[0] in each.effects), None):
            self.show_asked(asked)
            return
        self.session.selection.drafting.set(True)
        fill(self.epoch, self.epochs, model.epoch)
        self._prefilled = None
        self.prefill(model)
        self.outdate()

    def _offer_in(self, standing: StudyStatus, epoch: str) -> None:
        if (standing, epoch) != self._offered_for:
            self._offered_for = standing, epoch
            self.form.offer(predictors_of(standing.study, standing.enrolments, epoch))
            for person in standing.enrolled(epoch)[:1]:
                self.form.times.offer(person.contents.start_ms, person.contents.end_ms)

    def _check(self, chosen: Regression | None) -> None:
        """What the form holds is checked as it changes, and so before anything runs."""
        model = self.form.model(self.epoch.currentText())
        fault, warnings = "", list[str]()
        if model.terms:
            fault, warnings = fault_and_warnings(self.session, self._checking, forewarnings, model)
        mild = all(warning.startswith("Left out") for warning in warnings)
        # Once there is a plot, which needs the room, mere counts go below it.
        self._left_out = warnings if mild and chosen else []
        text = fault or ("" if self._left_out else " ".join(warnings))
        self.warning.say(text, "error" if fault else "info" if mild else "warning")
        self.test.setText("Update" if chosen else "Test")
        self.test.setToolTip(
            "Change this question, and run it" if chosen else "Add this question, and run it"
        )
        same = chosen and chosen.model_copy(update={"label": ""}) == model
        self.test.setEnabled(bool(model.terms) and not (fault or same))

    def _test(self) -> None:
        new, chosen = self.labelled(self.form.model(self.epoch.currentText())), self.chosen
        self.ask("Test a contrast" if self.contrast else "Test a regression", new, replacing=chosen)

    def _show(self, chosen: Regression, results: EffectResults) -> None:
        row, sample = self.point(results, group := regressed(results))
        fill(self.term, [each.measure for each in chosen.effects], results.effect.measure)
        self.export.setVisible(group.values.size == 1)  # or else it takes a window
        self.term.setVisible(len(chosen.terms) > 1)
        self.remark.setText(" ".join([size_here(group, row, sample), *self._left_out]))
        self.remark.setToolTip(tooltip("\n\n".join([results.methods, *group.notes])))
        self.draw_plot(results, (row, sample), partial(slope_plot, results, row, sample), row)

    def _choose_term(self, at: int) -> None:
        if chosen := self.chosen:
            self.select(chosen.effects[at])


class ContrastPanel(RegressionPanel):
    hint, contrast = "Test where and when two conditions differ.", True


class _Predicts(OneTest):
    asks, method = "Does a predictor change the response?", "regression"
    step, field = REGRESSION, "regressions"
    prompt = "Choose predictors below, and press Test."
    panel: type[RegressionPanel] = RegressionPanel
    panel_title, others = "Regression", ("Clusters", "Time course", "Analysis", "Overview")
    rows: tuple[ResultRow, ...] = (ResultRow(REGRESSION, "Regression", "Clusters"),)

    def questions(self, study: Study) -> Iterator[Question]:
        for model in study.regressions:
            if model.terms and model.is_contrast == self.panel.contrast:
                name, whole = self._worded(model)
                beyond = f", beyond {listed(model.controls, 4)}" if model.controls else ""
                name = EffectKey(", ".join(filter(None, [name, model.label])), model.epoch).name
                yield Question(self, name, f"{whole}{beyond}?", (*model.effects,), model)

    def answer_from(self, results: EffectResults) -> str:
        if not results.group:
            return answer_of_test(results)
        group, but = regressed(results), caveat(results)
        p = f"p = {p_text(group.test_p)} over {group.scope}"
        if group.values.size == 1:
            size = f"is {group.size_at(0, 0)}" if len(group.p) else "has no estimate"
            text = f"{results.effect.measure} {size}, with {p}"
        elif found := len(group.significant):
            best = results.leading
            size = f"{signed(group.effect_sizes[best.cluster - 1])} {group.unit}"
            when = (
                f" from {best.start_ms:z.0f} to {best.end_ms:z.0f} ms"
                if group.values.shape[1] > 1
                else ""
            )
            where = f" around {best.peak_region}" if len(group.values) > 1 else ""
            which = "a cluster" if found == 1 else f"the best of {counted(found, 'cluster')}"
            text = f"{results.effect.measure} averages {size} in {which}{when}{where}, with {p}"
        else:
            why = group.verdict()
            return marked(f"{results.effect.measure}: {why[0].lower()}{why[1:]}", group.simulated)
        if not len(group.significant):
            return marked(f"Not significant: {text}.", group.simulated)
        return marked(f"Yes: {text}, but {but}." if but else f"Yes: {text}.", group.simulated)

    def _worded(self, model: Regression) -> tuple[str, str]:
        names = listed((" × ".join(term) for term in model.terms), 4)
        return names, f"Does the response change with {names}"


class _Differs(_Predicts):
    asks, method = "Do two conditions differ?", "contrast"
    prompt = "Choose two conditions below, and press Test."
    panel, panel_title, rows = ContrastPanel, "Contrast", ()

    def _worded(self, model: Regression) -> tuple[str, str]:
        one, other = model.levels[model.predictors[0]]
        return f"{one} − {other}", f"Does {one} differ from {other}"


PREDICTS, DIFFERS = _Predicts(), _Differs()
