"""What the LSTM panels share: the model, the set of items in view, and the selected unit."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QComboBox, QPushButton

from syntrace.analysis.analyses.lstm.conditions import task_in_view
from syntrace.analysis.analyses.lstm.state import LstmState
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.models.language_model import LanguageModel, Unit
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.stimuli.templates import generate_agreement
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.common.measure_dialog import TITLE, show_measures
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, button, combo, fill, named

_ALL = "All sets"


class LstmPanel(Panel):
    """Subclasses fill `body` and write `draw`."""

    needs_model = True
    always_intact = False  # it takes no notice of the units that are off

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model: LanguageModel | None = None  # for its units and its words
        self._model = Request[LanguageModel](self, "Opening the LSTM")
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

    def refresh(self) -> None:
        ignoring = self.always_intact and self.lstm.ablated
        self.ignoring.say("This panel shows the intact network." if ignoring else "")
        source = replace(self.lstm.source, warm_up_text="")  # which changes neither
        self.model = self._model.get(source, source.open)
        if self.model or not self.needs_model:
            if self._task_list is not None:
                fill(self._task_list, list(self.session.study.agreement.tasks), self.task)
            self.show_body()
            self.draw()
        else:
            self.show_empty("The LSTM is not open yet.", "Choose an LSTM", self.visit("LSTM model"))

    def draw(self) -> None:
        raise NotImplementedError

    def brain_test_button(self) -> QPushButton:
        """For the panels that show an analysis."""

        def show() -> None:
            role = self.session.selection.heard.value or ""
            show_measures(self, self.suggested_measure().model_copy(update={"role": role}))

        tip = "Make a measure of the stimuli from units, a layer, decoded depth or surprisal"
        self.brain_test = button(f"{TITLE}…", show, tip)
        return self.brain_test

    def suggested_measure(self) -> LstmMeasure:
        """The selected unit, or else the last layer."""
        layer = self.model.units[-1].layer if self.model else 1
        if self.unit:
            return LstmMeasure(kind="units", units=(self.unit.number,), layer=layer)
        return LstmMeasure(kind="layer", layer=layer)

    def edit(self, text: str, **changes: object) -> None:
        self.session.edit(text, lstm=self.lstm.edited(**changes))

    def settings_form(self, field: str, *, in_line: bool = True) -> SettingsForm[Any]:
        """It edits and follows that field of `lstm`."""
        form = SettingsForm(getattr(self.lstm, field), in_line=in_line)
        form.edited.connect(lambda settings, title: self.edit(title, **{field: settings}))
        form.follow(self.session.changed, lambda: getattr(self.lstm, field))
        return form

    def use_model(self, model: Path | None, vocabulary: Path | None) -> None:
        """Another network's units mean something else, so the choices among them are dropped."""
        self.notice.say("")
        self.session.selection.unit.set(None)
        self.edit("Change LSTM", model=model, vocabulary=vocabulary, ablated=(), pinned=())

    @property
    def unit(self) -> Unit | None:
        """The selected one, or else the first that is pinned."""
        return next(iter(self._present(self.session.selection.unit.value, *self.lstm.pinned)), None)

    @property
    def unit_number(self) -> int | None:
        return self.unit.number if self.unit else None

    @property
    def chosen_units(self) -> list[Unit]:
        """Those pinned, and the selected one."""
        return self._present(*self.lstm.pinned, self.session.selection.unit.value)

    def _present(self, *numbers: int | None) -> list[Unit]:
        """The model's file may have changed since they were chosen."""
        units = self.model.units if self.model else ()
        return [units[n - 1] for n in dict.fromkeys(numbers) if n and n <= len(units)]

    def select_unit(self, number: int) -> None:
        """0 selects none."""
        self.session.selection.unit.set(int(number) or None)

    def toggle_unit(self) -> None:
        if unit := self.unit:
            ablated = sorted({*self.lstm.ablated} ^ {unit.number})
            state = "off" if unit.number in ablated else "on"
            self.edit(f"Switch unit {unit} {state}", ablated=ablated)

    @property
    def sentence_in_view(self) -> str:
        """The selected one, or else one whose two nouns differ in number."""
        if (text := self.session.selection.sentence.value) is not None:
            return text
        telling = self.items.incongruent.sentences or self.items.sentences
        return " ".join(telling[0]) if telling else "The boy near the cars greets"

    @property
    def task(self) -> str:
        return task_in_view(self.session.study.agreement, self.session.selection.task.value)

    @property
    def items(self) -> AgreementSet:
        """Of the set in view."""
        return self.session.study.agreement.of(self.task)

    def task_list(self) -> QComboBox:
        """Chooses the set in view, in every panel. Each refresh fills it."""
        self._task_list = box = named(combo(11), "Set of agreement items")
        box.setToolTip("The set of agreement items")
        box.textActivated.connect(self.session.selection.task.set)
        return box

    def scope_list(self, on_choice: Callable[[str], object]) -> QComboBox:
        """Chooses one set, or all of them, for an analysis. `show_scope` fills it."""
        box = combo(11)
        box.activated.connect(lambda index: on_choice(box.itemText(index) if index else ""))
        return box

    def show_scope(self, box: QComboBox, task: str) -> None:
        tasks = dict.fromkeys([*self.session.study.agreement.tasks, *filter(None, [task])])
        fill(box, [_ALL, *tasks], task or _ALL)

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
