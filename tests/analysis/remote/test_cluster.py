"""Against a real scheduler and worker processes."""

import gc
import importlib
import os
import pickle
import pkgutil
import shutil
import subprocess
import sys
import tracemalloc
from functools import partial
from pathlib import Path

import dask
import numpy as np
import pytest
from cluster_making import (
    ADD_UP,
    GOES,
    LINGER,
    STAYS,
    Cluster,
    claim_version,
    closed_port,
    dying,
    until,
)
from distributed import Client
from influence_making import influence_study
from making import command, refusal, write_items
from pinned_trial_studies import encoding, responses, signals, surprisal

from syntrace.analysis import analyses, effects
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Deferred, Step
from syntrace.analysis.effects.group_settings import ItemSettings
from syntrace.analysis.machine.preferences import Preferences, write_preferences
from syntrace.analysis.machine.scheduler_address import checked_address
from syntrace.analysis.remote import link, workers
from syntrace.analysis.remote.machines import Batch, machines_for, try_cluster
from syntrace.analysis.remote.serialising import Parcel, unpack
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.stimuli.measure import Measure, MeasureError
from syntrace.analysis.study.runner import RunLog, run_study


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(started):
    return started.have_workers(2)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """A study of every kind that travels but power, computed here."""
    folder = StudyFolder(tmp_path_factory.mktemp("local"))
    study = influence_study(folder.path)
    folder.save(
        study.edited(
            wanted=("influence",),
            item_test=ItemSettings(shuffles=40),
        )
    )
    run_study(folder, folder.load(), 1, Progress(), RunLog())
    return folder


@pytest.fixture
def folder(local, tmp_path):
    """The same study, with nothing computed."""
    no_results = shutil.ignore_patterns("results")
    return StudyFolder(shutil.copytree(local.path, tmp_path / "study", ignore=no_results))


@pytest.fixture
def rsa(local, tmp_path):
    items = write_items(tmp_path / "items.tsv")
    return lambda out, *people: [
        *("rsa", *(people or [local.path / "p0", local.path / "p1"]), "--items", items),
        *("--measure", "size", "--radius-mm", 20, "--out", tmp_path / out),
    ]


def stored(folder):
    found = {}
    for key, record in folder.results.records().items():
        with np.load(folder.path / "results" / key / "arrays.npz") as arrays:
            exact = {
                name: (part.dtype, part.shape, part.tobytes()) for name, part in arrays.items()
            }
        found[key] = record.model_dump_json(exclude={"finished"}), exact
    return found


def written(path):
    return {file.relative_to(path): file.read_bytes() for file in path.rglob("*.*")}


def fault(address, **preferences):
    with pytest.raises(InputError) as caught:
        try_cluster(Preferences(scheduler=address, **preferences), Progress())
    return str(caught.value)


def test_a_scheduler_without_workers_says_so(started, folder, capsys):
    for worker in started.processes[1:]:
        worker.kill()
        worker.wait()
    assert "has no workers" in refusal(capsys, "run", folder.path, "--scheduler", started.address)


def test_a_cancelled_run_resumes_and_equals_the_local_one(cluster, local, folder):
    log = RunLog()
    progress = Progress(lambda progress: log.done and progress.cancel())
    with pytest.raises(Cancelled):
        run_study(folder, folder.load(), 1, progress, log, scheduler=cluster.address)
    assert not log.running
    kept, log, progress = stored(folder), RunLog(), Progress()
    run_study(folder, folder.load(), 1, progress, log, scheduler=cluster.address)
    assert kept and log.done and not kept.keys() & set(log.done)
    assert stored(folder) == stored(local)
    names = {record.slot[0] for record in folder.results.records().values()}
    assert names == {"rsa", "group", "influence"}
    assert progress.fraction == pytest.approx(1)


@pytest.mark.parametrize("family", [responses, signals, surprisal, encoding])
def test_analyses_of_trials_and_stories_equal_the_local_ones(cluster, family, tmp_path):
    list(family(tmp_path))
    folder, log = StudyFolder(tmp_path / "study"), RunLog()
    here = stored(folder)
    shutil.rmtree(folder.path / "results")
    folder = StudyFolder(folder.path)
    run_study(folder, folder.load(), 1, Progress(), log, scheduler=cluster.address)
    assert log.done
    assert stored(folder) == here


def test_the_commands_write_the_same_files(cluster, rsa, tmp_path):
    for name, flags in (("here", []), ("there", ["--scheduler", cluster.address])):
        assert command(*rsa(name), *flags) == 0
        maps = sorted((tmp_path / "here").glob("p*/size-lh.stc"))
        assert command("clusters", *maps, "--out", tmp_path / name / "group", *flags) == 0
    assert Path("group/clusters.tsv") in written(tmp_path / "here")
    assert written(tmp_path / "there") == written(tmp_path / "here")


