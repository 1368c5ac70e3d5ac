"""Curves by condition, their differences, and the tests of those."""

from PySide6.QtWidgets import QComboBox, QSpinBox

from syntrace.analysis.analyses.surprisal import curve_words
from syntrace.analysis.analyses.surprisal.choices import BY_POSITION, EVERY_REGION, CurveChoices
from syntrace.analysis.analyses.surprisal.curve_plots import curves_plot, differences_plot
from syntrace.analysis.analyses.surprisal.curves import Curves
from syntrace.analysis.analyses.surprisal.design import candidates, factors_among, subsets_of
from syntrace.analysis.analyses.surprisal.live import find_curves, saved_curves
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.surprisal.base import SurprisalPanel, divided
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import combo, fill, named, row, tooltip

_NONE, _AUTOMATIC, _ALL = "(nothing)", "(automatic)", "(all)"
_EXPORTS = {
    "The tests…": "tests",
    "The means…": "means",
    "The difference in each set…": "differences",
}


class ConditionsPanel(SurprisalPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.measure, self.region, self.only, self.units = (
            combo(16),
            combo(12),
            combo(14),
            combo(10),
        )
        self.compare, self.baseline = combo(13), combo(13)
        self.splits = [combo(13), named(combo(13), "And split by")]
        self.before, self.after = QSpinBox(maximum=10), QSpinBox(maximum=10)
        tip = "Each value of this column counts once in a test. Automatically, that is each set."
        self.units.setToolTip(tooltip(tip))
        self.after.setToolTip(tooltip("The region and these words after it are tested."))
        self.chart, self.steps = self.exportable(Chart()), self.exportable(Chart())
        self.scriptable(self._address, self.chart, self.steps)
        self.tests = RowTable(curve_words.SHOWN_COLUMNS)
        self.export = self.export_menu(
            _EXPORTS, lambda: curve_words.sheets(self._found) if self._found else ()
        )
        line = row("Measure", self.measure, "Align on", self.region)
        line.addLayout(row("Words before", self.before, "after", self.after))
        line.addLayout(row("Items", self.only, None, self.export), 1)
        self.body.addLayout(line)
        line = row("Compare", self.compare, "against", self.baseline, "Split by", *self.splits)
        line.addLayout(row("Independent units", self.units, None), 1)
        self.body.addLayout(line)
        self.body.addWidget(self.answer)
        plots = divided(self.chart, self.steps, (5, 3), down=False)
        self.body.addWidget(divided(plots, self.tests, (3, 1), down=True), 1)
        self.body.addWidget(self.remark)
        self._request = Request[Curves](self, "Comparing the conditions", self.chart, self.steps)
        self._found: Curves | None = None
        self._subsets: list[tuple[str, str] | None] = [None]
        for name in ("measure", "region", "compare", "baseline", "units"):
            box: QComboBox = getattr(self, name)
            box.textActivated.connect(
                lambda t, name=name: self._set(**{name: "" if t == _AUTOMATIC else t})
            )
        for box in self.splits:
            box.activated.connect(self._split)
        self.only.activated.connect(lambda at: self._set(only=self._subsets[at]))
        self.before.valueChanged.connect(lambda count: self._set(before=count))
        self.after.valueChanged.connect(lambda count: self._set(after=count))

    def _address(self) -> Address | None:
        if not self._found:
            return None
        choices = self._found.design.choices
        return Address("word conditions", choices=choices.model_dump(mode="json"))

    def draw(self) -> None:
        self._found = None
        if self.lacks_items("Compare surprisal between the conditions of your sentences."):
            return
        if self.lacks_model("Compare surprisal between conditions."):
            return
        study, choices = self.session.study, saved_curves(self.session.study)
        key = (choices, study.suites)
        found = self._found = self.ask(
            self._request, key, lambda source: find_curves(source, choices)
        )
        self._show_choices(found.design.choices if found else choices)
        self.export.setEnabled(found is not None)
        tests = curve_words.tests_of(found) if found else []
        self.tests.show_rows(len(tests), lambda at: curve_words.shown_row(tests[at]))
        if found is None:
            return
        asked, compared = found.design.choices.model_dump(mode="json"), bool(found.differences())
        self.chart.show_plot(
            curves_plot(found).known_as("word conditions", choices=asked, differences=False)
        )
        if compared:
            steps = differences_plot(found)
            self.steps.show_plot(steps.known_as("word conditions", choices=asked, differences=True))
        self.steps.setVisible(compared)
        self.tests.setVisible(compared)
        self.answer.setText(curve_words.answer(found))
        self.remark.setText(
            " ".join([*curve_words.notes(found), *(n[:200] for n in found.values.notes)])
        )

    def _show_choices(self, choices: CurveChoices) -> None:
        study, table = self.session.study, self.session.items
        region, items = candidates(study, choices, study.regions_of_interest)
        factors = factors_among(table, items)
        fill(self.measure, study.word_columns, choices.measure)
        every = [EVERY_REGION] if len(table.role_names) > 1 else []
        fill(self.region, [*table.role_names, *every, BY_POSITION], region)
        fill(self.compare, list(factors), choices.compare)
        fill(self.baseline, factors.get(self.compare.currentText(), []), choices.baseline)
        others = [name for name in factors if name != self.compare.currentText()]
        for box, name in zip(self.splits, [*(choices.split or ()), _NONE, _NONE], strict=False):
            fill(box, [_NONE, *others], name)
            box.setEnabled(bool(others))
        self.splits[1].setVisible(bool(choices.split) and len(others) > 1)
        fill(self.units, [_AUTOMATIC, "set", *table.user_columns], choices.units or _AUTOMATIC)
        self._subsets = [None, *subsets_of(table)]
        self._subsets += [choices.only] if choices.only not in self._subsets else []
        fill(self.only, [" is ".join(own) if own else _ALL for own in self._subsets], None)
        self.only.setCurrentIndex(self._subsets.index(choices.only))
        for spin, count in ((self.before, choices.before), (self.after, choices.after)):
            spin.blockSignals(True)
            spin.setValue(count)
            spin.blockSignals(False)
            spin.setEnabled(region not in (BY_POSITION, EVERY_REGION))

    def _split(self) -> None:
        names = (box.currentText() for box in self.splits if box.currentIndex() > 0)
        self._set(compare=self.compare.currentText(), split=tuple(dict.fromkeys(names)))

    def _set(self, **changes: object) -> None:
        choices = self.session.study.surprisal_curves.model_copy(update=changes)
        self.session.edit("Change the curves", surprisal_curves=choices)
