"""The panels of the Surprisal workspace."""

from syntrace.gui.docks import PanelList
from syntrace.gui.panels.surprisal.conditions import ConditionsPanel
from syntrace.gui.panels.surprisal.people import PeoplePanel
from syntrace.gui.panels.surprisal.sentence import SentencePanel
from syntrace.gui.panels.surprisal.suites import SuitesPanel
from syntrace.gui.panels.surprisal.words import WordsPanel

SURPRISAL_PANELS: PanelList = {
    "Sentence": SentencePanel,
    "Conditions": ConditionsPanel,
    "People": PeoplePanel,
    "Test suites": SuitesPanel,
    "Words": WordsPanel,
}
