"""What a run would say of the model in a form, found on a worker before anything runs."""

from collections.abc import Callable
from typing import Any, TypeVar

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study.plan import Plan
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session

M = TypeVar("M")


def fault_and_warnings(
    session: Session,
    checking: Request[Any],
    forewarnings: Callable[[Plan[Any], M], list[str]],
    model: M,
) -> tuple[str, list[str]]:
    """There are none until the check has ended."""
    standing, folder = session.standing, session.folder
    if not standing:
        return "", []

    def check(_: Progress) -> tuple[str, list[str]]:
        assert folder
        try:
            return "", forewarnings(
                Plan(standing.study, standing.enrolments, folder.results), model
            )
        except InputError as error:
            return str(error), []

    return checking.get((model, standing.study, len(standing.to_run)), check) or ("", [])
