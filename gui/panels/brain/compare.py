"""Comparing measures: two over the whole cortex, or one's layers in a region."""

from PySide6.QtWidgets import QTabWidget

from syntrace.gui.panels.brain.region_fit import RegionFitPanel
from syntrace.gui.panels.brain.two_measures import TwoMeasuresPanel
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.session import Session


class ComparePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.two, self.region = TwoMeasuresPanel(session), RegionFitPanel(session)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.two, "Two measures")
        self.tabs.addTab(self.region, "Layers and noise ceiling in a region")
        self.body.addWidget(self.tabs)
        session.selection.result.changed.connect(self._show_region)

    def brought_forward(self, in_front: bool) -> None:
        self.two.brought_forward(in_front)

    def _show_region(self) -> None:
        if any(each.key == self.region.selected for each in self.region.asked):
            self.tabs.setCurrentWidget(self.region)

    def refresh(self) -> None:
        """Each tab follows the study itself."""
