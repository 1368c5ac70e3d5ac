"""The flags by which a command is given an LSTM."""

import argparse
from pathlib import Path

from syntrace.analysis.console.flags import say
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.text_files import read_text
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.lstm.texts import DEFAULT_WARM_UP


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="FILE", help="by default, the bundled one")
    add_text_flags(parser)


def add_text_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vocab", type=Path, metavar="FILE", help="its words, one a line")
    parser.add_argument("--warm-up", type=Path, metavar="FILE", help="one sentence a line")


def source_of(file: Path | None, options: argparse.Namespace) -> LstmSource:
    source = LstmSource(file, options.vocab, read_text(options.warm_up or DEFAULT_WARM_UP))
    source.network(Progress())  # so that a bad file is refused before anything is written
    if file is None:
        say("Using the small bundled LSTM, which is not the published model.")
    return source
