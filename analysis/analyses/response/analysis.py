"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.response.command import add_commands
from syntrace.analysis.analyses.response.model import GAIN
from syntrace.analysis.analyses.response.plots import saved_figure
from syntrace.analysis.analyses.response.report import response_section
from syntrace.analysis.analyses.response.results import response_tables
from syntrace.analysis.analyses.response.state import ResponseStudy
from syntrace.analysis.analyses.response.step import RESPONSE
from syntrace.analysis.analyses.response.tasks import response_tasks
from syntrace.analysis.study.analysis import Analysis, Method


class ResponseFunctions(ResponseStudy, frozen=True):
    analysis = Analysis(
        "Brain",
        tasks=response_tasks,
        tables={RESPONSE: response_tables},
        report=response_section,
        figures={"response function": saved_figure},
        commands=add_commands,
        method=Method(
            "response function",
            lambda study: [key for each in study.responses for key in study.gains_of(each)],
            RESPONSE,
            lambda controlled: GAIN,
        ),
    )
