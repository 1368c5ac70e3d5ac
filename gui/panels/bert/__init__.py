"""The panels of the BERT workspace."""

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
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.session import Session


def bert_panels(session: Session) -> dict[str, Panel]:
    return {
        "Layer and word": PositionPanel(session),
        "Word by word": SentencePanel(session),
        "Readings": ReadingsPanel(session),
        "Distributions": DistributionsPanel(session),
        "Trajectories": TrajectoriesPanel(session),
        "Components": ComponentsPanel(session),
        "Constraints": ConstraintsPanel(session),
        "Correlations": CorrelationsPanel(session),
        "Layers": LayersPanel(session),
        "Measures": MeasuresPanel(session),
    }
