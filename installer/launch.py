"""The two commands of bootstrap.py. Everything that it imports is in the standard library."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import system_packages
from checks import run_checks
from environment import Environment, SetupError

ROOT = Path(__file__).resolve().parents[1]
FAILED, BAD_USAGE, INTERRUPTED = 1, 2, 130

_USAGE = """\
usage: python installer/bootstrap.py run [STUDY]
       python installer/bootstrap.py test [pytest arguments]

run   Install Syntrace in .venv if needed, and open its window.
      With no display, run STUDY, or else the example study, and print the clusters.
test  Add the development tools, then run lint, types, import contracts and tests."""


def main(arguments: list[str]) -> int:
    if arguments in (["-h"], ["--help"], ["run", "-h"], ["run", "--help"]):
        print(_USAGE)
        return 0
    testing = arguments[:1] == ["test"]
    if not testing and (arguments[:1] != ["run"] or len(arguments) > 2):
        print(_USAGE, file=sys.stderr)
        return BAD_USAGE
    environment = Environment(ROOT)
    try:
        system_packages.ensure()
        environment.ensure(dev=testing)
        if testing:
            return run_checks(environment, arguments[1:])
        study = Path(arguments[1]).resolve() if arguments[1:] else None
        display = has_display(sys.platform, os.environ)
        if not display:
            print("There is no display, so Syntrace runs without its window.", flush=True)
        return subprocess.call([str(environment.command), *syntrace_arguments(study, display)])
    except SetupError as error:
        print(error, file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        print("\nStopped. Run the same command again to carry on.", file=sys.stderr)
        return INTERRUPTED


def has_display(platform: str, variables: Mapping[str, str]) -> bool:
    if platform in ("win32", "darwin"):
        return not variables.get("SSH_CONNECTION")
    return bool(variables.get("DISPLAY") or variables.get("WAYLAND_DISPLAY"))


def syntrace_arguments(study: Path | None, display: bool) -> list[str]:
    if display:
        return [str(study)] if study else []
    return ["run", str(study)] if study else ["example", str(ROOT / "example-study")]
