"""`clusters`: the test over participants, which is all that maps alone allow."""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from syntrace.analysis.console.brain_inputs import add_mesh_flags, read_space, unless_remote
from syntrace.analysis.console.flags import (
    Commands,
    add_command,
    console_progress,
    make_folder,
    read_settings,
    say,
)
from syntrace.analysis.console.printing import print_clusters
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.step import Deferred
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.cluster_table import cluster_columns, labelled, write_columns
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.effects.sign_flips import (
    PARTICIPANTS_ONLY,
    SIGN_FLIPS,
    Clusters,
    MapsRequest,
    check_group,
)
from syntrace.analysis.remote.machines import machines_for
from syntrace.analysis.spaces.maps import (
    check_alike,
    check_made_on,
    map_path,
    read_stc,
    stc_files,
    write_stc,
)
from syntrace.analysis.spaces.nifti import write_nifti

_FIRST = (
    *("cluster", "mass", "p", "start_ms", "end_ms", "vertices"),
    *("peak_ms", "peak_t", "peak_region", "peak_vertex"),
)
_POINTER = "For the verdict over participants and items, give the recordings to `syntrace rsa`."


def add_clusters_command(commands: Commands) -> None:
    summary = "Test a group's maps over participants alone; rsa gives the whole verdict."
    clusters = add_command(commands, "clusters", summary, _clusters, GroupSettings)
    clusters.add_argument(
        "maps", nargs="+", type=Path, help="one map per participant, such as a -lh.stc file"
    )
    add_mesh_flags(clusters)


def _clusters(options: argparse.Namespace) -> None:
    settings = read_settings(GroupSettings, options)
    for path, count in Counter(stc_files(path)[0].resolve() for path in options.maps).items():
        if count > 1:
            raise InputError(f"{path} is given twice. Give one -lh.stc file per participant.")
    with unless_remote(options):
        check_group(settings, len(options.maps), read_stc(options.maps[0]).values.size)
    maps = Deferred({str(path): partial(read_stc, path) for path in options.maps})
    request, progress = MapsRequest(maps, read_space(options)), console_progress()
    for path in options.maps:
        check_made_on(path, request.space)
    check_alike(options.maps)
    make_folder(options.out)
    results: list[Clusters] = []
    with machines_for(options.scheduler, options.threads, progress) as machines:
        machines.run(SIGN_FLIPS, settings, [request], progress, results.insert)
    [found] = results
    table = labelled(
        cluster_columns(found, request.space), data="simulated" if found.simulated else ""
    )
    write_columns(options.out / "clusters.tsv", {**{name: table[name] for name in _FIRST}, **table})
    about = found.about("", SIGN_FLIPS.methods(settings))
    write_stc(map_path(options.out, "t", request.space), found, about)
    write_nifti(options.out / "t.nii.gz", found, request.space, about)
    say(f"Threshold: p < {settings.vertex_p:g}, which is t > {found.threshold:.3f}.")
    passing = (1 + np.flatnonzero(found.p_participants < settings.cluster_p)).tolist()
    outcome = (
        f"{counted(len(passing), 'cluster')} with p < {settings.cluster_p:g} over "
        f"{counted(len(maps), 'participant')}."
    )
    if not len(found.masses):
        outcome = f"No point passed the threshold of t = {found.threshold:.2f}."
    print_clusters(found, outcome, table, passing)
    print(f"  {PARTICIPANTS_ONLY} {_POINTER}")
