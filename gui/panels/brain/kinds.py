"""The one list of the kinds of question, in the order of the menu, the tabs and the lists."""

from syntrace.analysis.analyses.catalogue import Study
from syntrace.gui.panels.brain.encoding import ENCODES
from syntrace.gui.panels.brain.encoding_lesion import NEEDS_UNITS
from syntrace.gui.panels.brain.fit import FIT
from syntrace.gui.panels.brain.influence import LEADS
from syntrace.gui.panels.brain.language_models import EXPLAINS
from syntrace.gui.panels.brain.lesions import LOSS
from syntrace.gui.panels.brain.planning import HOW_MANY
from syntrace.gui.panels.brain.questions import Kind, Question
from syntrace.gui.panels.brain.region_fit import IN_REGION
from syntrace.gui.panels.brain.regression import DIFFERS, PREDICTS
from syntrace.gui.panels.brain.regression_power import FOR_A_SLOPE
from syntrace.gui.panels.brain.response import RESPONDS
from syntrace.gui.panels.brain.two_measures import BETTER
from syntrace.gui.panels.brain.window import IN_WINDOW

KINDS: tuple[Kind, ...] = (
    FIT,
    PREDICTS,
    DIFFERS,
    RESPONDS,
    IN_WINDOW,
    EXPLAINS,
    ENCODES,
    LOSS,
    NEEDS_UNITS,
    BETTER,
    IN_REGION,
    LEADS,
    HOW_MANY,
    FOR_A_SLOPE,
)


def questions_of(study: Study) -> list[Question]:
    return [question for kind in KINDS for question in kind.questions(study)]
