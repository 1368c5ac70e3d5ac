"""The item table, to which recordings and measures join by id."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.missing_codes import code_fault, doubtful_codes
from syntrace.analysis.io.numerals import meant_as_numbers, mostly_numbers, sheet_numbers, to_floats
from syntrace.analysis.io.table_layout import quoted_lines
from syntrace.analysis.io.tables import check_size, column_key, tsv_line
from syntrace.analysis.stimuli.roles import Roles, follow_edit, read_roles, spans, write_roles

FIXED_COLUMNS = ("id", "set", "condition", "sentence")
STORED_COLUMNS = (*FIXED_COLUMNS, "roles", "include")


@dataclass(frozen=True, slots=True)
class Item:
    id: str = ""
    set: str = ""
    condition: str = ""
    sentence: str = ""
    roles: Roles = field(default_factory=dict, hash=False)
    included: bool = True
    values: tuple[str, ...] = ()  # one for each of the user's columns

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(self.sentence.split())

    @property
    def cells(self) -> tuple[str, ...]:
        return (self.id, self.set, self.condition, self.sentence, *self.values)

    @property
    def blank(self) -> bool:
        return not (self.id or any(self.cells))

    def with_sentence(self, sentence: str) -> "Item":
        """The way to change a sentence, since roles must follow their words."""
        if sentence == self.sentence:
            return self
        roles = follow_edit(self.roles, self.words, sentence.split())
        return replace(self, sentence=sentence, roles=roles)


@dataclass(frozen=True)
class ItemTable:
    items: tuple[Item, ...] = ()
    user_columns: tuple[str, ...] = ()
    # By column, what looks like a missing-value code but is not. The study sets and saves it.
    real_values: Mapping[str, tuple[float, ...]] = field(default_factory=dict, hash=False)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of `Item.cells`."""
        return (*FIXED_COLUMNS, *self.user_columns)

    def chosen(self) -> Iterator[tuple[int, Item]]:
        """The rows to analyse with their indices, whether or not their ids are sound."""
        return (
            (row, item) for row, item in enumerate(self.items) if item.included and not item.blank
        )

    def analysed(self) -> tuple[Item, ...]:
        """The rows to analyse; each has an id of its own."""
        return self._analysed

    @cached_property
    def _analysed(self) -> tuple[Item, ...]:
        rows: dict[str, int] = {}
        for row, item in self.chosen():
            if not item.id.strip():
                raise InputError(f"Stimuli, row {row + 1} has no id. Type one, or untick the row.")
            if rows.setdefault(item.id, row) != row:
                raise InputError(
                    f'Stimuli, rows {rows[item.id] + 1} and {row + 1} both have the id "{item.id}".'
                    " Change one, or untick its row."
                )
        return tuple(self.items[row] for row in rows.values())

    def row_of(self, item_id: str | None) -> int | None:
        """Where the id is; an analysed row wins over one left out."""
        rows = [row for row, item in enumerate(self.items) if item.id == item_id]
        return min(rows, key=lambda row: not self.items[row].included, default=None)

    @cached_property
    def role_names(self) -> tuple[str, ...]:
        """The roles in use, in sentence order. A span counts as one."""
        layouts = dict.fromkeys(tuple(item.roles.items()) for item in self.items)
        names: list[str] = []
        # Mean positions would misorder roles that only the longer sentences have.
        for layout in sorted(layouts, key=len, reverse=True):
            place = len(names)
            for name, _ in reversed(spans(dict(layout)).items()):
                if name in names:
                    place = names.index(name)
                else:
                    names.insert(place, name)
        return tuple(sorted(names, key=lambda name: name == "END"))

    @cached_property
    def numeric_columns(self) -> tuple[str, ...]:
        """The user's columns that hold mostly numbers: a typo is reported, not a lost measure."""
        return tuple(
            name
            for i, name in enumerate(self.user_columns)
            if mostly_numbers(text for x in self.items if x.included and (text := x.values[i]))
        )

    @cached_property
    def grouping_columns(self) -> tuple[str, ...]:
        """The condition and the columns of text, where they sort the items into groups."""
        found = []
        for name in ("condition", *self.user_columns):
            if name not in self.numeric_columns:
                at = self.columns.index(name)
                texts = [text for _, item in self.chosen() if (text := item.cells[at])]
                coded = name == "condition" or not meant_as_numbers(set(texts))
                found += [name] if coded and 1 < len(set(texts)) <= len(texts) / 2 else []
        return tuple(found)

    def numbers(self, column: str) -> dict[str, float]:
        """Each analysed item's value, NaN where blank."""
        keys = [column_key(name) for name in self.user_columns]
        if column_key(column) not in keys:
            raise InputError(
                f'The stimuli have no column "{column}". Add it, or choose another measure.'
            )
        index, items = keys.index(column_key(column)), self.analysed()
        plain, faults = sheet_numbers([item.values[index] for item in items])
        for row, fault in faults.items():
            raise InputError(f'Stimuli, item "{items[row].id}", column "{column}": {fault}')
        numbers = to_floats(plain)
        for code, rows in doubtful_codes(numbers, self.real_in(column)).items():
            raise InputError(
                f'Stimuli, item "{items[rows[0]].id}", column "{column}": {code_fault(code)} '
                f"Make it blank or keep it, in the Stimuli panel (in a script, with `real_values`)."
            )
        return dict(zip((item.id for item in items), numbers, strict=True))

    def real_in(self, column: str) -> list[float]:
        key, every = column_key(column), self.real_values.items()
        return [value for name, values in every if column_key(name) == key for value in values]

    def stored_rows(self) -> Iterator[tuple[str, ...]]:
        """The cells under `STORED_COLUMNS` and the user's columns."""
        for item in self.items:
            roles, include = write_roles(item.roles, item.words), "yes" if item.included else "no"
            yield (item.id, item.set, item.condition, item.sentence, roles, include, *item.values)

    def to_tsv(self) -> str:
        header = tsv_line((*STORED_COLUMNS, *self.user_columns))
        return header + "".join(map(tsv_line, self.stored_rows()))

    @classmethod
    def from_tsv(cls, text: str, name: str) -> "ItemTable":
        """The exact inverse of `to_tsv`. Anything else is refused."""
        lines = quoted_lines(text, "\t", name, exact=True)
        _, header = next(lines, (1, []))
        check_size(name, text.count("\n") - 1, len(header))
        keys = set(map(column_key, header)) - {""}
        if tuple(header[: len(STORED_COLUMNS)]) != STORED_COLUMNS or len(keys) < len(header):
            fault = f"the columns must start with {', '.join(STORED_COLUMNS)}, each named once"
            raise _damaged(name, 1, fault)
        items = tuple(_stored_item(cells, len(header), name, line) for line, cells in lines)
        return cls(items, tuple(header[len(STORED_COLUMNS) :]))


def _stored_item(cells: Sequence[str], width: int, name: str, line: int) -> Item:
    if len(cells) != width:
        raise _damaged(name, line, f"there are {len(cells)} cells in place of {width}")
    item_id, item_set, condition, sentence, written, include, *values = cells
    if include not in ("yes", "no"):
        raise _damaged(name, line, f'include is "{include[:60]}" in place of yes or no')
    try:
        roles, misplaced = read_roles(written, sentence.split())
    except ValueError:
        raise _damaged(name, line, f'the roles "{written[:60]}" cannot be read') from None
    if misplaced:
        raise _damaged(name, line, f"the role {misplaced[0]} does not match the sentence")
    return Item(item_id, item_set, condition, sentence, roles, include == "yes", tuple(values))


def _damaged(name: str, line: int, fault: str) -> InputError:
    return InputError(f"{name}, line {line}: {fault}. Correct the line or restore the file.")
