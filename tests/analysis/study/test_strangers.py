"""A study from someone else: a clear refusal at worst, and nothing run or written outside it."""

import io
import json
import os
import tracemalloc
from contextlib import contextmanager, suppress
from random import Random
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from fuzzing import fuzzed, holding, with_odd_bytes, with_odd_value
from hypothesis import given
from hypothesis import strategies as st
from saved_studies import OTHERS, brain_only, contents, run, unpacked

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.rsa.step import Fit
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import digest
from syntrace.analysis.study.folder import FORMAT
from syntrace.analysis.study.result_arrays import checksums
from syntrace.analysis.study.status import study_status

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


@pytest.fixture
def folder(tmp_path):
    return unpacked(tmp_path / "study")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = unpacked(tmp_path_factory.mktemp("shared"))
    study_status(folder, folder.load(), Progress())
    key = next(key for key, record in folder.results.records().items() if record.slot[0] == "rsa")
    return folder, key


@pytest.fixture(scope="module")
def everything(tmp_path_factory, shared):
    """By its name, each study's folder and the tasks that have a result."""
    folders = {name: unpacked(tmp_path_factory.mktemp(name), FORMAT, name) for name in OTHERS}
    found = {}
    for name, folder in {"cortex": shared[0], **folders}.items():
        status = study_status(folder, folder.load(), Progress()).status
        found[name] = folder, [task for task in status if status[task].state == "current"]
    return found


def any_result(everything, seed):
    folder, tasks = (chance := Random(seed)).choice([*everything.values()])
    return folder, (task := chance.choice(tasks)).key, task.step.result


@contextmanager
def little_memory():
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def forged(content, arrays):
    """With the checksum that a forger would give it."""
    record = json.loads(content)
    record.pop("checksum", None)
    with ZipFile(arrays) as archive:
        return json.dumps({**record, "checksum": digest([record, checksums(archive)])}).encode()


def test_no_scheduler_can_be_named_in_a_study():
    schema = json.dumps(Study().model_dump(mode="json")).lower()
    assert "scheduler" not in schema
    with pytest.raises(ValueError, match="Extra inputs"):
        Study(scheduler="somewhere")


@posix
@pytest.mark.parametrize(
    "name",
    ["results", "cache", "report", "models", "counts", ".saving", "report/figures", "cache/a/b"],
)
def test_a_link_out_of_the_study_is_refused(tmp_path, name):
    (outside := tmp_path / "outside").mkdir()
    (outside / f".{'0' * 32}").write_text("It looks like an abandoned draft.")
    os.utime(outside / f".{'0' * 32}", (0, 0))
    StudyFolder(tmp_path / "study").save(Study())
    (link := tmp_path / "study" / name).parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(outside)
    before = contents(outside)
    with pytest.raises(InputError, match=f"{name} is a link"):
        StudyFolder(tmp_path / "study").load()
    assert contents(outside) == before


@posix
@pytest.mark.parametrize("pattern", ["stimuli-*", "results/*/arrays.npz", "recordings/*"])
def test_a_pipe_in_place_of_a_file_is_refused_and_not_waited_for(folder, pattern):
    (file := next(folder.path.glob(pattern))).unlink()
    os.mkfifo(file)
    with pytest.raises(InputError, match=file.name):
        folder.load()


def test_names_and_keys_never_become_paths(folder, tmp_path):
    study = brain_only(folder.load())
    people = [r.changed(participant=f"../../{r.participant}", epoch="..") for r in study.recordings]
    (tmp_path / "precious").mkdir()
    assert len(run(folder, study.edited(recordings=people))) >= 4
    for misuse in (lambda k: folder.results.read(k, Fit), lambda k: folder.results.remove([k])):
        with pytest.raises(InputError, match="not the key"):
            misuse("../../precious")
    assert {path.name for path in tmp_path.iterdir()} == {"study", "precious"}


class Bomb:
    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        return os.mkdir, (str(self.mark),)


