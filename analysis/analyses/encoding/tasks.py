"""The tasks of each encoding model and lesion: the vectors, every layer's scores, and the test."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from syntrace.analysis.analyses.encoding.costs import fitting_seconds, usual_layers
from syntrace.analysis.analyses.encoding.folds import split_of
from syntrace.analysis.analyses.encoding.gains import tested_sets
from syntrace.analysis.analyses.encoding.layers import LAYER_SCORES, LayerScores, LayersRequest
from syntrace.analysis.analyses.encoding.lesion import (
    ENCODING_LESION,
    LesionRequest,
    LesionSettings,
    check_two,
)
from syntrace.analysis.analyses.encoding.model import Encoding, EncodingLesion, Fit
from syntrace.analysis.analyses.encoding.state import EncodingStudy
from syntrace.analysis.analyses.encoding.step import ENCODING, EncodingRequest, EncodingSettings
from syntrace.analysis.analyses.encoding.trials import BYTES_AT_ONCE, Bins, Cohort
from syntrace.analysis.analyses.encoding.vectors import Reader, Vectors
from syntrace.analysis.analyses.lesion.costs import reading_seconds
from syntrace.analysis.analyses.trials.source import trial_source
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import TooLarge, check_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.core.step import Deferred, Step
from syntrace.analysis.core.wording import counted, duration
from syntrace.analysis.models.transformer.hub import cached_folder
from syntrace.analysis.stats.regression import two_way_memory
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task

_SMALLER = "Choose a shorter period, a longer time step or a coarser grid."


def encoding_tasks(plan: Plan[EncodingStudy]) -> Iterator[Task]:
    for asked in plan.study.encodings:
        yield from tasks_of(plan, asked)


def lesion_tasks(plan: Plan[EncodingStudy]) -> Iterator[Task]:
    for asked in plan.study.encoding_lesions:
        yield from tasks_of(plan, asked)


def tasks_of(plan: Plan[EncodingStudy], asked: Encoding | EncodingLesion) -> list[Task]:
    """Those that the plan lacks. The last is the test."""
    study, settings = plan.study, Settings()
    common: dict[str, Any] = {"group": study.group, "item_test": study.item_test}
    step: Step[Any, Any, Any]
    if isinstance(asked, Encoding):
        step, settings = ENCODING, EncodingSettings(asked=asked.keyed(), **common)
    else:
        step, settings = ENCODING_LESION, LesionSettings(asked=asked.keyed(), **common)
    try:
        if study.tests.count(asked.effect) > 1:
            raise InputError(
                f'Two tests are named "{asked.effect.name}". Remove one, or give it a label.'
            )
        planner = _Planner(plan, asked)
        if isinstance(asked, Encoding):
            return planner.of_layers(asked, settings)
        return planner.of_lesion(asked, settings)
    except InputError as error:
        return [Task(step, settings, asked.effect.measure, problem=str(error), epoch=asked.epoch)]


def forewarnings(plan: Plan[EncodingStudy], asked: Encoding | EncodingLesion) -> list[str]:
    """How long it would take, and what it would leave out. Raises what it would refuse."""
    tasks = tasks_of(plan, asked)
    if fault := tasks[-1].problem or tasks[-1].too_large:
        raise InputError(fault)
    every = dict.fromkeys(each for task in tasks for each in (*task.needs, task))
    seconds = sum(task.cost for task in every if not plan.store.holds(task.key))
    found = [f"It takes about {duration(seconds)} on one thread." if seconds else ""]
    model = asked.model
    is_here = model.lstm or model.folder or cached_folder(model.model)
    if seconds and not is_here:
        found.append(f"First it downloads {model.model} from huggingface.co.")
    if isinstance(asked, EncodingLesion):
        random, study = asked.random, plan.study
        if is_here:
            random = len(asked.drawn(study.lstm.source, Progress(), asked.layer).groups) - 1
        found += asked.out_of_reach(random, study.group.cluster_p)
    planner = _Planner(plan, asked)
    if all(plan.store.holds(task.key) for task in planner.source.needs):
        found += planner.cohort().notes
    return found


class _Known(dict[str, Task]):
    """By key: questions may share their vectors, and their layers' scores."""

    def __init__(self, _: Plan[EncodingStudy]) -> None: ...


