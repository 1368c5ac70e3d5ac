"""What the Brain panels compute from stored results as you look."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from syntrace.analysis.analyses.bert.constraints import item_inputs
from syntrace.analysis.analyses.rsa import rdms
from syntrace.analysis.analyses.rsa.group_test import GROUP
from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.analysis.analyses.rsa.tasks import sources_in_use
from syntrace.analysis.analyses.words.table import WORD_SETTINGS
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.effects import overview
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.region_course import region_course
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.effects.views import region_rows
from syntrace.analysis.io.files import digest, stamp_of, stamped_digest
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.analysis import Live
from syntrace.analysis.study.frames import Parts, long_table, rows_table
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task

Options = Mapping[str, Any]
_Names = Annotated[list[str], Field(min_length=1)]


def _overview(snapshot: Snapshot) -> Parts:
    method = snapshot.study.reporting.correction
    outcomes = overview.overview(snapshot.folder.results, snapshot.standing)
    rows = overview.table_rows(overview.with_correction(outcomes, method), method)
    tests = rows_table(overview.COLUMNS, rows)
    return {"tests": tests.drop(columns=["state", "data"])}


def _every_test(snapshot: Snapshot, _: Options) -> list[Task]:
    """Copied scripts hold digests of their inputs in this order, whatever the catalogue's is."""
    tests = [task for task in snapshot.standing.status if issubclass(task.step.result, Group)]
    return sorted(tests, key=lambda task: (task.step is not GROUP, task.step.name))


def _region(snapshot: Snapshot, *, measure: str, region: str, epoch: str = "") -> Parts:
    test = _group_and_fits(snapshot, {"measure": measure, "epoch": epoch})[-1]
    results = load_effect(snapshot.folder.results, snapshot.standing, measure, test.epoch)
    rows = region_rows(results, snapshot.study.regions)
    if region not in rows:
        raise InputError(f'No source lies in "{region}". Choose among {listed(rows, len(rows))}.')
    course = region_course(results, rows[region])
    if not (course and (peak := course.peak)):
        raise InputError(f'No time has a fit in "{region}" for everyone. Choose another region.')
    people, times = {"participant": course.participants}, course.times_ms
    return {
        "courses": long_table({**people, "time_ms": times}, fit=course.fits),
        "peak": long_table(
            people, time_ms=times[peak.sample], fit=peak.values, held_out_fit=peak.held_out
        ),
    }


def _group_and_fits(snapshot: Snapshot, options: Options) -> list[Task]:
    test = snapshot.task(Address(GROUP.name, **_effect(options)))
    return [*test.needs, test]


def _effect(options: Options) -> dict[str, Any]:
    return {name: options[name] for name in ("measure", "epoch") if options.get(name)}


def _atlas(study: RsaStudy) -> dict[str, str]:
    return {"the regions": digest([stamped_digest(stamp_of(path)) for path in study.regions])}


def _model_rdms(snapshot: Snapshot, *, measures: _Names) -> Parts:
    study = snapshot.study.edited(tested=measures, controls=())
    ids = [item.id for item in rdms.compared_items(snapshot.standing)]
    sources = sources_in_use(study, snapshot.folder.results, snapshot.standing.enrolments)
    models = rdms.model_rdms(sources, ids, snapshot.progress)
    names, correlations = list(models.measures), models.correlations
    squares = [rdms.square_model(measure, ids) for measure in models.measures.values()]
    return {
        "rdms": long_table({"measure": names, "id": ids, "other_id": ids}, distance=squares),
        "correlations": long_table({"measure": names, "other_measure": names}, rho=correlations),
    }


def _measure_tasks(snapshot: Snapshot, options: Options) -> list[Task]:
    own = (task for task in snapshot.standing.status if issubclass(task.step.result, Measure))
    return [task for task in own if task.measure in options["measures"]]


def _data_rdm(
    snapshot: Snapshot,
    *,
    measure: str,
    participants: _Names,
    vertex: NonNegativeInt,
    time_ms: float,
    hemisphere: Literal["left", "right", ""] = "",
    epoch: str = "",
) -> Parts:
    centre = snapshot.space.find(vertex, hemisphere)
    fits = _fits(snapshot, {"measure": measure, "epoch": epoch, "participants": participants})
    patches = rdms.read_patches(snapshot.standing, fits, centre, snapshot.progress)
    ids = [item.id for item in rdms.compared_items(snapshot.standing)]
    rdm = rdms.mean_rdm(patches, time_ms, ids)
    if np.isnan(rdm).all():
        raise InputError(f"No patch lies at vertex {vertex} and {time_ms:g} ms. Choose another.")
    return {"rdm": long_table({"id": ids, "other_id": ids}, distance=rdm)}


def _fits(snapshot: Snapshot, options: Options) -> list[Task]:
    people, effect = options["participants"], _effect(options)
    return [snapshot.task(Address(RSA.name, **effect, participant=name)) for name in people]


LIVE_BRAIN = {
    "overview": Live(_overview, ("reporting",), needs=_every_test),
    "region": Live(_region, ("regions",), _atlas, _group_and_fits),
    "model rdms": Live(
        _model_rdms,
        ("bert", "column_kinds", *WORD_SETTINGS),
        item_inputs,
        _measure_tasks,
    ),
    "data rdm": Live(_data_rdm, needs=_fits),
}
