"""A study's agreement items and tree sentences, each kept as one text file."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from syntrace.analysis.io.files import digest
from syntrace.analysis.io.table_layout import quoted_lines
from syntrace.analysis.io.tables import table_from_lines, tsv_line
from syntrace.analysis.stimuli.agreement import agreement_table
from syntrace.analysis.stimuli.agreement_files import from_headed_table
from syntrace.analysis.stimuli.agreement_items import (
    PLURAL,
    SINGULAR,
    AgreementItem,
    number_of_verb,
)
from syntrace.analysis.stimuli.trees import TreeSentence, trees_from_text, trees_to_text


@dataclass(frozen=True)
class AgreementSet:
    items: tuple[AgreementItem, ...] = ()

    @classmethod
    def from_text(cls, text: str, name: str) -> "AgreementSet":
        if not text:
            return cls()
        table = table_from_lines(
            name, quoted_lines(text, "\t", name, exact=True), "\t", header=True
        )
        return cls(from_headed_table(table, "", stored=True).items)

    @cached_property
    def text(self) -> str:
        """A headed table that keeps every field."""
        columns, rows = agreement_table(self.items)
        return "".join(map(tsv_line, (columns, *rows))) if rows else ""

    @cached_property
    def digest(self) -> str:
        return digest(self.text)

    @cached_property
    def tasks(self) -> dict[str, "AgreementSet"]:
        grouped: dict[str, list[AgreementItem]] = {}
        for item in self.items:
            grouped.setdefault(item.task, []).append(item)
        return {task: AgreementSet(tuple(items)) for task, items in grouped.items()}

    def of(self, task: str) -> "AgreementSet":
        """No name means every task."""
        return self.tasks.get(task, AgreementSet()) if task else self

    @cached_property
    def aligned(self) -> "AgreementSet":
        """Those of the commonest length, since only they can be averaged word by word."""
        lengths = Counter(len(item.context) for item in self.items).most_common(1)
        return AgreementSet(tuple(i for i in self.items if len(i.context) == lengths[0][0]))

    @cached_property
    def numbered(self) -> "AgreementSet":
        """Those whose condition gives the subject's number."""
        return AgreementSet(tuple(item for item in self.items if item.subject_number))

    @cached_property
    def incongruent(self) -> "AgreementSet":
        """Those in which the next noun's number is not the subject's."""
        differ = (i for i in self.items if i.other_number not in (None, i.subject_number))
        return AgreementSet(tuple(differ))

    @cached_property
    def sentences(self) -> list[tuple[str, ...]]:
        return [(*item.context, item.correct) for item in self.items]

    @cached_property
    def plural(self) -> list[bool]:
        return [item.subject_number == PLURAL for item in self.items]

    @cached_property
    def verbs(self) -> tuple[list[str], list[str]]:
        """The singular and the plural forms."""
        forms: dict[str, dict[str, None]] = {SINGULAR: {}, PLURAL: {}}
        for item in self.items:
            if number := item.subject_number or number_of_verb(item.correct, item.wrong):
                forms[number][item.correct] = None
                if not item.wrong_context:
                    forms[PLURAL if number == SINGULAR else SINGULAR][item.wrong] = None
        return list(forms[SINGULAR]), list(forms[PLURAL])


@dataclass(frozen=True)
class TreeSet:
    sentences: tuple[TreeSentence, ...] = ()

    @classmethod
    def from_text(cls, text: str, name: str) -> "TreeSet":
        return cls(tuple(trees_from_text(text, name)) if text else ())

    @cached_property
    def text(self) -> str:
        return trees_to_text(self.sentences)

    @cached_property
    def digest(self) -> str:
        return digest(self.text)
