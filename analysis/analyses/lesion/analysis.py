"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.lesion import figures
from syntrace.analysis.analyses.lesion.beyond_random import HURDLES
from syntrace.analysis.analyses.lesion.report import lesion_section
from syntrace.analysis.analyses.lesion.results import loss_tables
from syntrace.analysis.analyses.lesion.state import LesionStudy
from syntrace.analysis.analyses.lesion.step import LESION
from syntrace.analysis.analyses.lesion.surprisal import LESIONED_SURPRISAL, surprisal_tables
from syntrace.analysis.analyses.lesion.tasks import lesion_tasks
from syntrace.analysis.analyses.rsa.rdms import fit_label
from syntrace.analysis.study.analysis import Analysis, Method


class Lesions(LesionStudy, frozen=True):
    analysis = Analysis(
        "Lesions",
        tasks=lesion_tasks,
        tables={LESION: loss_tables, LESIONED_SURPRISAL: surprisal_tables},
        report=lesion_section,
        figures={"lesion": figures.lesion},
        method=Method(
            "lesion",
            lambda study: [each.effect for each in study.lesions],
            LESION,
            fit_label,
            hurdles=HURDLES,
        ),
    )
