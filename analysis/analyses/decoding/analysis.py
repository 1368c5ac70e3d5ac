"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.agreement.focus import report_on_focus
from syntrace.analysis.analyses.decoding import figures
from syntrace.analysis.analyses.decoding.live import decoding_tables
from syntrace.analysis.analyses.decoding.report import add_decoding
from syntrace.analysis.analyses.lstm.inputs import on_items
from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.study.analysis import Analysis


class NumberDecoding(LstmStudy, frozen=True):
    analysis = Analysis(
        "LSTM",
        live={"decoding": on_items(decoding_tables)},
        report=report_on_focus("Decoding", add_decoding),
        figures={"decoding": figures.decoding},
    )
