"""Whether this machine can draw the cortex with OpenGL.

A missing or old driver crashes the process that asks, so another process asks. VTK needs
OpenGL 3.2; the proof is a correct picture from the renderer that the window will use.
"""

import os
import subprocess
import sys
import threading
from functools import cache

# A trial must find the packages that this process does, and the installer's is isolated.
PYTHON = (sys.executable, "-I" if sys.flags.isolated else "-P")

_TRIAL = [*PYTHON, "-m", __name__]
_PATIENCE_S = 45  # a first start on a busy laptop spends most of this on imports
_asking = threading.Lock()


def switched_off() -> bool:
    return os.environ.get("SYNTRACE_NO_OPENGL") == "1"


def usable() -> bool:
    """Takes a few seconds the first time. Safe on any thread."""
    if switched_off():
        return False
    with _asking:
        return _trial_passes()


def try_apart(command: list[str]) -> subprocess.CompletedProcess[str]:
    """In a process of its own, which may crash. Raises TimeoutExpired if it hangs."""
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=_PATIENCE_S,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


@cache
def _trial_passes() -> bool:
    try:
        return try_apart(_TRIAL).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def _draws_a_red_cortex() -> bool:
    import numpy as np
    from vtkmodules.vtkCommonCore import vtkObject

    from syntrace.analysis.plots.cortex.surface_scene import specimen
    from syntrace.gui.views.cortex_gl import GlRenderer

    vtkObject.GlobalWarningDisplayOff()  # on Windows, VTK opens a window for its complaints
    scene = specimen()
    palette = np.zeros((2, 2, 3), np.uint8)
    palette[1, :, 0] = 255
    renderer = GlRenderer()
    picture = renderer.render(scene, np.ones((scene.space.count, 2), np.float32), palette)
    renderer.close()
    red = (picture[..., 0] > 100) & (picture[..., 1] < 50)
    return bool(red.mean() > 0.05 and (picture[0, 0] == 255).all())


if __name__ == "__main__":
    sys.exit(0 if _draws_a_red_cortex() else 1)
