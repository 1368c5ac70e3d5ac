"""Which item each trial or event is: from its own table, or from a log paired with it by order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.running_numbers import counts_rows, is_running_number
from syntrace.analysis.io.tables import Table, column_key, read_table
from syntrace.analysis.recordings.choices import Keep
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.store import EVENT, FILE_NAME, TRIGGER_CODE
from syntrace.analysis.stimuli.filters import plain_columns

# How many parts to drop from a name's start and from its end. Counts, unlike the text itself, carry
# over to other participants; and a name of another shape keeps too much or nothing, so that it
# matches no item rather than the wrong one.
Trim = tuple[int, int]

WHOLE: Trim = (0, 0)
_PART = re.compile(r"\d+|[^\d\s_./\\-]+")
_MOST_TRIED = 10
_ITEM_COLUMN = re.compile(r"item[ _.-]?(id|no|nr|num|number)?", re.IGNORECASE)
_NO_METADATA = "has no metadata to name its items."
_NAME_THE_IDS = "Name the one that holds the item ids:"
_BARE_EVENTS = {"onset", "duration", "sample", "value"}


@dataclass(frozen=True, eq=False)
class Pairing:
    events: Table
    kept_events: list[int]
    log: Table | None
    kept_log: list[int]
    timed: bool = False  # the events come from a table of onsets, which may have been sorted
    trim: Trim = WHOLE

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
        if self.log and self.timed:
            onsets = self.events.numbers("onset")
            for earlier, row in pairwise(self.kept_events):
                if onsets[row] <= onsets[earlier]:
                    raise InputError(
                        f"{self.events.place(row, 'onset')}: this event does not come after the "
                        "one before it, so it cannot be paired by order. Sort the events by "
                        "onset, and keep one for each sentence."
                    )

    @property
    def source(self) -> Table:
        """The kept rows of the table that holds the ids."""
        table, rows = (self.log, self.kept_log) if self.log else (self.events, self.kept_events)
        return Table(table.name, table.columns, [table.rows[row] for row in rows])

    def ids(self, columns: Sequence[str]) -> tuple[str, ...]:
        self.check()
        return tuple(trimmed(name, self.trim) for name in self.names(columns))

    def ids_if_any(self, columns: Sequence[str]) -> tuple[tuple[str, ...], str]:
        """Blank, with the reason, unless a column was named or is there under the usual name."""
        self.check()
        try:
            return self.ids(columns), ""
        except InputError as error:
            if tuple(columns) not in (("",), ("id",)):
                raise
            return ("",) * len(self.kept_events), str(error)

    def columns(self) -> dict[str, tuple[str, ...]]:
        """Of the kept events and the log, with numbers respelled as their own file means them."""
        found: dict[str, tuple[str, ...]] = {}
        for table, rows in ((self.log, self.kept_log), (self.events, self.kept_events)):
            if table and table.columns != (FILE_NAME,):
                taken = set(map(column_key, found))
                cells, _ = plain_columns(table.only(rows), table.columns)
                for name, own in zip(table.columns, cells, strict=True):
                    found[f"{name} of the event" if column_key(name) in taken else name] = (*own,)
        return found

    def names(self, columns: Sequence[str]) -> tuple[str, ...]:
        """The ids before they are trimmed."""
        return joined_ids([self._cells(column) for column in columns])

    def _cells(self, column: str) -> tuple[str, ...]:
        source = self.source
        if source.columns == (FILE_NAME,):
            column = FILE_NAME
        if not column or source.find(column) is None:
            if not self.log and {*source.columns} <= {EVENT, TRIGGER_CODE}:
                raise InputError(
                    f"{source.name} {_NO_METADATA} Take the ids from its "
                    f"{' or its '.join(source.columns)}, or from the experiment's log."
                )
            fault = f'no column "{column}"' if column else "no column that is plainly the item ids"
            raise InputError(
                f"{source.name} has {fault}. {_NAME_THE_IDS} {listed(source.columns, 20)}."
            )
        return tuple("" if text == "n/a" else text for text in source.texts(column))  # as in BIDS


def pair(events: Table, recording: Recording) -> Pairing:
    log = read_table(recording.log) if recording.log else None
    kept_log = kept_rows(log, recording.keep_log) if log else []
    timed = recording.events is not None and events.find("onset") is not None
    kept = kept_rows(events, recording.keep_events)
    return Pairing(events, kept, log, kept_log, timed, recording.id_trim)


def joined_ids(columns: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """As the import of stimuli joins them; "" where a part is blank."""
    return tuple("_".join(parts) if all(parts) else "" for parts in zip(*columns, strict=True))


def plain_id_columns(table: Table, items: set[str]) -> tuple[str, ...]:
    """The columns that can only be the ids; none if that would be a guess."""
    if single := _plain_id_column(table, items):
        return (single,)
    least = min(len(items), len(table.rows)) / 2
    named = (name for name in table.columns if not may_number_the_names(table, name))
    texts = {name: table.texts(name) for name in named}
    # Only columns that hold parts of the ids are tried together, since a log can have hundreds.
    parts = {part for item in items if "_" in item for part in item.split("_")}
    likely = [
        name
        for name, cells in texts.items()
        if sum(parts.issuperset(cell.split("_")) for cell in cells) > least
        and not is_running_number(name, cells)
    ][:_MOST_TRIED]
    for count in (2, 3):
        fitting = {
            ids: columns
            for columns in permutations(likely, count)
            if len(items.intersection(ids := joined_ids([texts[n] for n in columns]))) > least
        }
        if fitting:
            return next(iter(fitting.values())) if len(fitting) == 1 else ()
    return ()


def named_item_column(table: Table) -> str:
    """The one that calls itself the item, for a study with no stimuli to compare it with."""
    named = [name for name in table.columns if _ITEM_COLUMN.fullmatch(name)]
    is_plain = len(named) == 1 and not is_running_number(named[0], table.texts(named[0]))
    return named[0] if is_plain else ""


def asks_for_ids(problem: str) -> bool:
    return _NO_METADATA in problem or _NAME_THE_IDS in problem


def may_number_the_names(table: Table, column: str) -> bool:
    """MNE and MNE-BIDS number named events themselves, so only the user can vouch for codes."""
    if column != "value":
        return column == TRIGGER_CODE
    if table.find("trial_type") is None:  # given metadata, MNE-BIDS leaves the names out
        return "onset" in table.columns and bool({*table.columns} - _BARE_EVENTS)
    codes, names = table.texts(column), table.texts("trial_type")
    return codes != names and len({*zip(codes, names, strict=True)}) == len({*names})


def _plain_id_column(table: Table, items: set[str]) -> str:
    if table.columns == (FILE_NAME,):
        return FILE_NAME
    least = min(len(items), len(table.rows)) / 2
    fitting = [name for name in table.columns if len(items & {*table.texts(name)}) > least]
    fitting = [name for name in fitting if not may_number_the_names(table, name)]
    if (index := table.find("id")) is not None:
        ids = table.texts(table.columns[index])
        rivals = (name for name in fitting if not is_running_number(name, table.texts(name)))
        return "" if counts_rows(ids) and any(rivals) else table.columns[index]
    if len(fitting) != 1 or is_running_number(fitting[0], table.texts(fitting[0])):
        return ""
    return fitting[0]


def items_of(pairings: Sequence[Pairing], id_columns: Sequence[str]) -> Table:
    """A row for each id that anyone has, with the first pairing's columns that tell them apart."""
    spent = (TRIGGER_CODE,) if id_columns[1:] else (TRIGGER_CODE, *id_columns)
    names = [name for name in pairings[0].source.columns if name not in spent]
    rows: dict[str, list[str]] = {}
    for pairing in pairings:
        source = pairing.source
        blank = [""] * len(source.rows)
        columns = (blank if source.find(name) is None else source.texts(name) for name in names)
        for item, *cells in zip(pairing.ids(id_columns), *columns, strict=True):
            # What differs between an item's trials, such as a response time, is no fact of it.
            known = rows.setdefault(item, cells)
            rows[item] = [new if new == old else "" for new, old in zip(cells, known, strict=True)]
    names = [f"trial {name}" if column_key(name) == "id" else name for name in names]
    table = Table("The trials", ["id", *names], [[i, *cells] for i, cells in rows.items() if i])
    return table.without([name for name in names if len({*table.texts(name)}) < 2])


