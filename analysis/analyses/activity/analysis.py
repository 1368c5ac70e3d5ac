"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.activity import figures
from syntrace.analysis.analyses.activity.live import activity_tables, traces_tables
from syntrace.analysis.analyses.activity.report import add_traces
from syntrace.analysis.analyses.agreement.focus import report_on_focus
from syntrace.analysis.analyses.lstm.inputs import model_inputs, on_items
from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.study.analysis import Analysis, Live


class Activity(LstmStudy, frozen=True):
    analysis = Analysis(
        "LSTM",
        live={
            "activity": Live(activity_tables, ("lstm",), model_inputs),
            "traces": on_items(traces_tables),
        },
        report=report_on_focus("LSTM traces", add_traces),
        figures={
            "prediction": figures.prediction,
            "traces": figures.traces,
            "sentence traces": figures.sentence_traces,
            "units": figures.units_map,
        },
    )
