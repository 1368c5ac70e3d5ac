"""The one list of analyses."""

from syntrace.analysis.analyses.activity.analysis import Activity
from syntrace.analysis.analyses.agreement.analysis import Agreement
from syntrace.analysis.analyses.arcs.analysis import Arcs
from syntrace.analysis.analyses.balance.analysis import ConditionBalance
from syntrace.analysis.analyses.comparison.analysis import Comparisons
from syntrace.analysis.analyses.connections.analysis import Connections
from syntrace.analysis.analyses.constraints.analysis import Constraints
from syntrace.analysis.analyses.decoding.analysis import NumberDecoding
from syntrace.analysis.analyses.depths.analysis import Depths
from syntrace.analysis.analyses.encoding.analysis import EncodingLesions, Encodings
from syntrace.analysis.analyses.erp.analysis import Erps
from syntrace.analysis.analyses.heads.analysis import Heads
from syntrace.analysis.analyses.influence.analysis import DirectedInfluence
from syntrace.analysis.analyses.lesion.analysis import Lesions
from syntrace.analysis.analyses.lists.analysis import TrialLists
from syntrace.analysis.analyses.lstm.analysis import LstmModel
from syntrace.analysis.analyses.measures.analysis import Measures
from syntrace.analysis.analyses.patching.analysis import ActivityPatching
from syntrace.analysis.analyses.power.analysis import Planning
from syntrace.analysis.analyses.probes.analysis import DepthProbes
from syntrace.analysis.analyses.region_fit.analysis import RegionFits
from syntrace.analysis.analyses.regression.analysis import Regressions
from syntrace.analysis.analyses.regression_power.analysis import RegressionPlanning
from syntrace.analysis.analyses.response.analysis import ResponseFunctions
from syntrace.analysis.analyses.rsa.analysis import Rsa
from syntrace.analysis.analyses.stimuli.analysis import Stimuli
from syntrace.analysis.analyses.stories.analysis import Stories
from syntrace.analysis.analyses.suites.analysis import Suites
from syntrace.analysis.analyses.surprisal.analysis import Surprisal
from syntrace.analysis.analyses.tree_depth.analysis import TreeDepth
from syntrace.analysis.analyses.trials.analysis import Trials
from syntrace.analysis.analyses.watching.analysis import Watching
from syntrace.analysis.analyses.window.analysis import Windows
from syntrace.analysis.analyses.words.analysis import Words
from syntrace.analysis.study.folder import Folder


class Study(
    Stimuli,
    ConditionBalance,
    TrialLists,
    Agreement,
    TreeDepth,
    Activity,
    NumberDecoding,
    Connections,
    LstmModel,
    Heads,
    ActivityPatching,
    Watching,
    DepthProbes,
    Depths,
    Arcs,
    Constraints,
    Words,
    Surprisal,
    Suites,
    Measures,
    Stories,
    Trials,
    Erps,
    Rsa,
    DirectedInfluence,
    Regressions,
    Windows,
    ResponseFunctions,
    Encodings,
    Lesions,
    EncodingLesions,
    Comparisons,
    RegionFits,
    Planning,
    RegressionPlanning,
    frozen=True,
    defer_build=False,
):
    """Its bases are in the order of the plan and the report. Each may build on those before it."""


class StudyFolder(Folder[Study]):
    kind = Study
