"""A column of the table of words, at a region or over all of an item's words, as a measure."""

from typing import Literal

import numpy as np

from syntrace.analysis.analyses.measures.word_measure import (
    Found,
    WordMeasure,
    WordRequest,
    marked_regions,
    word_request,
)
from syntrace.analysis.analyses.words.columns import Columns
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import setting
from syntrace.analysis.core.wording import counted

ALL_WORDS = ""


class ColumnMeasure(WordMeasure, frozen=True):
    source: Literal["words"] = "words"
    column: str = setting("Length", "Column", "Of the table of words.", min_length=1)
    role: str = setting(ALL_WORDS, "Region", "Such as critical or critical+1; blank for all words.")
    summary: Literal["mean", "sum"] = setting("mean", "Summary", "Of several words.")

    @property
    def roles(self) -> tuple[str, ...]:
        return ()  # an item that lacks the region, such as a filler, is only blank

    @property
    def may_be_constant(self) -> bool:
        return True  # as in stimuli that are matched exactly

    @property
    def name(self) -> str:
        if self.summary == "sum":
            return f"{self.column} summed over {self.role or 'all words'}"
        return f"{self.column} at {self.role}" if self.role else f"{self.column}, mean of all words"

    @property
    def methods(self) -> str:
        if self.role:
            return (
                f'The measure was "{self.column}" at {self.role}, or its {self.summary} where that '
                "is several words."
            )
        having = " that have a value" if self.summary == "mean" else ""
        return f'The measure was the {self.summary} of "{self.column}" over all words{having}.'


def request_column(measure: ColumnMeasure, columns: Columns) -> WordRequest:
    items, source = columns.study.items.analysed(), columns.source(measure.column)
    regions = marked_regions(items, measure.role)

    def find(threads: int, progress: Progress) -> Found:
        column = source.read(list(regions), threads, progress)
        parts = np.split(column.values, np.cumsum([len(item.words) for item in regions]))
        values, passed_over, gaps = {}, 0, False
        for (item, region), part in zip(regions.items(), parts, strict=False):
            own = part[region.start : region.stop]
            # A sum, or a region, without one of its words would not compare with the others.
            if measure.role == ALL_WORDS and measure.summary == "mean":
                own = own[~np.isnan(own)]
                passed_over += len(region) - len(own)
            gaps |= 0 < int(np.isnan(own).sum()) < len(own)
            if len(own):
                values[item.id] = own.sum() if measure.summary == "sum" else own.mean()
        notes = (
            [f"The means leave out {counted(passed_over, 'blank word')}."] if passed_over else []
        )
        if gaps:
            notes.append(
                f'An item is blank if any of those words has no "{measure.column}". '
                "Surprisal > Words shows which have none."
            )
        return Found(values, [*column.notes, *notes], (), column.methods, column.references)

    read = [(item.id, region.start, region.stop) for item, region in regions.items()]
    return word_request(items, [read, source.inputs["the sentences"]], source.inputs, find)
