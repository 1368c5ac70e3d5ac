"""The script that reproduces a result, written from the settings that it really depends on."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from textwrap import indent
from typing import Any

from pydantic import BaseModel, ValidationError

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.scripting.results import (
    LIVE,
    corrected_with,
    inputs_of,
    recorded_inputs,
    tasks_of,
)
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.snapshot import Snapshot, with_needs
from syntrace.analysis.study.task import Task

# Users' text enters only through `repr`, and so never a comment.
_SCRIPT = '''\
"""Reproduces a result of Syntrace {version}. The study's own settings stay as they are.{mark}"""

import pandas

from syntrace.analysis import api

result = api.reproduce(
    {folder},
    {name},
    options={options},
    # As they were when this was copied, by their names in study.json. The rest are defaults.
    settings={settings},
    # The script stops if one of these has changed.
    inputs={inputs},
)
pandas.options.display.max_columns = None
for name, part in result.items():
    print(name, part, sep="\\n", end="\\n\\n")
'''
_MOST_TRIED_SINGLY = 10  # entries of a list; each try plans the study anew


def write_script(snapshot: Snapshot, address: Address) -> str:
    """Refused for a result that is not current, since today's settings would give another."""
    tasks = tasks_of(snapshot, address)
    snapshot.check_current(tasks)
    read = LIVE[address.name].settings if address.name in LIVE else ()
    if corrected_with(snapshot, address):
        read = ("reporting",)
    locations = (name for analysis in Study.analyses() for name in analysis.locations)
    study = _narrowed(snapshot, address, tasks, {*read, *locations})
    context = {"folder": snapshot.folder.path}
    own = [task.settings for task in with_needs(tasks)]
    used = {type(part) for each in own for part in (each, *dict(each).values())}
    settings = _stated(study, Study(), study.model_dump(mode="json", context=context), used, read)
    if study.recordings:
        settings["recordings"] = [
            each.model_dump(mode="json", context=context, exclude_defaults=True)
            for each in study.recordings
        ]
    return _SCRIPT.format(
        version=version("syntrace"),
        mark="\n\nThe recordings are simulated.\n" if snapshot.rests_on_simulation(tasks) else "",
        folder=repr(str(snapshot.folder.path)),
        name=repr(address.name),
        options=_literal(json.loads(json.dumps(address.options))),
        settings=_literal(settings),
        inputs=_literal(inputs_of(snapshot, address)),
    )


def _narrowed(snapshot: Snapshot, address: Address, tasks: list[Task], kept: set[str]) -> Study:
    """Less all that can go without changing a key, so that the script computes nothing else."""
    study = snapshot.study

    def keys(of: Snapshot, found: list[Task]) -> object:
        stored = [task.key for task in (*found, *corrected_with(of, address))]
        return stored, recorded_inputs(of, address)

    wanted = keys(snapshot, tasks)

    def attempt(name: str, value: object) -> None:
        nonlocal study
        snapshot.progress.check()
        if name not in kept and value != getattr(study, name):
            with suppress(InputError, ValidationError):
                less = replace(snapshot, study=study.edited(**{name: value}))
                found = tasks_of(less, address)
                if keys(less, found) == wanted and _faults(found) <= _faults(tasks):
                    study = less.study

    for name, value in _likely_cuts(study, with_needs(tasks)):
        attempt(name, value)
    for name, default in Study():
        if not Study.model_fields[name].exclude:
            attempt(name, default)
        if default == () and len(entries := getattr(study, name)) <= _MOST_TRIED_SINGLY:
            for entry in entries:
                attempt(name, tuple(each for each in getattr(study, name) if each != entry))
    return study


def _faults(tasks: list[Task]) -> set[str]:
    return {task.problem for task in with_needs(tasks)}


def _likely_cuts(study: Study, tasks: list[Task]) -> Iterator[tuple[str, object]]:
    measures, people = {t.measure for t in tasks}, {(t.participant, t.epoch) for t in tasks}
    epochs = {task.epoch for task in tasks}
    yield "recordings", tuple(each for each in study.recordings if each.epoch in epochs)
    yield "recordings", tuple(r for r in study.recordings if (r.participant, r.epoch) in people)
    for analysis in reversed(study.analyses()):  # each before those that it builds on
        for name in analysis.measure_lists:
            listed = getattr(study, name)
            yield name, tuple(each for each in listed if getattr(each, "name", each) in measures)


def _stated(
    state: BaseModel, usual: Any, dumped: dict[str, Any], used: set[Any], read: tuple[str, ...]
) -> dict[str, Any]:
    """What differs from the defaults, and in full the settings of each step that is used."""
    stated = {}
    for name, plain in dumped.items():
        value, default = getattr(state, name), getattr(usual, name)
        if isinstance(value, BaseModel) and not isinstance(value, Settings):
            if inner := _stated(value, default, plain, used, read):
                stated[name] = inner
        elif (
            value != default
            or name in read
            or (isinstance(value, Settings) and type(value) in used)
        ):
            stated[name] = plain
    return stated


def _literal(values: dict[str, Any]) -> str:
    lines = "".join(f"{name!r}: {_value(value)},\n" for name, value in values.items())
    return f"{{\n{indent(lines, ' ' * 8)}    }}" if values else "{}"


def _value(value: object) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + "".join(f"    {entry!r},\n" for entry in value) + "]"
    return repr(value)
