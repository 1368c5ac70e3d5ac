import os
import subprocess
import sys
import tomllib
from importlib.metadata import requires
from pathlib import Path
from zipfile import ZipFile

import assemble
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
_USE = """
from syntrace.analysis.models.transformer.depths import shipped_probes
from syntrace.gui.manual import pages
print(len(shipped_probes()), pages()[0])
"""


def test_the_wheel_holds_every_file_under_one_name_and_works_elsewhere(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    assemble.copy_source(source)
    files = {
        f"syntrace/{f.relative_to(source).as_posix()}" for f in source.glob("*/**/*") if f.is_file()
    }
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True)
    with ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files
        wheel.extractall(site)
    variables = os.environ | {"PYTHONPATH": ""}
    printed = subprocess.check_output([sys.executable, "-c", _USE], cwd=site, env=variables)
    assert printed.decode().strip() == f"2 {site / 'syntrace' / 'docs' / 'tutorial.md'}"


def test_the_installer_never_takes_the_cuda_build_of_torch():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for system, local in (("linux", True), ("win32", False), ("darwin", False)):
        needed = map(Requirement, assemble.requirements(project["dependencies"], system))
        [torch] = [requirement for requirement in needed if requirement.name == "torch"]
        assert str(torch).endswith("+cpu") == local


def test_every_package_that_gets_installed_is_pinned():
    lines = (ROOT / "installer" / "constraints.txt").read_text("utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert all(str(pin.specifier).startswith("==") and "+" not in str(pin) for pin in pins)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    waiting = [*map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"])]
    needed = set()
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        if name in needed:
            continue
        needed.add(name)
        for further in map(Requirement, requires(name) or []):
            extras = ["", *requirement.extras]
            if not further.marker or any(further.marker.evaluate({"extra": e}) for e in extras):
                waiting.append(further)
    # curryreader asks for pip, which every environment has already, in a version of its own.
    assert needed - {canonicalize_name(pin.name) for pin in pins} == {"pip"}
