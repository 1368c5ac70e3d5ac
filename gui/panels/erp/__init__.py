"""The panels of the ERPs workspace."""

from syntrace.gui.docks import PanelList
from syntrace.gui.panels.erp.views import ButterflyPanel, MapsPanel, TrialsPanel, WavesPanel

ERP_PANELS: PanelList = {
    "Waveforms": WavesPanel,
    "Butterfly": ButterflyPanel,
    "Maps over time": MapsPanel,
    "Single trials": TrialsPanel,
}
