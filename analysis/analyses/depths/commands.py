"""`depths`."""

import argparse
from pathlib import Path

from syntrace.analysis.analyses.bert.flags import add_model_flags, reader_from
from syntrace.analysis.console.flags import (
    Commands,
    add_command,
    console_progress,
    make_folder,
    say,
)
from syntrace.analysis.console.sentences import read_sentences
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.machine.devices import telling_devices
from syntrace.analysis.models.transformer.depths import DEPTH_COLUMNS, depth_rows


def add_commands(commands: Commands) -> None:
    depths = add_command(commands, "depths", "Write word-by-word parse depths.", _depths)
    depths.add_argument("sentences", type=Path, help="a table with id and sentence columns")
    add_model_flags(depths)


@telling_devices(say)
def _depths(options: argparse.Namespace) -> None:
    sentences = read_sentences(options.sentences)
    make_folder(options.out)
    unfolded = reader_from(options, console_progress()).unfold(sentences, console_progress())
    rows = (row for i, words in sentences.items() for row in depth_rows(i, words, unfolded[i]))
    write_table(options.out / "depths.tsv", DEPTH_COLUMNS, rows)
    say(f"Wrote {options.out / 'depths.tsv'}")
