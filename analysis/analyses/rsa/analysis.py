"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.rsa import figures
from syntrace.analysis.analyses.rsa.command import add_commands
from syntrace.analysis.analyses.rsa.group_test import GROUP
from syntrace.analysis.analyses.rsa.live import LIVE_BRAIN
from syntrace.analysis.analyses.rsa.rdms import fit_label
from syntrace.analysis.analyses.rsa.report import brain_section
from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.analysis.analyses.rsa.tasks import rsa_tasks
from syntrace.analysis.effects.figures import EFFECT_FIGURES
from syntrace.analysis.effects.tables import group_tables, map_tables
from syntrace.analysis.study.analysis import Analysis, Method


class Rsa(RsaStudy, frozen=True):
    analysis = Analysis(
        "Brain",
        tasks=rsa_tasks,
        tables={RSA: map_tables, GROUP: group_tables},
        live=LIVE_BRAIN,
        report=brain_section,
        figures={
            "model rdm": figures.model_rdm,
            "model correlations": figures.model_correlations,
            "data rdm": figures.data_rdm,
            **EFFECT_FIGURES,
        },
        commands=add_commands,
        method=Method("measure", lambda study: study.effects, GROUP, fit_label, first_level=RSA),
        warnings=lambda study: study.searchlight.warnings(),
        measure_lists=("tested",),
    )
