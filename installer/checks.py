"""Lint, types, import contracts and tests. All of them run, whichever fail."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from environment import Environment, SetupError

_PACKAGES = ("analysis", "gui", "resources")
_SCRIPTS = ("main.py", "installer", "benchmarks")
_PYTEST = ("-P", "-m", "pytest", "--numprocesses=2", "--dist=loadgroup")
_SCREEN = "1366x768x24"  # the smallest that the window is laid out for
# As code, since a script's first line names the place where .venv was made.
_LINT_IMPORTS = "from importlinter.cli import lint_imports_command; lint_imports_command()"


def run_checks(environment: Environment, pytest_arguments: list[str]) -> int:
    root = environment.root

    def passes(
        title: str, *arguments: str, folder: Path = root, variables: dict[str, str] | None = None
    ) -> bool:
        print(f"\n== {title}", flush=True)
        command = [str(environment.python), *arguments]
        return subprocess.call(command, cwd=folder, env=variables) == 0

    def source_passes() -> bool:
        with tempfile.TemporaryDirectory() as temporary:
            stage = Path(temporary)
            mypy = ["--config-file", str(root / "pyproject.toml")]
            mypy += ["--cache-dir", str(root / ".mypy_cache"), *stage_source(root, stage)]
            outcomes = {
                "lint": passes("Lint", "-m", "ruff", "check", "."),
                "format": passes("Format", "-m", "ruff", "format", "--check", "."),
                "types": passes("Types", "-m", "mypy", *mypy, folder=stage),
                "import contracts": passes("Import contracts", "-c", _LINT_IMPORTS),
            }
        if failed := [name for name, passed in outcomes.items() if not passed]:
            print(f"\nFAILED: {', '.join(failed)}. The tests run all the same.", flush=True)
        return not failed

    # Beside the tests, since mypy alone would leave a core idle for minutes.
    with ThreadPoolExecutor(1) as pool, screen_for_tests() as variables:
        source = pool.submit(source_passes)
        tested = passes("Tests", *_PYTEST, *pytest_arguments, variables=variables)
    return 0 if source.result() and tested else 1


def stage_source(root: Path, stage: Path) -> list[str]:
    """Copy the source as it is imported, since mypy cannot follow the editable install's mapping.

    Returns the paths to check, relative to `stage`.
    """
    scripts = [name for name in _SCRIPTS if (root / name).exists()]
    for names, target in ((_PACKAGES, stage / "syntrace"), (scripts, stage)):
        for name in names:
            for file in (root / name).rglob("*.py") if (root / name).is_dir() else [root / name]:
                copy = target / file.relative_to(root)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy)
    (stage / "syntrace" / "__init__.py").touch()
    return ["syntrace", *(name for name in scripts if (stage / name).exists())]


@contextmanager
def screen_for_tests() -> Iterator[dict[str, str]]:
    """The environment variables for pytest. On Linux they lead to an Xvfb of its own."""
    variables = {"OMP_WAIT_POLICY": "PASSIVE", **os.environ}  # or idle threads hog the cores
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # or each subprocess compiles all the source
    if sys.platform != "linux":
        yield variables
        return
    if not shutil.which("Xvfb"):
        raise SetupError("The tests need Xvfb, a virtual screen. Install it, then try again.")
    # Xvfb picks a free display, and prints its number once it is ready. Without -noreset it
    # restarts whenever its last client leaves, and turns the next one away.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", _SCREEN, "-noreset", "-nolisten", "tcp"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            number = server.stdout.readline().strip() if server.stdout else ""
            if not number.isdigit():
                raise SetupError(f"Xvfb did not start. To see why, run: {' '.join(command)}")
            variables.pop("WAYLAND_DISPLAY", None)
            yield variables | {"DISPLAY": f":{number}", "QT_QPA_PLATFORM": "xcb"}
        finally:
            server.terminate()
