"""The tasks of a study's lesions: the models' readings, and then their fits to the brain."""

from dataclasses import replace

from syntrace.analysis.analyses.lesion.layer import LesionedLayer, check_reach, layer_task
from syntrace.analysis.analyses.lesion.response import (
    ResponseLesionRequest,
    ResponseLesionSettings,
    response_of,
)
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.lesion.slope import (
    SURPRISAL,
    SlopeRequest,
    SlopeSettings,
    check_slope_memory,
    regression_of,
)
from syntrace.analysis.analyses.lesion.state import LesionStudy
from syntrace.analysis.analyses.lesion.step import (
    LESION,
    LesionRequest,
    LesionSettings,
    check_lesion_memory,
)
from syntrace.analysis.analyses.lesion.surprisal import LesionedSurprisal, planned_surprisal
from syntrace.analysis.analyses.regression.frame import frame_of
from syntrace.analysis.analyses.response.tasks import checked
from syntrace.analysis.analyses.rsa.costs import seconds_per_fit
from syntrace.analysis.analyses.rsa.tasks import Cohorts, settled_study
from syntrace.analysis.analyses.stories.source import story_source
from syntrace.analysis.analyses.trials.predictors import keys_of
from syntrace.analysis.analyses.trials.source import trial_source
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import TooLarge
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import duration
from syntrace.analysis.effects.group_settings import ONE_PARTICIPANT
from syntrace.analysis.io.files import digest
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.stimuli.regions import region_words
from syntrace.analysis.stimuli.word_ids import word_id
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.snapshot import with_needs
from syntrace.analysis.study.task import Task

_USUAL_PATCH, _USUAL_WIDTH = 20, 768
_SECONDS_PER_VALUE, _SECONDS_PER_PRODUCT = 3e-8, 1e-10  # to read and sum; in a matrix product
_SECONDS_PER_DISTANCE = 5e-10  # for each dimension of a pair of items
_REFIT_SHARE = 0.25  # of a response function's time, for each lesion
_THREAD_GAIN = 0.75  # the power of their number by which threads speed a run


def lesion_tasks(plan: Plan[LesionStudy]) -> list[Task]:
    """Those of one epoch's layers follow each other, and so share a pass over its recordings."""
    lesions = sorted(plan.study.lesions, key=lambda lesion: (lesion.of, lesion.epoch))
    tasks = [_task(plan, lesion) for lesion in lesions]
    layers = [task.needs[0] for task in tasks if isinstance(task.settings, LesionSettings)]
    return [*layers, *tasks]


def forewarnings(plan: Plan[LesionStudy], lesion: Lesion, threads: int) -> list[str]:
    """How long it would take, and then any warning. Raises what the run would refuse."""
    study, progress, of_layer = plan.study, Progress(), lesion.of == "layer"
    if of_layer:
        check_reach(lesion, study.lstm.source, progress)
    drawn = lesion.drawn(study.lstm.source, progress, lesion.layer if of_layer else None)
    random = len(drawn.groups) - 1
    task = _task(plan, lesion)
    for fault in filter(None, (own.problem or own.too_large for own in with_needs([task]))):
        raise InputError(fault)
    if not plan.store.holds(task.key) and random < lesion.random:  # they cost only what is drawn
        task = _task(plan, lesion.model_copy(update={"random": random}))
    seconds = sum(own.cost for own in with_needs([task]) if not plan.store.holds(own.key))
    time = f"It takes about {duration(seconds / threads**_THREAD_GAIN)}."
    return [time, *lesion.out_of_reach(random, study.group.cluster_p)]


def _task(plan: Plan[LesionStudy], lesion: Lesion) -> Task:
    task = {"layer": _fit_task, "surprisal": _slope_task, "response": _response_task}[lesion.of](
        plan, lesion
    )
    # Results are found by name, so one of them would be shown for both.
    if plan.study.tests.count(lesion.effect) > 1:
        problem = f'The study has "{lesion.name}" twice in one epoch. Remove one.'
        return replace(task, problem=problem)
    return task


def _word_problem(lesion: Lesion, people: list[Participant]) -> str:
    """Of a lesion whose word does not suit the trials."""
    if lesion.role and any(person.match.by_word for person in people):
        return (
            f"The lesion is read at {lesion.role} in each item, but these trials are words. Choose "
            'every word (in a script, role="").'
        )
    if not (lesion.role or lesion.of == "surprisal" or all(p.match.by_word for p in people)):
        return "Each of these trials is a whole item. Choose the word at which the layer is read."
    return ""


def _fit_task(plan: Plan[LesionStudy], lesion: Lesion) -> Task:
    study, store = plan.shared(settled_study), plan.store
    cohort, layer = plan.shared(Cohorts)[lesion.epoch], layer_task(study, lesion, store.cache)
    people, points, models = len(cohort.people), cohort.sources * cohort.samples, lesion.random + 2
    too_large = ""
    try:
        check_lesion_memory(lesion.name, models, people, cohort.items, points)
    except TooLarge as error:
        too_large = str(error)
    fit = seconds_per_fit(cohort.items, _USUAL_PATCH, models, study.searchlight.noise)
    rdms = models * cohort.items**2 / 2 * _USUAL_WIDTH * _SECONDS_PER_DISTANCE
    return Task(
        LESION,
        LesionSettings(**dict(study.brain_settings), lesion=lesion.keyed()),
        lesion.name,
        inputs={"the lesioned layer": layer.key, **cohort.inputs},
        needs=(layer, *cohort.needs),
        reads=cohort.enrolled,
        request=lambda: LesionRequest(cohort.load(), store.read(layer.key, LesionedLayer)),
        problem=cohort.problem or _word_problem(lesion, cohort.people),
        too_large=too_large,
        cost=1 + people * (points * fit + rdms),
        epoch=lesion.epoch,
        together=LESION.name,
    )


