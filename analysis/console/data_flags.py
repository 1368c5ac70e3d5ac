"""DATA and its flags: recordings as `rsa` takes them, MNE's averages, or trial tables."""

import argparse
from pathlib import Path

from syntrace.analysis.console.flags import console_progress, say
from syntrace.analysis.console.recording_flags import add_reading_flags, keep_flag, read_recordings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import column_key
from syntrace.analysis.recordings.choices import TableLayout
from syntrace.analysis.recordings.finding import joined
from syntrace.analysis.recordings.reading import kind_of
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.stores.trial_table import read_trial_table
from syntrace.analysis.recordings.table_guesses import flags_of, guessed
from syntrace.analysis.recordings.trial_tables import participants_of

_OF_TABLES = ("participant_column", "value_column", "sheet", "unit")


def add_data_flags(parser: argparse.ArgumentParser) -> None:
    """With those of `add_reading_flags`. The command adds `--mesh`, as `add_mesh_flags` does."""
    add = parser.add_argument
    explained = "recordings, MNE's averages (NAME-ave.fif), or trial tables"
    add("participants", nargs="+", type=Path, metavar="DATA", help=explained)
    explained = "each trial's item; several are joined by _; default: id, or each trial is its own"
    add("--id-column", action="append", metavar="NAME", help=explained)
    add(
        "--set-column",
        default="",
        metavar="NAME",
        help="trials with one value here belong together",
    )
    explained = "a trial is the word at this position of its item"
    add("--position-column", default="", metavar="NAME", help=explained)
    explained = "keep only the trials with one of these values"
    add("--keep", action="append", default=[], type=keep_flag, metavar="COLUMN=A,B", help=explained)
    add = parser.add_argument_group("trial tables").add_argument
    add("--participant-column", default="", metavar="NAME", help="default: a file is a participant")
    explained = "the signal, or once for each channel; default: those headed by channels or times"
    add("--value-column", action="append", default=[], metavar="NAME", help=explained)
    add("--sheet", default="", metavar="NAME", help="of a workbook, or a data frame of an R file")
    add("--unit", default="", metavar="TEXT", help="of the values, for labels; such as µV")
    add_reading_flags(parser)
    parser.set_defaults(space=None)


def read_data(options: argparse.Namespace) -> list[Recording]:
    """One for each participant. Sensor data with no inverse operator stay on the sensors."""
    paths: list[Path] = options.participants
    kinds = {
        kind_of(Recording(participant="", path=path, fieldtrip=options.fieldtrip)) for path in paths
    }
    if "table" in kinds and len(kinds) > 1:
        raise InputError("DATA mixes trial tables with other recordings. Give one kind.")
    usual = "sensors" if "sensors" in kinds and not options.inverse else "sources"
    files = [
        each.changed(
            set_column=options.set_column,
            position_column=options.position_column,
            keep_events=(*each.keep_events, *options.keep),
        )
        for each in read_recordings(
            argparse.Namespace(**{**vars(options), "space": options.space or usual})
        )
    ]
    if "table" not in kinds:
        if given := [name for name in _OF_TABLES if getattr(options, name)]:
            raise InputError(f"--{given[0].replace('_', '-')} is for trial tables. Leave it out.")
        return files
    layout = TableLayout(
        part=options.sheet,
        participant_column=options.participant_column,
        value_columns=options.value_column,
        unit=options.unit,
    )
    files = [file.changed(table=layout) for file in files]
    for hint in _hints(files[0], layout):
        say(f"Warning: {hint}")
    return joined(participants_of(files, console_progress(), say))


def _hints(file: Recording, layout: TableLayout) -> list[str]:
    """A command takes nothing unasked, so it names what the window would have suggested."""
    table, likely, hints = read_trial_table(file.path, layout.part).table, guessed(file), []
    whose = likely.table.participant_column if likely.table else ""
    if whose and not layout.participant_column and len(set(table.texts(whose))) > 1:
        hints.append(
            f"{table.name} counts as one participant. If it has several, add "
            f"--participant-column {whose}."
        )
    if likely.id_column and file.id_column == "id" and table.find("id") is None:
        hints.append(
            f"Each trial counts as an item of its own. If items recur, add --id-column "
            f"{likely.id_column}."
        )
    filtered = {column_key(keep.column) for keep in file.keep_events}
    for keep, marked in flags_of(table):
        if marked and column_key(keep.column) not in filtered:
            unmarked = ",".join(sorted(filter(keep.keeps, set(table.texts(keep.column)))))
            hints.append(
                f"{marked:,} rows marked in {keep.column} are analysed. To leave them out, add "
                f"--keep {keep.column}={unmarked}."
            )
    return hints
