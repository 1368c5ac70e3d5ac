"""From the flags of `regress` to a study that is never saved, with its participants enrolled."""

import argparse
from collections.abc import Sequence
from functools import partial

from syntrace.analysis.analyses.regression.state import RegressionStudy
from syntrace.analysis.console.brain_inputs import read_ids, read_space
from syntrace.analysis.console.data_flags import read_data
from syntrace.analysis.console.flags import console_progress, say
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table, column_key, read_table
from syntrace.analysis.recordings.admission import Period, admitted
from syntrace.analysis.recordings.joining import join, measure_swings
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.recordings.reading import RecordingReader
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.spaces.nets import shared_layout
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stimuli.importing import suggest_choices
from syntrace.analysis.stimuli.items import FIXED_COLUMNS, Item, ItemTable
from syntrace.analysis.study.enrolment import Enrolment, on_lists, onsets_for

_PARTICIPANT = "participant"


def read_study(options: argparse.Namespace) -> RegressionStudy:
    recordings, items = read_data(options), ItemTable()
    if options.items:
        items = _items(options, table := read_table(options.items))
        if options.set_column and table.find(options.set_column) is not None:
            recordings = [each.changed(set_column="") for each in recordings]
    covariates = (
        _covariates(read_table(options.covariates), recordings) if options.covariates else {}
    )
    return RegressionStudy(
        items=items,
        recordings=tuple(recordings),
        covariates=covariates,
        propose_sets=not options.no_proposed_sets,
    )


def enrolled(options: argparse.Namespace, study: RegressionStudy) -> list[Enrolment]:
    """Those who count. Nothing is stored, so no file is hashed."""
    stored = [RecordingReader(recording).contents() for recording in study.recordings]
    for contents in stored:
        if contents.id_fault and (options.id_column or options.items):
            raise InputError(contents.id_fault)
    if caps := [(contents.channels, contents.sensors) for contents in stored if contents.sensors]:
        space: Space = load_mesh(options.mesh) if options.mesh else shared_layout(caps)
    else:
        space = read_space(options)
    items, swings_of = study.items.analysed(), partial(measure_swings, progress=console_progress())
    ids = [item.id for item in items]
    joined = [
        Enrolment(each, join(each, own, ids, space, onsets_for(study, each), swings_of, items))
        for each, own in zip(study.recordings, stored, strict=True)
    ]
    people = [each.participant for each in on_lists(study, joined) if each.participant]
    _describe(people)
    period = Period(options.start_ms, options.end_ms)
    people, notes = admitted(people, period, options.include, console_progress())
    for note in notes:
        say(f"{note} To count that person, add --include NAME.")
    return [Enrolment(person.recording, person) for person in people]


def _describe(people: Sequence[Participant]) -> None:
    """What is the same for everyone is said once."""
    told = [[*person.match.details(), *person.notes(patches=False)] for person in people]
    common = [sentence for sentence in told[0] if all(sentence in own for own in told)]
    for sentence in common:
        say(sentence)
    for person, own in zip(people, told, strict=True):
        for sentence in (sentence for sentence in own if sentence not in common):
            say(f"{person.name}: {sentence}")


def _items(options: argparse.Namespace, table: Table) -> ItemTable:
    """A column named set is meant as one. Others are found as the import of stimuli finds them."""
    ids, id_columns = read_ids(options, table), options.id_column or ["id"]
    found = suggest_choices(table, id_columns[0] if len(id_columns) == 1 else "id")
    fixed = options.set_column or ("set" if table.find("set") is not None else found.set)
    own = [name for name in table.columns if name and column_key(name) not in FIXED_COLUMNS]

    def cells(name: str | None) -> Sequence[str]:
        return table.texts(name) if name and table.find(name) is not None else [""] * len(ids)

    columns = ids, cells(fixed), cells("condition"), cells(found.sentence), *map(cells, own)
    rows = zip(*columns, strict=True)
    return ItemTable(
        tuple(Item(row[0], row[1], row[2], row[3], values=row[4:]) for row in rows), tuple(own)
    )


def _covariates(table: Table, recordings: Sequence[Recording]) -> dict[str, dict[str, str]]:
    names = table.ids(_PARTICIPANT)
    for recording in (each for each in recordings if each.participant not in names):
        raise InputError(
            f'{table.name} has no row for the participant "{recording.participant}". Add one.'
        )
    own = (name for name in table.columns if name and column_key(name) != _PARTICIPANT)
    return {name: dict(zip(names, table.texts(name), strict=True)) for name in own}
