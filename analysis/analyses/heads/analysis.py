"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.agreement.tables import curve_tables, random_group_tables
from syntrace.analysis.analyses.heads import figures, steps
from syntrace.analysis.analyses.heads.report import heads_section
from syntrace.analysis.analyses.heads.tables import head_sweep_tables, score_tables
from syntrace.analysis.analyses.units.inputs import SECTION, of_transformer
from syntrace.analysis.analyses.units.state import UnitsStudy
from syntrace.analysis.study.analysis import Analysis


class Heads(UnitsStudy, frozen=True):
    analysis = Analysis(
        SECTION,
        tasks=steps.head_tasks,
        tables={
            steps.HEAD_SWEEP: head_sweep_tables,
            steps.NEURON_SCREEN: head_sweep_tables,
            steps.HEAD_CURVE: curve_tables,
            steps.HEAD_GROUPS: random_group_tables,
        },
        live={"transformer agreement": of_transformer(score_tables)},
        report=heads_section,
        figures={
            "head sweep": figures.sweep,
            "neuron screen": figures.neurons,
            "transformer curve": figures.curve,
            "transformer random groups": figures.random_groups,
        },
    )
