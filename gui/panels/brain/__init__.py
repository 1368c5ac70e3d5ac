"""The panels of the Brain workspace, apart from the recordings."""

from syntrace.gui.panels.brain.analysis import AnalysisPanel
from syntrace.gui.panels.brain.cluster_figure import ClusterFigurePanel
from syntrace.gui.panels.brain.clusters import ClustersPanel
from syntrace.gui.panels.brain.compare import ComparePanel
from syntrace.gui.panels.brain.influence import InfluencePanel
from syntrace.gui.panels.brain.lesions import LesionsPanel
from syntrace.gui.panels.brain.overview import OverviewPanel
from syntrace.gui.panels.brain.pair import PairPanel
from syntrace.gui.panels.brain.planning import PlanningPanel
from syntrace.gui.panels.brain.rdms import RdmPanel
from syntrace.gui.panels.brain.regions import RegionsPanel
from syntrace.gui.panels.brain.time_course import TimeCoursePanel
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.session import Session


def brain_panels(session: Session) -> dict[str, Panel]:
    """All but the cortex, which the window holds itself in order to release its 3D view."""
    return {
        "Analysis": AnalysisPanel(session),
        "Overview": OverviewPanel(session),
        "Clusters": ClustersPanel(session),
        "Time course": TimeCoursePanel(session),
        "Cluster figure": ClusterFigurePanel(session),
        "Regions": RegionsPanel(session),
        "RDMs": RdmPanel(session),
        "Two effects": PairPanel(session),
        "Lesions": LesionsPanel(session),
        "Compare": ComparePanel(session),
        "Influence": InfluencePanel(session),
        "Plan a study": PlanningPanel(session),
    }
