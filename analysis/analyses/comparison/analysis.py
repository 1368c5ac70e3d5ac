"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.comparison import figures
from syntrace.analysis.analyses.comparison.report import comparison_section
from syntrace.analysis.analyses.comparison.state import ComparisonStudy
from syntrace.analysis.analyses.comparison.step import COMPARISON
from syntrace.analysis.analyses.comparison.tasks import comparison_tasks
from syntrace.analysis.analyses.rsa.rdms import fit_label
from syntrace.analysis.effects.tables import group_tables
from syntrace.analysis.study.analysis import Analysis, Method


class Comparisons(ComparisonStudy, frozen=True):
    analysis = Analysis(
        "Comparisons",
        tasks=comparison_tasks,
        tables={COMPARISON: group_tables},
        report=comparison_section,
        figures={"comparison": figures.comparison},
        method=Method(
            "comparison",
            lambda study: [effect for each in study.comparisons for effect in each.effects],
            COMPARISON,
            fit_label,
            tails=lambda settings: settings.question.tails,
        ),
    )
