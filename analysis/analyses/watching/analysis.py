"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.units.inputs import SECTION, of_transformer
from syntrace.analysis.analyses.units.state import UnitsStudy
from syntrace.analysis.analyses.watching import results
from syntrace.analysis.analyses.watching.report import watching_section
from syntrace.analysis.study.analysis import Analysis


class Watching(UnitsStudy, frozen=True):
    analysis = Analysis(
        SECTION,
        live={
            "transformer traces": of_transformer(results.traces_tables),
            "layer decoding": of_transformer(results.layer_tables),
        },
        report=watching_section,
        figures={
            "transformer traces": results.traces_figure,
            "layer decoding": results.layers_figure,
        },
    )
