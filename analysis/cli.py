"""The `syntrace` command: the window, or the same steps with no display."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.commands import doctor, study
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import limit_library_threads
from syntrace.gui.display_checks import DISPLAY_CHECKS

BAD_INPUT, INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    limit_library_threads()
    arguments = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a log file on Windows cannot hold every name
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="syntrace",
        usage="syntrace [STUDY]\n       syntrace COMMAND ...",
        description="With no command, opens the window, and in it the STUDY folder if given.",
    )
    parser.add_argument("--version", action="version", version=f"Syntrace {version('syntrace')}")
    commands = parser.add_subparsers(metavar="COMMAND", prog="syntrace", required=True)
    study.add_commands(commands)
    for analysis in Study.analyses():
        analysis.commands(commands)
    doctor.add_commands(commands, DISPLAY_CHECKS)
    try:
        if not arguments or (
            len(arguments) == 1 and arguments[0] not in commands.choices and arguments[0][:1] != "-"
        ):
            from syntrace.gui.app import open_window

            return open_window(Path(arguments[0]) if arguments else None)
        options = parser.parse_args(arguments)
        options.run(options)
    except InputError as error:
        print(f"syntrace: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("syntrace: stopped. Finished results are kept.", file=sys.stderr)
        return INTERRUPTED
    return 0
