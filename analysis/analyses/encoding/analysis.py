"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.encoding import figures
from syntrace.analysis.analyses.encoding.lesion import ADDED, ENCODING_LESION
from syntrace.analysis.analyses.encoding.report import encoding_section, lesion_section
from syntrace.analysis.analyses.encoding.state import EncodingStudy
from syntrace.analysis.analyses.encoding.step import ENCODING
from syntrace.analysis.analyses.encoding.tables import encoding_tables
from syntrace.analysis.analyses.encoding.tasks import encoding_tasks, lesion_tasks
from syntrace.analysis.analyses.lesion.beyond_random import HURDLES
from syntrace.analysis.analyses.lesion.results import loss_tables
from syntrace.analysis.study.analysis import Analysis, Method


class Encodings(EncodingStudy, frozen=True):
    analysis = Analysis(
        "Brain",
        tasks=encoding_tasks,
        tables={ENCODING: encoding_tables},
        report=encoding_section,
        figures={"encoding layers": figures.layers, "encoding place": figures.place},
        method=Method(
            "encoding model",
            lambda study: [each.effect for each in study.encodings],
            ENCODING,
            lambda controlled: ADDED,
        ),
    )


class EncodingLesions(EncodingStudy, frozen=True):
    analysis = Analysis(
        "Lesions",
        tasks=lesion_tasks,
        tables={ENCODING_LESION: loss_tables},
        report=lesion_section,
        figures={"encoding lesion": figures.lesion},
        method=Method(
            "encoding lesion",
            lambda study: [each.effect for each in study.encoding_lesions],
            ENCODING_LESION,
            lambda controlled: ADDED,
            hurdles=HURDLES,
        ),
    )
