"""Two measures against each other: where each fits better, and what each adds to the other."""

from collections.abc import Iterator
from functools import partial

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.comparison.plots import comparison_plot
from syntrace.analysis.analyses.comparison.step import COMPARISON, DOUBLED, LETTERED, Comparison
from syntrace.analysis.effects.results import EffectResults, load_effect
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.effects.views import opening_camera
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.panels.brain.analysis_list import AnalysisListPanel
from syntrace.gui.panels.brain.answers import caveat, marked
from syntrace.gui.panels.brain.base import stretched
from syntrace.gui.panels.brain.names import NameList
from syntrace.gui.panels.brain.questions import MAPS, OF_A_TEST, Kind, Question
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.view_list import ViewList
from syntrace.gui.widgets import button, fill, menu_button, row, tooltip

_Loaded = tuple[list[EffectResults], Plot]


class TwoMeasuresPanel(AnalysisListPanel[Comparison, _Loaded]):
    field, step = "comparisons", COMPARISON
    hint = "Test which of two measures fits better, and what each adds to the other."

    def __init__(self, session: Session) -> None:
        super().__init__(session, chart := Chart())
        self.chart, self.angle = chart, ViewList(chart)
        self.measures = NameList("A", 10), NameList("B", 10)
        self.add = button("Compare", self._add, "Add this comparison to the study, and run it")
        shows = {name: partial(self._show_on_cortex, at) for at, name in enumerate(LETTERED)}
        self.cortex = menu_button("Cortex", shows)
        self.cortex.setToolTip("Show one test over time in 3D, with its clusters")
        self.chart.setMinimumHeight(200)
        form = row("A", self.measures[0], "B", self.measures[1], *self.epoch_choice, self.add)
        listing = self.listing(self.cortex, self.angle)
        self.add_parts(stretched(form, 1, 3), listing, self.state, self.chart, self.remark)

    def keys(self, asked: Comparison) -> list[EffectKey]:
        return asked.effects

    def offer(self) -> str:
        self.cortex.setText(self.session.results.map_noun.capitalize())
        study = self.session.study
        names = [name for name in self.session.brain_measures if name not in study.controls]
        likely = [*dict.fromkeys([*study.tested, *names]), None, None]
        for box, first in zip(self.measures, likely, strict=False):
            fill(box, names, box.currentText() or first)
        self.add.setEnabled(len(names) > 1)
        return "" if len(names) > 1 else "It needs two measures."

    def prefill(self, asked: Comparison) -> None:
        for box, name in zip(self.measures, asked[:2], strict=True):
            box.setCurrentText(name)

    def load(self, store: ResultStore, standing: StudyStatus, asked: Comparison) -> _Loaded:
        tests = [load_effect(store, standing, *effect) for effect in asked.effects]
        marks = dict.fromkeys(mark for each in tests for mark in each.marks)
        plot = comparison_plot(asked, tests, ", ".join(marks))
        for each in plot.maps:
            scene_of(each.space).warm_up(each.overlay)
        plot.camera = opening_camera(*tests)
        return tests, plot

    def draw(self, loaded: _Loaded | None) -> None:
        if loaded:
            (better, _, beyond, _), plot = loaded
            self.remark.setText(" ".join([DOUBLED, *beyond.tested.notes]))
            self.remark.setToolTip(tooltip(f"{better.methods}\n\n{beyond.methods}"))
            self.chart.show_plot(plot)
            self.angle.follow(plot)

    def _add(self) -> None:
        one, other = (box.currentText() for box in self.measures)
        if one == other:
            self.notice.fail("Choose two different measures.")
        else:
            self.ask("Compare two measures", Comparison(one, other, self.epoch.currentText()))

    def _show_on_cortex(self, question: int) -> None:
        if comparison := self.chosen:
            self.session.results.select(comparison.effects[question])
            self.session.panel_wanted.emit("Cortex")


def in_words(passed: dict[int, str]) -> str:
    """`passed` has the places in LETTERED of the tests with a significant cluster, and caveats."""
    if not passed:
        return "None of its four tests has a significant cluster."

    def told(first: int, claim: str, both: str) -> str:
        places = [at for at in (first, first + 1) if at in passed]
        if len(places) == 2 and not any(passed[at] for at in places):
            return both
        return ", and ".join(
            claim.format(*("AB" if at == first else "BA"))
            + (f" ({passed[at]})" if passed[at] else "")
            for at in places
        )

    better = told(
        0, "{} fits better than {} in a cluster", "Each fits better in a cluster of its own"
    )
    adds = told(2, "{} adds to what {} explains", "each adds to what the other explains")
    better = better or "Neither fits significantly better"
    return f"{better}; {adds or 'neither adds significantly to the other'}."


class _Better(Kind):
    asks, method = "Which measure fits better?", "comparison"
    step, field = COMPARISON, "comparisons"
    prompt = "Choose two measures below, and press Compare."
    panel, panel_title, beside, others = TwoMeasuresPanel, "Compare", MAPS, OF_A_TEST
    rows = (ResultRow(COMPARISON, "Comparison", "Cortex"),)

    def questions(self, study: Study) -> Iterator[Question]:
        for two in study.comparisons:
            name = EffectKey(f"{two.one} against {two.other}", two.epoch).name
            both = EffectKey(f"{two.one} (A) or {two.other} (B)", two.epoch).name
            yield Question(self, name, f"Which fits better: {both}?", (*two.effects,), two)

    def answer(self, store: ResultStore, standing: StudyStatus, question: Question) -> str:
        tests = [load_effect(store, standing, *key) for key in question.keys]
        if not all(each.group and each.group.items for each in tests):
            return "It must be run again before it has an answer."
        passed = {at: caveat(each) for at, each in enumerate(tests) if len(each.tested.significant)}
        text = in_words(passed)
        return marked(text, any(each.tested.simulated for each in tests))


BETTER = _Better()
