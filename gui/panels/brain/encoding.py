"""Encoding models: every layer's prediction over time, and where one adds to the controls."""

from collections.abc import Iterator
from functools import partial
from typing import Any, TypeVar, cast

from pydantic import ValidationError
from PySide6.QtWidgets import QWidget

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.encoding.layers import LAYER_SCORES
from syntrace.analysis.analyses.encoding.model import (
    Encoding,
    EncodingLesion,
    FitOptions,
    MapOptions,
)
from syntrace.analysis.analyses.encoding.plots import encoded, layers_plot, place_plot
from syntrace.analysis.analyses.encoding.step import ENCODING
from syntrace.analysis.analyses.encoding.tasks import forewarnings
from syntrace.analysis.analyses.encoding.vectors import WORD_VECTORS
from syntrace.analysis.analyses.trials.predictors import predictors_of
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, p_text, short, with_and
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.study.status import StudyStatus
from syntrace.gui.panels.brain.answers import answer_of_test, caveat, marked
from syntrace.gui.panels.brain.encoding_form import EncodingForm
from syntrace.gui.panels.brain.model_check import fault_and_warnings
from syntrace.gui.panels.brain.placed import PlacedPanel, size_here
from syntrace.gui.panels.brain.questions import OneTest, Question
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, combo, named, row, tooltip

F = TypeVar("F", bound=Encoding | EncodingLesion)
EVERY_LAYER, WHERE = "Every layer", "Where it adds"
_POOLED = " All places are pooled here, so a local effect looks smaller."


class FitPanel(PlacedPanel[F]):
    """What the panels of an encoding model and of its lesion share."""

    def __init__(self, session: Session, kind: type[F], options: FitOptions) -> None:
        super().__init__(session)
        self._kind, self.test = kind, button("Test", self._test)
        self.form = EncodingForm(kind, options, *self.epoch_choice, self.test)
        self._offered_for: tuple[StudyStatus, str] | None = None
        self._checking = Request[tuple[str, list[str]]](self, "Checking the encoding model")
        self.follow(self.form.changed, self.epoch.activated)

    def start_afresh(self) -> None:
        super().start_afresh()
        self.form.reset()

    def more_values(self) -> dict[str, Any] | None:
        """Its settings beyond the form's; None while they are not all given."""
        return {}

    def show_results(self, chosen: F, results: EffectResults) -> None:
        raise NotImplementedError

    def lay_out(self, *choices: QWidget) -> None:
        # The choices come last, or they would move from under the mouse as the others appear.
        footer = row(self.run, self.remark, self.place, self.angle, *choices)
        footer.setStretch(1, 1)
        self.add_parts(self.form, self.warning, self.state, self.chart, footer)

    def keys(self, asked: F) -> list[EffectKey]:
        return [asked.effect]

    def offer(self) -> str:
        study = self.session.study
        self.form.offer_models([*study.word_models, WordModel(), WordModel(lstm=True)])
        epoch = self.epoch.currentText()
        self._offer_in(epoch if epoch in self.epochs else self.epochs[0])
        spoken = any(item.sentence for item in study.items.analysed())
        return "" if spoken else "It needs the items' sentences, or a story."

    def prefill(self, asked: F) -> None:
        self._offer_in(asked.epoch)
        self.form.choose(asked, dict(asked)["layer"])

    def refresh(self) -> None:
        if not self.session.standing:
            self.show_empty("This appears once the study has been checked.")
            return
        super().refresh()
        if self.form.model.count():
            self._check(chosen := self.chosen)
            if (results := self.results_of(chosen)) and chosen:
                self.remark.setToolTip(
                    tooltip("\n\n".join([results.methods, *results.tested.notes]))
                )
                self.show_results(chosen, results)

    def _offer_in(self, epoch: str) -> None:
        if (standing := self.session.standing) and (standing, epoch) != self._offered_for:
            self._offered_for = standing, epoch
            self.form.offer_controls(predictors_of(standing.study, standing.enrolments, epoch))

    def _in_form(self) -> F | None:
        if (more := self.more_values()) is None:
            return None
        try:
            own = self.form.values | more | {"epoch": self.epoch.currentText()}
            return cast(F, self._kind.model_validate(own))
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise InputError(f"{reason[0].upper()}{reason[1:]}.") from None

    def _check(self, chosen: F | None) -> None:
        """What the form holds is checked as it changes, and so before anything runs."""
        asked, fault, told = None, "", list[str]()
        try:
            asked = self._in_form()
        except InputError as error:
            fault = str(error)
        same = chosen and chosen.model_copy(update={"label": ""}) == asked
        if asked and not same:
            own = self.labelled(asked)
            fault, told = fault_and_warnings(self.session, self._checking, forewarnings, own)
        self.warning.say(fault or " ".join(told), "error" if fault else "info")
        self.test.setText("Update" if chosen else "Test")
        self.test.setToolTip(f"{'Change' if chosen else 'Add'} this question, and run it")
        self.test.setEnabled(bool(asked) and not (fault or same))

    def _test(self) -> None:
        if asked := self._in_form():
            self.ask(f"Test an {self.step.name}", self.labelled(asked), replacing=self.chosen)


