import pytest
from table_making import serving

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.example.public_data import N400_AVERAGES, N400_WORDS
from syntrace.analysis.example.real import REAL_EXAMPLES
from syntrace.analysis.io.downloads import has_digest


def test_nothing_is_left_by_a_failure_and_nothing_is_fetched_twice(tmp_path, monkeypatch):
    files = {"n400_p1-ave.fif": b"one", "n400_p2-ave.fif": b"two"}
    (_, scalp, cortex), cache = REAL_EXAMPLES, tmp_path / "cache"
    folder = StudyFolder(tmp_path / "study")
    with serving(monkeypatch, cache, N400_AVERAGES, files) as asked:
        with pytest.raises(Cancelled):
            scalp.open(folder, Progress(lambda progress: asked and progress.cancel()))
        files["n400_p2-ave.fif"] = b"<html>Please sign in</html>"
        with pytest.raises(InputError, match=r"p2-ave\.fif is not the expected file"):
            scalp.open(folder, Progress())
    with pytest.raises(InputError, match=r"could not be downloaded .* Check the network"):
        scalp.open(folder, Progress())  # the server is gone
    assert [path.name for path in cache.glob("*/*")] == ["n400_p1-ave.fif"]
    assert not folder.path.exists()

    files["n400_p2-ave.fif"] = b"two"
    with serving(monkeypatch, cache, N400_AVERAGES, files) as asked:
        study = scalp.open(folder, Progress())
        cortex.open(StudyFolder(tmp_path / "other"), Progress())
    assert asked == ["n400_p2-ave.fif"]
    assert [(r.participant, r.path.read_bytes()) for r in study.recordings] == [
        ("p1", b"one"),
        ("p2", b"two"),
    ]
    assert "CC BY-NC 4.0" in folder.load().description


@pytest.mark.parametrize(("data", "count"), [(N400_WORDS, 1), (N400_AVERAGES, 26)])
def test_the_pins_are_those_of_the_authors_files(shared_data, data, count):
    assert len(data.files) == count
    assert all(has_digest(shared_data / data.name / f.name, f.sha256) for f in data.files)