def kept_rows(table: Table, keeps: Sequence[Keep]) -> list[int]:
    rows = list(range(len(table.rows)))
    for keep in keeps:
        texts = table.texts(keep.column)
        kept = set(filter(keep.keeps, set(texts)))
        rows = [row for row in rows if texts[row] in kept]
    return rows


def trimmed(name: str, trim: Trim) -> str:
    """An item's id inside a longer trial name, such as the last 07 of sub-01_item07."""
    return name[_kept(name, trim)]


def bracketed(name: str, trim: Trim) -> str:
    kept = _kept(name, trim)
    return f"{name[: kept.start]}[{name[kept]}]{name[kept.stop :]}"


def varying_trims(names: Sequence[str]) -> list[Trim]:
    """What varies between the names, whole or one part of it, and with the label beside it."""
    split = [_PART.findall(name) for name in dict.fromkeys(names) if name]
    if len(split) < 2:
        return []
    first = _shared(split)
    last = _shared([parts[first:][::-1] for parts in split])
    trims = [(first, last), (first - 1, last), (first, last - 1), (first - 1, last - 1)]
    if len({*map(len, split)}) == 1:
        for place, parts in enumerate(zip(*split, strict=True)):
            after = len(split[0]) - place - 1
            if len(set(parts)) > 1:
                trims += [(place, after), (place - 1, after)]
    return [trim for trim in dict.fromkeys(trims) if min(trim) >= 0 and trim != WHOLE]


def _shared(split: Sequence[Sequence[str]]) -> int:
    """How many parts all begin with, leaving each at least one."""
    same = [len(set(parts)) == 1 for parts in zip(*split, strict=False)]
    return [*same[:-1], False].index(False)


def _kept(name: str, trim: Trim) -> slice:
    if trim == WHOLE:
        return slice(0, len(name))
    parts = list(_PART.finditer(name))
    kept = parts[trim[0] : max(len(parts) - trim[1], 0)]
    return slice(kept[0].start(), kept[-1].end()) if kept else slice(0, 0)
