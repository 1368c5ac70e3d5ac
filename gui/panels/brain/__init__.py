"""The panels of the Brain workspace."""

from functools import partial

from syntrace.gui.docks import PanelList
from syntrace.gui.panels.brain.answer import AnswerPanel
from syntrace.gui.panels.brain.asking import Asking
from syntrace.gui.panels.brain.cluster_figure import ClusterFigurePanel
from syntrace.gui.panels.brain.clusters import ClustersPanel
from syntrace.gui.panels.brain.kinds import KINDS
from syntrace.gui.panels.brain.overview import OverviewPanel
from syntrace.gui.panels.brain.pair import PairPanel
from syntrace.gui.panels.brain.question_list import QuestionsPanel
from syntrace.gui.panels.brain.rdms import RdmPanel
from syntrace.gui.panels.brain.regions import RegionsPanel
from syntrace.gui.panels.brain.time_course import TimeCoursePanel
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.result_rows import ResultRows

_BY_MEASURE = [row for kind in KINDS if not kind.rows_heading for row in kind.rows]
BRAIN_RESULTS = (
    ResultRows("", "Analysis", _BY_MEASURE),
    *(ResultRows(k.rows_heading, k.rows_heading, k.rows) for k in KINDS if k.rows_heading),
)


def brain_panels(asking: Asking, cortex: Panel) -> PanelList:
    """In the order of their tabs. The window makes the cortex, in order to release its 3D view."""
    return {
        "Questions": partial(QuestionsPanel, asking=asking),
        "Answer": partial(AnswerPanel, asking=asking),
        **{kind.panel_title: kind.panel for kind in KINDS},
        "Cortex": cortex,
        "Cluster figure": ClusterFigurePanel,
        "Clusters": ClustersPanel,
        "Time course": TimeCoursePanel,
        "Regions": RegionsPanel,
        "RDMs": RdmPanel,
        "Overview": OverviewPanel,
        "Two effects": PairPanel,
    }