@pytest.mark.parametrize("trap", ["code", "pickle"])
def test_a_model_folder_runs_nothing(tmp_path, trap):
    import torch

    from syntrace.analysis.models.transformer.encoder import Encoder
    from syntrace.analysis.models.words.network import WordNetwork

    mark = tmp_path / "ran"
    (tmp_path / "own.py").write_text(f"import os\nos.mkdir({str(mark)!r})")
    classes = dict.fromkeys(["AutoConfig", "AutoModel", "AutoModelForCausalLM"], "own.Own")
    tiny = {"model_type": "bert", "vocab_size": 6, "hidden_size": 12, "num_hidden_layers": 1}
    config = {"model_type": "own", "auto_map": classes} if trap == "code" else tiny
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "BertTokenizer"}')
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\n")
    torch.save({"weight": Bomb(mark)}, tmp_path / "pytorch_model.bin")
    for load in (Encoder, lambda folder: WordNetwork(folder, "Theirs")):
        with pytest.raises(InputError, match="custom code" if trap == "code" else "Weights only"):
            load(tmp_path)
    assert not mark.exists()


@pytest.mark.parametrize("trap", ["pickle", "huge header", "compressed"])
def test_arrays_run_nothing_and_take_no_more_room_than_their_file(shared, tmp_path, trap):
    folder, key = shared
    member, archive = io.BytesIO(), io.BytesIO()
    if trap == "huge header":
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**8,)}
        np.lib.format.write_array_header_1_0(member, header)
    else:
        np.save(member, [Bomb(tmp_path / "ran")] if trap == "pickle" else np.zeros(4 * 10**6))
    with ZipFile(archive, "w", ZIP_DEFLATED * (trap == "compressed")) as written:
        written.writestr("values.npy", member.getvalue())
    place = folder.path / "results" / key
    with (
        holding(place / "result.json", forged((place / "result.json").read_bytes(), archive)),
        holding(place / "arrays.npz", archive.getvalue()),
        little_memory(),
        pytest.raises(InputError, match="was damaged"),
    ):
        StudyFolder(folder.path).results.read(key, Fit)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("text", ["[" * 10**5, '{"format": 1, "x": ' + "9" * 10**5 + "}", "[]", ""])
def test_extreme_json_is_refused(tmp_path, text):
    (tmp_path / "study.json").write_text(text)
    with pytest.raises(InputError, match="cannot be read"):
        StudyFolder(tmp_path).load()


@fuzzed
@given(st.integers(0, 2**32), st.sampled_from([with_odd_value, with_odd_value, with_odd_bytes]))
def test_a_changed_study_file_is_refused_or_can_be_surveyed(everything, seed, change):
    file = (folder := any_result(everything, seed)[0]).path / "study.json"
    with holding(file, change(file.read_bytes(), Random(seed))):
        try:
            with little_memory():
                study = folder.load()
        except InputError as error:
            refusal = str(error)
        else:
            assert study_status(folder, study, Progress()).study is study
            return
    assert str(folder.path) in refusal


@fuzzed
@given(
    st.integers(0, 2**32),
    st.sampled_from(
        [
            ("result.json", with_odd_value),
            ("result.json", with_odd_bytes),
            ("arrays.npz", with_odd_bytes),
        ]
    ),
)
def test_a_changed_result_is_refused_or_reads_as_before(everything, seed, how):
    (folder, key, kind), (name, change) = any_result(everything, seed), how
    file, sound, read = folder.path / "results" / key / name, folder.results.read(key, kind), None
    with holding(file, change(file.read_bytes(), Random(seed))), little_memory():
        store = StudyFolder(folder.path).results
        listed = key in store.records()
        with suppress(InputError):
            read = store.read(key, kind)
    assert listed == (read is not None)
    np.testing.assert_equal(vars(read or sound), vars(sound))


@fuzzed
@given(st.integers(0, 2**32))
def test_a_forged_result_is_refused_or_can_be_surveyed_and_read(everything, seed):
    home, key, kind = any_result(everything, seed)
    place = home.path / "results" / key
    odd = with_odd_value((place / "result.json").read_bytes(), Random(seed))
    with holding(place / "result.json", forged(odd, place / "arrays.npz")):
        folder = StudyFolder(home.path)
        standing = study_status(folder, folder.load(), Progress())
        [status] = (status for task, status in standing.status.items() if task.key == key)
        assert (status.state == "current") == (key not in folder.results.damaged)
        with little_memory(), suppress(InputError):
            assert isinstance(folder.results.read(key, kind), kind)
            assert status.state == "current"


def test_a_result_with_more_in_its_record_is_sound(shared):
    place, key = shared[0].path / "results" / shared[1], shared[1]
    later = json.dumps({**json.loads((place / "result.json").read_bytes()), "machine": "theirs"})
    with holding(place / "result.json", forged(later, place / "arrays.npz")):
        assert key in StudyFolder(shared[0].path).results.records()
