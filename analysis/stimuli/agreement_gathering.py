"""The items of a file, gathered line by line, so that a few odd lines do not fail the set."""

from collections.abc import Iterator
from contextlib import contextmanager

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.agreement_items import AgreementFile, AgreementItem
from syntrace.analysis.stimuli.agreement_pairs import Unscorable


class Gathering:
    def __init__(self) -> None:
        self.faults: list[InputError] = []
        self._items: list[AgreementItem] = []
        self._skipped: list[str] = []
        self._lines: dict[tuple[str, str], int] = {}

    @contextmanager
    def attempt(self, place: str) -> Iterator[None]:
        try:
            yield
        except Unscorable as cause:
            self._skipped.append(f"{place}: {cause}")
        except InputError as fault:
            self.faults.append(fault)
            self._skipped.append(str(fault))

    def add(self, item: AgreementItem, line: int, place: str) -> None:
        if (first := self._lines.setdefault((item.id, item.task), line)) != line:
            raise InputError(
                f'{place}: the id "{item.id}" is also on line {first}. Give each pair its own id.'
            )
        self._items.append(item)

    def finish(self) -> AgreementFile:
        """With as many faults as items the whole file is amiss, and the rest cannot be trusted."""
        if self.faults and len(self.faults) >= len(self._items):
            raise self.faults[0]
        return AgreementFile(tuple(self._items), tuple(self._skipped))
