"""Lesion to brain: where a layer's fit, or the effect of surprisal, depends on chosen units."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.lesion.layer import LESIONED_LAYER
from syntrace.analysis.analyses.lesion.lesioning import THE_LSTM
from syntrace.analysis.analyses.lesion.plots import lesion_plot, loss_overlay
from syntrace.analysis.analyses.lesion.results import Loss
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.lesion.step import LESION
from syntrace.analysis.analyses.lesion.surprisal import LESIONED_SURPRISAL
from syntrace.analysis.analyses.lesion.tasks import forewarnings
from syntrace.analysis.analyses.measures.lstm import unit_ranges
from syntrace.analysis.analyses.response.model import Lags
from syntrace.analysis.analyses.stories.state import ENVELOPE
from syntrace.analysis.analyses.trials.predictors import predictors_of
from syntrace.analysis.analyses.units.state import TransformerState
from syntrace.analysis.analyses.words.activity import Activity
from syntrace.analysis.analyses.words.scoring import model_layout
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import EffectResults, load_effect
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.effects.views import opening_camera
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.units.labels import label_ranges
from syntrace.analysis.models.units.layout import UnitLayout
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.panels.brain.analysis_list import AnalysisListPanel
from syntrace.gui.panels.brain.answers import caveat, first_sentence, marked
from syntrace.gui.panels.brain.lesion_form import LesionForm
from syntrace.gui.panels.brain.model_check import fault_and_warnings
from syntrace.gui.panels.brain.questions import OneTest, Question
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.view_list import ViewList
from syntrace.gui.widgets import Notice, button, tooltip

_Units = Network | UnitLayout


class _Loaded(NamedTuple):
    lesion: Lesion
    results: EffectResults
    overlay: Overlay | None
    camera: Camera | None  # to begin with


class LesionsPanel(AnalysisListPanel[Lesion, _Loaded]):
    field, step = "lesions", LESION
    hint = "Switch off units of a model, and see where its fit to the brain depends on them."

    def __init__(self, session: Session) -> None:
        super().__init__(session, chart := Chart())
        self.chart, self.angle, self.outlook = chart, ViewList(chart), Notice()
        self.add = button(
            "Lesion", self._add, "Add this lesion, and run it with any that are out of date"
        )
        self.form = LesionForm(*self.epoch_choice, self.add)
        self.cortex = button("Cortex", self._show_on_cortex, "Show it over time, in 3D")
        chart.setMinimumHeight(220)
        chart.vertex_picked.connect(lambda _, vertex: session.selection.vertex.set(vertex))
        listing = self.listing(self.cortex, self.angle)
        self.add_parts(self.form, self.outlook, listing, self.state, self.chart, self.remark)
        self.form.role.textActivated.connect(self.epoch.setCurrentText)
        self._opening = Request[_Units | str](self, "Opening the model")
        self._checking = Request[tuple[str, list[str]]](self, "Checking the lesion")
        self._units: _Units | str = ""  # or why they are not known
        self._switched_off: object = None
        self._offered_for: object = None
        self._predictors: list[str] = []
        session.selection.cluster.changed.connect(lambda: self.draw(self.loaded))
        session.selection.drafting.changed.connect(self._begin_draft)
        self.follow(self.form.changed, self.epoch.activated)

    def keys(self, asked: Lesion) -> list[EffectKey]:
        return [asked.effect]

    def offer(self) -> str:
        self.cortex.setText(self.session.results.map_noun.capitalize())
        study = self.session.study
        own = study.studied
        model = own.model if isinstance(own, TransformerState) else THE_LSTM
        others = [*study.word_models, *(each.model for each in study.lesions)]
        others += [each.model for each in study.word_measures if isinstance(each, Activity)]
        self.form.offer_models([THE_LSTM, model, *others])
        off = (
            (model, label_ranges(own.ablated), own.ablation)
            if isinstance(own, TransformerState)
            else (model, unit_ranges(own.ablated), "")
        )
        if off != self._switched_off and (own.ablated or self._switched_off is None):
            is_chosen = own.ablated or not (model.lstm and others)
            self.form.choose_units(*(off if is_chosen else (others[0], "", "")))
        self._switched_off = off
        self.form.offer_losses(of_a_story=study.story_epoch is not None)
        self._offer_trials()
        if not any(item.sentence for item in study.items.items):
            return "It needs the sentences, in the Stimuli workspace."
        if not self.form.role.count() and self.session.standing:
            return "It needs roles for the sentences' words, in the Stimuli workspace."
        return ""

    def _offer_trials(self) -> None:
        if not ((standing := self.session.standing) and (epochs := standing.study.epochs)):
            return
        study, epoch = standing.study, self.epoch.currentText()
        epoch = epoch if epoch in epochs else epochs[0]
        people, is_first = standing.enrolled(epoch), self._offered_for is None
        if (standing, epoch) != self._offered_for:
            self._offered_for = standing, epoch
            found = predictors_of(study, standing.enrolments, epoch)
            self._predictors = [each.name for each in found if each.level != "participant"]
            self._predictors += [ENVELOPE] if study.sounds and epoch == study.story_epoch else []
            by_word = any(person.match.by_word for person in people)
            own_word = by_word or any(person.recording.word_region for person in people)
            roles = () if by_word else study.items.role_names
            self.form.offer_words(roles, epoch, own_word=own_word)
            if is_first and (by_word or (own_word and not roles)):
                self.form.choose_loss("response" if epoch == study.story_epoch else "surprisal")
        # The controls that the user has chosen for a regression are the likeliest here too.
        asked = (*study.responses, *study.regressions, *study.windows) if is_first else ()
        usual = next((each.controls for each in asked if each.controls), None)
        left_out = [self.form.model.surprisal_column]
        left_out += [] if self.form.of == "response" else [ENVELOPE]
        self.form.controls.offer([name for name in self._predictors if name not in left_out], usual)
        if people:
            self.form.times.offer(people[0].contents.start_ms, people[0].contents.end_ms)

    def prefill(self, asked: Lesion) -> None:
        self.form.choose(asked)
        self._offer_trials()

    def refresh(self) -> None:
        super().refresh()
        if not (self.session.study.recordings and self.form.models.count()):
            return
        model, lstm = self.form.model, self.session.study.lstm.source
        self._units = self._opening.get((model, lstm), partial(_units_of, model, lstm)) or ""
        self.form.arrange(None if isinstance(self._units, str) else self._units)
        self.add.setEnabled(not isinstance(self._units, str))
        for control in (
            (self.cortex, self.angle) if not (self.loaded and self.loaded.overlay) else ()
        ):
            control.hide()
        fault, (time, *warnings) = self._outlook()
        text = fault or " ".join([time, *warnings])
        self.outlook.say(text, "error" if fault else "warning" if warnings else "info")

    def _outlook(self) -> tuple[str, list[str]]:
        """Of what the form holds: its fault; or how long it would take, and then any warnings."""
        if isinstance(self._units, str):
            return self._units, [""]
        try:
            lesion = self.form.lesions(self._units, self.epoch.currentText())[0]
        except InputError:  # it may be half typed, and the button says what is wrong
            return "", [""]
        is_done = self.loaded and not self.loaded.results.stale
        if lesion == self.chosen and (is_done or self.session.run_job):
            return "", [""]
        check = partial(forewarnings, threads=self.session.threads)
        fault, said = fault_and_warnings(self.session, self._checking, check, lesion)
        return fault, said or [""]

    def load(self, store: ResultStore, standing: StudyStatus, asked: Lesion) -> _Loaded:
        results = load_effect(store, standing, *asked.effect)
        if not (overlay := loss_overlay(results)):
            return _Loaded(asked, results, None, None)
        scene_of(results.space).warm_up(overlay)
        return _Loaded(asked, results, overlay, opening_camera(results))

    def draw(self, loaded: _Loaded | None) -> None:
        if not loaded:
            return
        results, loss = loaded.results, loaded.results.group
        assert isinstance(loss, Loss)
        sentences = loss.verdict(), results.corrected, *loss.notes
        self.remark.setText(" ".join(filter(None, sentences)))
        self.remark.setToolTip(tooltip(results.methods))
        selected = self.session.selection.cluster.value
        own = self.session.results.effect == results.effect and selected in loss.significant
        plot = lesion_plot(results, loaded.lesion, loaded.overlay, selected if own else None)
        plot.camera = loaded.camera or plot.camera
        self.chart.show_plot(plot)
        if loaded.overlay:
            self.cortex.show()
            self.angle.follow(plot)
            self.angle.setVisible(bool(plot.maps) and not self.angle.isHidden())

    def _begin_draft(self) -> None:
        """A new lesion starts from the units that are off in the Units workspace, if any are."""
        if self.session.selection.drafting.value and self.session.study.studied.ablated:
            self._switched_off = self._prefilled = None

    def start_afresh(self) -> None:
        super().start_afresh()
        self._switched_off = self._offered_for = None
        self.form.random.setValue(Lesion().random)
        self.form.lags.choose(Lags())

    def _add(self) -> None:
        session, standing, folder = self.session, self.session.standing, self.session.folder
        if isinstance(self._units, str) or not (standing and folder):
            return
        try:
            new = self.form.lesions(self._units, self.epoch.currentText())
        except InputError as error:
            self.notice.fail(str(error))
            return
        study, threads = session.study, session.threads

        def check(_: Progress) -> None:
            for each in new:
                forewarnings(Plan(study, standing.enrolments, folder.results), each, threads)

        session.jobs.start(
            "Adding a lesion", check, lambda _: self.ask("Add a lesion", *new), self.notice.fail
        )

    def _show_on_cortex(self) -> None:
        if lesion := self.chosen:
            self.show_asked(lesion)
            self.session.panel_wanted.emit("Cortex")


def _units_of(model: WordModel, lstm: LstmSource, progress: Progress) -> _Units | str:
    """A refusal is given as text, so that the form stays and another model can be chosen."""
    try:
        return lstm.network(progress) if model.lstm else model_layout(model, progress)
    except InputError as error:
        return str(error)


class _Loss(OneTest):
    asks, method, step, field = "Does the fit need certain units?", "lesion", LESION, "lesions"
    prompt = "Choose the units and what they may cost below, and press Lesion."
    panel, panel_title = LesionsPanel, "Lesions"
    rows = (
        ResultRow(LESIONED_LAYER, "Lesioned layer", "Lesions"),
        ResultRow(LESIONED_SURPRISAL, "Lesioned surprisal", "Lesions"),
        ResultRow(LESION, "Loss of fit", "Lesions"),
    )

    def questions(self, study: Study) -> Iterator[Question]:
        for lesion in study.lesions:
            name = lesion.effect.name
            asks = ": is fit lost?" if lesion.of == "layer" else ". Is its effect lost?"
            whole = name + asks
            if lesion.of == "response":
                whole = f"Does surprisal predict less well without {lesion.named_units}?"
            yield Question(self, name, whole, (lesion.effect,), lesion)

    def answer_from(self, results: EffectResults) -> str:
        if not (isinstance(loss := results.group, Loss) and loss.is_one_slope):
            return super().answer_from(results)
        text, but = first_sentence(loss.verdict()), len(loss.significant) and caveat(results)
        return marked(f"{text[:-1]}, but {but}." if but else text, loss.simulated)


LOSS = _Loss()
