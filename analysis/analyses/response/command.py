"""`trf`: response functions, with their verdict."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from syntrace.analysis.analyses.regression.tables import places_of
from syntrace.analysis.analyses.response.frame import Frame, check_model
from syntrace.analysis.analyses.response.model import Lags, ResponseModel, ResponseSettings
from syntrace.analysis.analyses.response.results import (
    KERNEL_COLUMNS,
    Response,
    gain_columns,
    kernel_lines,
)
from syntrace.analysis.analyses.response.step import RESPONSE, ResponseRequest
from syntrace.analysis.analyses.stories.events import listeners_from_events
from syntrace.analysis.console.brain_inputs import add_mesh_flags, read_space
from syntrace.analysis.console.flags import (
    Commands,
    add_command,
    add_settings,
    console_progress,
    make_folder,
    read_settings,
    say,
)
from syntrace.analysis.console.printing import print_clusters
from syntrace.analysis.console.recording_flags import add_continuous_flags, read_recordings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.effects.cluster_table import cluster_columns, labelled, write_columns
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
from syntrace.analysis.effects.state import Reporting
from syntrace.analysis.io.files import file_name, replacing, write_text
from syntrace.analysis.io.tables import exported_line, write_table
from syntrace.analysis.recordings.choices import StorySettings
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.remote.machines import machines_for
from syntrace.analysis.spaces.nifti import write_nifti
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stats.corrections import corrected_clusters


class _Timing(Settings, frozen=True):
    delay_ms: float = StorySettings.model_fields["delay_ms"]  # type: ignore[assignment]
    rate_hz: float = StorySettings.model_fields["rate_hz"]  # type: ignore[assignment]


def add_commands(commands: Commands) -> None:
    summary = "Fit response functions to continuous recordings, and test each predictor's gain."
    trf = add_command(commands, "trf", summary, _trf, GroupSettings)
    add = trf.add_argument
    add("participants", nargs="+", type=Path, metavar="RECORDING", help="continuous EEG or MEG")
    for flag, metavar, explained in (
        ("--predictor", "COLUMN", "tested, with word onset and the rest in the model"),
        ("--control", "COLUMN", "in the model, and not tested"),
        ("--include", "NAME", "count this participant despite little usable signal"),
    ):
        needed = flag == "--predictor"
        add(flag, action="append", default=[], required=needed, metavar=metavar, help=explained)
    explained = "a value here, such as -999, and no missing code"
    add("--real-value", action="append", default=[], type=float, metavar="X", help=explained)
    add_settings(trf, ItemSettings, but="seed")
    add_settings(trf, Lags)
    add_settings(trf, _Timing)
    add_continuous_flags(trf)
    add_mesh_flags(trf)


def _trf(options: argparse.Namespace) -> None:
    lags, progress = read_settings(Lags, options), console_progress()
    model = ResponseModel(predictors=options.predictor, controls=options.control, **dict(lags))
    tests = read_settings(GroupSettings, options), read_settings(ItemSettings, options)
    if 0 < (timing := read_settings(_Timing, options)).rate_hz < 10:
        raise InputError("--rate-hz is in Hz, and must be 10 or more, or else 0.")
    check_model(model)
    people, notes = listeners_from_events(
        _recordings(options),
        model.names,
        StorySettings(**dict(timing)),
        progress.part(0, 0.1),
        mesh=options.mesh,
        included=options.include,
        real_values=options.real_value,
    )
    for note in notes:
        say(f"{note} To count that person, add --include NAME.")
    common = [note for note in people[0].notes if all(note in each.notes for each in people)]
    own = (f"{each.name}: {note}" for each in people for note in each.notes if note not in common)
    for note in (*common, *own):
        say(note)
    space = read_space(options) if options.atlas else people[0].space
    Frame(model, people)  # so that what it refuses leaves no folder
    make_folder(options.out)
    settings = ResponseSettings(
        model=model, group=tests[0], item_test=tests[1], one_participant=len(people) == 1
    )
    requests, results = [ResponseRequest(n, people, {}, ()) for n in model.tested], list[Response]()
    with machines_for(options.scheduler, options.threads, progress.part(0.1, 0.1)) as machines:
        machines.run(RESPONSE, settings, requests, progress.part(0.1, 1), results.insert)
    _write_clusters(options.out, results, space)
    _write_maps(options.out, results, space)
    for result in results:
        _write_images(options.out, result, space)
    write_text(options.out / "methods.txt", f"{' '.join([*common, settings.methods()])}\n")


def _recordings(options: argparse.Namespace) -> list[Recording]:
    """Sensor data with no inverse operator stay on the sensors."""
    events, count = options.events, len(options.participants)
    if len(events) not in (1, count):
        raise InputError("Give --events once for all, or once for each recording in their order.")
    space = options.space or ("sources" if options.inverse else "sensors")
    given = {"events": events * (count // len(events)), "space": space}
    return read_recordings(argparse.Namespace(**vars(options) | given))


def _write_clusters(out: Path, results: Sequence[Response], space: Space) -> None:
    tables, said = [], set[str]()
    for result in results:
        others = [other.test_p for other in results if other is not result]
        corrected = corrected_clusters(result.p, others, Reporting().correction)
        table = {"predictor": result.names[:1] * len(result.p)}
        table |= cluster_columns(result, space, corrected)
        tables.append(labelled(table, data="simulated" if result.simulated else ""))
        print(f"Gain from {result.names[0]}")
        fresh = replace(result, notes=[note for note in result.notes if note not in said])
        print_clusters(fresh, result.verdict(), table, result.significant.tolist())
        said.update(result.notes)
    write_columns(out / "clusters.tsv", *tables)


def _write_maps(out: Path, results: Sequence[Response], space: Space) -> None:
    places, rows = places_of(results[0], space), []
    for result in results:
        labels = result.unit, "simulated" if result.simulated else ""
        numbers = zip(places, *(own.tolist() for own in gain_columns(result).values()), strict=True)
        rows += [[result.names[0], *own, *labels] for own in numbers]
    headings = "predictor", "place", *gain_columns(results[0]), "unit", "data"
    write_table(out / "gains.tsv", headings, rows)
    with (
        replacing(out / "kernels.tsv") as path,
        path.open("w", encoding="utf-8", newline="") as file,
    ):
        file.write(exported_line(KERNEL_COLUMNS))
        for result in results:
            file.writelines(kernel_lines(result, space))


def _write_images(out: Path, result: Response, space: Space) -> None:
    """Of a volume: the gain's t, and the group's kernel with its lags as times."""
    name = result.names[0]
    kernel = replace(result.with_values(result.kernels[0]), start_ms=float(result.lags_ms[0]))
    for kind, shown, measure, values in (
        ("t", result, f"Gain from {name}", "t"),
        ("kernel", kernel, f"Kernel of {name}", result.units[0]),
    ):
        about: dict[str, object] = {"measure": measure, "values": values}
        write_nifti(out / file_name(f"{kind}-{name}.nii.gz"), shown, space, about)
