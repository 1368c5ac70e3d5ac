"""The flags that say how a command reads its recordings."""

import argparse
from collections import Counter
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from syntrace.analysis.console.flags import add_settings, read_settings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.choices import (
    AMPLITUDE_UNITS,
    CHANNEL_WORDS,
    SNR,
    ArrayLayout,
    Band,
    Cut,
    Grid,
    Keep,
    Method,
    Rejection,
    SpaceChoice,
)
from syntrace.analysis.recordings.finding import distinct_names, has_events
from syntrace.analysis.recordings.formats.bids import own_events
from syntrace.analysis.recordings.reading import kind_of
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.variables import inventory


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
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
    _add_sensor_flags(parser)
    add = parser.add_argument_group("arrays").add_argument
    add("--variable", default="", metavar="NAME", help='such as source.trial; "array" in a .npy')
    add("--axes", default="", metavar="A,B,C", help="the order of trials, sources and times")
    add("--time-variable", default="", metavar="NAME", help="the samples' times in seconds")
    add("--array-start-ms", type=float, metavar="X", help="the first sample's time")
    add("--array-rate-hz", type=float, metavar="X")
    add("--on-fsaverage", action="store_true", help="the rows are its ico grid in MNE's order")
    add = parser.add_argument_group("events and logs").add_argument
    add("--events", **_EACH, help="a table with onsets in seconds; default: BIDS's or the file's")
    add("--trigger-channel", default="", metavar="NAME", help="default: the file's own")
    add("--trigger-mask", type=_bits, metavar="N", help="the bits that count, such as 255 or 0xFF")
    add("--keep-events", **_KEEP)
    add("--log", **_EACH, help="its rows pair with the events by order; once for each participant")
    add("--keep-log", **_KEEP)
    add(
        "--trial-id-column",
        action="append",
        metavar="NAME",
        help="in the events or log, if not --id-column; several are joined by _",
    )
    explained = "what each trial is; by default, words are noticed"
    add("--trials-are", choices=("items", "words"), default="", help=explained)
    add("--first-position", type=int, choices=(0, 1), help="of a sentence's first word")
    cutting = parser.add_argument_group("cutting epochs")
    add = cutting.add_mutually_exclusive_group().add_argument
    add("--cut", metavar="ROLE", help='at the table\'s column "ROLE onset" (ms)')
    add("--cut-at-event", action="store_const", const="", dest="cut", help="at each event itself")
    add = cutting.add_argument
    for name, field in Cut.model_fields.items():
        flag = f"--cut-{name.replace('_', '-')}"
        if choices := get_args(field.annotation):
            add(flag, choices=choices, help=f"{field.description} Default: {field.default}.")
        elif name != "role":
            explained = f"{field.description} Default: {field.default:g}."
            add(flag, type=float, metavar="X", help=explained)


def add_continuous_flags(parser: argparse.ArgumentParser) -> None:
    """Those that apply to recordings of a story. `read_recordings` finds the rest as if unset."""
    _add_sensor_flags(parser)
    add = parser.add_argument_group("words").add_argument
    explained = "a row for each word, with onset in seconds; once for all, or once for each"
    add("--events", **_EACH, required=True, help=explained)
    add("--keep-events", **_KEEP)
    add_reading_flags(every := argparse.ArgumentParser())
    parser.set_defaults(**vars(every.parse_args([])) | {"space": None, "id_column": None})


def _add_sensor_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("sensor data").add_argument
    add("--inverse", **_EACH, help="once for all sensor files, or once for each in their order")
    add("--space", choices=get_args(SpaceChoice), default="sources", help="where to analyse them")
    add("--method", choices=get_args(Method), default="MNE")
    add("--snr", type=float, default=SNR, metavar="X")
    add("--channels", choices=list(CHANNEL_WORDS), default="", help="on the sensors: which kind")
    add("--montage", default="", metavar="NAME", help="one of MNE's, such as biosemi64")
    add(
        "--interpolate",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="on the sensors: bad and missing channels, or else the group is tested without them",
    )
    add("--fieldtrip", default="", metavar="VARIABLE", help="a MATLAB file's sensor structure")
    add("--sample-bits", type=int, choices=(16, 32), default=0, help="of a Neuroscan .cnt file")
    preparing = parser.add_argument_group("preparing sensor data")
    explained = 'once for each participant, in their order; "" for none'
    preparing.add_argument(
        "--bad-channels", action="append", type=_names, metavar="A,B", help=explained
    )
    add_settings(preparing, Band)
    add = preparing.add_mutually_exclusive_group().add_argument
    add("--average-reference", action="store_true", help="on the sensors; an inverse implies it")
    add("--reference", type=_names, default=(), metavar="A,B", help="the mean of these channels")
    for kind, (unit, _) in AMPLITUDE_UNITS.items():
        explained = f"in {unit}. {Rejection.model_fields[kind].description}"
        preparing.add_argument(f"--reject-{kind}", type=float, metavar="X", help=explained)
    add = parser.add_argument_group("morphing to fsaverage").add_argument
    add("--morph", **_EACH, help="a saved morph, once for each participant")
    add("--subjects-dir", type=Path, metavar="DIR", help="FreeSurfer's, with fsaverage in it")
    add("--subject", action="append", default=[], metavar="NAME", help="default: the participant")
    add("--grid", choices=get_args(Grid), default="ico4", help="also for a template head")


