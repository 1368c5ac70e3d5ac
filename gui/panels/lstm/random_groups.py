"""The units switched off, against random groups of as many."""

from itertools import compress

import numpy as np

from syntrace.analysis.analyses.agreement.plots import MOST_P_VALUES, random_groups_plot
from syntrace.analysis.analyses.agreement.steps import RANDOM_GROUPS
from syntrace.analysis.analyses.agreement.tables import group_test_columns
from syntrace.analysis.analyses.heads.plots import head_groups_plot
from syntrace.analysis.analyses.heads.steps import HEAD_GROUPS, HeadGroupTest
from syntrace.analysis.analyses.lstm.conditions import condition_names
from syntrace.analysis.analyses.units.names import names_in
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.ablation import GroupTest
from syntrace.analysis.study.report_parts import Rows
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.lstm.stored import StoredPanel
from syntrace.gui.session import Session
from syntrace.gui.widgets import button

_NO_GROUP = "Switch off a group of units, then test it against random groups of its size."
_HINT = "The test compares the units that are off with random groups of as many."
_HELD_OUT = "It scores the half of the items that Cumulative holds out of its ranking."


class RandomGroupsPanel(StoredPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, RANDOM_GROUPS)
        self.form = self.settings_form("random_groups")
        self.head_form = self.transformer_form("random_groups")
        self.export = button("Export tests…", self._export)
        self.head_form.hide()
        self.lay_out(self.form, self.head_form, self.scope, below=(self.export,))
        self._shown: GroupTest | None = None

    def choose_lstm_scope(self, task: str) -> None:
        self.edit("Set", random_groups=self.lstm.random_groups.model_copy(update={"task": task}))

    def draw(self) -> None:
        self.show_scope(self.lstm.random_groups.task)
        self.form.setVisible(self.transformer is None)
        self.head_form.setVisible(self.transformer is not None)
        step, ready = HEAD_GROUPS if self.transformer else RANDOM_GROUPS, bool(self.studied.ablated)
        seconds = self.seconds("groups") if ready else None
        test = self._shown = self.stored(
            step, "Test", _HINT if ready else _NO_GROUP, seconds, ready
        )
        self.export.setEnabled(test is not None)
        if test is None:
            return
        plot = head_groups_plot if isinstance(test, HeadGroupTest) else random_groups_plot
        self.chart.show_plot(plot(test, self.result.note))
        names, found = condition_names(test.conditions), []
        for name, score in test.scores.items():
            least = (corrected := score.corrected_p).min()
            found.append(
                f"for {name} is {least:.3g}, in {listed(compress(names, corrected == least))}"
            )
        star = " A star marks p < 0.05." if len(names) > MOST_P_VALUES else ""
        groups = len(test.random_units)
        floor = 1 / (groups + 1)
        few = f" With so few groups, no p can be below {floor:.3g}." if floor >= 0.05 else ""
        half = f" {_HELD_OUT}" if self.transformer else ""
        self.remark.setText(
            "p is the share of groups that do as much harm, corrected across conditions. "
            f"The least {'; that '.join(found)}.{star}{few}{half}"
        )

    def _export(self) -> None:
        test = self._shown
        assert test
        group, groups = " ".join(map(str, names_in(test, test.units))), len(test.random_units)
        figures = np.column_stack([*(tested := group_test_columns(test)).values()])
        more = {"note": self.result.note}
        if isinstance(test, HeadGroupTest):
            more |= {"model": test.model, "ablation": test.ablation}
        rows: Rows = [
            [*condition, group, groups, *numbers, *more.values()]
            for condition, numbers in zip(test.conditions, figures.tolist(), strict=True)
        ]
        columns = ["task", "condition", "units", "random_groups", *tested, *more]
        export_table(self.session.jobs, self.notice, "random groups", columns, rows)
