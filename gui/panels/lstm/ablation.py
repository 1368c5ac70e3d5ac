"""The stored analyses of ablation, each on a tab. Its controls stand beside the tabs."""

from PySide6.QtWidgets import QTabWidget

from syntrace.gui.panels.lstm.base import UnitPanel
from syntrace.gui.panels.lstm.cumulative import CumulativePanel
from syntrace.gui.panels.lstm.neurons import NeuronsPanel
from syntrace.gui.panels.lstm.random_groups import RandomGroupsPanel
from syntrace.gui.panels.lstm.sweep import SweepPanel
from syntrace.gui.session import Session
from syntrace.gui.widgets import column, row


class AblationPanel(UnitPanel):
    needs_model = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sweep, self.cumulative = SweepPanel(session), CumulativePanel(session)
        self.random_groups, self.neurons = RandomGroupsPanel(session), NeuronsPanel(session)
        self.tabs, controls = QTabWidget(documentMode=True), []
        for title, tab in (
            ("Sweep", self.sweep),
            ("Cumulative", self.cumulative),
            ("Random groups", self.random_groups),
            ("Neurons", self.neurons),
        ):
            self.tabs.addTab(tab, title)
            controls.append(tab.controls)

        def show_controls(current: int) -> None:
            for at, own in enumerate(controls):
                own.setVisible(at == current)

        self.tabs.setCornerWidget(column(row(*controls)))
        self.tabs.currentChanged.connect(show_controls)
        show_controls(0)
        self.body.addWidget(self.tabs, 1)

    def draw(self) -> None:
        self.tabs.setTabVisible(self.tabs.indexOf(self.neurons), self.transformer is not None)
        self.lacks_items("Ablation is scored on")