def _slope_task(plan: Plan[LesionStudy], lesion: Lesion) -> Task:
    study, model, surprisal = plan.study, regression_of(lesion), planned_surprisal(plan, lesion)
    source = trial_source(plan, lesion.epoch, lesion.controls)
    people, points, too_large = source.people, 0, ""
    problem, words = source.problem or _word_problem(lesion, people), []
    try:
        words = [_words_of(study, lesion.role, person) for person in people]
        if not problem:
            _check_trials(lesion, people, words)
            frame = frame_of(model, people)
            points = frame.shape[0] * frame.shape[1]
            sets = max(len({source.sets[name] for name in each.match.trials}) for each in people)
            check_slope_memory(lesion, frame, people, sets)
    except TooLarge as error:
        too_large = str(error)
    except InputError as error:
        problem = problem or str(error)

    def request() -> SlopeRequest:
        found = plan.store.read(surprisal.key, LesionedSurprisal)
        return SlopeRequest.of(found, words, source.predictors, source.load(), source.notes)

    values = points * sum(len(each.moments) for each in people)
    flips = len(people) * study.group.permutations + len(source.sets) * study.item_test.shuffles
    products = values * lesion.random + 4 * points * flips
    settings = SlopeSettings(
        model=model,
        group=study.group,
        item_test=study.item_test,
        one_point=points == 1,
        of_participants=tuple(n for n, p in source.predictors.items() if p.level == "participant"),
        lesion=lesion.keyed(),
    )
    return Task(
        LESION,
        settings,
        lesion.name,
        inputs={"the lesioned surprisal": surprisal.key, "the words": digest(words)}
        | source.inputs,
        needs=(surprisal, *source.needs),
        reads=source.reads,
        request=request,
        problem=problem,
        too_large=too_large,
        cost=2 + _SECONDS_PER_VALUE * values + _SECONDS_PER_PRODUCT * products,
        epoch=lesion.epoch,
    )


def _response_task(plan: Plan[LesionStudy], lesion: Lesion) -> Task:
    study, model, surprisal = plan.study, response_of(lesion), planned_surprisal(plan, lesion)
    problem, too_large, cost = checked(model, source := story_source(plan, lesion.controls))
    if not problem and lesion.epoch != study.story_epoch:
        problem = f'A response function is of the story. Choose its epoch, "{study.story_epoch}".'
    if not problem and len(source.people) < 2:
        problem = f"{ONE_PARTICIPANT} Add more participants."

    def request() -> ResponseLesionRequest:
        found = plan.store.read(surprisal.key, LesionedSurprisal)
        return ResponseLesionRequest(source.load(), found, source.notes)

    tests = {"group": study.group, "item_test": study.item_test}
    return Task(
        LESION,
        ResponseLesionSettings.model_validate(
            {"model": model, "lesion": lesion.keyed(), "envelope": bool(source.sounds), **tests}
        ),
        lesion.name,
        inputs={"the lesioned surprisal": surprisal.key} | source.inputs,
        needs=(surprisal, *source.needs),
        reads=source.reads,
        request=request,
        problem=problem,
        too_large=too_large,
        cost=cost * (1 + _REFIT_SHARE * (1 + lesion.random)),
        epoch=lesion.epoch,
    )


def _words_of(study: LesionStudy, role: str, person: Participant) -> list[tuple[str, ...]]:
    """For each trial, the ids of the words whose surprisal is summed."""
    if not role:
        return [(word,) if word else () for word in keys_of(study, "word", person)]
    of_item = {
        item.id: tuple(word_id(item.id, at + 1) for at in region_words(item, role))
        for item in study.items.analysed()
    }
    return [of_item.get(item, ()) for item in keys_of(study, "item", person)]


def _check_trials(
    lesion: Lesion, people: list[Participant], words: list[list[tuple[str, ...]]]
) -> None:
    if len(people) < 2:
        raise InputError(f"{ONE_PARTICIPANT} Add more participants.")
    if people[0].contents.averaged:
        raise InputError("These recordings are averages, which have no words. Add single trials.")
    if SURPRISAL in lesion.controls:
        raise InputError(f'A control may not be named "{SURPRISAL}". Rename that column.')
    if (own := lesion.model.surprisal_column) in lesion.controls:
        raise InputError(f'"{own}" is what is tested, so it cannot be a control. Untick it.')
    if not any(map(any, words)):
        which = f"has a word with the role {lesion.role}" if lesion.role else "is of one known word"
        raise InputError(f"No trial {which}. Choose the word whose surprisal is tested.")
