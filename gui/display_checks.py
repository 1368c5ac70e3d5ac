"""Whether the window and its 3D cortex can be shown. This must work where Qt cannot load."""

import subprocess
import sys
from collections.abc import Iterator

from syntrace.analysis.installation.doctor import Check, Finding
from syntrace.gui.views import opengl

_TRIAL = "from PySide6.QtWidgets import QApplication; print(QApplication([]).platformName())"


def _window() -> Iterator[Finding]:
    """Qt aborts the process in which it finds no display, so another process tries."""
    remedy = (
        "Start Syntrace from a desktop, a remote desktop or `ssh -X`. If a library is missing, "
        "see System packages in the manual. The commands need no window."
    )
    try:
        trial = opengl.try_apart([*opengl.PYTHON, "-c", _TRIAL])
    except subprocess.TimeoutExpired:
        yield Finding("Problem", "The display does not answer.", remedy)
        return
    if trial.returncode == 0:
        yield Finding("OK", f"Qt can open one, through {trial.stdout.strip()}.")
    else:
        lines = trial.stderr.strip().splitlines() or ["It gave no reason."]
        reason = lines[-1] if lines[0].startswith("Traceback") else lines[0]
        yield Finding("Problem", f"Qt cannot open one. {reason}", remedy)


def _opengl() -> Iterator[Finding]:
    without = "so the cortex is drawn without it."
    if opengl.switched_off():
        yield Finding("Note", f"It is switched off, {without}", "Unset SYNTRACE_NO_OPENGL.")
    elif opengl.usable():
        yield Finding("OK", "A trial picture of the 3D cortex came out right.")
    else:
        mesa = ", or Mesa's (libgl1-mesa-dri)" if sys.platform == "linux" else ""
        remedy = f"Install a graphics driver with OpenGL 3.2{mesa}, and start Syntrace again."
        yield Finding("Note", f"A trial picture failed, {without}", remedy)


DISPLAY_CHECKS: dict[str, Check] = {"Window": _window, "OpenGL": _opengl}
