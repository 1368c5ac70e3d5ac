"""What the brain commands read: the mesh, the measures, the sets and the participants."""

import argparse
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from pathlib import Path

from syntrace.analysis.console.flags import add_scheduler_flag, console_progress, say
from syntrace.analysis.console.recording_flags import read_recordings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import TooLarge
from syntrace.analysis.io.missing_codes import measure_numbers
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.choices import time_column
from syntrace.analysis.recordings.joining import join, measure_swings, on_their_lists
from syntrace.analysis.recordings.pairing import joined_ids
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.recordings.reading import RecordingReader
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.spaces.nets import shared_layout
from syntrace.analysis.spaces.regions import named_by
from syntrace.analysis.spaces.sensors import LAYOUT_FILE
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.volume import Volume
from syntrace.analysis.spaces.volume_atlas import is_image
from syntrace.analysis.stimuli.categories import category, doubtful_levels, holds_categories
from syntrace.analysis.stimuli.importing import suggest_choices
from syntrace.analysis.stimuli.item_sets import describe_sets, sets_of
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.measure import Measure, same_or_different


def add_mesh_flags(parser: argparse.ArgumentParser) -> None:
    add_scheduler_flag(parser)
    parser.add_argument(
        "--mesh",
        type=Path,
        metavar="FILE",
        help=f"an MNE source space, a surface, or {LAYOUT_FILE}; by default fsaverage",
    )
    parser.add_argument(
        "--atlas",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="an image that names a volume's regions; again for its table of names",
    )


def read_space(options: argparse.Namespace) -> Space:
    space = named_by(options.atlas, load_mesh(options.mesh))
    if options.atlas and not (isinstance(space, Volume) and any(map(is_image, options.atlas))):
        raise InputError(
            "--atlas takes a NIfTI or .mgz image, and needs a volume source space as the --mesh."
        )
    say(f"Mesh: {space.name}." + ("" if options.mesh else " Name another with --mesh."))
    return space


def read_ids(options: argparse.Namespace, table: Table) -> list[str]:
    columns = options.id_column or ["id"]
    name, ids = " and ".join(columns), joined_ids([table.texts(column) for column in columns])
    return Table(table.name, [name], [[each] for each in ids], table.lines).ids(name)


def read_sets(options: argparse.Namespace, table: Table, ids: Sequence[str]) -> Mapping[str, str]:
    """A column named set is meant as one. Others are found as the import of stimuli finds them."""
    found = suggest_choices(
        table, options.id_column[0] if len(options.id_column or ()) == 1 else "id"
    )
    named = "set" if table.find("set") is not None else found.set
    labels, sentences = (
        table.texts(column) if column else [""] * len(ids)
        for column in (options.set_column or named, found.sentence)
    )
    rows = zip(ids, labels, sentences, strict=True)
    items = tuple(Item(item, label, sentence=sentence) for item, label, sentence in rows)
    if len(options.participants) > 1:
        say(describe_sets(items, not options.no_proposed_sets))
    return sets_of(items, not options.no_proposed_sets)


def read_participants(
    options: argparse.Namespace, table: Table, ids: Sequence[str], sets: Mapping[str, str]
) -> list[Participant]:
    recordings = read_recordings(options)
    role = recordings[0].cut.role if recordings[0].cut else ""
    times = measure_numbers(table, time_column(role), options.real_value) if role else []
    onsets = dict(zip(ids, times, strict=True)) if role else {}
    stored = [RecordingReader(recording).contents() for recording in recordings]
    if caps := [(contents.channels, contents.sensors) for contents in stored if contents.sensors]:
        space: Space = load_mesh(options.mesh) if options.mesh else shared_layout(caps)
        say(f"Mesh: {space.name}. Give {options.out / LAYOUT_FILE} to clusters as its --mesh.")
    else:
        space = read_space(options)
    swings_of = partial(measure_swings, progress=console_progress())
    found = suggest_choices(table)
    sentences = table.texts(found.sentence) if found.sentence else [""] * len(ids)
    items = [Item(item, sentence=text) for item, text in zip(ids, sentences, strict=True)]
    joined = [
        join(*each, ids, space, onsets, swings_of, items)
        for each in zip(recordings, stored, strict=True)
    ]
    column = found.condition
    conditions = dict(zip(ids, table.texts(column) if column else [""] * len(ids), strict=True))
    participants = on_their_lists(joined, sets, conditions)
    for person in participants:
        match = person.match
        say(f"{person.name}: {len(match.items)} of {len(ids)} items have a trial.")
        if match.by_word:
            say(f"  Each trial is a word, of which there are {len(match.trials):,}.")
        for sentence in (*match.details(), *person.rejections(), *person.contents.warnings):
            say(f"  {sentence}")
        if match.lookalikes and not match.loose:
            say("  Add --loose-ids to join them.")
    return participants


def unless_remote(options: argparse.Namespace) -> AbstractContextManager[object]:
    """A cluster's workers judge what fits in their memory."""
    return suppress(TooLarge) if options.scheduler else nullcontext()


def read_measure(table: Table, ids: Sequence[str], name: str, real: Sequence[float]) -> Measure:
    texts, numbers = table.texts(name), None
    categories = dict(zip(ids, map(category, texts), strict=True))
    if not holds_categories(name, "item", texts, {}):
        numbers = dict(zip(ids, measure_numbers(table, name, real), strict=True))
    elif doubtful_levels(categories.values(), real):
        measure_numbers(table, name, real)  # which asks about the code
    try:
        if numbers is None:
            return same_or_different(name, categories)
        measure = Measure.from_numbers(name, numbers)
        measure.check_varies()
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error
    return measure
