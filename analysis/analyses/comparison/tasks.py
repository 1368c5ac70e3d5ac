"""The four tasks of each comparison of two measures."""

from functools import partial

from syntrace.analysis.analyses.comparison.state import ComparisonStudy
from syntrace.analysis.analyses.comparison.step import (
    COMPARISON,
    Comparison,
    ComparisonRequest,
    ComparisonSettings,
    Question,
)
from syntrace.analysis.analyses.rsa.sources import BrainSources
from syntrace.analysis.analyses.rsa.step import Fit
from syntrace.analysis.analyses.rsa.tasks import Cohorts, fits_of, settled_study
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.io.files import digest
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task


def comparison_tasks(plan: Plan[ComparisonStudy]) -> list[Task]:
    return [task for each in plan.study.comparisons for task in _tasks(plan, each)]


def _tasks(plan: Plan[ComparisonStudy], comparison: Comparison) -> list[Task]:
    study, sources, store = plan.shared(settled_study), plan.shared(BrainSources), plan.store
    cohort = plan.shared(Cohorts)[comparison.epoch]
    fits = {name: fits_of(EffectKey(name, comparison.epoch), plan.tasks) for name in comparison[:2]}
    needs = tuple(fit for own in fits.values() for fit in own)
    itself = f'"{comparison.one}" is compared with itself. Compare two measures.'
    # The four requests share their loaders, so each fit travels to a worker once.
    stored = {name: store.by_participant(own, Fit) for name, own in fits.items()}

    def request(question: Question) -> ComparisonRequest:
        measures = {name: load() for name in fits if (load := sources[name].load)}
        return ComparisonRequest(question, cohort.load(), measures, stored)

    return [
        Task(
            COMPARISON,
            ComparisonSettings(**dict(study.brain_settings), question=question),
            question.name,
            inputs={
                "the fits": digest(sorted(fit.key for fit in needs)),
                "the sets": cohort.inputs["the sets"],
            },
            needs=needs,
            reads=cohort.enrolled,
            request=partial(request, question),
            problem=cohort.problem or (itself if comparison.one == comparison.other else ""),
            cost=8,
            epoch=comparison.epoch,
            together=digest(comparison),
        )
        for question in comparison.questions
    ]
