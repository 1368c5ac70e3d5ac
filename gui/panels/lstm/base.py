"""What the workspace's panels share: the model, the set of items in view, and the selected unit."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QPushButton

from syntrace.analysis.analyses.lstm.conditions import task_in_view
from syntrace.analysis.analyses.lstm.state import LstmState
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.measures.transformer import TransformerMeasure
from syntrace.analysis.analyses.units.names import UnitName, name_of, present_units
from syntrace.analysis.analyses.units.state import Studied, TransformerState
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.models.language_model import LanguageModel, Unit
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.stimuli.templates import generate_agreement
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.common.measure_dialog import TITLE, show_measures
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.picker import THE_LSTM, study_model
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, button, combo, fill, named


class UnitPanel(Panel):
    """Subclasses fill `body` and write `draw`."""

    needs_model = True
    tells_of_model = True  # that it is absent or cannot be opened; a tab leaves that to its owner
    only_for: Literal["", "LSTM", "transformer"] = ""
    always_intact = False  # it takes no notice of the units that are off

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model: LanguageModel | None = None  # for its units and its words
        self._model = Request[LanguageModel](self, "Opening the model")
        self._opened: object = None
        self._task_list: QComboBox | None = None
        self.ignoring = Notice()
        # Below the body, so that it does not move the box that has just switched a unit off.
        if outer := self.layout():
            outer.addWidget(self.ignoring)
        selection = session.selection
        self.follow(session.changed, selection.unit.changed, selection.task.changed)

    @property
    def lstm(self) -> LstmState:
        return self.session.study.lstm

    @property
    def transformer(self) -> TransformerState | None:
        """If the workspace studies one."""
        return self.session.study.shown_transformer

    @property
    def studied(self) -> Studied:
        return self.session.study.studied

    def refresh(self) -> None:
        own = self.transformer
        if (now := own and own.model) != self._opened:
            self._opened = now
            self.forget_model()
        self.ignoring.say("")
        if self.only_for not in ("", "transformer" if own else "LSTM"):
            self._show_other_kind()
        elif self._opened_model() or not self.needs_model:
            if self.always_intact and self.studied.ablated:
                self.ignoring.say("This panel shows the intact network.")
            if self._task_list is not None:
                fill(self._task_list, list(self.session.study.agreement.tasks), self.task)
            self.show_body()
            self.draw()
        elif own is None:
            self.show_empty("The LSTM is not open yet.", "Choose an LSTM", self.visit("LSTM model"))
        elif own.is_here:
            self.show_empty(f"{own.title} is not open yet.")
        else:
            download = partial(study_model, self, self.session, own.model)
            self.show_empty(f"{own.title} is not on this computer.", "Download it…", download)

    def forget_model(self) -> None:
        """Nothing of one model may stay in view under another's name, not even faded."""
        directly = Qt.FindChildOption.FindDirectChildrenOnly
        for request in self.findChildren(Request, options=directly):
            request.forget()

    def _opened_model(self) -> LanguageModel | None:
        self.model = None
        if (own := self.transformer) is None:
            source = replace(self.lstm.source, warm_up_text="")  # which changes no unit or word
            self.model = self._model.get(source, source.open)
        elif own.is_here:
            self.model = self._model.get(own.edited(ablation="mean").source, own.opened_here)
        return self.model

    def show_fault(self, message: str, retry: Callable[[], object]) -> None:
        if self.model or self.tells_of_model:
            super().show_fault(message, retry)

    def _show_other_kind(self) -> None:
        own, self.model = self.session.study.transformer, None
        model = THE_LSTM if self.transformer else own.model if own else WordModel()
        self.show_empty(
            f"This panel is only for {'the LSTM' if model.lstm else 'transformers'}, and the "
            f"workspace now studies {self.studied.title}.",
            f"Study {'the LSTM' if model.lstm else model.title}",
            partial(study_model, self, self.session, model),
        )

    def draw(self) -> None:
        raise NotImplementedError

    def brain_test_button(self) -> QPushButton:
        """For the panels that show an analysis."""

        def show() -> None:
            role = self.session.selection.heard.value or ""
            own = self.transformer
            measure = self._measure_of(own) if own else self.suggested_measure()
            show_measures(self, measure.model_copy(update={"role": role}))

        tip = "Make a measure of the stimuli from units, a layer, decoded depth or surprisal"
        self.brain_test = button(f"{TITLE}…", show, tip)
        return self.brain_test

    def suggested_measure(self) -> LstmMeasure:
        """The selected unit, or else the last layer."""
        layer = self.model.units[-1].layer if self.model else 1
        if self.unit:
            return LstmMeasure(kind="units", units=(self.unit.number,), layer=layer)
        return LstmMeasure(kind="layer", layer=layer)

    def _measure_of(self, own: TransformerState) -> TransformerMeasure:
        """The selected unit, or else those that are off, or else the last layer."""
        units = (self.unit.label,) if self.unit else own.ablated
        layer = self.model.units[-1].layer if self.model and not units else 0
        return TransformerMeasure(model=own.model, units=units, layer=layer)

    def edit(self, text: str, **changes: object) -> None:
        self.session.edit(text, lstm=self.lstm.edited(**changes))

    def edit_studied(self, text: str, **changes: object) -> None:
        self.session.edit(text, **self.session.study.studied_with(**changes))

    def transformer_form(self, field: str) -> SettingsForm[Any]:
        """It edits and follows that field of the study's transformer."""

        def current() -> Any:
            return getattr(self.session.study.transformer or TransformerState(), field)

        def edit(settings: object, title: str) -> None:
            if own := self.session.study.transformer:
                self.session.edit(title, transformer=own.edited(**{field: settings}))

        form = SettingsForm(current(), in_line=True)
        form.edited.connect(edit)
        form.follow(self.session.changed, current)
        return form

    def settings_form(self, field: str, *, in_line: bool = True) -> SettingsForm[Any]:
        """It edits and follows that field of `lstm`."""
        form = SettingsForm(getattr(self.lstm, field), in_line=in_line)
        form.edited.connect(lambda settings, title: self.edit(title, **{field: settings}))
        form.follow(self.session.changed, lambda: getattr(self.lstm, field))
        return form

    def use_model(self, model: Path | None, vocabulary: Path | None) -> None:
        """Another network's units mean something else, so the choices among them are dropped."""
        self.notice.say("")
        if not self.transformer:  # training may end while another model is in view
            self.session.selection.unit.set(None)
        self.edit("Change LSTM", model=model, vocabulary=vocabulary, ablated=(), pinned=())

    @property
    def unit(self) -> Unit | None:
        """The selected one, or else the first that is pinned."""
        chosen = self._present(self.session.selection.unit.value, *self.studied.pinned)
        return next(iter(chosen), None)

    @property
    def unit_name(self) -> UnitName | None:
        return name_of(self.unit) if self.unit else None

    @property
    def unit_number(self) -> int | None:
        return self.unit.number if self.unit else None

    @property
    def chosen_units(self) -> list[Unit]:
        """Those pinned, and the selected one."""
        return self._present(*self.studied.pinned, self.session.selection.unit.value)

    def _present(self, *names: UnitName | None) -> list[Unit]:
        return present_units(self.model, names) if self.model else []

    def select_unit(self, number: int) -> None:
        """Of the LSTM; 0 selects none."""
        self.session.selection.unit.set(int(number) or None)

    def switch_off(self, text: str, names: Iterable[UnitName]) -> None:
        """Just those."""
        self.edit_studied(text, ablated=sorted(set(names)))

    def toggle_unit(self) -> None:
        if name := self.unit_name:
            off = {*self.studied.ablated} ^ {name}
            self.switch_off(f"Switch unit {name} {'off' if name in off else 'on'}", off)

    @property
    def sentence_in_view(self) -> str:
        """The selected one, or else one whose two nouns differ in number."""
        if (text := self.session.selection.sentence.value) is not None:
            return text
        telling = self.items.incongruent.sentences or self.items.sentences
        return " ".join(telling[0]) if telling else "The boy near the cars greets"

    @property
    def task(self) -> str:
        own = self.transformer
        wanted = self.session.selection.task.value or (own.task if own else None)
        return task_in_view(self.session.study.agreement, wanted)

    @property
    def items(self) -> AgreementSet:
        """Of the set in view."""
        return self.session.study.agreement.of(self.task)

    def task_list(self, characters: int = 11) -> QComboBox:
        """Chooses the set in view, in every panel. Each refresh fills it."""
        self._task_list = box = named(combo(characters), "Set of agreement items")
        box.setToolTip("The set of agreement items")
        box.textActivated.connect(self.session.selection.task.set)
        return box

    def lacks_items(self, what: str) -> bool:
        """If there are no agreement items, say so in place of the body."""
        if not self.session.study.agreement.items:
            self.show_empty(
                f"{what} agreement items, such as “The boy near the cars greets”. Start with the "
                "standard sets, or write and import your own in the Agreement items panel.",
                "Generate the standard sets",
                self.generate_items,
            )
        return not self.session.study.agreement.items

    def generate_items(self, tasks: list[str] | None = None) -> None:
        """They replace the study's sets of the same names."""
        lstm, recipe = self.lstm, self.lstm.agreement_recipe
        self.session.jobs.start(
            "Generating agreement items",
            lambda _: generate_agreement(
                lstm.templates, lstm.lexicon, tasks, recipe.per_condition, recipe.seed
            ),
            lambda made: self.add_items("Generate items", AgreementSet(made.items), *made.notes),
            self.notice.fail,
        )

    def add_items(self, text: str, new: AgreementSet, *notes: str) -> None:
        kept = [item for item in self.session.study.agreement.items if item.task not in new.tasks]
        self.session.edit(text, agreement=AgreementSet((*kept, *new.items)))
        self.notice.say(" ".join(notes), "warning")
