"""Directed influence between two effects: their factors, and the links among those."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from syntrace.analysis.analyses.influence.step import INFLUENCE, LETTERS, Influence, Link
from syntrace.analysis.analyses.influence.tables import course_table, link_table, map_table
from syntrace.analysis.analyses.influence.tasks import influence_seconds, why_no_influence
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, duration
from syntrace.analysis.effects.results import mesh_of
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.plots.cortex.thumbnails import thumbnails, whereabouts
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stats.links import TESTS, Test
from syntrace.analysis.study.status import StudyStatus
from syntrace.gui.exporting import export_table
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.brain.base import BrainPanel, p_text
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import INK, ORANGE
from syntrace.gui.views.factors import EFFECT_COLOURS, Factor, FactorChart
from syntrace.gui.views.heat_map import Side
from syntrace.gui.views.legend import Key
from syntrace.gui.views.links import Arrow, LinkDiagram, LinkMatrix
from syntrace.gui.widgets import (
    Notice,
    column,
    combo,
    fill,
    label,
    menu_button,
    row,
    scrolling,
    tooltip,
)

_READ_OUT = "{0}: Granger causality {1}, p = {2}, q = {4}"
_TABLE_WIDTH = 330
_COLUMNS = (
    "Causality: how much the sender's past improves the prediction (log ratio of variances).\n"
    "p: against the surrogates.\nDirection p: against the same link in reversed time.\n"
    "q: p adjusted for the number of links; 1 for a link with no direction."
)
_HINT = "Finds which parts of one effect predict the other's fit a moment later."
_TEST_NAMES = [f"{test.capitalize()} test" for test in TESTS]
_MEANINGS: dict[Test, str] = {
    "calibrated": "A link says that the sender's past predicts the receiver's fit, not that it "
    "causes it. The published test proved too liberal in simulations; this one replaces it.",
    "published": "The published test is too liberal. In simulations with no influence it found a "
    "link in 7% of studies of smoothed noise, but in 75% of those with two independent effects. "
    "Use it to compare with the paper, and draw conclusions from the calibrated test.",
}


class InfluencePanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.effects = [self.effect_list(partial(self._choose, side)) for side in range(2)]
        self.test = combo(11)
        self.test.setAccessibleName("Test")
        self.test.setToolTip("Which test's links to show. Both are always computed")
        fill(self.test, _TEST_NAMES, None)
        self.diagram, self.matrix = self.exportable(LinkDiagram()), self.exportable(LinkMatrix())
        self.factors, self.curves = self.exportable(FactorChart()), self.exportable(Chart())
        figures = self.diagram, self.matrix, self.factors, self.curves
        self.result = StoredResult(self, INFLUENCE, "Run", _HINT, *figures)
        self._pictures = Request[tuple[Space, list[Factor]]](self, "Drawing the factors", *figures)
        self.links = RowTable(("Link", "Causality", "p", "Direction p", "q"))
        self.verdict, self.meaning = label(wrap=True), Notice()
        self.form = SettingsForm(session.study.influence)
        self.form.edited.connect(lambda settings, title: session.edit(title, influence=settings))
        self.form.follow(session.changed, lambda: session.study.influence)
        self.obstacle, self.estimate, self.methods = Notice(), Notice(), label(wrap=True)
        self.methods.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        tables = ("Links", "Factor maps", "Time courses")
        self.export = menu_button("Export", {f"{t}…": partial(self._export, t) for t in tables})
        self._lay_out()

        self._shown: tuple[Influence, Space, str] | None = None  # with the note for its figures
        self._listed: list[Link] = []
        self.diagram.picked.connect(self._choose_link)
        self.matrix.picked.connect(self._choose_link)
        self.links.chosen.connect(
            lambda at: self._choose_link(self._listed[at].sender, self._listed[at].receiver)
        )
        self._drawn: object = None
        self.follow(self.test.activated)

    def _lay_out(self) -> None:
        choices = row("A", self.effects[0], "B", self.effects[1], self.result.button, self.export)
        for place in (1, 3):
            choices.setStretch(place, 1)
        self.links.setFixedWidth(_TABLE_WIDTH)
        self.links.horizontalHeader().setToolTip(tooltip(_COLUMNS))
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.diagram, "Links")
        self.tabs.addTab(column(row(self.matrix, self.links)), "Matrix")
        self.tabs.addTab(scrolling(self.factors), "Factors")
        self.tabs.addTab(self.curves, "Number and order")
        settings = column(row(self.form, None), self.estimate, self.methods, None)
        self.tabs.addTab(scrolling(settings), "Settings")
        self.tabs.setCornerWidget(self.test)
        self.body.addLayout(choices)
        outcome = column(self.verdict, self.meaning)
        self.tabs.currentChanged.connect(lambda tab: outcome.setVisible(tab < 2))
        for widget in (self.obstacle, self.result.notice, self.tabs, outcome):
            self.body.addWidget(widget, int(widget is self.tabs))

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
        digests = [each.mesh.digest for each in standing.enrolled(pair[0].epoch)[:1]]
        pictures = result and self._pictures.get(
            (result, digests), partial(_draw_factors, result, standing, pair[0].epoch)
        )
        self.export.setEnabled(bool(pictures))
        self.test.setEnabled(bool(pictures))
        if not (result and pictures):
            self._clear(forget=result is None)
            return
        mesh, factors = pictures
        note = ", ".join(filter(None, ["simulated" * result.simulated, self.result.note]))
        self._shown = result, mesh, note
        # A running job refreshes the panel often, and that must not undo the user's selection.
        if (state := (result, note, self._test)) != self._drawn:
            self._drawn = state
            self._show_links(result, mesh, factors, note)
            self._show_factors(result, factors, note)
            self._show_curves(result, note)
            self.methods.setText(f"How the result shown was made: {result.methods}")

    @property
    def _test(self) -> Test:
        return TESTS[self.test.currentIndex()]

    def _clear(self, forget: bool) -> None:
        if forget:
            self._pictures.forget()
        self._shown = self._drawn = None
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

    def _show_links(self, result: Influence, mesh: Space, factors: list[Factor], note: str) -> None:
        test, names = self._test, result.names
        found, links = result.under(test), result.links(test)
        self._listed, marked = links, f" ({note})" * bool(note)
        self.verdict.setText(" ".join([result.verdict(test), *result.notes]))
        self.meaning.say(_MEANINGS[test], "warning" if test == "published" else "info")

        def cells(link: Link) -> list[str]:
            name = f"{names[link.sender]} → {names[link.receiver]}"
            return [name, f"{link.causality:.3f}", *map(p_text, (link.p, link.direction_p, link.q))]

        arrows = [
            Arrow(each.sender, each.receiver, each.causality, _READ_OUT.format(*cells(each)))
            for each in result.significant(test)
        ]
        self.diagram.show_links(f"Links, {test} test{marked}", result.lettered, factors, arrows)
        self.matrix.show_values(
            f"{test.capitalize()} test{marked}",
            found.causality,
            Side("To", names),
            Side("From", names),
            "Granger causality",
            (0, np.nanmax(found.causality)),
            numbers=".2f",
            stars=found.q < result.false_discovery_rate,
        )
        self.matrix.legend.clear()
        self.matrix.legend.add(f"q < {result.false_discovery_rate:g}", Key(None, "o", INK))
        self.diagram.numbers = self.matrix.numbers = link_table(result, mesh, test, note)
        self.links.show_rows(len(links), lambda at: cells(links[at]))
        self._choose_link(0, 0)

    def _show_factors(self, result: Influence, factors: list[Factor], note: str) -> None:
        self.factors.show_factors(
            "Factors and their time courses",
            note,
            factors,
            result.lettered,
            result.times_ms,
            result.courses,
            result.participants,
        )

    def _show_curves(self, result: Influence, note: str) -> None:
        self.curves.begin("The number of factors and the model's order", note)
        error = "held-out error" if result.choice == "held-out" else "residual"
        for effect, name in enumerate(result.lettered):
            count = int((result.owners == effect).sum())
            heading = f"{LETTERS[effect]}: {error}, {counted(count, 'factor')} taken"
            axes = self.curves.axes(
                "Factors", "RMS (SD)", counted=True, heading=heading, at=(0, effect)
            )
            errors = result.errors[effect]
            axes.line(name, result.counts, errors, EFFECT_COLOURS[effect], symbol="o")
            axes.ring("", [count], errors[result.counts == count])
            axes.limits(x=(result.counts[0] - 0.5, result.counts[-1] + 0.5))
        for place, test in enumerate(TESTS):
            found = result.under(test)
            heading = f"{_TEST_NAMES[place]}: {found.order * result.step_ms:g} ms back"
            axes = self.curves.axes(
                "Order (samples)", "AIC", counted=True, heading=heading, at=(1, place)
            )
            orders = 1 + np.arange(len(found.criteria))
            axes.line(test, orders, found.criteria, INK, symbol="o", listed=False)
            axes.ring("Chosen", [found.order], [found.criteria.min()])
            axes.limits(x=(0.5, orders[-1] + 0.5))
        self.curves.share_rows()

    def _choose_link(self, sender: int, receiver: int) -> None:
        """A factor and itself clear the choice."""
        ends = [(link.sender, link.receiver) for link in self._listed]
        chosen = (sender, receiver) if (sender, receiver) in ends else None
        self.diagram.choose(chosen)
        self.matrix.outline([(sender, receiver, 1, 1)] if chosen else [], ORANGE)
        self.links.follow_row(ends.index(chosen) if chosen else None)

    def _choose(self, side: int, effect: EffectKey) -> None:
        """Choosing the other side's effect swaps the two."""
        if old := self.session.study.compared:
            pair = [effect if place == side else old[place] for place in range(2)]
            self.session.edit("Choose two effects", pair=old[::-1] if pair[0] == pair[1] else pair)

    def _export(self, name: str) -> None:
        if self._shown:
            result, mesh, note = self._shown
            table = {
                "Links": partial(link_table, result, mesh, self._test),
                "Factor maps": partial(map_table, result, mesh),
                "Time courses": partial(course_table, result),
            }[name]
            export_table(self.session.jobs, self.notice, name.lower(), *table(note))


def _draw_factors(
    result: Influence, standing: StudyStatus, epoch: str, progress: Progress
) -> tuple[Space, list[Factor]]:
    mesh = mesh_of(standing, epoch)
    if mesh.digest != result.mesh:
        raise InputError(f"The last result does not lie on {mesh.name}. Run it again.")
    pictures = thumbnails(mesh, result.vertices, result.maps, progress)
    places = [whereabouts(mesh, result.vertices, weights) for weights in result.maps]
    return mesh, [*map(Factor, result.names, result.owners.tolist(), places, pictures)]
