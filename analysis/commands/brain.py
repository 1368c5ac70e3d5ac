"""`rsa` and `clusters`."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.brain.anatomy import load_mesh
from syntrace.analysis.brain.maps import read_stc, stc_pair, write_stc
from syntrace.analysis.brain.matching import match_trials
from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.brain.recordings import Recording, distinct_names, reader_for
from syntrace.analysis.commands.shared import (
    add_command,
    console_progress,
    make_folder,
    read_settings,
    say,
)
from syntrace.analysis.errors import InputError
from syntrace.analysis.files import file_name
from syntrace.analysis.steps.cluster_table import Cluster, describe_clusters, write_clusters
from syntrace.analysis.steps.group import GROUP, Group, GroupRequest, GroupSettings
from syntrace.analysis.steps.measure import Measure
from syntrace.analysis.steps.participant import Participant
from syntrace.analysis.steps.rsa import RSA, FitRequest, SearchlightSettings, samples_to_read
from syntrace.analysis.tables import Table, column_key, read_table

if TYPE_CHECKING:
    from syntrace.analysis.commands.shared import Commands


def add_commands(commands: "Commands") -> None:
    rsa = add_command(commands, "rsa", "Run searchlight RSA.", _rsa, SearchlightSettings)
    add = rsa.add_argument
    add("participants", nargs="+", type=Path, help="a folder of .stc files, or NAME-epo.fif")
    add("--items", type=Path, required=True, metavar="TABLE")
    add("--measure", action="append", required=True, metavar="COLUMN")
    add("--control", action="append", default=[], metavar="COLUMN", help="partial this out")
    add("--id-column", default="id", metavar="NAME", help="in the table and the epochs' metadata")
    add("--loose-ids", action="store_true", help='join ids such as "007" and "7"')
    add(
        "--inverse",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="once for all epochs files, or once for each in their order",
    )
    clusters = add_command(commands, "clusters", "Test a group's maps.", _clusters, GroupSettings)
    clusters.add_argument("maps", nargs="+", type=Path, help="one -lh.stc file per participant")
    for parser in (rsa, clusters):
        parser.add_argument(
            "--mesh",
            type=Path,
            metavar="FILE",
            help="an MNE source space, or lh.white beside rh.white; by default fsaverage",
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
    mesh = _mesh(options)
    participants = []
    for recording in _recordings(options):
        contents = reader_for(recording).contents()
        match = match_trials(contents.trial_ids, ids, recording.loose_ids)
        participants.append(Participant(recording, contents, match, mesh))
        say(f"{recording.participant}: {len(match.trials)} of {len(ids)} items have a trial.")
        for sentence in match.details():
            say(f"  {sentence}")
        if match.lookalikes and not match.loose:
            say("  Add --loose-ids to join them.")
        participants[-1].check()
        samples_to_read(settings, participants[-1])
    make_folder(options.out)
    for participant, part in console_progress().each(participants):
        requests = [FitRequest(participant, measure, controls) for measure in measures]
        fits = RSA.run(settings, requests, options.threads, part)
        for measure, fit in zip(measures, fits, strict=True):
            path = options.out / file_name(participant.name) / f"{file_name(measure.name)}-lh.stc"
            write_stc(path, fit, fit.about(measure.name, RSA.methods(settings)))
            mark = " (simulated)" if fit.simulated else ""
            summary = f"{fit.items} items, highest fit {np.nanmax(fit.values):.3f}."
            say(" ".join([f"{participant.name}{mark}, {measure.name}: {summary}", *fit.notes]))


def _column(table: Table, ids: Sequence[str], name: str) -> Measure:
    measure = Measure.from_numbers(name, dict(zip(ids, table.numbers(name), strict=True)))
    try:
        measure.check_varies()
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error
    return measure


def _recordings(options: argparse.Namespace) -> list[Recording]:
    paths: list[Path] = options.participants
    names = distinct_names([path.resolve() for path in paths])
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f'{count} participants are named "{name}". Give each only once.')
    epochs = [path for path in paths if Recording(participant="", path=path).is_epochs]
    inverses = options.inverse * len(epochs) if len(options.inverse) == 1 else options.inverse
    if len(inverses) != len(epochs):
        raise InputError(
            f"{(epochs or inverses)[0]}: epochs need an inverse operator. Give --inverse FILE "
            "once for all epochs files, or once for each."
        )
    inverse_of = dict(zip(epochs, inverses, strict=True))
    return [
        Recording(
            participant=name,
            path=path,
            inverse=inverse_of.get(path),
            id_column=options.id_column,
            average_reference=True,  # a batch job cannot be asked; the run says so instead
            loose_ids=options.loose_ids,
        )
        for name, path in zip(names, paths, strict=True)
    ]


def _clusters(options: argparse.Namespace) -> None:
    settings = read_settings(GroupSettings, options)
    for path, count in Counter(stc_pair(path)[0].resolve() for path in options.maps).items():
        if count > 1:
            raise InputError(f"{path} is given twice. Give one -lh.stc file per participant.")
    request = GroupRequest({str(path): read_stc(path) for path in options.maps}, _mesh(options))
    make_folder(options.out)
    [group] = GROUP.run(settings, [request], options.threads, console_progress())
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
