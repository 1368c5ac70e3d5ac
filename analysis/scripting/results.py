"""Any result by its address, stored or live: what it needs, what it rests on, and its numbers."""

import numpy as np
from pydantic import ValidationError

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import options_of
from syntrace.analysis.io.files import digest
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.analysis import counted_methods
from syntrace.analysis.study.frames import Parts, long_table, marked
from syntrace.analysis.study.snapshot import Snapshot, with_needs
from syntrace.analysis.study.task import Task

LIVE = {name: live for each in Study.analyses() for name, live in each.live.items()}


def parts_of(snapshot: Snapshot, address: Address) -> Parts:
    tasks = tasks_of(snapshot, address)
    snapshot.check_current(tasks)
    if not (live := LIVE.get(address.name)):
        return _stored_parts(snapshot, tasks[0])
    parts = live.compute(snapshot, **_checked_options(address))
    return marked(parts, parts.get("simulated") or snapshot.rests_on_simulation(tasks))


def tasks_of(snapshot: Snapshot, address: Address) -> list[Task]:
    """The stored results that it is, or is computed from."""
    if live := LIVE.get(address.name):
        return live.needs(snapshot, _checked_options(address))
    return [snapshot.task(address)]


def recorded_inputs(snapshot: Snapshot, address: Address) -> dict[str, str]:
    """Digests of the trials that a live result reads itself."""
    live = LIVE.get(address.name)
    return live.recorded(snapshot, _checked_options(address)) if live else {}


def corrected_with(snapshot: Snapshot, address: Address) -> list[Task]:
    """For a table of clusters, every test that its corrected p allows for; otherwise none."""
    steps = [method.test for method in counted_methods(snapshot.study)]
    is_corrected = address.name in LIVE and LIVE[address.name].corrected
    if not is_corrected and address.name not in (step.name for step in steps):
        return []
    return [task for task in snapshot.standing.status if task.step in steps]


def inputs_of(snapshot: Snapshot, address: Address) -> dict[str, str]:
    """A digest of each kind of input, causes before their effects."""
    tasks, found = with_needs(tasks_of(snapshot, address)), dict[str, list[object]]()
    if tasks:
        found["Syntrace's method"] = [*sorted({(t.step.name, t.step.revision) for t in tasks})]
    for task in tasks:
        for name, value in task.inputs.items():
            found.setdefault(name, []).append(value)
    if live := LIVE.get(address.name):
        for name, value in (
            live.inputs(snapshot.study) | recorded_inputs(snapshot, address)
        ).items():
            found.setdefault(name, []).append(value)
    return {name: digest(values) for name, values in found.items()}


def _stored_parts(snapshot: Snapshot, task: Task) -> Parts:
    """A result whose analysis gives no tables goes by its arrays."""
    record = snapshot.standing.status[task].record
    assert record
    result = snapshot.folder.results.read(task.key, task.step.result)
    own = (each.tables[task.step] for each in snapshot.study.analyses() if task.step in each.tables)
    tables = next(own, None)
    parts = {"notes": list(getattr(result, "notes", ())), "methods": record.methods}
    parts |= tables(result, snapshot, task) if tables else _arrays(result)
    simulated = getattr(result, "simulated", False) or snapshot.rests_on_simulation([task])
    return marked(parts, simulated)


def _arrays(result: object) -> Parts:
    return {
        name: long_table(
            {f"axis_{at}": range(size) for at, size in enumerate(np.atleast_1d(values).shape)},
            value=values,
        )
        for name, values in vars(result).items()
        if isinstance(values, np.ndarray)
    }


def _checked_options(address: Address) -> dict[str, object]:
    options = options_of(LIVE[address.name].compute)
    try:
        return dict(options(**address.options))
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f'"{address.name}", option {fault["loc"][0]}: {fault["msg"]}. '
            f"Its options are: {', '.join(options.model_fields) or 'none'}."
        ) from None
