"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.words.commands import add_commands
from syntrace.analysis.analyses.words.report import words_section
from syntrace.analysis.analyses.words.state import WordsStudy
from syntrace.analysis.analyses.words.table import LIVE
from syntrace.analysis.analyses.words.tasks import word_tasks
from syntrace.analysis.study.analysis import Analysis


class Words(WordsStudy, frozen=True):
    analysis = Analysis(
        "Words", tasks=word_tasks, live=LIVE, report=words_section, commands=add_commands
    )
