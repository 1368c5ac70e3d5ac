"""Work on a table, and short questions to the user, neither of which blocks the window."""

from collections.abc import Callable
from typing import TypeVar

from syntrace.analysis.core.errors import InputError
from syntrace.gui.jobs import Jobs

T = TypeVar("T")

_CELLS_AT_ONCE = 20_000


def compute(
    jobs: Jobs,
    lane: str,
    cells: int,
    work: Callable[[], T],
    on_done: Callable[[T], object],
    on_failed: Callable[[str], object] | None = None,
) -> None:
    """At once for a small table, so that nothing flickers; in the background for a large one."""
    if cells > _CELLS_AT_ONCE:
        jobs.start("Checking the table", lambda _: work(), on_done, on_failed, lane=lane)
        return
    jobs.drop(lane)
    try:
        result = work()
    except InputError as error:
        (on_failed or jobs.failed.emit)(str(error))
    else:
        on_done(result)
