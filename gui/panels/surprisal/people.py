"""A word measure against people's reading times, cloze or ratings."""

from syntrace.analysis.analyses.surprisal import people_views
from syntrace.analysis.analyses.surprisal.choices import ScatterChoices
from syntrace.analysis.analyses.surprisal.live import find_scatter, saved_curves, saved_scatter
from syntrace.analysis.analyses.surprisal.people import Scatter
from syntrace.analysis.stimuli.editing import free_names
from syntrace.analysis.stimuli.people_data import People
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.surprisal.base import SurprisalPanel, divided
from syntrace.gui.panels.surprisal.join_dialog import Outcome, ask_for_data
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, combo, fill, row

_NONE = "(nothing)"
_EXPORTS = {
    "The correlations…": "correlations",
    "The points…": "points",
    "What did not match…": "unmatched",
}
_NEED = (
    "Plot a model's surprisal against people's reading times, cloze or ratings. The table can hold "
    "a value for each word, for each item, or for the effect within each set."
)


class PeoplePanel(SurprisalPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.data, self.measure, self.groups = combo(24), combo(16), combo(13)
        self.add, self.remove = button("Add…", self._add), button("Remove", self._remove)
        self.export = self.export_menu(
            _EXPORTS, lambda: people_views.sheets(self._found) if self._found else ()
        )
        self.chart, self.fits = self.exportable(Chart()), RowTable(people_views.SHOWN_COLUMNS)
        self.chart.picked.connect(session.selection.item.set)
        self.scriptable(self._address, self.chart)
        data = ("People's data", self.data, self.add, self.remove)
        self.body.addLayout(
            row(*data, "Measure", self.measure, "Group by", self.groups, None, self.export)
        )
        self.body.addWidget(self.answer)
        self.body.addWidget(divided(self.chart, self.fits, (3, 1), down=True), 1)
        self.body.addWidget(self.remark)
        self._request = Request[Scatter](self, "Comparing with people's data", self.chart)
        self._found: Scatter | None = None
        self.data.textActivated.connect(lambda name: self._set(data=name))
        self.measure.textActivated.connect(lambda name: self._set(measure=name))
        self.groups.textActivated.connect(
            lambda name: self._set(groups="" if name == _NONE else name)
        )

    def _address(self) -> Address:
        return Address("people", choices=saved_scatter(self.session.study).model_dump(mode="json"))

    def draw(self) -> None:
        study, self._found = self.session.study, None
        if self.lacks_items(_NEED) or self.lacks_model(_NEED):
            return
        if not study.people.tables:
            self.show_empty(_NEED, "Add people's data…", self._add)
            return
        choices = saved_scatter(study)
        fill(self.data, study.people.names, choices.data)
        fill(self.measure, study.word_columns, choices.measure)
        key = (choices, study.people, saved_curves(study).units)
        found = self._found = self.ask(
            self._request, key, lambda source: find_scatter(source, choices)
        )
        self.export.setEnabled(found is not None)
        fits = found.fits if found else []
        self.fits.show_rows(len(fits), lambda at: people_views.shown_row(fits[at]))
        if found is None:
            return
        fill(self.groups, [_NONE, *found.factors], found.factor or _NONE)
        plot = people_views.scatter_plot(found)
        self.chart.show_plot(plot.known_as("people", choices=choices.model_dump(mode="json")))
        self.answer.setText(people_views.answer(found))
        self.remark.setText(" ".join(people_views.notes(found)))

    def _add(self) -> None:
        ask_for_data(self, self._take)

    def _take(self, name: str, outcome: Outcome) -> None:
        study = self.session.study
        [name] = free_names([name], study.people.names)
        people = People((*study.people.tables, outcome.data.model_copy(update={"name": name})))
        choices = ScatterChoices(data=name, measure=study.surprisal_scatter.measure)
        self.session.edit(f"Add {name}", people=people, surprisal_scatter=choices)

    def _remove(self) -> None:
        name = self.data.currentText()
        self.session.edit(f"Remove {name}", people=self.session.study.people.without(name))

    def _set(self, **changes: object) -> None:
        choices = self.session.study.surprisal_scatter.model_copy(update=changes)
        self.session.edit("Change the scatter", surprisal_scatter=choices)
