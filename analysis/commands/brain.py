"""`rsa`: each participant's fits, and the group's verdict."""

import argparse
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.brain.anatomy import load_mesh
from syntrace.analysis.brain.maps import read_stc, write_stc
from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.brain.recordings import reader_for
from syntrace.analysis.brain.sources.choices import (
    time_column,
)
from syntrace.analysis.brain.sources.layout import LAYOUT_FILE, shared_layout, write_layout
from syntrace.analysis.commands.printing import print_clusters
from syntrace.analysis.commands.recording_flags import add_reading_flags, read_recordings
from syntrace.analysis.commands.shared import (
    add_command,
    add_scheduler_flag,
    add_settings,
    console_progress,
    make_folder,
    read_settings,
    say,
)
from syntrace.analysis.errors import InputError
from syntrace.analysis.files import file_name
from syntrace.analysis.missing_codes import measure_numbers
from syntrace.analysis.processor import TooLarge
from syntrace.analysis.progress import Progress
from syntrace.analysis.remote.machines import Batch, machines_for
from syntrace.analysis.stats.corrections import corrected_clusters
from syntrace.analysis.steps.admission import admitted
from syntrace.analysis.steps.cluster_table import (
    cluster_columns,
    labelled,
    with_correction,
    write_columns,
)
from syntrace.analysis.steps.cohort import Cohort
from syntrace.analysis.steps.costs import check_verdict
from syntrace.analysis.steps.group import GROUP, Group, GroupRequest
from syntrace.analysis.steps.group_settings import BrainSettings, GroupSettings, ItemSettings
from syntrace.analysis.steps.measure import Measure
from syntrace.analysis.steps.participant import Participant, join
from syntrace.analysis.steps.recorded import settled
from syntrace.analysis.steps.rsa import RSA, Fit, FitRequest, check_searchlight
from syntrace.analysis.steps.searchlight_settings import SearchlightSettings
from syntrace.analysis.steps.step import Deferred
from syntrace.analysis.stimuli.importing import suggest_choices
from syntrace.analysis.stimuli.item_sets import describe_sets, sets_of
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.study.brain_state import Reporting
from syntrace.analysis.tables import Table, column_key, read_table

if TYPE_CHECKING:
    from syntrace.analysis.commands.shared import Commands

# Choices of reading that must be everyone's, if `clusters` is to pool their maps.
_POOLED_CHOICES = {"space", "method", "snr", "cut"}


def add_commands(commands: "Commands") -> None:
    rsa = add_command(
        commands, "rsa", "Run searchlight RSA, and test the group.", _rsa, SearchlightSettings
    )
    add_settings(rsa, GroupSettings)
    add_settings(rsa, ItemSettings, but="seed")
    add = rsa.add_argument
    add("participants", nargs="+", type=Path, help="a folder of trials, or a recording's file")
    add("--items", type=Path, required=True, metavar="TABLE")
    add("--measure", action="append", required=True, metavar="COLUMN")
    add("--control", action="append", default=[], metavar="COLUMN", help="partial this out")
    add("--id-column", default="id", metavar="NAME", help="in the table and the epochs' metadata")
    add(
        "--set-column",
        metavar="NAME",
        help="items with one value here belong together; default: set",
    )
    add("--no-proposed-sets", action="store_true", help="never form sets from shared words")
    add(
        "--include",
        action="append",
        default=[],
        metavar="NAME",
        help="count this participant despite few items",
    )
    add(
        "--real-value",
        action="append",
        default=[],
        type=float,
        metavar="X",
        help="a number such as -999 that is a value here, and no code for a missing one",
    )
    add_reading_flags(rsa)
    add_mesh_flags(rsa)


def add_mesh_flags(parser: argparse.ArgumentParser) -> None:
    add_scheduler_flag(parser)
    parser.add_argument(
        "--mesh",
        type=Path,
        metavar="FILE",
        help=f"an MNE source space, a surface, or {LAYOUT_FILE}; by default fsaverage",
    )


def read_mesh(options: argparse.Namespace) -> Mesh:
    mesh = load_mesh(options.mesh)
    say(f"Mesh: {mesh.name}." + ("" if options.mesh else " Name another with --mesh."))
    return mesh


