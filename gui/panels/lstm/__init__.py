"""The panels of the Units workspace, for the LSTM and for a transformer."""

from syntrace.analysis.analyses.agreement.steps import CURVE, RANDOM_GROUPS, SWEEP
from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.heads.steps import (
    HEAD_CURVE,
    HEAD_GROUPS,
    HEAD_SWEEP,
    NEURON_SCREEN,
)
from syntrace.analysis.analyses.patching.step import PATCHING
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.gui.docks import PanelList
from syntrace.gui.layouts import Tabs
from syntrace.gui.panels.common.result_rows import ResultRow, ResultRows
from syntrace.gui.panels.lstm.ablation import AblationPanel
from syntrace.gui.panels.lstm.accuracy import AccuracyPanel
from syntrace.gui.panels.lstm.connections import ConnectionsPanel
from syntrace.gui.panels.lstm.decoding import DecodingPanel
from syntrace.gui.panels.lstm.items import ItemsPanel
from syntrace.gui.panels.lstm.model import ModelPanel
from syntrace.gui.panels.lstm.patching import PatchingPanel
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


TRANSFORMER_RESULTS = ResultRows(
    "Transformer",
    "Ablation",
    (
        ResultRow(HEAD_SWEEP, "Sweep of heads", "Ablation"),
        ResultRow(NEURON_SCREEN, "Screen of neurons", "Ablation"),
        ResultRow(HEAD_CURVE, "Cumulative curve", "Ablation"),
        ResultRow(HEAD_GROUPS, "Random groups", "Ablation"),
        ResultRow(PATCHING, "Patching", "Patching"),
    ),
)
LSTM_PANELS: PanelList = {
    "Units": UnitsPanel,
    "Traces": TracesPanel,
    "Ablation": AblationPanel,
    "Accuracy": AccuracyPanel,
    "Patching": PatchingPanel,
    "Decoding": DecodingPanel,
    "Connections": ConnectionsPanel,
    "Syntax": SyntaxPanel,
    "Agreement items": ItemsPanel,
    "Tree sentences": TreesPanel,
    "LSTM model": ModelPanel,
}


def offered_panels(study: Study) -> tuple[Tabs, Tabs]:
    """Those that open for its kind of model, and those that can be opened."""
    if study.shown_transformer:
        return ("Ablation", "Patching", "Decoding"), ("Agreement items",)
    others = "Connections", "Syntax", "Agreement items", "Tree sentences", "LSTM model"
    return ("Units", "Ablation", "Decoding"), others