def test_only_declared_steps_go_out_and_each_waits_for_its_needs(cluster):
    where = {}

    def work(name, step, progress):
        machines.run(step, None, [None], progress, lambda _, pid: where.update({name: pid}))

    first = [Batch(GOES, partial(work, name, GOES)) for name in "ab"]
    last = Batch(STAYS, partial(work, "c", STAYS), after=frozenset(first))
    with machines_for(cluster.address, 1, Progress()) as machines:
        machines.work_through([*first, last], Progress())
    assert {where["a"], where["b"]} <= {process.pid for process in cluster.processes}
    assert list(where.items())[-1] == ("c", os.getpid())


def test_workers_run_side_by_side_report_progress_and_stop_when_cancelled(cluster, tmp_path):
    def work(name, progress):
        machines.run(LINGER, None, [tmp_path / name], progress, print)

    progress = Progress(lambda progress: progress.fraction == 1 / 3 and progress.cancel())
    with machines_for(cluster.address, 1, progress) as machines:
        with pytest.raises(Cancelled):
            machines.work_through([Batch(LINGER, partial(work, n)) for n in "abc"], progress)
        until(lambda: len(list(tmp_path.glob("*.stopped"))) == 2)
    assert progress.message == "Lingering on 2 threads (2 on the cluster)"
    assert not (tmp_path / "c.begun").exists()


def test_the_clients_memory_does_not_grow_with_the_participants(cluster):
    def peak(people):
        maps, sums = (
            Deferred({f"p{n}": partial(np.full, 2**17, 1.0 * n) for n in range(people)}),
            [],
        )
        tracemalloc.reset_peak()
        machines.run(ADD_UP, None, [maps], Progress(), sums.insert)
        assert sums == [[2**17 * n for n in range(people)]]
        return tracemalloc.get_traced_memory()[1]

    with machines_for(cluster.address, 1, Progress()) as machines:
        gc.disable()  # as in the window
        tracemalloc.start()
        try:
            few, many = peak(4), peak(40)
        finally:
            tracemalloc.stop()
            gc.enable()
    assert many - few < 3 * 2**20  # of 36 MB more


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs a path that each sees apart")
def test_a_worker_must_see_the_same_files(cluster, local, rsa, monkeypatch, capsys):
    monkeypatch.chdir(local.path)
    arguments = *rsa("out", "/proc/self/cwd/p0"), "--scheduler", cluster.address
    assert "cannot read /proc/self/cwd/p0/s1-lh.stc (No such" in refusal(capsys, *arguments)
    copy = shutil.copytree(local.path / "p0", cluster.folder / "p0")
    assert command(*arguments) == 0
    os.utime(copy / "s7-rh.stc", (0, 0))
    assert "do not see the same /proc/self/cwd/p0/s7-rh.stc" in refusal(capsys, *arguments)


def test_other_versions_are_refused(cluster, monkeypatch):
    with Client(cluster.address, set_as_default=False) as client:
        worker = max(client.nthreads())
        on_worker = partial(client.run, claim_version, workers=[worker])
        for claim, package, version, words in (
            (on_worker, "syntrace", "0.0.1", f"worker at {worker} has Syntrace 0.0.1, but"),
            (on_worker, "syntrace", None, "has no Syntrace, but"),
            (on_worker, "python", "3.9.2.final.0", "has Python 3.9, but"),
            (on_worker, "numpy", "1.2", f"NumPy 1.2, but this computer has NumPy {np.__version__}"),
            (
                partial(client.run_on_scheduler, claim_version),
                "python",
                "3.9.2",
                "The scheduler at",
            ),
        ):
            claim(package, version)
            try:
                assert words in fault(cluster.address)
            finally:
                claim("", "")
    found = try_cluster(Preferences(scheduler=cluster.address), Progress())
    assert found == "Found 2 workers with 4 threads. The connection is not encrypted."
    monkeypatch.setattr(workers, "code_digest", partial(os.getpid))  # differs between processes
    assert "other Syntrace code" in fault(cluster.address)


def test_a_killed_worker_loses_nothing(cluster, local, folder, tmp_path, monkeypatch):
    monkeypatch.setitem(vars(RSA), "run", partial(dying, tmp_path / "died", RSA.run))
    assert command("run", folder.path, "--scheduler", cluster.address) == 0
    assert sum(process.poll() is None for process in cluster.processes[1:]) == 1
    assert stored(folder) == stored(local)

    # A task that kills every worker is not tried for ever.
    monkeypatch.setattr(workers, "ATTEMPTS", 1)
    fatal = Step("fatal", 1, object, partial(dying, tmp_path / "again", None), str, remote=True)
    with (
        machines_for(cluster.address, 1, Progress()) as machines,
        pytest.raises(InputError, match="most likely for lack of memory"),
    ):
        machines.run(fatal, None, [None], Progress(), print)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make certificates")
