"""The Paper workspace."""

from syntrace.gui.docks import PanelList
from syntrace.gui.panels.paper.figures import FiguresPanel

PAPER_PANELS: PanelList = {"Figures": FiguresPanel}
