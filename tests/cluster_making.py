"""A real Dask scheduler and workers on loopback, and steps that show what a worker does."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from syntrace.analysis.core.errors import Cancelled
from syntrace.analysis.core.step import Step, one_by_one

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition):
    end = time.monotonic() + 300  # it only bounds a hang
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


class Cluster:
    def __init__(self, folder, *tls):
        self.folder, self._tls, self.processes = folder, tls, []
        file = folder / "scheduler.json"
        protocol = ("--protocol", "tls" if tls else "tcp")
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", file, *protocol)
        self._await(self.scheduler, "Scheduler at")
        until(lambda: file.exists() and file.read_text().rstrip().endswith("\n}"))
        self.address = json.loads(file.read_text())["address"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def have_workers(self, count):
        alive = sum(process.poll() is None for process in self.processes[1:])
        options = ("--no-nanny", "--nthreads", 2, "--memory-limit", 0, "--local-directory", ".")
        for worker in [self._start("worker", self.address, *options) for _ in range(count - alive)]:
            self._await(worker, "Registered to")
        return self

    def _start(self, role, *options):
        paths = filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).parent)])
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(paths),
            "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
        }
        command = [sys.executable, "-P", "-m", "dask", role, *options, *_LOOPBACK, *self._tls]
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            process = subprocess.Popen(
                list(map(str, command)), cwd=self.folder, env=environment, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def _await(self, process, words):
        log = self.folder / f"{self.processes.index(process)}.log"
        until(lambda: words in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()


def _linger(_, mark, threads, progress):
    progress.update(0.5, f"Lingering on {threads} threads")
    mark.with_suffix(".begun").touch()
    try:
        until(progress.check)
    except Cancelled:
        mark.with_suffix(".stopped").touch()
        raise


def _add_up(_, arrays, threads, progress):
    return [float(array.sum()) for array in arrays.values()]


def _process_id(*_):
    return os.getpid()


def dying(mark, run, settings, requests, threads, progress):
    """The first worker to get here is killed in mid-task."""
    try:
        mark.touch(exist_ok=False)
    except FileExistsError:
        return run(settings, requests, threads, progress)
    os._exit(1)


def claim_version(package, version):
    """On a worker or a scheduler. With no package, it tells the truth again."""
    from distributed import versions

    true = vars(versions).setdefault("true_package_info", versions.get_package_info)
    claimed = {package: version} if package else {}
    versions.get_package_info = lambda packages: true(packages) | claimed


LINGER = Step("linger", 1, object, one_by_one(_linger), str, remote=True)
ADD_UP = Step("add up", 1, list, one_by_one(_add_up), str, remote=True)
GOES = Step("goes", 1, int, one_by_one(_process_id), str, remote=True)
STAYS = Step("stays", 1, int, one_by_one(_process_id), str)