def _rsa(options: argparse.Namespace) -> None:
    searchlight = read_settings(SearchlightSettings, options)
    group, item_test = read_settings(GroupSettings, options), read_settings(ItemSettings, options)
    table = read_table(options.items)
    ids = table.ids(options.id_column)
    if both := {*map(column_key, options.measure)} & {*map(column_key, options.control)}:
        raise InputError(
            f'"{both.pop()}" is both a --measure and a --control. Make it one of them.'
        )
    real = options.real_value
    measures = [_column(table, ids, name, real) for name in dict.fromkeys(options.measure)]
    controls = tuple(_column(table, ids, name, real) for name in dict.fromkeys(options.control))
    sets = _sets(options, table, ids)
    joined = _participants(options, table, ids)
    people, notes = admitted(joined, searchlight, options.include, console_progress())
    if len(people) < 2:  # or else the group's notes say it
        for note in notes:
            say(note)
    searchlight = settled(searchlight, people)
    say(f"Patch radius: {searchlight.patch_mm:g} mm.")
    settings = BrainSettings(searchlight=searchlight, group=group, item_test=item_test)
    cohort = Cohort(sorted(people, key=lambda each: each.name), controls, sets, notes)
    with unless_remote(options):
        for person in people:
            check_searchlight(searchlight, person, len(measures) + len(controls), options.threads)
    if len(people) > 1:
        cohort.frame(searchlight)  # refuses those who share no source or time
        with unless_remote(options):
            check_verdict(settings, people, options.threads)
    make_folder(options.out)
    if cohort.mesh.is_sensors:
        write_layout(options.out / LAYOUT_FILE, cohort.mesh)

    def path_of(person: Participant, measure: Measure) -> Path:
        return Path(options.out, file_name(person.name), file_name(f"{measure.name}-lh.stc"))

    def fit(person: Participant, progress: Progress) -> None:
        requests = [FitRequest(person, measure, controls) for measure in measures]
        machines.run(RSA, searchlight, requests, progress, partial(write, person))

    def write(person: Participant, index: int, fit: Fit) -> None:
        measure = measures[index]
        about = fit.about(measure.name, RSA.methods(searchlight))
        about["period_ms"] = [searchlight.start_ms, searchlight.end_ms]
        about["reading"] = person.recording.model_dump(mode="json", include=_POOLED_CHOICES)
        write_stc(path_of(person, measure), fit, about)
        mark = " (simulated)" if fit.simulated else ""
        summary = f"{fit.items} items, highest fit {np.nanmax(fit.values):.3f}."
        say(" ".join([f"{person.name}{mark}, {measure.name}: {summary}", *fit.notes]))

    def request(measure: Measure) -> GroupRequest:
        maps = {p.name: partial(read_stc, path_of(p, measure)) for p in cohort.people}
        return GroupRequest(cohort, measure, Deferred(maps))

    progress, groups = console_progress(), list[Group]()
    with machines_for(options.scheduler, options.threads, progress) as machines:
        batches = [Batch(RSA, partial(fit, each)) for each in people]
        machines.work_through(batches, progress.part(0, 0.8))
        if len(people) > 1:
            requests = [*map(request, measures)]
            machines.run(GROUP, settings, requests, progress.part(0.8, 1), groups.insert)
    if groups:
        found = {measure.name: own for measure, own in zip(measures, groups, strict=True)}
        _write_verdicts(options.out, found, cohort.mesh, settings.methods(settings.shuffle_methods))


def _write_verdicts(out: Path, groups: dict[str, Group], mesh: Mesh, methods: str) -> None:
    tables = []
    for name, group in groups.items():
        others = [other.test_p for other in groups.values() if other is not group]
        corrected_p = corrected_clusters(group.p, others, Reporting().correction)
        table = with_correction(cluster_columns(group, mesh), corrected_p)
        table = {"measure": [name] * len(group.p), **table}
        tables.append(labelled(table, data="simulated" * group.simulated))
        write_stc(out / file_name(f"t-{name}-lh.stc"), group, group.about(name, methods))
        print(name)
        print_clusters(group, group.verdict(), table, group.significant.tolist())
    write_columns(out / "clusters.tsv", *tables)


def _sets(options: argparse.Namespace, table: Table, ids: Sequence[str]) -> Mapping[str, str]:
    """The columns are found as the import of stimuli finds them."""
    found = suggest_choices(table, options.id_column)
    labels, sentences = (
        table.texts(column) if column else [""] * len(ids)
        for column in (options.set_column or found.set, found.sentence)
    )
    rows = zip(ids, labels, sentences, strict=True)
    items = tuple(Item(item, label, sentence=sentence) for item, label, sentence in rows)
    if len(options.participants) > 1:
        say(describe_sets(items, not options.no_proposed_sets))
    return sets_of(items, not options.no_proposed_sets)


def _participants(
    options: argparse.Namespace, table: Table, ids: Sequence[str]
) -> list[Participant]:
    recordings = read_recordings(options)
    role = recordings[0].cut.role if recordings[0].cut else ""
    times = measure_numbers(table, time_column(role), options.real_value) if role else []
    onsets = dict(zip(ids, times, strict=True)) if role else {}
    stored = [reader_for(recording).contents() for recording in recordings]
    if caps := [(contents.channels, contents.sensors) for contents in stored if contents.sensors]:
        mesh: Mesh = load_mesh(options.mesh) if options.mesh else shared_layout(caps)
        say(f"Mesh: {mesh.name}. Give {options.out / LAYOUT_FILE} to clusters as its --mesh.")
    else:
        mesh = read_mesh(options)
    participants = []
    for recording, contents in zip(recordings, stored, strict=True):
        participants.append(join(recording, contents, ids, mesh, onsets))
        match = participants[-1].match
        say(f"{recording.participant}: {len(match.trials)} of {len(ids)} items have a trial.")
        for sentence in match.details():
            say(f"  {sentence}")
        if match.lookalikes and not match.loose:
            say("  Add --loose-ids to join them.")
    return participants


def unless_remote(options: argparse.Namespace) -> AbstractContextManager[object]:
    """A cluster's workers judge what fits in their memory."""
    return suppress(TooLarge) if options.scheduler else nullcontext()


def _column(table: Table, ids: Sequence[str], name: str, real: Sequence[float]) -> Measure:
    numbers = measure_numbers(table, name, real)
    measure = Measure.from_numbers(name, dict(zip(ids, numbers, strict=True)))
    try:
        measure.check_varies()
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error
    return measure
