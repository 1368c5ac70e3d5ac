"""Below the sheet: each measure's mean and SD in each condition."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from PySide6.QtWidgets import QTableWidget

from syntrace.analysis.analyses.balance.table import MOST_CONDITIONS, Numbers, arrays_of
from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import even_decimals
from syntrace.analysis.stats.differences import spread_of
from syntrace.gui.row_table import RIGHT
from syntrace.gui.widgets import fill_table, style_table

_MOST_ROWS = 3


class Summary(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        style_table(self, ["Mean and SD of each condition"], padding=6)
        self.horizontalHeader().setStretchLastSection(False)
        self.hide()

    def show_numbers(self, study: Study, numbers: Numbers | None) -> None:
        """With none, they are on their way, and it keeps its place."""
        if numbers is None:
            self.clearContents()
            return
        groups = _groups(study, numbers)
        self.setColumnCount(len(groups) + 1)
        self.setHorizontalHeaderLabels(["Mean (SD)", *groups])
        write = {name: even_decimals(own.values()) for name, own in numbers.items()}
        fill_table(
            self, [[n, *(_cell(own[n], write[n]) for own in groups.values())] for n in numbers]
        )
        for column in range(1, self.columnCount()):
            cells = (self.item(row, column) for row in range(len(numbers)))
            for cell in filter(None, [self.horizontalHeaderItem(column), *cells]):
                cell.setTextAlignment(RIGHT)
        self.resizeColumnToContents(len(groups))
        rows = min(len(numbers), _MOST_ROWS) * self.verticalHeader().defaultSectionSize()
        needed = self.horizontalHeader().length()
        room = parent.width() if (parent := self.parentWidget()) else 0
        bar = self.horizontalScrollBar().sizeHint().height() if needed > room else 0
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + bar + 4)
        self.setVisible(bool(numbers))


def _groups(study: Study, numbers: Numbers) -> dict[str, dict[str, np.ndarray]]:
    """By condition, as the Balance panel has them, and then by measure."""
    with suppress(InputError):
        values, conditions = arrays_of(study.design(study.balance.factors), numbers)
        if len(conditions) <= MOST_CONDITIONS:
            return {
                c: {n: own[rows] for n, own in values.items()} for c, rows in conditions.items()
            }
    return {"All items": {name: np.array([*own.values()]) for name, own in numbers.items()}}


def _cell(values: np.ndarray, write: Callable[[float], str]) -> str:
    count, mean, sd = spread_of(values)
    return f"{write(mean)} ({write(sd)})" if count > 1 else write(mean)
