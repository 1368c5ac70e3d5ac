"""The searchlight as a job: threads, Cancel, memory and refusals."""

import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_info, threadpool_limits

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import single_threaded_blas, spread
from syntrace.analysis.stats import searchlight as module


def inputs(items=13, vertices=150, samples=16):
    rng = np.random.default_rng(0)
    return {
        "data": rng.standard_normal((items, vertices, samples), np.float32),
        "patches": sum(sparse.eye_array(vertices, k=k, format="csr") for k in range(-2, 3)),
        "radius_samples": 2,
        "models": rng.normal(size=(2, items * (items - 1) // 2)),
        "noise": "covariance",
        "threads": 1,
        "progress": Progress(),
    }


def run(**changes):
    return module.searchlight(**{**inputs(), **changes})


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize("noise", ["none", "variance", "covariance"])
def test_threads_and_the_division_of_work_change_nothing(noise, monkeypatch):
    expected = run(noise=noise)
    assert np.array_equal(run(noise=noise, threads=3), expected)
    monkeypatch.setattr(module, "_SPAN_WORK", 1)
    monkeypatch.setattr(module, "_TASK_BYTES", 1)
    assert np.array_equal(run(noise=noise), expected)


def test_any_layout_of_the_data_is_read_and_left_unchanged():
    data = np.asfortranarray(inputs()["data"], np.float64)
    data.flags.writeable = False
    assert np.array_equal(run(data=data, noise="variance"), run(noise="variance"))


def test_a_vertex_that_is_the_same_in_all_items_has_no_variance_to_divide_by():
    data, patches = inputs()["data"].astype(float), inputs()["patches"]
    data[:, 0] = data[0, 0] / 3
    without = run(data=data[:, 1:], patches=patches[:, 1:], noise="variance")
    assert np.array_equal(run(data=data, noise="variance"), without)


def test_memory_stays_well_below_the_size_of_the_data():
    large = inputs(items=16, vertices=2000, samples=100)
    run()  # compiling takes memory too
    tracemalloc.start()
    try:
        fits = run(**{**large, "noise": "none"})
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak - fits.nbytes < large["data"].nbytes / 4


def test_progress_reaches_the_end():
    progress = Progress()
    run(threads=2, progress=progress)
    assert progress.fraction == 1


def test_cancel_stops_it_and_leaves_no_threads():
    before = threading.active_count()
    progress = Progress(lambda bar: bar.cancel() if bar.fraction > 0 else None)
    with pytest.raises(Cancelled):
        run(threads=3, progress=progress)
    assert progress.fraction < 0.5
    assert threading.active_count() == before


def test_cancel_is_heard_within_one_large_patch(monkeypatch):
    progress, calls = Progress(), []
    monkeypatch.setattr(module, "_SPAN_WORK", 1)
    monkeypatch.setattr(module, "slide", lambda *_: calls.append(progress.cancel()))
    with pytest.raises(Cancelled):
        run(progress=progress)
    assert len(calls) == 1


def test_a_failure_on_another_thread_reaches_the_caller():
    caller, both_started = threading.current_thread(), threading.Barrier(2)

    def work(task):
        both_started.wait(timeout=30)
        if threading.current_thread() is not caller:
            raise MemoryError

    with pytest.raises(MemoryError):
        spread(work, [1, 2], 2, Progress())


def test_blas_is_freed_only_when_the_last_of_two_overlapping_jobs_ends():
    with threadpool_limits(2, user_api="blas"):
        before = blas_threads()
        first, second = single_threaded_blas(), single_threaded_blas()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        meanwhile = blas_threads()
        second.__exit__(None, None, None)
        assert meanwhile <= {1}
        assert blas_threads() == before


def test_the_limit_holds_for_scipy_when_the_work_is_first_to_import_it(monkeypatch):
    script = """
from threadpoolctl import threadpool_info
from syntrace.analysis.core.threads import single_threaded_blas
with single_threaded_blas():
    import scipy.linalg
    print({each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"})
"""
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "{1}"


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"radius_samples": 8}, InputError, "17 samples does not fit an epoch of 16"),
        (inputs(items=2), InputError, "at least 3 items"),
        ({"noise": "full"}, ValueError, "full"),
        ({"patches": sparse.csr_array((3, 151))}, ValueError, "151 vertices"),
        ({"models": np.ones((1, 77))}, ValueError, "78 pairs"),
        ({"controls": np.full((1, 78), np.nan)}, ValueError, "NaN"),
    ],
)
def test_refusals(changes, error, message):
    with pytest.raises(error, match=message):
        run(**changes)