class _Planner:
    def __init__(self, plan: Plan[EncodingStudy], asked: Fit) -> None:
        self._plan, self._asked, self._new = plan, asked, list[Task]()
        self.source = source = trial_source(plan, asked.epoch, asked.controls)
        if source.problem:
            raise InputError(source.problem)
        for name in (name for name, own in source.predictors.items() if own.level == "participant"):
            raise InputError(
                f'"{name}" is the same in all of a participant\'s trials, and each is fitted '
                "apart. Remove it from the controls."
            )
        self._split = split = split_of(plan.study, source, asked.folds)
        self._bins, self._reader = Bins.of(asked, source.people), Reader(plan, asked, split)
        self._trials = [len(each.moments) for each in source.people]
        self.cohort = cache(lambda: Cohort.of(asked, split, source.load(), source.notes))

    def of_layers(self, asked: Encoding, settings: Settings) -> list[Task]:
        trained, untrained = (
            [*map(self._once, self._reader.layer_tasks(asked, trained=own))]
            for own in (True, False)
        )
        inputs = {"the vectors": " ".join(task.key for task in (*trained, *untrained))}
        shared = asked.keyed().model_copy(update={"layer": None, "label": ""})
        places = min(self._bins.shape[0], 2 * max(self._trials))
        scores = self._task(
            LAYER_SCORES,
            shared,
            f"Layers of {asked.model.title}",
            inputs,
            [*trained, *untrained],
            lambda: LayersRequest(self.cohort(), [*map(self._deferred, (trained, untrained))]),
            self._seconds(places, 2 * usual_layers(asked)),
        )
        scores = self._once(scores)

        def request() -> EncodingRequest:
            found = self._plan.store.read(scores.key, LayerScores)
            return EncodingRequest.of(asked, self.cohort(), found, self._deferred(trained))

        name, needs = asked.effect.measure, [scores, *trained, *untrained]
        cost = self._seconds(self._bins.shape[0], 2)
        return [*self._new, self._task(ENCODING, settings, name, inputs, needs, request, cost)]

    def of_lesion(self, asked: EncodingLesion, settings: Settings) -> list[Task]:
        check_two(len(self._trials))
        reading = reading_seconds(asked, self._reader.lengths, asked.layer) + 0.5 * asked.random
        needs = [*map(self._once, self._reader.lesion_tasks(asked, reading))]
        test = self._task(
            ENCODING_LESION,
            settings,
            asked.effect.measure,
            {"the vectors": " ".join(task.key for task in needs)},
            needs,
            lambda: LesionRequest(self.cohort(), self._deferred(needs)),
            self._seconds(self._bins.shape[0], asked.random + 4),
        )
        return [*self._new, test]

    def _once(self, task: Task) -> Task:
        known = self._plan.shared(_Known).setdefault(task.key, task)
        self._new += [task] if known is task else []
        return known

    def _deferred(self, tasks: Sequence[Task]) -> Deferred[Vectors]:
        return Deferred({t.key: partial(self._plan.store.read, t.key, Vectors) for t in tasks})

    def _seconds(self, places: int, fits: int) -> float:
        (every, times), each = self._bins.shape, self._bins.samples
        return fitting_seconds(
            self._asked, self._trials, places * times, every * times * each, fits
        )

    def _task(
        self,
        step: Step[Any, Any, Any],
        settings: Settings,
        name: str,
        inputs: dict[str, str],
        needs: Sequence[Task],
        request: Callable[[], object],
        seconds: float,
    ) -> Task:
        source = self.source
        return Task(
            step,
            settings,
            name,
            inputs=source.inputs | inputs,
            needs=(*needs, *source.needs),
            reads=source.reads,
            request=request,
            too_large=self._too_large(),
            cost=1 + seconds,
            epoch=self._asked.epoch,
        )

    def _too_large(self) -> str:
        (places, times), asked = self._bins.shape, self._asked
        points, one_time = places * times, 4 * max(self._trials) * places
        sets = int(tested_sets(self._split, points).max()) + 1
        tables = two_way_memory(len(self._trials), sets, points) + 12 * sets * points
        if isinstance(asked, EncodingLesion):
            tables = 2 * tables + 20 * asked.random * points
        job = f"An encoding model of {counted(max(self._trials), 'trial')} at {places:,} places"
        try:
            data = max(one_time, min(BYTES_AT_ONCE, one_time * times))
            check_memory(6 * data + tables, job, _SMALLER)
        except TooLarge as error:
            return str(error)
        return ""
