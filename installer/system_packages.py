"""The libraries that Qt and VTK expect of Debian or Ubuntu. Other systems are left as they are."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

# What Qt's libraries and its xcb plugin link to, beyond the base system.
_QT = (
    "libbrotli1 libdbus-1-3 libfontconfig1 libfreetype6 libglib2.0-0 libgssapi-krb5-2 libx11-6 "
    "libx11-xcb1 libxcb-cursor0 libxcb-glx0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 "
    "libxcb-randr0 libxcb-render-util0 libxcb-render0 libxcb-shape0 libxcb-shm0 libxcb-sync1 "
    "libxcb-util1 libxcb-xfixes0 libxcb-xkb1 libxcb1 libxkbcommon-x11-0 libxkbcommon0"
)
# What VTK opens at run time, with Mesa's drivers for machines that have no others.
_OPENGL = "libegl-mesa0 libegl1 libgl1 libgl1-mesa-dri libglx-mesa0 libxcursor1"
_PACKAGES = (*_QT.split(), *_OPENGL.split(), "fonts-dejavu-core", "xvfb")
_LISTING = "${db:Status-Status}\t${Architecture}\t${Package},${Provides}\n"


def ensure() -> None:
    """Offer to install what is missing. Set-up goes on without it: commands need no window."""
    if sys.platform != "linux" or not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    present = installed(
        _output("dpkg-query", "--show", f"--showformat={_LISTING}"),
        _output("dpkg", "--print-architecture").strip(),
    )
    if missing := [package for package in needed() if package not in present]:
        install(missing, as_root=os.geteuid() == 0)


def needed() -> list[str]:
    # Debian ships the part of Python that puts pip in a new environment separately.
    venv = [] if find_spec("ensurepip") else [f"python3.{sys.version_info.minor}-venv"]
    return [*_PACKAGES, *venv]


def installed(listing: str, architecture: str) -> set[str]:
    """Includes the names that packages provide: newer releases have renamed some libraries."""
    names: set[str] = set()
    for line in listing.splitlines():
        status, built_for, provided = line.split("\t")
        if status == "installed" and built_for in (architecture, "all"):
            names.update(name.split()[0] for name in provided.split(",") if name.strip())
    return names


def install(packages: list[str], as_root: bool) -> None:
    print(f"Syntrace needs these system packages: {' '.join(packages)}", flush=True)
    if as_root or (shutil.which("sudo") and _agrees("Install them now, with sudo?")):
        apt = [*([] if as_root else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        subprocess.call([*apt, "update"])  # one unreachable source need not stop the install
        if subprocess.call([*apt, "install", "--yes", "--no-install-recommends", *packages]) == 0:
            return
    print(
        "They were not installed, so the window may not open. An administrator can add them with:"
        f"\n  sudo apt-get install {' '.join(packages)}",
        flush=True,
    )


def _agrees(question: str) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    try:
        return input(f"{question} [Y/n] ").strip().lower() in ("", "y", "yes")
    except EOFError:
        return False


def _output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout
