"""How much processor and memory there is to use."""

import ctypes
import os
import sys

from syntrace.analysis.errors import InputError

_MEMORY_SHARE = 0.75  # of the computer's, that one job's arrays may plan to take


def available_threads() -> int:
    # A batch system may grant only some of a machine's cores.
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def machine_memory() -> int:
    """In bytes."""
    if sys.platform == "win32":
        kilobytes = ctypes.c_ulonglong()
        known = ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return 1024 * kilobytes.value if known else 8 * 2**30
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


class TooLarge(InputError):
    """For this computer, though perhaps not for a cluster's worker."""


def check_memory(needed: int, job: str, remedy: str) -> None:
    """Refuse a job that would make the computer swap, or be killed."""
    if needed > (free := _MEMORY_SHARE * machine_memory()):
        raise TooLarge(
            f"{job} needs about {needed / 1e9:,.1f} GB of memory, and this computer can spare "
            f"{free / 1e9:,.1f} GB. {remedy}"
        )
