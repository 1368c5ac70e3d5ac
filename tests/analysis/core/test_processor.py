"""Limits as a batch system writes them: on the job, some levels above the process."""

import os
import subprocess
import sys

import proclimits
import pytest
from proclimits import _cgroup

from syntrace.analysis.core import processor

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
GB = 2**30


@pytest.fixture(params=[1, 2])
def job(request, tmp_path, monkeypatch):
    """Of 2.5 cores and 2 GB, on a machine of 64 cores."""
    if request.param == 2:
        group, mount = "0::", "cgroup2 cgroup2 rw"
        usual = {"memory.current": 1, "memory.stat": "inactive_file 0", "cpu.stat": "usage_usec 1"}
        free = {"memory.max": "max", "cpu.max": "max 100000"}
        limits = {"memory.max": 2 * GB, "cpu.max": "250000 100000"}
    else:
        group, mount = "4:memory,cpu:", "cgroup cgroup rw,memory,cpu"
        usual = {"memory.usage_in_bytes": 1, "memory.stat": "total_inactive_file 0"}
        usual["cpu.cfs_period_us"] = 100000
        free = {"memory.limit_in_bytes": 2**63 - 4096, "cpu.cfs_quota_us": -1}
        limits = {"memory.limit_in_bytes": 2 * GB, "cpu.cfs_quota_us": 250000}
    for level in ("", "slurm", "slurm/job_7", "slurm/job_7/step_0"):
        (folder := tmp_path / "groups" / level).mkdir()
        for name, value in (usual | (limits if level.endswith("7") else free)).items():
            (folder / name).write_text(f"{value}\n")
    for name, text in {
        "_PROC_SELF_CGROUP": f"{group}/slurm/job_7/step_0",
        "_PROC_SELF_MOUNTINFO": f"30 20 0:26 / {tmp_path}/groups rw - {mount}",
        "_SYS_CPU_ONLINE": "0-63",
    }.items():
        (tmp_path / name).write_text(f"{text}\n")
        monkeypatch.setattr(_cgroup, name, tmp_path / name)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    proclimits.clear_cache()
    yield
    proclimits.clear_cache()


def test_a_jobs_limits_are_seen(job, monkeypatch):
    assert (processor.available_threads(), processor.machine_memory()) == (3, 2 * GB)
    with pytest.raises(processor.TooLarge, match=r"can spare 1\.6 GB"):
        processor.check_memory(2 * GB, "The test", "")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 5})
    assert processor.available_threads() == 2


def printed(program):
    env = {name: value for name, value in os.environ.items() if "_NUM_THREADS" not in name}
    return subprocess.check_output([sys.executable, "-P", "-c", program], env=env, text=True)


def test_a_limit_on_the_process_is_seen():
    program = (
        f"import resource; resource.setrlimit(resource.RLIMIT_RSS, ({GB}, {GB}))\n"
        "from syntrace.analysis.core.processor import machine_memory; print(machine_memory())"
    )
    assert int(printed(program)) == GB


@pytest.mark.skipif(processor.available_threads() < 2, reason="needs a core to give up")
def test_blas_and_torch_follow_a_quota_whenever_they_load():
    program = """
import contextlib, io, numpy, proclimits, threadpoolctl
from syntrace.analysis.cli import main
proclimits.get_cpu_limit = lambda: 1.0
with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
    main(["--version"])
import scipy.linalg, torch
print(torch.get_num_threads(), *(pool["num_threads"] for pool in threadpoolctl.threadpool_info()))
"""
    assert len(threads := printed(program).split()) >= 3
    assert set(threads) == {"1"}
