"""The table of words, and what each of its columns is."""

import numpy as np

from syntrace.analysis.analyses.words.columns import Column, Columns
from syntrace.analysis.analyses.words.state import WordsStudy
from syntrace.analysis.analyses.words.table import table_of
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.study.report_parts import Exhibit, Section, Sheet, current
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore

_SUMMARY = ("column", "unit", "words with a value", "mean", "SD", "least", "most")


def words_section(
    section: Section, store: ResultStore, standing: StudyStatus[WordsStudy], progress: Progress
) -> None:
    study, records = standing.study, {task.key: record for task, record in current(standing)}
    for record in records.values():  # also of the measures that are made from words
        cited = record.values.get("references")
        section.references += map(str, cited) if isinstance(cited, list) else ()
    columns = Columns(study, store)
    shown = [task.key for task in columns.tasks() if task.key in records]
    people = (each.participant for each in standing.enrolments if each.participant)
    in_use = shown or study.own_words.columns or any(each.match.by_word for each in people)
    if not (in_use and study.items.analysed()):
        return
    names = dict.fromkeys([*study.word_columns, *study.own_words.columns])
    ready = [name for name in names if not (task := columns.task(name)) or task.key in records]
    table = table_of(study, store, ready, 1, progress)
    section.methods.append(" ".join(table.methods))
    section.references += table.references
    section.exclusions += [
        f"{name}. {note}"
        for name, column in table.about.items()
        if not columns.task(name)  # a stored result's notes are listed already
        for note in column.notes
    ]
    rows = [_summary(name, column) for name, column in table.about.items()]
    sheets = [
        Sheet("columns", _SUMMARY, rows, len(rows)),
        Sheet("words", table.header, list(table.rows()), 10, table.header[9:]),
    ]
    caption = f"{counted(len(table.words), 'word')} in {counted(len(set(table.ids)), 'item')}."
    section.exhibits.append(Exhibit("The words", caption, sheets, shows=shown))


def _summary(name: str, column: Column) -> list[object]:
    values = column.values[~np.isnan(column.values)]
    if not len(values):
        return [name, column.unit, 0, *[np.nan] * 4]
    spread = values.std(ddof=1) if len(values) > 1 else np.nan
    return [name, column.unit, len(values), values.mean(), spread, values.min(), values.max()]
