"""Directed influence between two effects: their factors, and the links among those."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.influence import plots
from syntrace.analysis.analyses.influence.factor_maps import FactorMaps, factor_maps
from syntrace.analysis.analyses.influence.step import INFLUENCE, Influence, Link
from syntrace.analysis.analyses.influence.tables import course_table, link_table, map_table
from syntrace.analysis.analyses.influence.tasks import influence_seconds, why_no_influence
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import duration
from syntrace.analysis.effects.results import space_of
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.stats.links import TESTS, Test
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.brain.answers import marked
from syntrace.gui.panels.brain.base import BrainPanel, stretched
from syntrace.gui.panels.brain.questions import Kind, Question, stored_key
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import (
    Notice,
    column,
    combo,
    fill,
    label,
    menu_button,
    named,
    row,
    scrolling,
    tooltip,
)

_TABLE_WIDTH = 330
_COLUMNS = (
    "Causality: how much the sender's past improves the prediction (log ratio of variances).\n"
    "p: against the surrogates.\nDirection p: against the same link in reversed time.\n"
    "q: p adjusted for the number of links; 1 for a link with no direction."
)
_HINT = "Finds which parts of one effect predict the other's fit a moment later."
_MEANINGS: dict[Test, str] = {
    "calibrated": "A link says that the sender's past predicts the receiver's fit, not that it "
    "causes it. The published test proved too liberal in simulations; this one replaces it.",
    "published": "The published test is too liberal. In simulations with no influence it found a "
    "link in 7% of studies of smoothed noise, but in 75% of those with two independent effects. "
    "Use it to compare with the paper, and draw conclusions from the calibrated test.",
}


class _Shown(NamedTuple):
    result: Influence
    maps: FactorMaps
    test: Test
    note: str  # for its figures and tables


class InfluencePanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.effects = self.pair_lists()
        self.test = named(combo(11), "Test")
        self.test.setToolTip("Which test's links to show. Both are always computed")
        fill(self.test, [f"{test.capitalize()} test" for test in TESTS], None)
        figures = [self.exportable(Chart()) for _ in range(4)]
        self.diagram, self.matrix, self.factors, self.curves = figures
        self.result = StoredResult(self, INFLUENCE, "Run", _HINT, *figures)
        self._maps = Request[FactorMaps](self, "Drawing the factors", *figures)
        self.links = RowTable(("Link", "Causality", "p", "Direction p", "q"))
        self.verdict, self.meaning = label(wrap=True), Notice()
        self.form = self.settings_form("influence")
        self.obstacle, self.estimate, self.methods = Notice(), Notice(), label(wrap=True)
        self.methods.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        tables = ("Links", "Factor maps", "Time courses")
        self.export = menu_button("Export", {f"{t}…": partial(self._export, t) for t in tables})
        self._lay_out()

        self._shown: _Shown | None = None
        self._listed: list[Link] = []
        self.diagram.picked.connect(self._choose_link)
        self.matrix.cell_picked.connect(lambda *ends: self._choose_link(ends))
        self.links.chosen.connect(lambda at: self._choose_link(self._listed[at].ends))
        self.follow(self.test.activated)

    def _lay_out(self) -> None:
        choices = row("A", self.effects[0], "B", self.effects[1], self.result.button, self.export)
        self.links.setFixedWidth(_TABLE_WIDTH)
        self.links.horizontalHeader().setToolTip(tooltip(_COLUMNS))
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(scrolling(self.diagram), "Links")
        self.tabs.addTab(column(row(self.matrix, self.links)), "Matrix")
        self.tabs.addTab(scrolling(self.factors), "Factors")
        self.tabs.addTab(self.curves, "Number and order")
        settings = column(row(self.form, None), self.estimate, self.methods, None)
        self.tabs.addTab(scrolling(settings), "Settings")
        self.tabs.setCornerWidget(self.test)
        outcome = column(self.verdict, self.meaning)
        self.tabs.currentChanged.connect(lambda tab: outcome.setVisible(tab < 2))
        self.add_parts(
            stretched(choices, 1, 3), self.obstacle, self.result.notice, self.tabs, outcome
        )

    def refresh(self) -> None:
        standing = self.session.standing
        if not (standing and (pair := standing.study.compared)):
            self.show_empty(
                why_no_influence(self.session.study), "Choose measures", self.visit("Analysis")
            )
            return
        self.show_body()
        for box, effect in zip(self.effects, pair, strict=True):
            self.show_effects(box, effect, fitted=True)
        self._show_estimate(standing)
        self.form.editors["count"].setEnabled(standing.study.influence.choice == "fixed")
        result = self.result.get()
        unfounded = next((task.unfounded for task in standing.tasks(INFLUENCE.name, "")), "")
        self.obstacle.say(obstacle := why_no_influence(standing.study) or unfounded, "warning")
        if unfounded:  # the links of other effects, or of an earlier verdict, would pass for these
            result = None
        if obstacle:
            self.result.notice.say("")
            self.result.button.setEnabled(self.session.job_for(INFLUENCE.name) is not None)
        epoch, maps = pair[0].epoch, None
        if result:
            key = result, [each.space.digest for each in standing.enrolled(epoch)[:1]]
            maps = self._maps.get(
                key, lambda bar: factor_maps(result, space_of(standing, epoch), bar)
            )
        else:
            self._maps.forget()
        for control in (self.export, self.test):
            control.setEnabled(maps is not None)
        if not (result and maps):
            self._clear()
            return
        note = ", ".join(filter(None, ["simulated" if result.simulated else "", self.result.note]))
        # A running job refreshes the panel often, and that must not undo the user's selection.
        if (shown := _Shown(result, maps, TESTS[self.test.currentIndex()], note)) != self._shown:
            self._shown = shown
            self._show(*shown)

    def _clear(self) -> None:
        self._shown = None
        self.links.show_rows(0, lambda _: ())
        self.verdict.clear()
        self.methods.clear()
        self.meaning.say("")

    def _show_estimate(self, standing: StudyStatus) -> None:
        try:
            seconds = influence_seconds(standing.study, standing.enrolments) / self.session.threads
        except InputError as error:
            self.estimate.fail(str(error))
            return
        text = f"These settings take about {duration(seconds)}, once the searchlight has run."
        self.estimate.say(text if seconds else "")

    def _show(self, result: Influence, maps: FactorMaps, test: Test, note: str) -> None:
        self.verdict.setText(" ".join([result.verdict(test), *result.notes]))
        self.meaning.say(_MEANINGS[test], "warning" if test == "published" else "info")
        self.methods.setText(f"How the result shown was made: {result.methods}")
        self._listed = links = result.links(test)
        self.links.show_rows(len(links), lambda at: result.in_words(links[at]))
        self.factors.show_plot(plots.factors_plot(result, maps, note))
        self.curves.show_plot(plots.choices_plot(result, note))
        self._choose_link(None)
        for chart, pixels_per_inch in ((self.diagram, 90), (self.factors, 125)):  # they scroll
            chart.setMinimumHeight(round(pixels_per_inch * (chart.plot.height or 0)))

    def _choose_link(self, chosen: plots.Ends | None) -> None:
        """A factor and itself clear the choice."""
        if not self._shown:
            return
        result, maps, test, note = self._shown
        ends = [link.ends for link in self._listed]
        chosen = chosen if chosen in ends else None
        numbers = link_table(result, maps.space, test, note)  # of which the plots show a part
        for chart, plot in (
            (self.diagram, plots.links_plot(result, maps, test, note, chosen)),
            (self.matrix, plots.matrix_plot(result, [test], note, chosen)),
        ):
            chart.show_plot(replace(plot, numbers=numbers))
        self.links.follow_row(ends.index(chosen) if chosen else None)

    def _export(self, name: str) -> None:
        if self._shown:
            result, maps, test, note = self._shown
            table = {
                "Links": partial(link_table, result, maps.space, test),
                "Factor maps": partial(map_table, result, maps.space),
                "Time courses": partial(course_table, result),
            }[name]
            export_table(self.session.jobs, self.notice, name.lower(), *table(note))


class _Leads(Kind):
    asks, method, step = "Does one effect lead another?", "influence", INFLUENCE
    prompt = "Choose two effects below, and press Run."
    panel, panel_title, beside = InfluencePanel, "Influence", ("Two effects",)
    rows, rows_heading = (ResultRow(INFLUENCE, "Directed influence", "Influence"),), "Two effects"

    def questions(self, study: Study) -> Iterator[Question]:
        if INFLUENCE.name in study.wanted:
            a, b = (each.name for each in study.compared or (EffectKey("A"), EffectKey("B")))
            yield Question(self, f"{a} and {b}", f"Which leads: {a} (A) or {b} (B)?")

    def answer(self, store: ResultStore, standing: StudyStatus, question: Question) -> str:
        influence = store.read(stored_key(standing, question), Influence)
        return marked(influence.verdict("calibrated"), influence.simulated)


LEADS = _Leads()
