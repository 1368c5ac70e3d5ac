"""The four tasks of each comparison of two measures."""

from collections.abc import Mapping, Sequence
from functools import partial

from syntrace.analysis.files import digest
from syntrace.analysis.steps.comparison import (
    COMPARISON,
    Comparison,
    ComparisonRequest,
    ComparisonSettings,
    Question,
)
from syntrace.analysis.steps.rsa import Fit
from syntrace.analysis.steps.step import Deferred
from syntrace.analysis.study.cohorts import CohortSource
from syntrace.analysis.study.measures import MeasureSource
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task


def comparison_tasks(
    study: Study,
    comparison: Comparison,
    cohort: CohortSource,
    sources: Mapping[str, MeasureSource],
    fits: Mapping[str, Sequence[Task]],
    store: ResultStore,
) -> list[Task]:
    """`fits` are by measure."""
    needs = tuple(fit for own in fits.values() for fit in own)
    itself = f'"{comparison.one}" is compared with itself. Compare two measures.'
    # The four requests share their loaders, so each fit travels to a worker once.
    loaders = {name: store.by_participant(own, Fit).loaders for name, own in fits.items()}

    def request(question: Question) -> ComparisonRequest:
        measures = {name: load() for name in fits if (load := sources[name].load)}
        read = {name: Deferred(own) for name, own in loaders.items()}
        return ComparisonRequest(question, cohort.load(), measures, read)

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
            problem=cohort.problem or itself * (comparison.one == comparison.other),
            cost=8,
            epoch=comparison.epoch,
            together=digest(comparison),
        )
        for question in comparison.questions
    ]
