"""Which item each trial or event is: from its own table, or from a log paired with it by order."""

from collections.abc import Sequence
from dataclasses import dataclass

from syntrace.analysis.brain.recordings import Recording
from syntrace.analysis.brain.sources.choices import Keep
from syntrace.analysis.brain.sources.store import FILE_NAME
from syntrace.analysis.errors import InputError
from syntrace.analysis.tables import Table, read_table
from syntrace.analysis.wording import counted, listed


@dataclass(frozen=True, eq=False)
class Pairing:
    events: Table
    kept_events: list[int]
    log: Table | None
    kept_log: list[int]

    def check(self) -> None:
        if not self.kept_events:
            raise InputError(
                f"No event or trial of {self.events.name} is left. Keep more of them, "
                "or choose a table of events."
            )
        if self.log and len(self.kept_events) != len(self.kept_log):
            raise InputError(
                f"{self.events.name} gives {counted(len(self.kept_events), 'event')}, but "
                f"{self.log.name} gives {counted(len(self.kept_log), 'row')}, so they cannot be "
                "paired by order. Filter both down to the sentences."
            )

    @property
    def source(self) -> Table:
        """The kept rows of the table that holds the ids."""
        table, rows = (self.log, self.kept_log) if self.log else (self.events, self.kept_events)
        return Table(table.name, table.columns, [table.rows[row] for row in rows])

    def ids(self, column: str) -> tuple[str, ...]:
        self.check()
        source = self.source
        if source.columns == (FILE_NAME,):
            column = FILE_NAME
        if source.find(column) is None:
            raise InputError(
                f'{source.name} has no column "{column}". Name the one that holds the item ids: '
                f"{listed(source.columns, 20)}."
            )
        return tuple("" if text == "n/a" else text for text in source.texts(column))  # as in BIDS


def pair(events: Table, recording: Recording) -> Pairing:
    log = read_table(recording.log) if recording.log else None
    kept_log = kept_rows(log, recording.keep_log) if log else []
    return Pairing(events, kept_rows(events, recording.keep_events), log, kept_log)


def kept_rows(table: Table, keeps: Sequence[Keep]) -> list[int]:
    rows = list(range(len(table.rows)))
    for keep in keeps:
        texts, values = table.texts(keep.column), set(keep.values)
        rows = [row for row in rows if texts[row] in values]
    return rows
