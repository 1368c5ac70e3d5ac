"""How an analysis is declared. The study, the report, the API and the commands go by this."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.stats.verdict import Tails
from syntrace.analysis.study.frames import Parts
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.report_parts import Section
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.state import BaseStudy
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task

Tables = Callable[[Any, Snapshot[Any], Task], Parts]  # given a step's result


@dataclass(frozen=True, eq=False)
class Method:
    """How an analysis tests effects over the whole space. They are corrected and shown together."""

    noun: str  # what one test is of, in a summary: "measure"
    effects: Callable[[Any], Sequence[tuple[str, str]]]  # a study's, each a name and an epoch
    test: Step[Any, Any, Any]  # its result is a `Group`
    label: Callable[[bool], str]  # of the values that are tested, given whether there are controls
    first_level: Step[Any, Any, Any] | None = None  # if it stores each `ParticipantMap`
    tails: Callable[[Any], Tails] = lambda settings: Tails.ONE  # given the test's settings
    # Any further p that a cluster must pass, by its column: a heading, and its meaning.
    hurdles: Mapping[str, tuple[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Live:
    """A result that a panel computes as you look, and that no study stores."""

    compute: Callable[..., Parts]  # given a snapshot, and the options by keyword
    # All that it reads, apart from the stored results that it needs:
    settings: tuple[str, ...] = ()  # by their names in study.json
    inputs: Callable[[Any], dict[str, str]] = lambda study: {}
    needs: Callable[[Snapshot, Mapping[str, Any]], list[Task]] = lambda snapshot, options: []
    # Digests of the trials that it reads itself. A script keeps each setting that they depend on.
    recorded: Callable[[Snapshot, Mapping[str, Any]], dict[str, str]] = lambda snapshot, options: {}
    corrected: bool = False  # whether it gives a p that allows for the study's other tests


@dataclass(frozen=True)
class Analysis:
    section: str  # its heading in the report, which analyses may share
    tasks: Callable[[Plan[Any]], Iterable[Task]] = lambda plan: ()
    tables: Mapping[Step[Any, Any, Any], Tables] = field(default_factory=dict)
    live: Mapping[str, Live] = field(default_factory=dict)
    report: Callable[[Section, ResultStore, StudyStatus[Any], Progress], None] | None = None
    # By kind, what makes a plot of a saved figure again, given a snapshot and options by keyword.
    # Saved studies hold the names of the kinds and of the options.
    figures: Mapping[str, Callable[..., Plot]] = field(default_factory=dict)
    commands: Callable[[Any], None] = lambda commands: None  # adds them to argparse's subparsers
    method: Method | None = None
    point_methods: tuple[Method, ...] = ()  # their tests have no map, but are corrected with those
    # For Copy as Python, by their names in study.json: its lists of measures or of their names,
    # which a script cuts short, and what says where a file is and changes no key, which it keeps.
    measure_lists: tuple[str, ...] = ()
    locations: tuple[str, ...] = ()
    # What `syntrace run` prints: warnings on a study before, and lines on its results after.
    warnings: Callable[[Any], Iterable[str]] = lambda study: ()
    printed: Callable[[ResultStore, StudyStatus[Any]], Iterable[str]] = lambda store, standing: ()


def methods_of(study: BaseStudy) -> list[Method]:
    return [each.method for each in study.analyses() if each.method]


def counted_methods(study: BaseStudy) -> list[Method]:
    """All whose tests share one correction."""
    return [*methods_of(study), *(own for each in study.analyses() for own in each.point_methods)]


def steps_of_tests(study: BaseStudy) -> list[Step[Any, Any, Any]]:
    return [method.test for method in methods_of(study)]


def figure_makers(study: BaseStudy) -> dict[str, Callable[..., Plot]]:
    return {kind: make for each in study.analyses() for kind, make in each.figures.items()}
