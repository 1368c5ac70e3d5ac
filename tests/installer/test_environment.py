import shutil
from pathlib import Path

import environment
import pytest
from environment import Environment, SetupError

ROOT = Path(__file__).parents[2]


class Checkout:
    """A real, empty .venv, with a stand-in for pip."""

    def __init__(self, root, monkeypatch):
        self.root, self.commands, self.pip_fails = root, [], False
        (root / "installer").mkdir(parents=True)
        for name in ("pyproject.toml", "installer/constraints.txt"):
            shutil.copy(ROOT / name, root / name)
        self._really_run = environment._run
        monkeypatch.setattr(environment, "_run", self._run)

    def _run(self, command):
        self.commands.append(command)
        if command[2] == "venv":
            self._really_run(command)
        elif self.pip_fails:
            raise SetupError
        elif "--editable" in command:
            Environment(self.root).command.touch()

    def ensure(self, dev=False):
        self.commands.clear()
        Environment(self.root).ensure(dev)
        return {word for command in self.commands for word in command}

    def edit(self, name, old, new):
        text = (self.root / name).read_text("utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new), "utf-8")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    return Checkout(tmp_path / "my études [1]", monkeypatch)


def test_the_first_run_installs_and_the_second_does_nothing(checkout):
    words = checkout.ensure()
    assert {"venv", "--constraint", "PySide6-Essentials", "--editable", str(checkout.root)} <= words
    assert "pytest" not in words
    assert not checkout.ensure()


def test_testing_adds_the_dev_extra_and_running_keeps_it(checkout):
    checkout.ensure()
    words = checkout.ensure(dev=True)
    assert "pytest" in words
    assert "venv" not in words
    assert not checkout.ensure()
    assert not checkout.ensure(dev=True)


def test_only_a_change_to_the_recipe_installs_again(checkout):
    checkout.ensure()
    checkout.edit("pyproject.toml", "line-length = 100", "line-length = 99")
    assert not checkout.ensure()
    checkout.edit("pyproject.toml", '"conllu",', '"conllu", "six",')
    assert "six" in checkout.ensure()
    checkout.edit("installer/constraints.txt", "numpy==", "numpy==1")
    assert "pip" in checkout.ensure()


def test_a_moved_checkout_is_installed_again(checkout):
    checkout.ensure()
    checkout.root = checkout.root.rename(checkout.root.with_name("elsewhere"))
    assert str(checkout.root) in checkout.ensure()


def test_an_interrupted_install_is_repaired_and_finished(checkout):
    checkout.pip_fails = True
    with pytest.raises(SetupError):
        checkout.ensure()
    packages = next((checkout.root / ".venv").rglob("site-packages"))
    whole, half = packages / "whole-1.dist-info", packages / "half-1.dist-info"
    whole.mkdir()
    half.mkdir()
    (whole / "INSTALLER").touch()
    checkout.pip_fails = False
    assert "--editable" in checkout.ensure()
    assert whole.exists()
    assert not half.exists()


def test_an_environment_whose_python_is_gone_is_made_again(checkout):
    checkout.ensure()
    Environment(checkout.root).python.unlink()
    assert {"venv", "--editable"} <= checkout.ensure()
