"""What the commands have in common: flags made from settings, and progress on standard error."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar, get_args, get_origin

from pydantic import ValidationError

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import available_threads
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.core.wording import duration
from syntrace.analysis.io.files import cannot_write
from syntrace.analysis.machine.scheduler_address import checked_address

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
S = TypeVar("S", bound=Settings)

_SECONDS_BETWEEN_REPORTS = 5


def add_command(
    commands: Commands,
    name: str,
    summary: str,
    run: Callable[[argparse.Namespace], None],
    settings: type[Settings] = Settings,
    *,
    out: bool = True,
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(run=run)
    if out:
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--threads", type=_positive, default=available_threads(), metavar="N")
    add_settings(parser, settings)
    return parser


def add_settings(
    parser: argparse._ActionsContainer, settings: type[Settings], but: str = ""
) -> None:
    """A flag for each. `but` names a setting that shares another's flag."""
    for field_name, field in settings.model_fields.items():
        if field_name == but:
            continue
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else None
        default = "" if field.default is None else f" Default: {field.default}."
        parser.add_argument(
            _flag(field_name),
            choices=choices,
            metavar=None if choices else "N" if field.annotation is int else "X",
            help=f"{field.description}{default}",
        )


def add_scheduler_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler",
        type=_address,
        metavar="ADDRESS",
        help="run the brain analyses on this Dask cluster, such as tls://head:8786",
    )


def read_settings(kind: type[S], options: argparse.Namespace) -> S:
    given = {name: getattr(options, name) for name in kind.model_fields}
    try:
        settings = kind.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        if not fault["loc"]:  # of several together
            raise InputError(f"The flags do not agree: {fault['ctx']['error']}.") from error
        flag = _flag(str(fault["loc"][0]))
        raise InputError(f"{flag} is {fault['input']}. {fault['msg']}.") from error
    for warning in settings.warnings():
        say(f"Warning: {warning}")
    return settings


def make_folder(path: Path) -> None:
    """Before the work, so that an hour's run does not end at a folder that cannot be made."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def say(text: str) -> None:
    print(f"{text}\n", end="", file=sys.stderr, flush=True)  # one write, as threads share it


def console_progress() -> Progress:
    last = time.monotonic()

    def report(progress: Progress) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_REPORTS:
            last, left = time.monotonic(), progress.seconds_left
            estimate = "" if left is None else f", about {duration(left)} left"
            say(f"{progress.fraction:4.0%} {progress.message}{estimate}")

    return Progress(report)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _positive(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 to 1024")
    return int(text)


def _address(text: str) -> str:
    try:
        return checked_address(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
