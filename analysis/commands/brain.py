"""`rsa` and `clusters`."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from pydantic import ValidationError

from syntrace.analysis.brain.anatomy import load_mesh
from syntrace.analysis.brain.epochs import bids_sidecar
from syntrace.analysis.brain.maps import check_made_on, read_stc, stc_pair, write_stc
from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.brain.recordings import Recording, reader_for
from syntrace.analysis.brain.sources.choices import (
    CHANNEL_WORDS,
    SNR,
    ArrayLayout,
    Cut,
    Grid,
    Keep,
    Method,
    Space,
    time_column,
)
from syntrace.analysis.brain.sources.finding import distinct_names
from syntrace.analysis.brain.sources.layout import LAYOUT_FILE, shared_layout, write_layout
from syntrace.analysis.brain.sources.reading import kind_of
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
from syntrace.analysis.steps.participant import join
from syntrace.analysis.steps.rsa import RSA, FitRequest, SearchlightSettings, samples_to_read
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
    add("--loose-ids", action="store_true", help='join ids such as "007" and "7"')
    add(
        "--trim-ids",
        type=_trim,
        default=(0, 0),
        dest="id_trim",
        metavar="FIRST,LAST",
        help="drop so many words and numbers from each end of a trial's name: 3,0 leaves 07 of "
        "sub-01_item07",
    )
    _add_reading_flags(rsa)
    clusters = add_command(commands, "clusters", "Test a group's maps.", _clusters, GroupSettings)
    clusters.add_argument("maps", nargs="+", type=Path, help="one -lh.stc file per participant")
    for parser in (rsa, clusters):
        parser.add_argument(
            "--mesh",
            type=Path,
            metavar="FILE",
            help=f"an MNE source space, a surface, or {LAYOUT_FILE}; by default fsaverage",
        )


def _add_reading_flags(parser: argparse.ArgumentParser) -> None:
    each: dict[str, Any] = {"action": "append", "default": [], "type": Path, "metavar": "FILE"}
    keep: dict[str, Any] = {
        "action": "append",
        "default": [],
        "type": _keep,
        "metavar": "COLUMN=A,B",
    }
    add = parser.add_argument_group("sensor data").add_argument
    add("--inverse", **each, help="once for all sensor files, or once for each in their order")
    add("--space", choices=get_args(Space), default="sources", help="where to analyse them")
    add("--method", choices=get_args(Method), default="MNE")
    add("--snr", type=float, default=SNR, metavar="X")
    add("--channels", choices=list(CHANNEL_WORDS), default="", help="on the sensors: which kind")
    add("--montage", default="", metavar="NAME", help="one of MNE's, such as biosemi64")
    add("--interpolate", action="store_true", help="on the sensors: the bad channels")
    add("--average-reference", action="store_true", help="on the sensors; an inverse implies it")
    add("--fieldtrip", default="", metavar="VARIABLE", help="a MATLAB file's sensor structure")
    add = parser.add_argument_group("morphing to fsaverage").add_argument
    add("--morph", **each, help="a saved morph, once for each participant")
    add("--subjects-dir", type=Path, metavar="DIR", help="FreeSurfer's, with fsaverage in it")
    add("--subject", action="append", default=[], metavar="NAME", help="default: the participant")
    add("--grid", choices=get_args(Grid), default="ico4", help="also for a template head")
    add = parser.add_argument_group("arrays").add_argument
    add("--variable", default="", metavar="NAME", help='such as source.trial; "array" in a .npy')
    add("--axes", default="", metavar="A,B,C", help="the order of trials, sources and times")
    add("--time-variable", default="", metavar="NAME", help="the samples' times in seconds")
    add("--array-start-ms", type=float, metavar="X", help="the first sample's time")
    add("--array-rate-hz", type=float, metavar="X")
    add("--on-fsaverage", action="store_true", help="the rows are its ico grid in MNE's order")
    add = parser.add_argument_group("events and logs").add_argument
    add("--events", **each, help="a table with onsets in seconds; default: BIDS's or the file's")
    add("--keep-events", **keep)
    add("--log", **each, help="its rows pair with the events by order; once for each participant")
    add("--keep-log", **keep)
    add("--trial-id-column", metavar="NAME", help="in the events or log, if not --id-column")
    add = parser.add_argument_group("cutting epochs").add_argument
    add("--cut", metavar="ROLE", help='at the table\'s column "ROLE onset" (ms), or at "event"')
    for name, field in Cut.model_fields.items():
        if name != "role":
            explained = f"{field.description} Default: {field.default:g}."
            add(f"--cut-{name.replace('_', '-')}", type=float, metavar="X", help=explained)


def _keep(text: str) -> Keep:
    column, equals, values = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text} is not of the form COLUMN=VALUE,VALUE")
    return Keep(column=column, values=tuple(value.strip() for value in values.split(",")))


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
    recordings = _recordings(options)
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
        samples_to_read(settings, participants[-1])
    make_folder(options.out)
    if mesh.is_sensors:
        write_layout(options.out / LAYOUT_FILE, mesh)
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
    try:
        recordings = [_recording(options, *each) for each in zip(names, paths, strict=True)]
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"{fault['loc'][0]} cannot be {fault['input']}. {fault['msg']}."
        ) from error
    sensors = [n for n, recording in enumerate(recordings) if kind_of(recording) == "sensors"]
    inverted = sensors if options.space == "sources" else []
    inverses = options.inverse * len(inverted) if len(options.inverse) == 1 else options.inverse
    if len(inverses) != len(inverted) or (options.inverse and not inverted):
        raise InputError(
            f"{paths[inverted[0]] if inverted else options.inverse[0]}: epochs need an inverse "
            "operator, and nothing else does. Give --inverse FILE once for all sensor files or "
            "once for each; or give --space sensors or --space template, and no --inverse."
        )
    for number, inverse in zip(inverted, inverses, strict=True):
        recordings[number] = recordings[number].changed(inverse=inverse)
    for field in ("morph", "subject", "events", "log"):
        if given := getattr(options, field):
            if len(given) != len(paths):
                raise InputError(f"Give --{field} once for each participant, in their order.")
            recordings = [r.changed(**{field: v}) for r, v in zip(recordings, given, strict=True)]
    return recordings


def _trim(text: str) -> tuple[int, int]:
    first, _, last = text.replace(" ", "").partition(",")
    if not (first.isdecimal() and last.isdecimal()):
        raise argparse.ArgumentTypeError("give two counts, such as 3,0")
    return int(first), int(last)


def _recording(options: argparse.Namespace, name: str, path: Path) -> Recording:
    same = ("method", "snr", "channels", "montage", "interpolate", "fieldtrip", "subjects_dir")
    same_too = ("grid", "keep_events", "keep_log", "loose_ids", "id_trim")
    recording = Recording(
        participant=name,
        path=path,
        id_column=options.trial_id_column or options.id_column,
        subject=name if options.subjects_dir else "",
        events=bids_sidecar(path, "events"),
        cut=_cut(options),
        **{field: getattr(options, field) for field in (*same, *same_too)},
    )
    if kind_of(recording) == "sensors":
        # A batch job cannot be asked about an inverse's reference; the run says so instead.
        average = options.average_reference or options.space != "sensors"
        return recording.changed(space=options.space, average_reference=average)
    if options.space != "sources":
        raise InputError(f"{path} holds no sensor data. Leave out --space.")
    if kind_of(recording) != "arrays":
        return recording
    layout = ArrayLayout(
        variable=options.variable,
        axes=tuple(filter(None, options.axes.replace(" ", "").split(","))),
        time_variable=options.time_variable,
        start_ms=options.array_start_ms,
        rate_hz=options.array_rate_hz,
        on="fsaverage" if options.on_fsaverage else "mesh file" if options.mesh else "",
    )
    return recording.changed(array=layout)


def _cut(options: argparse.Namespace) -> Cut | None:
    values = {name: getattr(options, f"cut_{name}", None) for name in Cut.model_fields}
    given = {name: value for name, value in values.items() if value is not None}
    if options.cut is None:
        if given:
            raise InputError("The --cut-… flags need --cut ROLE, or --cut event. Add one.")
        return None
    return Cut(role="" if options.cut == "event" else options.cut, **given)


def _clusters(options: argparse.Namespace) -> None:
    settings = read_settings(GroupSettings, options)
    for path, count in Counter(stc_pair(path)[0].resolve() for path in options.maps).items():
        if count > 1:
            raise InputError(f"{path} is given twice. Give one -lh.stc file per participant.")
    request = GroupRequest({str(path): read_stc(path) for path in options.maps}, _mesh(options))
    for path in options.maps:
        check_made_on(path, request.mesh)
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
