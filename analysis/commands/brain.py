"""`rsa` and `clusters`."""

import argparse
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.brain.anatomy import load_mesh
from syntrace.analysis.brain.maps import check_made_on, read_stc, stc_pair, write_stc
from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.brain.recordings import reader_for
from syntrace.analysis.brain.sources.choices import (
    time_column,
)
from syntrace.analysis.brain.sources.layout import LAYOUT_FILE, shared_layout, write_layout
from syntrace.analysis.commands.recording_flags import add_reading_flags, read_recordings
from syntrace.analysis.commands.shared import (
    add_command,
    add_scheduler_flag,
    console_progress,
    make_folder,
    read_settings,
    say,
)
from syntrace.analysis.errors import InputError
from syntrace.analysis.files import file_name
from syntrace.analysis.processor import TooLarge
from syntrace.analysis.progress import Progress
from syntrace.analysis.remote.machines import Batch, machines_for
from syntrace.analysis.steps.cluster_table import Cluster, describe_clusters, write_clusters
from syntrace.analysis.steps.group import GROUP, Group, GroupRequest, GroupSettings, check_group
from syntrace.analysis.steps.measure import Measure
from syntrace.analysis.steps.participant import Participant, join
from syntrace.analysis.steps.rsa import RSA, Fit, FitRequest, check_searchlight
from syntrace.analysis.steps.searchlight_settings import SearchlightSettings
from syntrace.analysis.steps.step import Deferred
from syntrace.analysis.tables import Table, column_key, read_table

if TYPE_CHECKING:
    from syntrace.analysis.commands.shared import Commands


def add_commands(commands: "Commands") -> None:
    rsa = add_command(commands, "rsa", "Run searchlight RSA.", _rsa, SearchlightSettings)
    add = rsa.add_argument
    add("participants", nargs="+", type=Path, help="a folder of trials, or a recording's file")
    add("--items", type=Path, required=True, metavar="TABLE")
    add("--measure", action="append", required=True, metavar="COLUMN")
    add("--control", action="append", default=[], metavar="COLUMN", help="partial this out")
    add("--id-column", default="id", metavar="NAME", help="in the table and the epochs' metadata")
    add_reading_flags(rsa)
    clusters = add_command(commands, "clusters", "Test a group's maps.", _clusters, GroupSettings)
    clusters.add_argument("maps", nargs="+", type=Path, help="one -lh.stc file per participant")
    for parser in (rsa, clusters):
        add_scheduler_flag(parser)
        parser.add_argument(
            "--mesh",
            type=Path,
            metavar="FILE",
            help=f"an MNE source space, a surface, or {LAYOUT_FILE}; by default fsaverage",
        )


def _mesh(options: argparse.Namespace) -> Mesh:
    mesh = load_mesh(options.mesh)
    say(f"Mesh: {mesh.name}." + ("" if options.mesh else " Name another with --mesh."))
    return mesh


