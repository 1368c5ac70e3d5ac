"""How much of the processor there is to use."""

import os


def available_threads() -> int:
    # A batch system may grant only some of a machine's cores.
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
