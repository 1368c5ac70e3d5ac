"""What goes into the installer. build_installer.py runs this with the tools that it needs."""

import compileall
import hashlib
import inspect
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from functools import partial
from pathlib import Path
from py_compile import PycInvalidationMode

from build_installer import parse
from local_channel import LocalChannel

ROOT = Path(__file__).resolve().parents[1]
BUNDLE = ROOT / "installer" / "bundle"
CONSTRAINTS = ROOT / "installer" / "constraints.txt"
SOURCE = ("analysis", "gui", "resources", "docs", "pyproject.toml", "README.md", "LICENSE")

_SITE_PACKAGES = Path(sysconfig.get_path("purelib")).relative_to(sys.prefix)
_XCB = ("cursor.so.0", "icccm.so.4", "image.so.0", "keysyms.so.1", "render-util.so.0", "util.so.1")


def main(arguments: list[str]) -> None:
    from conda.base.context import context  # type: ignore[import-not-found]

    options = parse(arguments)
    out = options.out.resolve()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    version = options.version or project["version"]
    needed = requirements(project["dependencies"], sys.platform)
    method = [inspect.getsource(_libraries), inspect.getsource(_pip_install), _XCB]
    recipe = repr([needed, sys.version, CONSTRAINTS.read_text("utf-8"), method])
    fingerprint = str(int(hashlib.sha256(recipe.encode()).hexdigest()[:7], 16))
    channel = LocalChannel(out / "work" / "channel", context.subdir)
    specs = [
        f"python=={platform.python_version()}",
        channel.add("syntrace-libraries", fingerprint, partial(_libraries, needed), reuse=True),
        channel.add("syntrace", version, partial(_application, version)),
    ]
    if options.models:
        specs.append(channel.add("syntrace-models", version, partial(_models, options.models)))
    channel.publish()
    _construct(out, version, channel, specs)


def requirements(dependencies: list[str], system: str) -> list[str]:
    """Only on Linux is the plain build of torch one with several GB of CUDA libraries."""
    cpu = "+cpu" if system == "linux" else ""
    return [line + cpu if line.startswith("torch==") else line for line in dependencies]


def copy_source(target: Path) -> None:
    """A build leaves folders behind, and stale ones would end up in the next wheel."""
    target.mkdir(exist_ok=True)
    for name in SOURCE:
        if (ROOT / name).is_dir():
            litter = shutil.ignore_patterns("__pycache__", ".*")
            shutil.copytree(ROOT / name, target / name, ignore=litter)
        else:
            shutil.copy(ROOT / name, target)


def _libraries(needed: list[str], prefix: Path) -> None:
    packages = prefix / _SITE_PACKAGES
    _pip_install(packages, "--only-binary=:all:", "--constraint", str(CONSTRAINTS), *needed)
    shutil.rmtree(packages / "torch" / "include")  # C++ headers, with paths too long for Windows
    if sys.platform == "linux":
        qt = packages / "PySide6" / "Qt" / "lib"  # Qt looks here and in the system, nowhere else
        for name in (f"libxcb-{ending}" for ending in _XCB):
            (qt / name).symlink_to(os.path.relpath(prefix / "lib" / name, qt))


def _application(version: str, prefix: Path) -> None:
    from PIL import Image

    with tempfile.TemporaryDirectory() as source:
        copy_source(Path(source))
        project = Path(source, "pyproject.toml")
        text = re.sub(r'(?m)^version = ".*"', f'version = "{version}"', project.read_text("utf-8"))
        project.write_text(text, "utf-8")
        _pip_install(prefix / _SITE_PACKAGES, "--no-deps", source)
    next(prefix.rglob("direct_url.json")).unlink()  # it names the builder's folder
    files = {"menu.json": "Menu/syntrace.json", "start.py": "share/syntrace/start.py"}
    if sys.platform == "win32":
        files |= {"syntrace.bat": "Scripts/syntrace.bat"}
    else:
        files |= {"syntrace.sh": "bin/syntrace", "uninstall.sh": "uninstall.sh"}
    for name, place in files.items():
        (prefix / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUNDLE / name, prefix / place)
    suffix = {"win32": "ico", "darwin": "icns"}.get(sys.platform, "png")
    with Image.open(BUNDLE / "icon.png") as icon:
        icon.save(prefix / "Menu" / f"syntrace.{suffix}")


def _models(folder: Path, prefix: Path) -> None:
    target = prefix / "share" / "syntrace" / "models"
    shutil.copytree(folder, target, ignore=shutil.ignore_patterns(".*"))


def _pip_install(packages: Path, *arguments: str) -> None:
    pip = [sys.executable, "-m", "pip", "install", "--no-compile", "--no-warn-conflicts"]
    if subprocess.call([*pip, "--target", str(packages), *arguments]):
        sys.exit("pip failed; its reason is above. docs/install.md says what the build needs.")
    shutil.rmtree(packages / "bin")  # these scripts name the builder's Python
    # An installation may be read-only, and unpacking changes the dates that bytecode goes by.
    compileall.compile_dir(
        packages,
        rx=re.compile(r"site-packages.*[/\\]tests[/\\]"),
        quiet=2,
        stripdir=str(packages),
        invalidation_mode=PycInvalidationMode.UNCHECKED_HASH,
    )


def _construct(out: Path, version: str, channel: LocalChannel, specs: list[str]) -> None:
    variables = {
        "SYNTRACE_VERSION": version,
        "SYNTRACE_CHANNEL": channel.folder.as_uri(),
        "SYNTRACE_SPECS": " ".join(specs),
        "CONDA_QUIET": "true",
        "CONDA_ADD_PIP_AS_PYTHON_DEPENDENCY": "false",  # its setuptools would clash with ours
    }
    with tempfile.TemporaryDirectory(dir=out / "work") as scratch:
        definition = shutil.copytree(BUNDLE, Path(scratch, "definition"))
        shutil.copy(ROOT / "LICENSE", definition / "LICENSE.txt")
        command = [sys.executable, "-m", "constructor", str(definition), "--output-dir", str(out)]
        command += ["--cache-dir", str(Path(scratch, "cache"))]
        subprocess.run(command, env=os.environ | variables, check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
