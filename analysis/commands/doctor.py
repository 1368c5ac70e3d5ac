"""`doctor` and `fetch-models`: checking a computer, and equipping one that has no network."""

import argparse
import shutil
from collections.abc import Mapping
from pathlib import Path

from syntrace.analysis.console.flags import Commands, console_progress, make_folder, say
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.installation.doctor import Check, as_text, examine
from syntrace.analysis.io.files import replacing
from syntrace.analysis.models.lstm.published import LICENCE_NOTICE, PUBLISHED_NAME, fetch_published
from syntrace.analysis.models.transformer.depths import DEFAULT_MODEL
from syntrace.analysis.models.transformer.hub import fetch_model


def add_commands(commands: Commands, display_checks: Mapping[str, Check]) -> None:
    summary = "Check OpenGL, models, memory, disk, threads and the GPU."
    doctor = commands.add_parser("doctor", help=summary, description=summary)
    doctor.set_defaults(run=lambda _: print(as_text(examine(display_checks, Progress()))))
    summary = "Fill a folder of shared models."
    fetch = commands.add_parser(
        "fetch-models", help=summary, description=summary, allow_abbrev=False
    )
    fetch.set_defaults(run=_fetch_models)
    names = f"a name on Hugging Face, or {PUBLISHED_NAME}. Default: {DEFAULT_MODEL}."
    fetch.add_argument("names", nargs="*", default=[DEFAULT_MODEL], metavar="NAME", help=names)
    fetch.add_argument("--out", type=Path, required=True, metavar="DIR")


def _fetch_models(options: argparse.Namespace) -> None:
    make_folder(options.out)
    for name, progress in console_progress().each(options.names):
        if name == PUBLISHED_NAME:
            say(LICENCE_NOTICE)
            files = [*fetch_published(progress)]
        else:
            files = [file for file in fetch_model(name, progress).iterdir() if file.is_file()]
        # The weights go last, so that a model is not found until it is whole.
        for file in sorted(files, key=lambda file: file.stat().st_size):
            with replacing(options.out / name / file.name) as copy:
                shutil.copyfile(file, copy)
        print(f"{name} is in {options.out / name}")
