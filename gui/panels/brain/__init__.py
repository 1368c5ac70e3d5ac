"""The panels of the Brain workspace."""

from functools import partial

from syntrace.analysis.analyses.comparison.step import COMPARISON
from syntrace.analysis.analyses.influence.step import INFLUENCE
from syntrace.analysis.analyses.lesion.layer import LESIONED_LAYER
from syntrace.analysis.analyses.lesion.step import LESION
from syntrace.analysis.analyses.measures.depth import DEPTH
from syntrace.analysis.analyses.measures.every_layer import EVERY_LAYER
from syntrace.analysis.analyses.measures.word_measure import WORD_MEASURE
from syntrace.analysis.analyses.power.step import POWER
from syntrace.analysis.analyses.region_fit.step import REGION_FIT
from syntrace.analysis.analyses.rsa.group_test import GROUP
from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.gui.docks import PanelList
from syntrace.gui.panels.brain.analysis import AnalysisPanel
from syntrace.gui.panels.brain.answer import AnswerPanel
from syntrace.gui.panels.brain.asking import Asking
from syntrace.gui.panels.brain.cluster_figure import ClusterFigurePanel
from syntrace.gui.panels.brain.clusters import ClustersPanel
from syntrace.gui.panels.brain.influence import InfluencePanel
from syntrace.gui.panels.brain.lesions import LesionsPanel
from syntrace.gui.panels.brain.overview import OverviewPanel
from syntrace.gui.panels.brain.pair import PairPanel
from syntrace.gui.panels.brain.planning import PlanningPanel
from syntrace.gui.panels.brain.question_list import QuestionsPanel
from syntrace.gui.panels.brain.rdms import RdmPanel
from syntrace.gui.panels.brain.region_fit import RegionFitPanel
from syntrace.gui.panels.brain.regions import RegionsPanel
from syntrace.gui.panels.brain.time_course import TimeCoursePanel
from syntrace.gui.panels.brain.two_measures import TwoMeasuresPanel
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.result_rows import ResultRow, ResultRows

_OF_A_MEASURE = (
    ResultRow(DEPTH, "BERT", "Measures"),
    ResultRow(WORD_MEASURE, "Values", "Analysis"),
    ResultRow(RSA, "Fits", "Cortex"),
    ResultRow(GROUP, "Group test", "Cortex"),
    ResultRow(EVERY_LAYER, "Every layer", "Region fit", by_name=True),
    ResultRow(LESIONED_LAYER, "LSTM", "Lesions"),
    ResultRow(LESION, "Loss of fit", "Lesions"),
    ResultRow(COMPARISON, "Comparison", "Cortex"),
    ResultRow(REGION_FIT, "Region", "Region fit", by_name=True),
)
BRAIN_RESULTS = (
    ResultRows("", "Analysis", _OF_A_MEASURE),
    ResultRows(
        "Two effects", "Two effects", [ResultRow(INFLUENCE, "Directed influence", "Influence")]
    ),
    ResultRows(
        "Plan a study", "Plan a study", [ResultRow(POWER, "Simulated power", "Plan a study")]
    ),
)


def brain_panels(asking: Asking, cortex: Panel) -> PanelList:
    """In the order of their tabs. The window makes the cortex, in order to release its 3D view."""
    return {
        "Questions": partial(QuestionsPanel, asking=asking),
        "Answer": partial(AnswerPanel, asking=asking),
        "Analysis": AnalysisPanel,
        "Lesions": LesionsPanel,
        "Compare": TwoMeasuresPanel,
        "Region fit": RegionFitPanel,
        "Influence": InfluencePanel,
        "Plan a study": PlanningPanel,
        "Cortex": cortex,
        "Cluster figure": ClusterFigurePanel,
        "Clusters": ClustersPanel,
        "Time course": TimeCoursePanel,
        "Regions": RegionsPanel,
        "RDMs": RdmPanel,
        "Overview": OverviewPanel,
        "Two effects": PairPanel,
    }
