"""A study's balance, for the window, scripts and saved figures."""

from collections.abc import Mapping
from typing import Any

from syntrace.analysis.analyses.balance.numbers import item_numbers, needed_task
from syntrace.analysis.analyses.balance.plots import differences_plot, values_plot
from syntrace.analysis.analyses.balance.state import BalanceSettings, BalanceStudy
from syntrace.analysis.analyses.balance.subset import Subset, best_subset
from syntrace.analysis.analyses.balance.table import (
    DIFFERENCE_COLUMNS,
    MEAN_COLUMNS,
    ON_P,
    Balance,
    Numbers,
    balance_of,
)
from syntrace.analysis.analyses.words.table import WORD_SETTINGS, word_inputs
from syntrace.analysis.io.files import digest
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.analysis import Live
from syntrace.analysis.study.frames import Parts, rows_table
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task


def study_balance(snapshot: Snapshot[BalanceStudy], asked: BalanceSettings) -> Balance:
    design = snapshot.study.design(asked.factors)
    return balance_of(design, _numbers(snapshot, asked), snapshot.progress.part(0.5, 1))


def study_subset(snapshot: Snapshot[BalanceStudy]) -> Subset:
    study, progress = snapshot.study, snapshot.progress.part(0.5, 1)
    design = study.design(study.balance.factors)
    return best_subset(design, _numbers(snapshot, study.balance), study.subset, progress)


def differences_figure(
    snapshot: Snapshot[BalanceStudy], *, factors: tuple[str, ...], measures: tuple[str, ...]
) -> Plot:
    asked = BalanceSettings(factors=factors, measures=measures)
    return differences_plot(study_balance(snapshot, asked))


def values_figure(
    snapshot: Snapshot[BalanceStudy], *, factors: tuple[str, ...], measures: tuple[str, ...]
) -> Plot:
    return values_plot(study_balance(snapshot, BalanceSettings(factors=factors, measures=measures)))


def _numbers(snapshot: Snapshot[BalanceStudy], asked: BalanceSettings) -> Numbers:
    store, progress = snapshot.folder.results, snapshot.progress.part(0, 0.5)
    return item_numbers(snapshot.study, store, asked.measures, snapshot.threads, progress).whole()


def _tables(snapshot: Snapshot[BalanceStudy]) -> Parts:
    balance = study_balance(snapshot, snapshot.study.balance)
    return {
        "means": rows_table(MEAN_COLUMNS, balance.mean_rows()),
        "differences": rows_table(DIFFERENCE_COLUMNS, balance.difference_rows()),
        "methods": balance.methods,
        "notes": [*balance.notes, ON_P],
    }


def _needs(snapshot: Snapshot[BalanceStudy], _: Mapping[str, Any]) -> list[Task]:
    study, planned = snapshot.study, {task.slot: task for task in snapshot.standing.status}
    tasks = (needed_task(study, snapshot.folder.results, name) for name in study.balance.measures)
    return list(dict.fromkeys(planned[task.slot] for task in tasks if task))


LIVE = Live(
    _tables,
    ("balance", "fillers", "propose_sets", "real_values", "word_measures", "bert", *WORD_SETTINGS),
    lambda study: {"the stimuli": digest(study.items.to_tsv()), **word_inputs(study)},
    _needs,
)