def test_tls_and_the_loss_of_a_scheduler(tmp_path, monkeypatch):
    def certify(name):
        certificate, key = tmp_path / f"{name}.pem", tmp_path / f"{name}.key"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj"
        files = ["-out", certificate, "-keyout", key]
        subprocess.run([*make.split(), f"/CN={name}", *files], check=True, capture_output=True)
        pem = str(certificate)
        return {"tls_authority": pem, "tls_certificate": pem, "tls_key": str(key)}

    ours, others = certify("lab"), certify("other")
    pem, key = ours["tls_authority"], ours["tls_key"]
    with Cluster(tmp_path, "--tls-ca-file", pem, "--tls-cert", pem, "--tls-key", key) as cluster:
        address = cluster.have_workers(1).address
        assert "needs TLS files" in fault(address)
        assert "No TLS connection" in fault(address, **others)
        assert "not a certificate and its key" in fault(address, **ours | {"tls_key": pem})
        assert "No such file" in fault(address, **ours | {"tls_key": key + "x"})
        configured = {"ca-file": pem, "client.cert": pem, "client.key": key}
        with dask.config.set({f"distributed.comm.tls.{k}": v for k, v in configured.items()}):
            assert "is encrypted" in try_cluster(Preferences(scheduler=address), Progress())
        monkeypatch.setenv("SYNTRACE_PREFERENCES", str(tmp_path / "preferences.json"))
        write_preferences(Preferences(**ours))
        progress = Progress(lambda progress: progress.fraction and cluster.scheduler.kill())
        with (
            machines_for(address, 1, progress) as machines,
            pytest.raises(InputError, match="was lost"),
        ):
            machines.run(LINGER, None, [tmp_path / "a"], progress, print)


def test_an_unreachable_scheduler_fails_the_tasks_that_wanted_it(local, folder, monkeypatch):
    monkeypatch.setattr(link, "CONNECT_SECONDS", 0.3)
    address, log = f"127.0.0.1:{closed_port()}", RunLog()
    with pytest.raises(InputError, match=f"No Dask scheduler answers at tcp://{address}") as caught:
        run_study(folder, folder.load(), 1, Progress(), log, scheduler=address)
    assert log.failed == dict.fromkeys(stored(local), str(caught.value))


def test_connecting_can_be_cancelled():
    updates = []
    progress = Progress(lambda bar: updates.append(1) or (len(updates) > 1 and bar.cancel()))
    with pytest.raises(Cancelled):
        try_cluster(Preferences(scheduler=f"127.0.0.1:{closed_port()}"), progress)


def test_without_dask_the_flag_says_how_to_get_it(rsa, monkeypatch, capsys, tmp_path):
    monkeypatch.setitem(sys.modules, "distributed", None)
    address = f"127.0.0.1:{closed_port()}"
    assert "needs Dask, which is not" in refusal(capsys, *rsa("out"), "--scheduler", address)
    # A command does not follow the window's choice.
    monkeypatch.setenv("SYNTRACE_PREFERENCES", str(tmp_path / "preferences.json"))
    write_preferences(Preferences(use_cluster=True, scheduler=address))
    assert command(*rsa("out")) == 0


@pytest.mark.parametrize(
    "text", ["", "head", "head:99999", "http://head:8787", "a b:1", "tls://:1"]
)
def test_what_is_no_address_is_refused(text):
    with pytest.raises(InputError, match="is not a scheduler's address"):
        checked_address(text)


def test_what_travels_survives_the_journey():
    names = [
        module.name
        for package in (analyses, effects)
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    ]
    declared = [each for name in names for each in vars(importlib.import_module(name)).values()]
    remote = {step.name: step.run for step in declared if isinstance(step, Step) and step.remote}
    assert {"rsa", "group", "influence", "simulated power"} <= remote.keys()
    assert all(map(callable, pickle.loads(pickle.dumps(remote)).values()))

    def sent(thing):
        return unpack(list(Parcel(thing).pieces()))

    error = sent(MeasureError(Measure("size", [], np.empty(0)), "It is constant."))
    assert (type(error), error.measure, str(error)) == (MeasureError, "size", "It is constant.")
    assert sent(fsaverage()) is sent([1, fsaverage()])[1]
