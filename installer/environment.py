"""The checkout's .venv: made once, brought up to date when its recipe changes, else left alone."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

_WINDOWS = sys.platform == "win32"


class SetupError(Exception):
    """Set-up cannot go on. The message says what to do."""


class Environment:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / ".venv"
        self.python = self.folder / ("Scripts/python.exe" if _WINDOWS else "bin/python")
        self.command = self.python.with_name("syntrace.exe" if _WINDOWS else "syntrace")
        self._constraints = root / "installer" / "constraints.txt"
        self._receipt = self.folder / "syntrace-receipt.txt"

    def ensure(self, dev: bool) -> None:
        """The receipt is written last, so an install that was cut short is taken up again."""
        works = self._succeeds("-c", "import sys; sys.exit(sys.version_info < (3, 11))")
        if works and self._is_current(dev):
            return
        print(f"Installing Syntrace in {self.folder}. The first time takes minutes.", flush=True)
        if works:
            self._receipt.unlink(missing_ok=True)
            self._forget_half_installed()
        else:
            _run([sys.executable, "-m", "venv", "--clear", "--without-pip", str(self.folder)])
        if not self._succeeds("-m", "pip", "--version"):
            _run([str(self.python), "-m", "ensurepip"])
        install = [str(self.python), "-m", "pip", "install", "--disable-pip-version-check"]
        _run([*install, "--constraint", str(self._constraints), *self._requirements(dev)])
        # Without isolation the build uses the pinned setuptools, and needs no network.
        _run([*install, "--no-deps", "--no-build-isolation", "--editable", str(self.root)])
        self._receipt.write_text(self._fingerprint(dev), "utf-8")

    def _is_current(self, dev: bool) -> bool:
        if not (self._receipt.is_file() and self.command.is_file()):
            return False
        receipt = self._receipt.read_text("utf-8", "replace")
        return receipt in (self._fingerprint(dev), self._fingerprint(dev=True))

    def _fingerprint(self, dev: bool) -> str:
        project = self._project()
        recipe = [
            str(self.root),  # an editable install points at its checkout
            self._constraints.read_text("utf-8"),
            self._requirements(dev),
            project["project"],
            project["tool"]["setuptools"],
        ]
        return hashlib.sha256(json.dumps(recipe).encode()).hexdigest()

    def _requirements(self, dev: bool) -> list[str]:
        project = self._project()
        extra = project["project"]["optional-dependencies"]["dev"] if dev else []
        return [*project["build-system"]["requires"], *project["project"]["dependencies"], *extra]

    def _project(self) -> dict[str, Any]:
        return tomllib.loads((self.root / "pyproject.toml").read_text("utf-8"))

    def _forget_half_installed(self) -> None:
        """pip counts a package as installed once its metadata is unpacked, but writes INSTALLER
        only after all its files. Without the metadata, pip installs the package again."""
        packages = "Lib/site-packages" if _WINDOWS else "lib/python*/site-packages"
        for metadata in self.folder.glob(f"{packages}/*.dist-info"):
            if not (metadata / "INSTALLER").exists():
                shutil.rmtree(metadata)

    def _succeeds(self, *arguments: str) -> bool:
        try:
            trial = subprocess.run([str(self.python), "-I", *arguments], capture_output=True)
        except OSError:
            return False
        return trial.returncode == 0


def _run(command: list[str]) -> None:
    # Packages on a PYTHONPATH would pass for installed, and be missing later.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if subprocess.call(command, env=variables) != 0:
        raise SetupError(
            f"Set-up stopped because {command[2]} failed; its reason is above. Check the network "
            "connection and the free disk space, then run the same command again to carry on."
        )
