"""The four views of the ERPs, each with the controls that only it has."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt

from syntrace.analysis.analyses.erp import wording
from syntrace.analysis.analyses.erp.single_trials import SortedTrials
from syntrace.analysis.analyses.erp.state import ErpChoices
from syntrace.analysis.analyses.erp.waves import Waves
from syntrace.analysis.analyses.regression.model import Regression
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.erp_view import Seen
from syntrace.gui.panels.erp.base import ErpPanel, group
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, combo, fill, heading, menu_button, row, tooltip

_EXPORTS = {
    "The waves…": "waves",
    "The means in the period…": "means",
    "Each participant's means…": "participants",
}


class _Mapping(ErpPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.mapped = combo(18)
        self._mapped = group("Map", self.mapped)
        self.second.addWidget(self._mapped)
        self.mapped.textActivated.connect(lambda name: self.choose("Choose the map", mapped=name))

    def offer(self, seen: Seen, choices: ErpChoices) -> None:
        waves = seen.found if isinstance(seen.found, Waves) else None
        self._mapped.setVisible(bool(waves and waves.pair and seen.plot and seen.plot.maps))
        if waves:
            fill(self.mapped, [waves.difference, *waves.names], waves.mapped)


class WavesPanel(_Mapping):
    view = "waves"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.intervals = self.tick("intervals", "Intervals on each wave")
        self.second.insertWidget(3, self.intervals)
        self.answer = heading("")
        self.answer.setWordWrap(True)
        self.answer.setMinimumWidth(1)
        self.answer.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.answer.setToolTip(tooltip("This describes the data, and is not a test."))
        exports = {title: partial(self._export, name) for title, name in _EXPORTS.items()}
        self.export = menu_button("Export", exports)
        self.test = button("Test it…", self._test, "Go on to a contrast or a regression")
        self.body.insertLayout(2, row(self.answer, self.export, self.test))

    def offer(self, seen: Seen, choices: ErpChoices) -> None:
        super().offer(seen, choices)
        waves = seen.found if isinstance(seen.found, Waves) else None
        self.answer.setText(wording.summary(waves) if waves else "")
        self.export.setEnabled(waves is not None)
        self.intervals.setChecked(choices.intervals)
        self.intervals.setVisible(
            bool(waves and waves.pair and waves.over and waves.request.frame.shape[1] > 1)
        )

    def _export(self, name: str) -> None:
        if isinstance(waves := self.seen.found, Waves):
            [sheet] = (each for each in wording.sheets(waves) if each.name == name)
            mark = ["simulated"] if waves.request.source.simulated else []
            columns = [*sheet.columns, *(["data"] if mark else [])]
            rows = [[*cells, *mark] for cells in sheet.rows]
            export_table(self.session.jobs, self.notice, name, columns, rows)

    def _test(self) -> None:
        by = self.seen.request and self.seen.request.predictor
        self.session.panel_wanted.emit("Contrast" if by and by.categorical else "Regression")
        if by and isinstance(waves := self.seen.found, Waves):
            pair = waves.pair and (waves.names[waves.pair[0]], waves.names[waves.pair[1]])
            levels = {by.name: pair} if by.categorical and pair else {}
            model = Regression(
                predictors=(by.name,), levels=levels, epoch=waves.choices.epoch or ""
            )
            self.session.regression_wanted.emit(model)


class ButterflyPanel(ErpPanel):
    view = "butterfly"


class MapsPanel(_Mapping):
    view = "maps"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.in_period = self.tick("maps_in_period", "Only this period")
        self.second.insertWidget(2, self.in_period)

    def offer(self, seen: Seen, choices: ErpChoices) -> None:
        super().offer(seen, choices)
        self.in_period.setChecked(choices.maps_in_period)
        self.in_period.setVisible(seen.plot is not None)


class TrialsPanel(ErpPanel):
    view = "trials"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sort_by = combo(18)
        self.per_row = self.counter("trials_per_row", "Change the rows", 1, 100_000)
        self.first.addLayout(row("Sort by", self.sort_by, "Trials in a row", self.per_row))
        self.sort_by.activated.connect(
            lambda at: self.choose(
                "Sort the trials", sort_by=self.sort_by.itemText(at) if at else ""
            )
        )

    def offer(self, seen: Seen, choices: ErpChoices) -> None:
        self.offer_predictors(self.sort_by, "(order of recording)", seen.request, choices.sort_by)
        if isinstance(seen.found, SortedTrials):
            with QSignalBlocker(self.per_row):
                self.per_row.setValue(seen.found.per_row)
