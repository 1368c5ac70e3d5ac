"""A task for each test of a window."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from syntrace.analysis.analyses.regression.coding import check_model
from syntrace.analysis.analyses.regression.frame import Frame, frame_of
from syntrace.analysis.analyses.regression.step import basis_of_test, check_size
from syntrace.analysis.analyses.trials.source import TrialSource, trial_source
from syntrace.analysis.analyses.window.model import ModelComparison, Part, Window
from syntrace.analysis.analyses.window.state import WindowStudy
from syntrace.analysis.analyses.window.step import (
    MODEL_TEST,
    WINDOW,
    ComparisonSettings,
    WindowRequest,
    WindowSettings,
    design_of,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import TooLarge
from syntrace.analysis.core.wording import listed
from syntrace.analysis.effects.results import counted_tests
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.io.files import digest
from syntrace.analysis.spaces.regions import Regions, own_regions, read_regions
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task

_SECONDS_PER_VALUE = 1e-8


def window_tasks(plan: Plan[WindowStudy]) -> list[Task]:
    asked = [*plan.study.windows, *plan.study.model_comparisons]
    counts = Counter(counted_tests(plan.study) if asked else ())
    twice = {effect for effect, count in counts.items() if count > 1}
    return [task for each in asked for task in _tasks_of(plan, each, twice)]


def named_places(files: Sequence[Path], space: Space) -> Regions:
    """The user's atlas, and on sensors each channel too."""
    atlas = read_regions(files, space)
    return own_regions(space) | atlas if space.from_recordings else atlas


def forewarnings(plan: Plan[WindowStudy], window: Window) -> list[str]:
    """What the run would leave out or warn of. Raises what it would refuse."""
    source = trial_source(plan, window.epoch, window.names)
    _checked_frame(plan.study, window, source)
    if not all(plan.store.holds(task.key) for task in source.needs):
        return []  # a model has yet to give its values
    people = source.load()
    designs = (design_of(part, source.predictors, people) for part in window.parts)
    return list(dict.fromkeys(note for design in designs for note in design.warnings()))


def _tasks_of(plan: Plan[WindowStudy], window: Window, twice: Collection[EffectKey]) -> list[Task]:
    study, source = plan.study, trial_source(plan, window.epoch, window.names)
    frame, problem, too_large, values = None, "", "", 0
    try:
        frame = _checked_frame(study, window, source)
        values = len(frame.times_ms) * sum(len(p.moments) * len(p.vertices) for p in source.people)
        check_size(frame, source.people, 0)
    except TooLarge as error:
        too_large = str(error)
    except InputError as error:
        problem = str(error)
    for effect in (effect for effect in window.effects if effect in twice):
        problem = f'Two tests are named "{effect.name}". Remove one, or give it a label.'
    compared = isinstance(window, ModelComparison)
    settings = (ComparisonSettings if compared else WindowSettings)(
        model=window,
        group=study.group,
        item_test=study.item_test,
        basis=basis_of_test(source.people),
        one_participant=len(source.people) == 1,
        one_point=True,
        of_participants=tuple(n for n, p in source.predictors.items() if p.level == "participant"),
    )
    load = cache(source.load)

    def request(part: Part) -> WindowRequest:
        assert frame
        return WindowRequest(part, frame, source.predictors, load(), source.notes)

    return [
        Task(
            MODEL_TEST if compared else WINDOW,
            settings,
            part.name,
            inputs=source.inputs | {"the region": digest(frame and frame.vertices.tolist())},
            needs=source.needs,
            reads=source.reads,
            request=partial(request, part),
            problem=problem,
            too_large=too_large,
            cost=1 + _SECONDS_PER_VALUE * values / len(window.parts),
            epoch=window.epoch,
            together=digest(window.model_dump(mode="json")),
        )
        for part in window.parts
    ]


def _checked_frame(study: WindowStudy, window: Window, source: TrialSource) -> Frame:
    """A window is never quietly made smaller than the one that its name gives."""
    if source.problem:
        raise InputError(source.problem)
    window.check()
    check_model(window, source.predictors)
    if isinstance(window, ModelComparison):
        for name in (n for n in window.predictors if source.predictors[n].level == "participant"):
            raise InputError(f'"{name}" is the same in all of a person\'s trials. Choose another.')
    start, end = window.start_ms, window.end_ms
    for person in source.people:
        own = person.contents
        if start is None or end is None:
            if own.samples > 1:
                raise InputError("The window needs a start and an end. Give both.")
        elif start <= own.start_ms - own.step_ms or end > own.end_ms + 1.001 * own.step_ms:
            raise InputError(
                f"The window from {start:g} to {end:g} ms is not within the trials of "
                f"{person.name}, which run from {own.start_ms:g} to {own.end_ms:g} ms. Change it."
            )
    frame = frame_of(window, source.people)
    if not window.places:
        if len(frame.vertices) > 1:
            raise InputError("Choose the channels or the region whose mean is tested.")
        return frame
    regions = named_places(study.regions, source.people[0].space)
    for name in window.places:
        if name not in regions:
            raise InputError(
                f'No channel or region is named "{name}". Choose among {listed(regions)}.'
            )
        if not np.isin(regions[name], frame.vertices).any():
            raise InputError(f'Not every participant has data at "{name}". Choose another.')
    chosen = np.concatenate([regions[name] for name in window.places])
    return replace(frame, vertices=np.intersect1d(frame.vertices, chosen))
