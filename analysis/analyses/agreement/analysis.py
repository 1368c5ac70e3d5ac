"""What the rest of Syntrace knows of this analysis."""

from syntrace.analysis.analyses.agreement import figures
from syntrace.analysis.analyses.agreement.commands import add_commands
from syntrace.analysis.analyses.agreement.report import agreement_section
from syntrace.analysis.analyses.agreement.steps import CURVE, RANDOM_GROUPS, SWEEP, ablation_tasks
from syntrace.analysis.analyses.agreement.tables import (
    agreement_tables,
    curve_tables,
    random_group_tables,
    sweep_tables,
)
from syntrace.analysis.analyses.lstm.inputs import on_items
from syntrace.analysis.analyses.units.state import UnitsStudy
from syntrace.analysis.study.analysis import Analysis


class Agreement(UnitsStudy, frozen=True):
    analysis = Analysis(
        "LSTM",
        tasks=ablation_tasks,
        tables={SWEEP: sweep_tables, CURVE: curve_tables, RANDOM_GROUPS: random_group_tables},
        live={"agreement": on_items(agreement_tables)},
        report=agreement_section,
        figures={
            "sweep": figures.sweep,
            "ranked sweep": figures.ranked_sweep,
            "curve": figures.curve,
            "random groups": figures.random_groups,
        },
        commands=add_commands,
    )
