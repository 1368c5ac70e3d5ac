import ast
import os
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import checks
import launch
import pytest
import system_packages

ROOT = Path(__file__).parents[2]
BOOTSTRAP = ROOT / "installer" / "bootstrap.py"


def test_an_old_python_gets_a_plain_message(monkeypatch):
    ast.parse(BOOTSTRAP.read_text("utf-8"), feature_version=(3, 4))
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"Python 3\.11 or later"):
        patch.setattr(sys, "version_info", (3, 9, 18))
        runpy.run_path(str(BOOTSTRAP), run_name="__main__")


@pytest.mark.parametrize(("arguments", "status"), [(["--help"], 0), ([], 2), (["rnu"], 2)])
def test_usage_needs_only_the_standard_library(arguments, status):
    done = subprocess.run([sys.executable, "-S", BOOTSTRAP, *arguments], capture_output=True)
    assert done.returncode == status
    assert b"run [STUDY]" in done.stdout + done.stderr


def test_main_hands_over_to_bootstrap_only_where_syntrace_is_missing():
    def help_text(*flags):
        command = [sys.executable, *flags, ROOT / "main.py", "--help"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "bootstrap.py run" in help_text("-S")
    assert "syntrace COMMAND" in help_text()


@pytest.mark.parametrize(
    ("platform", "variables", "expected"),
    [
        ("linux", {}, False),
        ("linux", {"DISPLAY": ""}, False),
        ("linux", {"DISPLAY": ":0", "SSH_CONNECTION": "forwarded"}, True),
        ("linux", {"WAYLAND_DISPLAY": "wayland-0"}, True),
        ("win32", {}, True),
        ("darwin", {}, True),
        ("darwin", {"SSH_CONNECTION": "remote"}, False),
    ],
)
def test_whether_there_is_a_display(platform, variables, expected):
    assert launch.has_display(platform, variables) == expected


def test_what_run_starts():
    study = Path("my study")
    assert launch.syntrace_arguments(None, display=True) == []
    assert launch.syntrace_arguments(study, display=True) == ["my study"]
    assert launch.syntrace_arguments(study, display=False) == ["run", "my study"]
    assert launch.syntrace_arguments(None, display=False) == [
        "example",
        str(ROOT / "example-study"),
    ]


def test_renamed_packages_count_as_installed_and_removed_or_foreign_ones_do_not():
    listing = (
        "installed\tamd64\tlibglib2.0-0t64,libglib2.0-0 (= 2.80), other\n"
        "installed\tall\tfonts-dejavu-core,\n"
        "config-files\tamd64\txvfb,xserver\n"
        "installed\ti386\tlibgl1,\n"
    )
    present = system_packages.installed(listing, "amd64")
    assert present == {"libglib2.0-0t64", "libglib2.0-0", "other", "fonts-dejavu-core"}


@pytest.mark.parametrize(
    ("as_root", "terminal", "answer", "starts_with"),
    [
        (True, False, None, "env"),
        (False, True, "y", "sudo"),
        (False, True, "n", None),
        (False, False, "y", None),
    ],
)
def test_system_packages_need_consent_unless_root(
    as_root, terminal, answer, starts_with, monkeypatch, capsys
):
    commands = []
    monkeypatch.setattr(subprocess, "call", lambda command: commands.append(command) or 0)
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: terminal))
    monkeypatch.setattr("builtins.input", lambda question: answer)
    system_packages.install(["xvfb"], as_root)
    if starts_with:
        assert (commands[-1][0], commands[-1][-1]) == (starts_with, "xvfb")
    else:
        assert not commands
        assert "sudo apt-get install xvfb" in capsys.readouterr().out


@pytest.mark.parametrize("failing", [None, "check", "format", "mypy", "-c", "pytest"])
def test_every_check_runs_and_any_can_fail_the_command(failing, monkeypatch, capsys):
    commands = []

    def call(command, **options):
        commands.append(command)
        return int(failing in command)

    monkeypatch.setattr(subprocess, "call", call)
    monkeypatch.setattr(sys, "platform", "win32")  # so that no Xvfb starts
    status = checks.run_checks(SimpleNamespace(root=ROOT, python="python"), ["-k", "a b"])
    assert status == (failing is not None)
    assert len(commands) == 5
    assert [command[-2:] for command in commands if "pytest" in command] == [["-k", "a b"]]
    assert ("FAILED" in capsys.readouterr().out) == (failing not in (None, "pytest"))


def test_mypy_sees_through_imports_in_the_staged_source(tmp_path):
    root, stage = tmp_path / "checkout", tmp_path / "stage"
    for name, text in {
        "analysis/count.py": "def count() -> int:\n    return 1\n",
        "gui/show.py": "from syntrace.analysis.count import count\ntext: str = count()\n",
        "resources/files.py": "",
        "tests/test_count.py": "def untyped(x): ...\n",
    }.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(text)
        (root / name).with_name("__init__.py").touch()
    command = [sys.executable, "-m", "mypy", "--config-file", ROOT / "pyproject.toml"]
    command += ["--cache-dir", os.devnull, *checks.stage_source(root, stage)]
    report = subprocess.run(command, cwd=stage, capture_output=True, text=True).stdout
    assert "show.py:2: error: Incompatible types" in report
    assert "Found 1 error" in report