def _rsa(options: argparse.Namespace) -> None:
    settings = read_settings(SearchlightSettings, options)
    table = read_table(options.items)
    ids = table.ids(options.id_column)
    if both := {*map(column_key, options.measure)} & {*map(column_key, options.control)}:
        raise InputError(
            f'"{both.pop()}" is both a --measure and a --control. Make it one of them.'
        )
    measures = [_column(table, ids, name) for name in dict.fromkeys(options.measure)]
    controls = tuple(_column(table, ids, name) for name in dict.fromkeys(options.control))
    recordings = read_recordings(options)
    role = recordings[0].cut.role if recordings[0].cut else ""
    onsets = dict(zip(ids, table.numbers(time_column(role)), strict=True)) if role else {}
    stored = [reader_for(recording).contents() for recording in recordings]
    if caps := [(contents.channels, contents.sensors) for contents in stored if contents.sensors]:
        mesh: Mesh = load_mesh(options.mesh) if options.mesh else shared_layout(caps)
        say(f"Mesh: {mesh.name}. Give {options.out / LAYOUT_FILE} to clusters as its --mesh.")
    else:
        mesh = _mesh(options)
    participants = []
    for recording, contents in zip(recordings, stored, strict=True):
        participants.append(join(recording, contents, ids, mesh, onsets))
        match = participants[-1].match
        say(f"{recording.participant}: {len(match.trials)} of {len(ids)} items have a trial.")
        for sentence in match.details():
            say(f"  {sentence}")
        if match.lookalikes and not match.loose:
            say("  Add --loose-ids to join them.")
        participants[-1].check()
        with _unless_remote(options):
            models = len(measures) + len(controls)
            check_searchlight(settings, participants[-1], models, options.threads)
    make_folder(options.out)
    if mesh.is_sensors:
        write_layout(options.out / LAYOUT_FILE, mesh)

    def fit(participant: Participant, progress: Progress) -> None:
        requests = [FitRequest(participant, measure, controls) for measure in measures]
        machines.run(RSA, settings, requests, progress, partial(write, participant))

    def write(participant: Participant, index: int, fit: Fit) -> None:
        measure = measures[index]
        path = options.out / file_name(participant.name) / file_name(f"{measure.name}-lh.stc")
        write_stc(path, fit, fit.about(measure.name, RSA.methods(settings)))
        mark = " (simulated)" if fit.simulated else ""
        summary = f"{fit.items} items, highest fit {np.nanmax(fit.values):.3f}."
        say(" ".join([f"{participant.name}{mark}, {measure.name}: {summary}", *fit.notes]))

    progress = console_progress()
    with machines_for(options.scheduler, options.threads, progress) as machines:
        machines.work_through([Batch(RSA, partial(fit, each)) for each in participants], progress)


def _unless_remote(options: argparse.Namespace) -> AbstractContextManager[object]:
    """A cluster's workers judge what fits in their memory."""
    return suppress(TooLarge) if options.scheduler else nullcontext()


def _column(table: Table, ids: Sequence[str], name: str) -> Measure:
    measure = Measure.from_numbers(name, dict(zip(ids, table.numbers(name), strict=True)))
    try:
        measure.check_varies()
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error
    return measure


def _clusters(options: argparse.Namespace) -> None:
    settings = read_settings(GroupSettings, options)
    for path, count in Counter(stc_pair(path)[0].resolve() for path in options.maps).items():
        if count > 1:
            raise InputError(f"{path} is given twice. Give one -lh.stc file per participant.")
    with _unless_remote(options):
        check_group(settings, len(options.maps), read_stc(options.maps[0]).values.size)
    maps = Deferred({str(path): partial(read_stc, path) for path in options.maps})
    request, progress = GroupRequest(maps, _mesh(options)), console_progress()
    for path in options.maps:
        check_made_on(path, request.mesh)
    make_folder(options.out)
    found: list[Group] = []
    with machines_for(options.scheduler, options.threads, progress) as machines:
        machines.run(GROUP, settings, [request], progress, found.insert)
    [group] = found
    clusters = describe_clusters(group, request.mesh)
    write_clusters(options.out / "clusters.tsv", clusters, request.mesh, group.simulated)
    write_stc(options.out / "t-lh.stc", group, group.about("", GROUP.methods(settings)))
    say(f"Threshold: p < {settings.vertex_p:g}, which is t > {group.threshold:.3f}.")
    print_clusters(group, clusters)


def print_clusters(group: Group, clusters: Sequence[Cluster]) -> None:
    for note in group.notes:
        say(note)
    print(f"  {group.verdict()}{' (Simulated data.)' if group.simulated else ''}")
    for cluster in (clusters[number - 1] for number in group.significant):
        print(
            f"    p = {cluster.p:.4f}, {cluster.start_ms:g} to {cluster.end_ms:g} ms, "
            f"{cluster.vertices} vertices, peak t = {cluster.peak_t:.1f} in {cluster.peak_region}"
        )