def keep_flag(text: str) -> Keep:
    column, equals, values = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text} is not of the form COLUMN=VALUE,VALUE")
    return Keep(column=column, values=tuple(value.strip() for value in values.split(",")))


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def _bits(text: str) -> int:
    try:
        return int(text, 0)
    except ValueError:
        raise argparse.ArgumentTypeError("give a whole number, such as 255 or 0xFF") from None


def read_recordings(options: argparse.Namespace) -> list[Recording]:
    paths: list[Path] = options.participants
    band = read_settings(Band, options)
    names = distinct_names([path.resolve() for path in paths])
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f'{count} participants are named "{name}". Give each only once.')
    try:
        recordings = [_recording(options, band, *each) for each in zip(names, paths, strict=True)]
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
    for field in ("morph", "subject", "events", "log", "bad_channels"):
        if given := getattr(options, field):
            if len(given) != len(paths):
                flag = field.replace("_", "-")
                raise InputError(f"Give --{flag} once for each participant, in their order.")
            recordings = [r.changed(**{field: v}) for r, v in zip(recordings, given, strict=True)]
    return recordings


_EACH: dict[str, Any] = {"action": "append", "default": [], "type": Path, "metavar": "FILE"}
_KEEP: dict[str, Any] = _EACH | {"type": keep_flag, "metavar": "COLUMN=A,B"}


def _trim(text: str) -> tuple[int, int]:
    first, _, last = text.replace(" ", "").partition(",")
    if not (first.isdecimal() and last.isdecimal()):
        raise argparse.ArgumentTypeError("give two counts, such as 3,0")
    return int(first), int(last)


def _recording(options: argparse.Namespace, band: Band, name: str, path: Path) -> Recording:
    same = ("method", "snr", "channels", "montage", "interpolate", "fieldtrip", "subjects_dir")
    same_too = ("grid", "keep_events", "keep_log", "loose_ids", "id_trim")
    words = ("trials_are", "first_position")
    sensors = ("sample_bits", "reference", "trigger_channel", "trigger_mask")
    id_column, *more = options.trial_id_column or options.id_column or ["id"]
    limits = {kind: getattr(options, f"reject_{kind}") for kind in AMPLITUDE_UNITS}
    recording = Recording(
        participant=name,
        path=path,
        id_column=id_column,
        more_id_columns=tuple(more),
        band=band,
        rejection=Rejection(**limits),
        subject=name if options.subjects_dir else "",
        events=own_events(path) if has_events(path) else None,
        cut=_cut(options),
        **{field: getattr(options, field) for field in (*same, *same_too, *words, *sensors)},
    )
    if options.space != "sources" and path.is_file() and kind_of(recording) == "arrays":
        structures = inventory(path).fieldtrip_structures()
        if len(structures) > 1:
            raise InputError(f"{path} holds {listed(structures)}. Choose one with --fieldtrip.")
        recording = recording.changed(fieldtrip="".join(structures))
    if kind_of(recording) == "sensors":
        # A batch job cannot be asked about an inverse's reference; the run says so instead.
        average = options.average_reference or options.space != "sensors"
        return recording.changed(space=options.space, average_reference=average)
    if kind_of(recording) == "table":
        return recording.changed(space=options.space, average_reference=options.average_reference)
    if options.space != "sources":
        raise InputError(f"{path} holds no sensor data. Leave out --space.")
    if band != Band() or recording.rejection.limits or recording.reference:
        raise InputError(f"{path} holds no sensor data. Leave out the flags that prepare them.")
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
            raise InputError("The --cut-… flags need --cut ROLE, or --cut-at-event. Add one.")
        return None
    return Cut(role=options.cut, **given)
