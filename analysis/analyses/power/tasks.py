"""The task of planning a study. It needs a measure, and no recordings."""

from functools import lru_cache

import numpy as np

from syntrace.analysis.analyses.measures.tasks import Sources
from syntrace.analysis.analyses.power.settings import STEP_MS, PowerSettings
from syntrace.analysis.analyses.power.state import PowerStudy
from syntrace.analysis.analyses.power.step import POWER, PowerRequest
from syntrace.analysis.analyses.rsa.costs import COARSE_SHARE, seconds_per_fit
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest
from syntrace.analysis.recordings.simulation import centre_of, simulated_sources
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.stats.cluster_cost import cluster_seconds
from syntrace.analysis.stats.fitting import numbered
from syntrace.analysis.stats.item_cost import cell_share, shuffle_seconds, time_step
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task

_PER_SIMULATED_VALUE, _PER_PERSON = 3e-8, 5e-3  # seconds on one core of an AMD EPYC
_LEAST_PER_PATCH = 2.5e-4  # spent in Python, which more threads do not share
_PILOT_ROUNDS = 7
_PILOT_MARGIN = 4  # sources simulated for each one that is fitted


def planned(study: PowerStudy) -> PowerSettings:
    """With the study's first measure, until the user chooses one."""
    name = study.power.measure or next(iter(study.measure_names), "")
    return study.power.model_copy(update={"measure": name})


def power_tasks(plan: Plan[PowerStudy]) -> list[Task]:
    study = plan.study  # whose simulated sources settle their own radius
    if POWER.name not in study.wanted or not (settings := planned(study)).measure:
        return []
    source = plan.shared(Sources)[settings.measure]
    searchlight = _searchlight(study)
    analysis = study.brain_settings.model_copy(update={"searchlight": searchlight})

    def request() -> PowerRequest:
        assert source.load
        return PowerRequest(source.load(), study.sets, analysis)

    problem, seconds, sets = source.problem, 1.0, []
    try:
        sets = numbered([own for _, own in sorted(study.sets.items())]).tolist()
        seconds = power_seconds(study, 1)
    except InputError as error:
        problem = problem or str(error)
    inputs = {
        "the measure": source.digest,
        "the searchlight": digest(searchlight.model_dump(mode="json")),
        "the group test": digest(study.group.model_dump(mode="json")),
        "the test over items": digest(study.item_test.model_dump(mode="json")),
        "the sets": digest(sets),
    }
    task = Task(
        POWER,
        settings,
        "",
        inputs=inputs,
        needs=source.needs,
        request=request,
        problem=problem,
        cost=seconds,
    )
    return [task]


def power_seconds(study: PowerStudy, threads: int) -> float:
    """Roughly. Impossible settings raise."""
    settings, searchlight = study.power, _searchlight(study)
    settings.check(searchlight)
    sources, items = len(simulated_sources()), settings.items
    samples = settings.times + 2 * searchlight.radius_samples(STEP_MS)
    patch = _sources_within(settings.region, searchlight.patch_mm)
    # For one source of one participant. Only the fitting is spread over threads.
    making = _PER_SIMULATED_VALUE * items * samples
    fitting = samples * seconds_per_fit(items, patch, 1, searchlight.noise) / threads
    fitting = max(fitting, _LEAST_PER_PATCH)
    test = sources * settings.times, study.group.permutations, study.group.vertex_p
    testing = sum(cluster_seconds(size, *test) for size in settings.sizes) / threads
    share = cell_share(patch)
    points = round(
        share * sources * settings.times / time_step(searchlight.radius_samples(STEP_MS))
    )
    testing += (
        len(settings.sizes) * shuffle_seconds(points, items, study.item_test.shuffles) / threads
    )
    one_person = _PER_PERSON + sources * (making + (1 + COARSE_SHARE * share) * fitting)
    one_study = settings.most * one_person + testing
    planted = _sources_within(settings.region, settings.extent_mm)
    one_pilot = _PER_PERSON + planted * (_PILOT_MARGIN * making + fitting)
    pilots = settings.pilots * _PILOT_ROUNDS if settings.fit else 0
    return settings.studies * one_study + pilots * one_pilot


def _searchlight(study: PowerStudy) -> SearchlightSettings:
    """The plan has its own epoch and sources, so the period that the study fits is left out."""
    own = study.searchlight.model_copy(update={"start_ms": None, "end_ms": None})
    return own.on(fsaverage(), simulated_sources())


@lru_cache(maxsize=16)
def _sources_within(region: str, radius_mm: float) -> int:
    return fsaverage().within(np.array([centre_of(region)]), radius_mm)[:, simulated_sources()].nnz
