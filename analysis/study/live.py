"""How a result is declared that a panel computes as you look, and that no study stores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from syntrace.analysis.study.frames import Parts
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task


@dataclass(frozen=True)
class Live:
    compute: Callable[..., Parts]  # given a snapshot, and the options by keyword
    # All that it reads, apart from the stored results that it needs:
    settings: tuple[str, ...] = ()  # by their names in study.json
    inputs: Callable[[Any], dict[str, str]] = lambda study: {}
    needs: Callable[[Snapshot, Mapping[str, Any]], list[Task]] = lambda snapshot, options: []
