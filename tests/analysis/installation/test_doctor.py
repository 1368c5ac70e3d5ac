import os
import shutil
import socket
import sys
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from syntrace.analysis import cli
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.installation import doctor
from syntrace.analysis.installation.doctor import Finding, examine
from syntrace.analysis.machine.preferences import Preferences, preferences_file, write_preferences


def stand_in_torch(monkeypatch, cuda, found):
    gpu = SimpleNamespace(is_available=lambda: found, get_device_name=lambda: "A100")
    torch = SimpleNamespace(__version__="2", version=SimpleNamespace(cuda=cuda), cuda=gpu)
    monkeypatch.setitem(sys.modules, "torch", torch)


def free_space(monkeypatch, size):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=size))


@pytest.fixture(autouse=True)
def good_computer(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_PREFERENCES", str(tmp_path / "preferences.json"))
    monkeypatch.delenv("SYNTRACE_MODELS", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "no" / "cache"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("it used the network"))
    monkeypatch.setattr(doctor, "machine_memory", lambda: 16 * 10**9)
    monkeypatch.setattr(doctor, "available_threads", lambda: 8)
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    free_space(monkeypatch, 10**11)
    stand_in_torch(monkeypatch, "13.0", True)


def about(topic):
    return [finding for name, finding in examine({}, Progress()) if name == topic]


@pytest.mark.parametrize(
    ("topic", "spoil", "status", "text"),
    [
        ("Memory", lambda p: p.setattr(doctor, "machine_memory", lambda: 4e9), "Note", "4.0 GB"),
        ("Disk", lambda p: free_space(p, 3e9), "Note", "3.0 GB"),
        ("Disk", lambda p: free_space(p, 2e8), "Problem", "0.2 GB"),
        ("Disk", lambda p: p.setattr(os, "access", lambda *_: False), "Problem", "written"),
        ("Threads", lambda p: p.setattr(os, "cpu_count", lambda: 64), "Note", "8 of"),
        ("GPU", lambda p: stand_in_torch(p, None, False), "Note", "without CUDA"),
        ("GPU", lambda p: stand_in_torch(p, "13.0", False), "Note", "No NVIDIA GPU"),
        ("GPU", lambda p: write_preferences(Preferences(use_gpu=False)), "Note", "not used"),
        ("GPU", lambda p: p.setitem(sys.modules, "torch", None), "Problem", "torch"),
    ],
)
def test_each_shortfall_is_named_with_a_remedy(topic, spoil, status, text, monkeypatch):
    assert {finding.status for finding in about(topic)} == {"OK"}
    spoil(monkeypatch)
    finding = about(topic)[0]
    assert finding.status == status
    assert text in finding.text
    assert finding.remedy


def test_models_are_looked_for_where_the_analyses_look(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_MODELS", str(tmp_path / "lab"))
    folder, bert, *_ = about("Models")
    assert (folder.status, bert.status) == ("Problem", "Note")
    assert "fetch-models google-bert/bert-large-cased" in bert.remedy
    (model := tmp_path / "lab" / "google-bert" / "bert-large-cased").mkdir(parents=True)
    for name in ("config.json", "vocab.txt", "model.safetensors"):
        (model / name).touch()
    folder, bert, *_ = about("Models")
    assert (folder.status, bert.status) == ("OK", "OK")
    assert str(model) in bert.text


def test_the_command_goes_on_after_a_check_that_fails(monkeypatch, capsys):
    preferences_file().write_text("{")
    display = {"OpenGL": lambda: iter([Finding("Note", "Too old.", "Update it.")])}
    monkeypatch.setattr(cli, "DISPLAY_CHECKS", display)
    assert cli.main(["doctor"]) == 0
    printed = capsys.readouterr().out
    assert "Note    OpenGL: Too old.\n        Remedy: Update it.\n" in printed
    assert f"Problem Models: {preferences_file()} cannot be read" in printed
    assert "OK      Memory: 16.0 GB" in printed
    assert printed.endswith("Found 2 problems.\n")