class EncodingPanel(FitPanel[Encoding]):
    field, step = "encodings", ENCODING
    hint = "Predict the response to held-out words from each layer of a language model."

    def __init__(self, session: Session) -> None:
        super().__init__(session, Encoding, MapOptions())
        self.view = named(combo(12), "Plot")
        self.view.addItems([EVERY_LAYER, WHERE])
        self.form.lay_out()
        self.lay_out(self.view)
        self.follow(self.view.activated)

    def refresh(self) -> None:
        super().refresh()
        self.view.setVisible(bool(self.remark.text()))

    def show_results(self, chosen: Encoding, results: EffectResults) -> None:
        group = encoded(results)
        if self.view.currentText() == WHERE:
            at, sample = self.point(results, group)
            self.remark.setText(size_here(group, at, sample))
            self.draw_plot(results, (at, sample), partial(place_plot, results, at, sample), at)
            return
        self.place.hide()
        best = chosen.named_layer is None and len(group.layers) > 1
        how = ", chosen inside the training folds" if best else ""
        pooled = _POOLED if len(results.vertices) > 1 else ""
        self.remark.setText(f"The test is of {group.layer_text}{how}.{pooled}")
        self.draw_plot(results, EVERY_LAYER, partial(layers_plot, results))


class _Encodes(OneTest):
    asks, method = "Do a model's layers predict the response?", "encoding model"
    step, field = ENCODING, "encodings"
    prompt = "Choose a language model and the controls below, and press Test."
    panel, panel_title = EncodingPanel, "Encoding model"
    others = ("Clusters", "Time course", "Analysis", "Overview")
    rows = (
        ResultRow(WORD_VECTORS, "Word vectors", panel_title),
        ResultRow(LAYER_SCORES, "Every layer", panel_title),
        ResultRow(ENCODING, "Encoding model", "Clusters"),
    )

    def questions(self, study: Study) -> Iterator[Question]:
        for each in study.encodings:
            which = "a layer" if each.named_layer is None else f"layer {each.named_layer}"
            beyond = f", beyond {with_and(each.controls, 4)}" if each.controls else ""
            whole = f"Does {which} of {each.model.title} predict held-out trials{beyond}?"
            yield Question(self, each.effect.name, whole, (each.effect,), each)

    def answer_from(self, results: EffectResults) -> str:
        if not (results.group and len(results.group.significant)):
            return answer_of_test(results)
        group, but, best = encoded(results), caveat(results), results.leading
        size = short(group.effect_sizes[best.cluster - 1])
        text = f"Yes: the partial r of {group.layer_text} is {size}"
        if group.values.size > 1:
            found = len(group.significant)
            text += (
                " in a cluster" if found == 1 else f" in the best of {counted(found, 'cluster')}"
            )
            if len(group.times_ms) > 1:
                text += f" from {best.start_ms:z.0f} to {best.end_ms:z.0f} ms"
            text += f" around {best.peak_region}" if len(group.values) > 1 else ""
        text += f", with p = {p_text(group.test_p)} over {group.scope}"
        return marked(f"{text}, but {but}." if but else f"{text}.", group.simulated)


ENCODES = _Encodes()
