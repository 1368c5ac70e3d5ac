"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.agreement.focus import report_on_focus
from syntrace.analysis.analyses.connections import figures
from syntrace.analysis.analyses.connections.live import connections_tables
from syntrace.analysis.analyses.connections.report import add_connections
from syntrace.analysis.analyses.lstm.inputs import on_items
from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.study.analysis import Analysis


class Connections(LstmStudy, frozen=True):
    analysis = Analysis(
        "LSTM",
        live={"connections": on_items(connections_tables)},
        report=report_on_focus("Connections", add_connections),
        figures={"connections": figures.connections},
    )
