"""SyntaxGym suites and BLiMP files: each model's score, and each item's verdicts."""

import math
from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox

from syntrace.analysis.analyses.suites import views
from syntrace.analysis.analyses.suites.live import find_scores
from syntrace.analysis.analyses.suites.reading import Imported, read_suites
from syntrace.analysis.analyses.suites.scoring import Scored
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.study.address import Address
from syntrace.gui import dialogs
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.surprisal.base import SurprisalPanel, divided
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, combo, fill, row

_FILES = "SyntaxGym or BLiMP (*.json *.jsonl *.csv *.tsv *.xlsx);;All files (*)"
_EXPORTS = {"The scores…": "scores", "Each item…": "items"}
_NEED = (
    "Score a model on SyntaxGym suites (.json) or BLiMP's minimal pairs (.jsonl). Their sentences "
    "join the study's stimuli, with their regions."
)


class SuitesPanel(SurprisalPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.suite = combo(24)
        self.add, self.remove = (
            button("Import…", self._import),
            button("Remove", self._remove, "With its items"),
        )
        self.together = QCheckBox("Plot all suites")
        self.export = self.export_menu(
            _EXPORTS, lambda: views.sheets(self._found) if self._found else ()
        )
        self.chart = self.exportable(Chart())
        self.scriptable(lambda: Address("suite", suite=self.suite.currentText()), self.chart)
        self.claims, self.items = RowTable(("Prediction", "Score", "What must hold")), RowTable(())
        self.items.chosen.connect(self._select)
        self.body.addLayout(
            row("Suite", self.suite, self.add, self.remove, self.together, None, self.export)
        )
        self.body.addWidget(self.answer)
        above = divided(self.chart, self.claims, (1, 1), down=False)
        self.body.addWidget(divided(above, self.items, (1, 1), down=True), 1)
        self.body.addWidget(self.remark)
        self._request = Request[list[Scored]](self, "Scoring the suite", self.chart)
        self._found: list[Scored] = []
        self._wanted = ""
        self.suite.textActivated.connect(self._show_suite)
        self.follow(self.together.clicked)

    def draw(self) -> None:
        study, self._found = self.session.study, []
        if not study.suites:
            self.show_empty(_NEED, "Import suites…", self._import)
            return
        if self.lacks_model("The suite is ready to be scored."):
            return
        fill(self.suite, [suite.name for suite in study.suites], self._wanted)
        self.together.setVisible(len(study.suites) > 1)
        shown = study.suite_named(self.suite.currentText())
        suites = study.suites if self.together.isChecked() else (shown,)
        every = self.ask(self._request, suites, lambda source: find_scores(source, suites))
        self.export.setEnabled(every is not None)
        if every is None:
            for table in (self.claims, self.items):
                table.show_rows(0, lambda _: ())
            return
        found = self._found = [scored for scored in every if scored.suite == shown]
        self.chart.show_plot(
            views.scores_plot(every).known_as("suite", suites=[s.name for s in suites])
        )
        self.answer.setText(views.answer(found))
        self.remark.setText(" ".join(views.notes(found, study.word_settings.boundary)))
        self._list(found)

    def _list(self, found: Sequence[Scored]) -> None:
        claims = [
            [
                claim.name,
                ", ".join(f"{own.score(claim.name).share:.1%}" for own in found),
                claim.text,
            ]
            for claim in found[0].claims
        ]
        self.claims.show_rows(len(claims), claims.__getitem__)
        (titles, rows), verdicts = views.item_table(found), len(views.claim_names(found[0]))
        self.items.set_columns(titles)

        def cells(at: int) -> list[str]:
            return [_text(cell, 2 <= column < 2 + verdicts) for column, cell in enumerate(rows[at])]

        self.items.show_rows(len(rows), cells, lambda at: str(rows[at][-1]))

    def _select(self, at: int) -> None:
        if outcomes := [each for own in self._found for each in own.outcomes]:
            self.session.selection.item.set(outcomes[at].items[0].id)

    def _show_suite(self, name: str) -> None:
        self._wanted = name
        self.outdate()

    def _import(self) -> None:
        if paths := dialogs.open_files(self, "Import suites", _FILES):

            def read(progress: Progress) -> list[Imported]:
                return [own for path, _ in progress.each(paths) for own in read_suites(path)]

            self.session.jobs.start("Reading the suites", read, self._take, self.notice.fail)

    def _take(self, found: list[Imported]) -> None:
        try:
            changes = self.session.study.addition_of_suites(found)
        except InputError as error:
            self.notice.fail(str(error))
            return
        self.session.edit("Import suites", **changes)
        self._show_suite(found[0].suite.name)
        count = sum(len(own.items.items) for own in found)
        self.notice.flash(f"Added {counted(count, 'sentence')} to the stimuli.")

    def _remove(self) -> None:
        study = self.session.study
        suite = study.suite_named(self.suite.currentText())
        self.session.edit(f"Remove {suite.name}", **study.removal_of_suite(suite))


def _text(cell: str | float, verdict: bool) -> str:
    if isinstance(cell, str):
        return cell
    return (
        "" if math.isnan(cell) else ("✗ fails", "✓ holds")[int(cell)] if verdict else f"{cell:.2f}"
    )
