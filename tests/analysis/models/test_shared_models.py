import sys

import pytest
from huggingface_hub import constants

from syntrace.analysis.cli import main
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.preferences import Preferences, preferences_file, write_preferences
from syntrace.analysis.models.lstm import published
from syntrace.analysis.models.transformer import hub
from syntrace.analysis.models.transformer.hub import cached_folder, fetch_model

FILES = ("config.json", "vocab.txt", "model.safetensors")


@pytest.fixture(autouse=True)
def bare_computer(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_PREFERENCES", str(tmp_path / "preferences.json"))
    monkeypatch.delenv("SYNTRACE_MODELS", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(published, "cache_folder", lambda: tmp_path / "lstm cache")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "prefix"))
    for module, name in ((hub, "_download"), (published, "download")):
        monkeypatch.setattr(module, name, lambda *_: pytest.fail("it tried to download"))


def fill(folder, files=FILES):
    folder.mkdir(parents=True)
    for name in files:
        (folder / name).write_text(name)
    return folder


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def test_the_first_folder_with_the_whole_model_wins(tmp_path, monkeypatch):
    write_preferences(Preferences(models_folder=str(tmp_path / "mine é")))
    monkeypatch.setenv("SYNTRACE_MODELS", str(tmp_path / "lab"))
    places = ("mine é", "lab", "prefix/share/syntrace/models")
    models = [fill(tmp_path / place / "lab" / "model") for place in places]
    for model, file in zip(models, FILES, strict=True):
        assert cached_folder("lab/model") == model
        (model / file).unlink()
    assert cached_folder("lab/model") is None


def test_a_name_cannot_lead_out_of_the_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_MODELS", str(fill(tmp_path / "lab", ())))
    outside = fill(tmp_path / "outside")
    assert cached_folder("../outside") is None
    assert cached_folder(str(outside)) is None


def test_what_fetch_models_copies_is_found_and_left_as_it_is(tmp_path, monkeypatch, capsys):
    cached = tmp_path / "cache" / "models--lab--model"
    fill(cached / "snapshots" / ("a" * 40))
    (fill(cached / "refs", ()) / "main").write_text("a" * 40)
    fill(tmp_path / "lstm cache", [published.MODEL_URL.rpartition("/")[2], "vocab.txt"])
    lab = tmp_path / "our models"
    assert main(["fetch-models", "lab/model", "published-lstm", "--out", str(lab)]) == 0
    assert "NonCommercial" in capsys.readouterr().err
    monkeypatch.setenv("SYNTRACE_MODELS", str(lab))
    before = contents(lab)
    model, lstm = fetch_model("lab/model", Progress()), published.fetch_published(Progress())
    assert (model, lstm.model.parent) == (lab / "lab" / "model", lab / "published-lstm")
    assert all(file.read_text() == file.name for file in [*lstm, *(model / f for f in FILES)])
    assert contents(lab) == before


def test_damaged_preferences_are_not_blamed_on_the_network():
    preferences_file().write_text("{")
    with pytest.raises(InputError, match=r"preferences\.json cannot be read"):
        fetch_model("lab/model", Progress())
