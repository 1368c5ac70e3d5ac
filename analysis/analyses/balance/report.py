"""The balance of the conditions, and how a subset was picked, in the report."""

from syntrace.analysis.analyses.balance.numbers import item_numbers
from syntrace.analysis.analyses.balance.plots import differences_plot
from syntrace.analysis.analyses.balance.state import BalanceStudy
from syntrace.analysis.analyses.balance.subset import ticks
from syntrace.analysis.analyses.balance.table import (
    DIFFERENCE_COLUMNS,
    MEAN_COLUMNS,
    ON_P,
    balance_of,
)
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study.report_parts import Exhibit, Finding, Section, Sheet
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_MOST_PRINTED = 48


def balance_section(
    section: Section, store: ResultStore, standing: StudyStatus[BalanceStudy], progress: Progress
) -> None:
    study = standing.study
    if study.picked:
        same = study.picked.ids == ticks(study.items)
        section.methods.append(
            study.picked.methods + ("" if same else " The choice of items was changed afterwards.")
        )
    if not study.balance.measures:
        return
    with section.attempting("The balance of the conditions"):
        numbers = item_numbers(study, store, study.balance.measures, 1, progress).whole()
        balance = balance_of(study.design(study.balance.factors), numbers, progress)
        sheets = [
            Sheet("means", MEAN_COLUMNS, balance.mean_rows(), _MOST_PRINTED),
            Sheet(
                "differences",
                DIFFERENCE_COLUMNS,
                balance.difference_rows(),
                _MOST_PRINTED,
                ("test", "t", "df"),
            ),
        ]
        caption = " ".join([balance.verdict, *balance.notes, ON_P])
        exhibit = Exhibit(
            "The balance of the conditions", caption, sheets, plot=differences_plot(balance)
        )
        section.exhibits.append(exhibit)
        section.findings.append(Finding(f"The stimuli's balance: {balance.verdict}", exhibit))
        section.methods.append(balance.methods)
