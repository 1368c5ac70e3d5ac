"""The panels of the LSTM workspace."""

from syntrace.analysis.analyses.agreement.steps import CURVE, RANDOM_GROUPS, SWEEP
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.gui.docks import PanelList
from syntrace.gui.panels.common.result_rows import ResultRow, ResultRows
from syntrace.gui.panels.lstm.ablation import AblationPanel
from syntrace.gui.panels.lstm.connections import ConnectionsPanel
from syntrace.gui.panels.lstm.decoding import DecodingPanel
from syntrace.gui.panels.lstm.items import ItemsPanel
from syntrace.gui.panels.lstm.model import ModelPanel
from syntrace.gui.panels.lstm.syntax import SyntaxPanel
from syntrace.gui.panels.lstm.traces import TracesPanel
from syntrace.gui.panels.lstm.trees import TreesPanel
from syntrace.gui.panels.lstm.units import UnitsPanel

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


LSTM_PANELS: PanelList = {
    "Units": UnitsPanel,
    "Traces": TracesPanel,
    "Ablation": AblationPanel,
    "Decoding": DecodingPanel,
    "Connections": ConnectionsPanel,
    "Syntax": SyntaxPanel,
    "Agreement items": ItemsPanel,
    "Tree sentences": TreesPanel,
    "LSTM model": ModelPanel,
}
