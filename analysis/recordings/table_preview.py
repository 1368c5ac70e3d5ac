"""What the import guide shows of trial tables before they are added."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.numerals import mostly_numbers
from syntrace.analysis.io.wide_tables import WideTable
from syntrace.analysis.recordings.choices import TableLayout
from syntrace.analysis.recordings.draft import Draft
from syntrace.analysis.recordings.pairing import kept_rows
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.stages.channels import montage_names
from syntrace.analysis.recordings.stores.trial_table import (
    Signal,
    evident_signal,
    read_trial_table,
    signal_of,
)
from syntrace.analysis.recordings.table_guesses import Flag, flags_of
from syntrace.analysis.recordings.trial_tables import participants_of, rebuild_sentences
from syntrace.analysis.stimuli.items import ItemTable


@dataclass
class TablePreview:
    """Of the first file, but for the counts of participants and sentences."""

    wide: WideTable | None = None
    evident: Sequence[str] = ()  # the columns that are the signal unless others are chosen
    numeric: Sequence[str] = ()
    flags: Sequence[Flag] = ()
    montages: Sequence[str] = ()
    kept: Sequence[int] = ()
    signal: Signal | None = None
    mean: np.ndarray | None = None  # (channels, samples), over the kept rows
    contents: Contents | None = None
    told: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problem: str = ""


def preview_tables(draft: Draft, items: ItemTable, progress: Progress) -> TablePreview:
    """Gathers what the form offers even where the present choices fail."""
    example, seen = draft.example, TablePreview()
    layout = example.table or TableLayout()
    try:
        seen.wide = wide = read_trial_table(example.path, layout.part)
        table = wide.table
        seen.evident, seen.flags = evident_signal(wide), flags_of(table)
        numeric = (name for name in table.columns if mostly_numbers(table.texts(name)))
        seen.numeric = list(dict.fromkeys([*numeric, *wide.signals]))
        seen.montages = montage_names()
        seen.kept = kept_rows(table, example.keep_events)
        seen.signal = signal_of(wide, layout.value_columns)
        files = draft.each_file()
        people = participants_of(files, progress.part(0, 0.5), seen.warnings.append)
        _look_at_signal(seen, seen.signal, people)
        if draft.makes_sentences:
            sentences = rebuild_sentences(files, progress.part(0.5, 1))
            whole = [item for item in sentences.items if item.included]
            seen.told.append(
                f"{counted(len(whole), 'sentence')} rebuilt from all rows, kept or not, such as "
                f"“{whole[0].sentence}”"
            )
            seen.warnings += [*sentences.faults, *sentences.disagreements(items)]
    except InputError as error:
        seen.problem = str(error)
    return seen


def _look_at_signal(seen: TablePreview, signal: Signal, people: Sequence[Recording]) -> None:
    seen.contents = contents = Run(people[0]).contents
    values = signal.values[seen.kept]
    known = np.isfinite(values)
    seen.mean = values.sum(axis=0, where=known) / np.where(known.any(0), known.sum(0), np.nan)
    files, path = Counter(each.participant for each in people), people[0].path
    rows = f"{len(seen.kept):,} of {counted(len(signal.values), 'row')} kept"
    several = len({each.path for each in people}) > 1
    seen.told += [
        f"{counted(len(files), 'participant')}; {rows}{f' in {path.name}' if several else ''}.",
        signal.describe().replace(" was ", " is "),
    ]
    if blank := int((~known.any(axis=(1, 2))).sum()):
        seen.told.append(f"{counted(blank, 'kept row')} with no value will be left out.")
    seen.told += [note for note in contents.notes if note.startswith("Left out")]
    seen.warnings += contents.warnings
    if joined := [name for name, count in files.items() if count > 1]:
        seen.warnings.append(
            f"The rows of {listed(joined)} lie in several files, which are joined as one person's."
        )
