"""The panels of the LSTM workspace."""

from syntrace.analysis.analyses.agreement.steps import CURVE, RANDOM_GROUPS, SWEEP
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.result_rows import ResultRow, ResultRows
from syntrace.gui.panels.lstm.ablation import AblationPanel
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.panels.lstm.connections import ConnectionsPanel
from syntrace.gui.panels.lstm.decoding import DecodingPanel
from syntrace.gui.panels.lstm.items import ItemsPanel
from syntrace.gui.panels.lstm.model import ModelPanel
from syntrace.gui.panels.lstm.syntax import SyntaxPanel
from syntrace.gui.panels.lstm.traces import TracesPanel
from syntrace.gui.panels.lstm.trees import TreesPanel
from syntrace.gui.panels.lstm.units import UnitsPanel
from syntrace.gui.session import Session

LSTM_RESULTS = ResultRows(
    "LSTM",
    "Units",
    (
        ResultRow(SWEEP, "Sweep", "Ablation"),
        ResultRow(CURVE, "Cumulative curve", "Ablation"),
        ResultRow(RANDOM_GROUPS, "Random groups", "Ablation"),
        ResultRow(SYNTAX, "Tree depth", "Syntax"),
    ),
    lambda study: {
        "Agreement items": (len(study.agreement.items), "agreement item"),
        "Tree sentences": (len(study.trees.sentences), "tree sentence"),
    },
)


def lstm_panels(session: Session) -> dict[str, Panel]:
    analyses: dict[str, LstmPanel] = {
        "Units": UnitsPanel(session),
        "Traces": TracesPanel(session),
        "Ablation": AblationPanel(session),
        "Decoding": DecodingPanel(session),
        "Connections": ConnectionsPanel(session),
        "Syntax": SyntaxPanel(session),
    }
    for panel in analyses.values():
        panel.offer_brain_test()
    return {
        **analyses,
        "Agreement items": ItemsPanel(session),
        "Tree sentences": TreesPanel(session),
        "LSTM model": ModelPanel(session),
    }
