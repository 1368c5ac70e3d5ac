"""A plot can be exported only while it shows what its panel last asked for."""

import threading

from driving import Hands

from syntrace.analysis.plots.description import Plot
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.views.chart import Chart


class TwoSteps(Panel):
    """The second request needs the first, and each waits at its gate."""

    def __init__(self, session):
        super().__init__(session)
        self.chart, self.wanted = self.exportable(Chart()), "a"
        self.body.addWidget(self.chart)
        self.gates = [threading.Event(), threading.Event()]
        self.requests = [Request(self, title, self.chart) for title in ("First", "Second")]

    def refresh(self):
        value = self.wanted
        for request, gate in zip(self.requests, self.gates, strict=True):
            value = request.get(value, lambda _, gate=gate, value=value: gate.wait(20) and value)
            if value is None:
                return
        self.chart.show_plot(Plot(value))


def test_a_plot_waits_for_all_of_its_requests(session, qtbot, tmp_path):
    qtbot.addWidget(panel := TwoSteps(session))
    with qtbot.waitExposed(panel):
        panel.show()
    hands, (first, second), export = Hands(panel, qtbot), panel.gates, panel.chart.export_button

    def ask(wanted, running):
        panel.wanted = wanted
        panel.outdate()
        wait_for(running)

    def wait_for(running):
        hands.wait(lambda: {j.title for j in session.jobs.active} & {"First", "Second"} == running)

    first.set()
    second.set()
    ask("a", set())
    hands.settle()
    assert (panel.chart.title, export.isEnabled()) == ("a", True)

    second.clear()
    ask("b", {"Second"})
    first.clear()
    ask("c", {"First", "Second"})
    second.set()
    wait_for({"First"})
    assert (panel.chart.title, export.isEnabled()) == ("a", False)

    second.clear()
    session.create(tmp_path / "next")
    first.set()
    wait_for({"Second"})
    assert not export.isVisible()
    second.set()
    hands.settle()
    assert (panel.chart.title, export.isEnabled(), export.isVisible()) == ("c", True, True)
