"""How much processor and memory there is to use, within a container's or a batch job's limits."""

import math
import os
import sys

import proclimits
from threadpoolctl import ThreadpoolController

from syntrace.analysis.core.errors import InputError

_MEMORY_SHARE = 0.75  # of the computer's, that one job's arrays may plan to take
_USUAL_MEMORY = 8 * 2**30  # where the system does not say
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def available_threads() -> int:
    cores = _assigned_cores()
    return min(cores, math.ceil(proclimits.get_cpu_limit() or cores))


def _assigned_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def limit_library_threads() -> None:
    """BLAS and torch start a thread for each assigned core, even under a smaller quota of time."""
    if (threads := available_threads()) == _assigned_cores():
        return
    for library in ThreadpoolController().lib_controllers:
        library.set_num_threads(min(threads, library.num_threads))
    for name in _THREAD_VARIABLES:  # for those that load later
        asked = os.environ.get(name) or os.environ.get(_THREAD_VARIABLES[0], "")
        os.environ[name] = str(min(threads, int(asked)) if asked.isdecimal() else threads)


def machine_memory() -> int:
    """In bytes."""
    limits = [proclimits.get_machine_memory_bytes() or _USUAL_MEMORY]
    if budget := proclimits.get_memory_budget():
        limits.append(budget.limit)
    if sys.platform != "win32":
        import resource

        # Batch systems that do without control groups set these.
        own = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_RSS))
        limits += (limit for limit in own if limit > 0)
    return min(limits)


class TooLarge(InputError):
    """For this computer, though perhaps not for a cluster's worker."""


def check_memory(needed: int, job: str, remedy: str) -> None:
    """Refuse a job that would make the computer swap, or be killed."""
    if needed > (free := _MEMORY_SHARE * machine_memory()):
        raise TooLarge(
            f"{job} needs about {needed / 1e9:,.1f} GB of memory, and this computer can spare "
            f"{free / 1e9:,.1f} GB. {remedy}"
        )
