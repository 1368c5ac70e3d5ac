"""What the rest of Syntrace knows of this analysis."""

from typing import ClassVar

from syntrace.analysis.analyses.bert.commands import add_commands
from syntrace.analysis.analyses.bert.live import LIVE_BERT
from syntrace.analysis.analyses.bert.report import bert_section
from syntrace.analysis.analyses.bert.state import BertStudy
from syntrace.analysis.study.analysis import Analysis


class Bert(BertStudy, frozen=True):
    analysis: ClassVar[Analysis] = Analysis(
        "BERT",
        live=LIVE_BERT,
        report=bert_section,
        commands=add_commands,
        locations=("model_folder",),
    )
