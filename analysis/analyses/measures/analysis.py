"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.measures.depth import DEPTH
from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.analyses.measures.tasks import measure_tables, measure_tasks
from syntrace.analysis.analyses.measures.word_measure import WORD_MEASURE
from syntrace.analysis.study.analysis import Analysis


class Measures(MeasuresStudy, frozen=True):
    analysis = Analysis(
        "Stimuli",
        tasks=measure_tasks,
        tables=dict.fromkeys((DEPTH, WORD_MEASURE), measure_tables),
        measure_lists=("depth_measures", "word_measures"),
    )
