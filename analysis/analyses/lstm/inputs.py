"""What a result of the LSTM rests on, whether it is stored or live."""

from collections.abc import Callable
from typing import Any

from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.core.step import Step
from syntrace.analysis.io.files import digest
from syntrace.analysis.models.language_model import Unit, numbered_units
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.analysis import Live
from syntrace.analysis.study.frames import Parts
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task


def model_inputs(study: LstmStudy) -> dict[str, str]:
    source = study.lstm.source
    return {"the LSTM": source.model_digest(), "the warm-up": digest(source.warm_up)}


def model_task(
    study: LstmStudy,
    step: Step[Any, Any, Any],
    settings: Settings,
    request: Callable[[], object],
    inputs: dict[str, str],
    problem: str,
) -> Task:
    source = study.lstm.source
    shared = {"the warm-up": digest(source.warm_up)}
    try:
        shared["the LSTM"] = source.model_digest()
    except InputError as error:
        problem = str(error)
    return Task(
        step, settings, "", inputs=shared | inputs, request=request, problem=problem, cost=5
    )


def on_items(compute: Callable[..., Parts]) -> Live:
    """A live result that reads the LSTM and the agreement items."""

    def inputs(study: LstmStudy) -> dict[str, str]:
        return {**model_inputs(study), "the agreement items": study.agreement.digest}

    return Live(compute, ("lstm",), inputs)


def items_of(study: LstmStudy, name: str) -> AgreementSet:
    """Of one set, or with no name of all."""
    if not (items := study.agreement.of(name)).items:
        which = f' in the set "{name}"' if name else ""
        raise InputError(f"There are no agreement items{which}. Generate or import some.")
    return items


def units_of(snapshot: Snapshot, numbers: list[int]) -> list[Unit]:
    return numbered_units(snapshot.study.lstm.source.open(snapshot.progress), numbers)
