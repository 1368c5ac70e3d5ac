"""`rsa`: each participant's fits, and the group's verdict."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

from syntrace.analysis.analyses.rsa.clusters_command import add_clusters_command
from syntrace.analysis.analyses.rsa.cohort import Cohort
from syntrace.analysis.analyses.rsa.costs import check_verdict
from syntrace.analysis.analyses.rsa.group_test import GROUP, GroupRequest
from syntrace.analysis.analyses.rsa.limits import check_for_rsa
from syntrace.analysis.analyses.rsa.recorded import settled
from syntrace.analysis.analyses.rsa.settings import BrainSettings, SearchlightSettings
from syntrace.analysis.analyses.rsa.sources import heard_words
from syntrace.analysis.analyses.rsa.step import (
    RSA,
    Fit,
    FitRequest,
    category_notes,
    check_searchlight,
)
from syntrace.analysis.console.brain_inputs import (
    add_mesh_flags,
    read_ids,
    read_measure,
    read_participants,
    read_sets,
    unless_remote,
)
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
from syntrace.analysis.console.recording_flags import add_reading_flags
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Deferred
from syntrace.analysis.effects.cluster_table import cluster_columns, labelled, write_columns
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
from syntrace.analysis.effects.state import Reporting
from syntrace.analysis.io.files import file_name
from syntrace.analysis.io.tables import column_key, read_table
from syntrace.analysis.recordings.admission import admitted
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.recordings.trial_sets import sets_by_id
from syntrace.analysis.remote.machines import Batch, machines_for
from syntrace.analysis.spaces.maps import map_path, read_stc, write_stc
from syntrace.analysis.spaces.nifti import write_nifti
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stats.corrections import corrected_clusters
from syntrace.analysis.stimuli.measure import Measure

# Choices of reading that must be everyone's, if `clusters` is to pool their maps.
_POOLED_CHOICES = {"space", "method", "snr", "cut"}
_POOLED_IF_MADE = {"band", "reference", "rejection"}


def add_commands(commands: Commands) -> None:
    add_clusters_command(commands)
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
    add(
        "--id-column",
        action="append",
        metavar="NAME",
        help="in the table and the epochs' metadata; several are joined by _; default: id",
    )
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


def _rsa(options: argparse.Namespace) -> None:
    searchlight = read_settings(SearchlightSettings, options)
    group, item_test = read_settings(GroupSettings, options), read_settings(ItemSettings, options)
    table = read_table(options.items)
    ids = read_ids(options, table)
    if both := {*map(column_key, options.measure)} & {*map(column_key, options.control)}:
        raise InputError(
            f'"{both.pop()}" is both a --measure and a --control. Make it one of them.'
        )
    real = options.real_value
    measures = [read_measure(table, ids, name, real) for name in dict.fromkeys(options.measure)]
    controls = tuple(
        read_measure(table, ids, name, real) for name in dict.fromkeys(options.control)
    )
    sets = read_sets(options, table, ids)
    joined = read_participants(options, table, ids, sets)
    people, notes = admitted(joined, searchlight.period, options.include, console_progress())
    for person in people:
        check_for_rsa(person)
    words, sets = heard_words(people), sets_by_id(people, sets)
    measures = [each.over_words(words) for each in measures]
    controls = tuple(each.over_words(words) for each in controls)
    for note in category_notes([*measures, *controls]):
        say(note)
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
    cohort.space.write_beside_maps(options.out)

    def path_of(person: Participant, measure: Measure) -> Path:
        return map_path(options.out / file_name(person.name), measure.name, person.space)

    def fit(person: Participant, progress: Progress) -> None:
        requests = [FitRequest(person, measure, controls) for measure in measures]
        machines.run(RSA, searchlight, requests, progress, partial(write, person))

    def write(person: Participant, index: int, fit: Fit) -> None:
        measure = measures[index]
        about = fit.about(measure.name, RSA.methods(searchlight))
        about["period_ms"] = [searchlight.start_ms, searchlight.end_ms]
        dump = partial(person.recording.model_dump, mode="json")
        made = dump(include=_POOLED_IF_MADE, exclude_defaults=True)
        about["reading"] = dump(include=_POOLED_CHOICES) | made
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
        _write_verdicts(
            options.out, found, cohort.space, settings.methods(settings.shuffle_methods)
        )


def _write_verdicts(out: Path, groups: dict[str, Group], space: Space, methods: str) -> None:
    tables = []
    for name, group in groups.items():
        others = [other.test_p for other in groups.values() if other is not group]
        corrected_p = corrected_clusters(group.p, others, Reporting().correction)
        table = cluster_columns(group, space, corrected_p)
        table = {"measure": [name] * len(group.p), **table}
        tables.append(labelled(table, data="simulated" if group.simulated else ""))
        write_stc(map_path(out, f"t-{name}", space), group, about := group.about(name, methods))
        write_nifti(out / file_name(f"t-{name}.nii.gz"), group, space, about)
        print(name)
        print_clusters(group, group.verdict(), table, group.significant.tolist())
    write_columns(out / "clusters.tsv", *tables)
