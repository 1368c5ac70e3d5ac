"""How an analysis is declared. The study, the report, the API and the commands go by this."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step
from syntrace.analysis.study.frames import Parts
from syntrace.analysis.study.live import Live
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.report_parts import Section
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task

Tables = Callable[[Any, Snapshot[Any], Task], Parts]  # given a step's result


@dataclass(frozen=True)
class Analysis:
    section: str  # its heading in the report, which analyses may share
    tasks: Callable[[Plan[Any]], Iterable[Task]] = lambda plan: ()
    tables: Mapping[Step[Any, Any, Any], Tables] = field(default_factory=dict)
    live: Mapping[str, Live] = field(default_factory=dict)
    report: Callable[[Section, ResultStore, StudyStatus[Any], Progress], None] | None = None
    commands: Callable[[Any], None] = lambda commands: None  # adds them to argparse's subparsers
