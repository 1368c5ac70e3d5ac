"""What the panels of stored analyses share: a set, a button that says how long, and one plot."""

from typing import Any

from PySide6.QtWidgets import QWidget

from syntrace.analysis.analyses.heads.costs import expected_seconds
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.units.inputs import THE_NAME, analysed_items, set_of
from syntrace.analysis.analyses.units.names import UnitName
from syntrace.analysis.core.step import Step
from syntrace.analysis.core.wording import duration
from syntrace.analysis.models.units.layout import UnitLayout
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.panels.lstm.base import UnitPanel
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import column, combo, fill, label, named, row

ALL_SETS = "All sets"


class StoredPanel(UnitPanel):
    """Subclasses call `lay_out`, and draw what `stored` gives."""

    needs_model = False
    tells_of_model = False

    def __init__(self, session: Session, step: Step[Any, Any, Any]) -> None:
        super().__init__(session)
        self.chart, self.remark = self.exportable(Chart()), label(wrap=True)
        self.result = StoredResult(self, step, "", "", self.chart)
        self.scope = named(combo(6), "Set analysed")
        self.scope.setToolTip("The set of items that this is run on")
        self.scope.activated.connect(self._choose_scope)

    def lay_out(self, *controls: QWidget | str, below: tuple[QWidget, ...] = ()) -> None:
        """The owner places `controls`."""
        self.controls = column(row(None, *controls, self.result.button))
        self.body.addWidget(self.result.notice)
        self.body.addWidget(self.chart, 1)
        self.body.addLayout(row(self.remark, *below, self.brain_test_button()))
        if outer := self.layout():
            outer.setContentsMargins(0, 2, 0, 0)

    def stored(
        self,
        step: Step[Any, Any, Any],
        action: str,
        hint: str,
        seconds: float | None = None,
        ready: bool = True,
    ) -> Any:
        """That step's result. One of another transformer is never given."""
        if seconds and not self.is_current(step):
            action += f" (about {duration(seconds)})"
        self.result.aim(step, action, hint, THE_NAME if self.transformer else "")
        self.remark.clear()
        return self.result.get(ready)

    def is_current(self, step: Step[Any, Any, Any]) -> bool:
        standing = self.session.standing
        tasks = standing.tasks(step.name, "") if standing else []
        return any(standing and standing.status[task].state == "current" for task in tasks)

    @property
    def unit_layout(self) -> UnitLayout | None:
        """A transformer's, once it is open and has items to be timed on."""
        units = self.model.units if self.model and self.session.study.agreement.items else None
        return units if isinstance(units, UnitLayout) else None

    def seconds(self, *work: str) -> float | None:
        """See `expected_seconds`. None for the LSTM."""
        own, layout, session = self.transformer, self.unit_layout, self.session
        if not (own and layout):
            return None
        return expected_seconds(own, layout, analysed_items(session.study), session.threads, *work)

    def show_scope(self, of_lstm: str = "") -> None:
        """A transformer's analyses share one set. The LSTM's have one each, or all."""
        study = self.session.study
        if self.transformer:
            fill(self.scope, [*study.agreement.tasks], set_of(study))
        else:
            tasks = dict.fromkeys([*study.agreement.tasks, *filter(None, [of_lstm])])
            fill(self.scope, [ALL_SETS, *tasks], of_lstm or ALL_SETS)

    def suggested_measure(self) -> LstmMeasure:
        layer = super().suggested_measure().layer
        return LstmMeasure(kind="layer", layer=layer, ablated=self.lstm.ablated)

    def choose_lstm_scope(self, task: str) -> None:
        raise NotImplementedError

    def pick(self, name: UnitName) -> None:
        """A first click selects the unit, and each further one switches it off or on."""
        if name == self.session.selection.unit.value:
            self.toggle_unit()
        else:
            self.session.selection.unit.set(name)

    def _choose_scope(self, index: int) -> None:
        task = self.scope.itemText(index)
        if self.transformer:
            self.session.selection.task.set(task)
            self.edit_studied("Set", task=task)
        else:
            self.choose_lstm_scope(task if index else "")
