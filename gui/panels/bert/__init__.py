"""The panels of the BERT workspace."""

from syntrace.gui.docks import PanelList
from syntrace.gui.panels.bert.components import ComponentsPanel
from syntrace.gui.panels.bert.constraints import ConstraintsPanel
from syntrace.gui.panels.bert.correlations import CorrelationsPanel
from syntrace.gui.panels.bert.distributions import DistributionsPanel
from syntrace.gui.panels.bert.layers import LayersPanel
from syntrace.gui.panels.bert.measures import MeasuresPanel
from syntrace.gui.panels.bert.position import PositionPanel
from syntrace.gui.panels.bert.readings import ReadingsPanel
from syntrace.gui.panels.bert.sentence import SentencePanel
from syntrace.gui.panels.bert.trajectories import TrajectoriesPanel

BERT_PANELS: PanelList = {
    "Layer and word": PositionPanel,
    "Word by word": SentencePanel,
    "Readings": ReadingsPanel,
    "Distributions": DistributionsPanel,
    "Trajectories": TrajectoriesPanel,
    "Components": ComponentsPanel,
    "Constraints": ConstraintsPanel,
    "Correlations": CorrelationsPanel,
    "Layers": LayersPanel,
    "Measures": MeasuresPanel,
}
