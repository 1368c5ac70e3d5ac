"""The folders of models that a lab shares. Syntrace only reads them."""

import os
import sys
from pathlib import Path

from syntrace.analysis.machine.preferences import read_preferences


def shared_folders() -> list[Path]:
    """In the order of search: the user's choice, the machine's, and the installer's."""
    named = (read_preferences().models_folder, os.environ.get("SYNTRACE_MODELS", ""))
    folders = [Path(name).expanduser().absolute() for name in named if name]
    bundled = Path(sys.prefix, "share", "syntrace", "models")
    return [*folders, bundled] if bundled.is_dir() else folders


def readable(path: Path) -> bool:
    """Unlike Path.exists, this raises nothing inside a folder that is closed to the user."""
    return os.access(path, os.R_OK)
