"""Every test of the study, how many there were, and a correction across them."""

from PySide6.QtWidgets import QHeaderView, QTableWidget

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import p_text
from syntrace.analysis.effects import overview
from syntrace.analysis.effects.group_settings import BOTH_TESTS, ONE_TEST
from syntrace.analysis.effects.results import counted_tasks
from syntrace.analysis.study.address import Address
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.brain.base import BrainPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, button, fill_table, label, read_only_table, row

_COLUMNS = (
    *("Measure", "Epoch", "p", "p over\nparticipants", "p over\nitems", "Corrected\np"),
    *("Period (ms)", "Peak region", "State"),
)
_KEY = (
    f"Each row shows its test's cluster with the least p. {BOTH_TESTS} The correction counts "
    "every row here, and knows nothing of tests that were removed."
)


class OverviewPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._outcomes: list[overview.Outcome] = []
        self.summary, self.warning, self.key = label(wrap=True), Notice(), label(wrap=True)
        self.table = read_only_table(_COLUMNS)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setWordWrap(True)  # long names may differ anywhere
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header = self.table.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for name in ("Measure", "Peak region"):
            header.setSectionResizeMode(_COLUMNS.index(name), QHeaderView.ResizeMode.Stretch)
        self.table.cellClicked.connect(self._select)
        self.table.cellActivated.connect(self._select)
        self.form = self.settings_form("reporting", in_line=True)
        self.export = button("Export…", self._export, "Save this list as a table")
        self.script = self.script_button(lambda: Address("overview"))
        footer = row(self.form, None, self.script, self.export)
        self.add_parts(self.summary, self.warning, self.table, self.key, footer)
        self._request = Request[list[overview.Outcome]](self, "Listing the tests")
        self.follow(session.standing_changed, session.results.changed)

    def refresh(self) -> None:
        session, standing, folder = self.session, self.session.standing, self.session.folder
        tasks = counted_tasks(standing) if standing else []
        if not (standing and folder and tasks):
            self.show_empty(
                "Each group test is listed here, once the study has a measure to test and at "
                "least two participants."
            )
            return
        self.show_body()

        def work(_: Progress) -> list[overview.Outcome]:
            try:
                return overview.overview(folder.results, standing)
            except InputError:
                session.results.damaged.emit()
                raise

        key = [(task.slot, standing.status[task]) for task in tasks]
        outcomes = self._request.get(key, work)
        for widget in (self.table, self.summary, self.export):
            widget.setEnabled(outcomes is not None)
        if outcomes is not None:
            self._show(overview.with_correction(outcomes, session.study.reporting.correction))

    def _show(self, outcomes: list[overview.Outcome]) -> None:
        study, table, self._outcomes = self.session.study, self.table, outcomes
        method, level = study.reporting.correction, study.group.cluster_p
        mark = "Simulated data. " if any(outcome.simulated for outcome in outcomes) else ""
        one_test = f" {ONE_TEST}" if any(outcome.has_one_test for outcome in outcomes) else ""
        self.summary.setText(mark + overview.summary(outcomes, method, level) + one_test)
        self.warning.say(overview.out_of_reach(outcomes, method, level), "warning")
        of_a_story = any(outcome.effect.epoch == study.story_epoch for outcome in outcomes)
        self.key.setText(f"{_KEY} A story's items are its segments." if of_a_story else _KEY)
        hidden = {
            1: not any(outcome.effect.epoch for outcome in outcomes),
            5: method == "none",
            8: all(outcome.state == "current" for outcome in outcomes),
        }
        hidden[7] = not hidden[8]  # or the measures' names would have no room
        for column, hide in hidden.items():
            table.setColumnHidden(column, hide)
        reported = max(level, study.reporting.marginal_p)
        fill_table(table, [_cells(outcome, reported) for outcome in outcomes])
        table.clearSelection()
        for place, o in enumerate(outcomes):
            for column, p in ((2, o.p), (5, o.corrected_p)):
                if p < level and o.state == "current" and (cell := table.item(place, column)):
                    font = cell.font()
                    font.setBold(True)
                    cell.setFont(font)
            if o.effect == self.session.results.effect:
                table.selectRow(place)

    def _select(self, place: int) -> None:
        if (effect := self._outcomes[place].effect) in self.session.study.tests:
            self.session.results.select(effect)

    def _export(self) -> None:
        rows = overview.table_rows(self._outcomes, self.session.study.reporting.correction)
        mark = " (simulated)" if any(outcome.simulated for outcome in self._outcomes) else ""
        export_table(self.session.jobs, self.notice, f"All tests{mark}", overview.COLUMNS, rows)


def _cells(outcome: overview.Outcome, reported: float) -> list[str]:
    """A cluster with a p above `reported` is noise, so its period and region are left out."""
    cluster = outcome.leading
    p = outcome.p, outcome.p_participants, outcome.p_items, outcome.corrected_p
    place = (
        [f"{round(cluster.start_ms, 1):g} to {round(cluster.end_ms, 1):g}", cluster.peak_region]
        if cluster and outcome.p < reported
        else ["", ""]
    )
    name, epoch = outcome.effect
    return [name + outcome.marked, epoch, *map(p_text, p), *place, outcome.state]
