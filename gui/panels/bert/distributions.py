"""Depths by position beside the readings' depths, and one word's depth as the sentences go on."""

from syntrace.analysis.analyses.depths.plots import changes_plot, course_plot, positions_plot
from syntrace.analysis.analyses.depths.results import course, positions
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import combo, fill, label, row


class DistributionsPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.positions, self.course, self.changes = (self.exportable(Chart()) for _ in range(3))
        self.scriptable(self.depths_address, self.positions, self.course, self.changes)
        for chart in (self.positions, self.changes):
            chart.picked.connect(self.select_item)
        self.word, self.remark = combo(6), label(wrap=True)
        self.body.addWidget(self.positions, 1)
        self.body.addLayout(row("Follow", self.word, self.remark))
        self.body.addLayout(row(self.course, self.changes), 1)
        self.follow(self.word.activated)

    def draw(self) -> None:
        if not (view := self.depth_view()):
            return
        self.positions.show_plot(positions_plot(view, positions(view)))
        fill(self.word, self.roles, self.word.currentText() or self.bert.trajectory[-1])
        word = self.word.currentText()
        found = course(view, word, view.stops_from(word))
        plot = course_plot(found).known_as("depths", part="course", word=word, **view.place)
        self.course.show_plot(plot)
        self.changes.show_nothing(len(found.stops) < 2)
        if len(found.stops) > 1:
            self.changes.show_plot(changes_plot(view, found))
        self.remark.setText(found.describe(self.heard))
