"""A stored result as tables and maps. A kind that is not listed here goes by its fields."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from syntrace.analysis.brain.links import TESTS
from syntrace.analysis.brain.maps import SourceMap
from syntrace.analysis.lstm.ablation import Curve, GroupTest, Sweep
from syntrace.analysis.lstm.agreement import Condition
from syntrace.analysis.lstm.syntax import DepthRegression
from syntrace.analysis.scripting.frames import Parts, long_table, marked, mne_map, rows_table
from syntrace.analysis.scripting.snapshot import Snapshot
from syntrace.analysis.steps import power
from syntrace.analysis.steps.cluster_table import cluster_columns, hemisphere_of, with_correction
from syntrace.analysis.steps.depth import DepthRequest
from syntrace.analysis.steps.group import Group
from syntrace.analysis.steps.influence import Influence
from syntrace.analysis.steps.influence_tables import link_table
from syntrace.analysis.steps.loss import Loss
from syntrace.analysis.steps.measure import Measure
from syntrace.analysis.steps.region_fit import RegionFit, RegionSettings
from syntrace.analysis.steps.word_measure import WordValues, unknown_note
from syntrace.analysis.study.circularity import circularity
from syntrace.analysis.study.findings import corrected_p
from syntrace.analysis.study.task import Task


def stored_parts(snapshot: Snapshot, task: Task) -> Parts:
    snapshot.check_current([task])
    record = snapshot.survey.status[task].record
    assert record
    result = snapshot.folder.results.read(task.key, task.step.result)
    known = next((kind for kind in type(result).__mro__ if kind in _KINDS), None)
    covered = {field.name for field in fields(known)} if known else set()
    parts = {
        name: _array(values, result, snapshot)
        for name, values in vars(result).items()
        if isinstance(values, np.ndarray) and name not in covered
    }
    parts |= _KINDS[known](result, snapshot, task) if known else {}
    parts = {"notes": list(getattr(result, "notes", ())), "methods": record.methods} | parts
    simulated = getattr(result, "simulated", False) or snapshot.rests_on_simulation([task])
    return marked(parts, simulated)


def _array(values: np.ndarray, result: object, snapshot: Snapshot) -> Any:
    if isinstance(result, SourceMap) and values.shape == result.values.shape:
        return mne_map(result.with_values(values), snapshot.mesh)
    sizes = np.atleast_1d(values).shape
    return long_table({f"axis_{at}": range(size) for at, size in enumerate(sizes)}, value=values)


def _measure(measure: Measure, _: Snapshot, task: Task) -> Parts:
    named = measure if isinstance(measure, WordValues) else task.request()
    values = measure.values.reshape(len(measure.ids), -1)
    columns = list(named.columns) if isinstance(named, WordValues | DepthRequest) else None
    return {"values": pd.DataFrame(values, pd.Index(measure.ids, name="id"), columns)}


def _map(result: SourceMap, snapshot: Snapshot, _: Task) -> Parts:
    return {"map": mne_map(result, snapshot.mesh)}


def _group(group: Group, snapshot: Snapshot, task: Task) -> Parts:
    mesh = snapshot.mesh
    corrected = corrected_p(snapshot.folder.results, snapshot.survey, task, group)
    table = with_correction(cluster_columns(group, mesh), corrected)
    clusters = pd.DataFrame(table).astype({"significant": bool})
    labels = mne_map(group.with_values(group.labels), mesh)
    design = rows_table(
        ("participants", "sign_flips", "threshold_t", "cluster_p", "items", "sets"),
        [
            (
                len(group.participants),
                group.labellings,
                group.threshold,
                group.cluster_p,
                group.items,
                group.sets,
            )
        ],
    )
    return {**_map(group, snapshot, task), "labels": labels, "clusters": clusters, "design": design}


def _loss(loss: Loss, snapshot: Snapshot, task: Task) -> Parts:
    parts, lesions = _group(loss, snapshot, task), {"lesion": _from_one(loss.random_losses)}
    return parts | {
        "clusters": parts["clusters"].assign(loss=loss.losses),
        "intact": mne_map(loss.with_values(loss.intact), snapshot.mesh),
        "lesioned": mne_map(loss.with_values(loss.lesioned), snapshot.mesh),
        "null": long_table(lesions, largest_loss=loss.random_losses),
    }


def _region_fit(fit: RegionFit, snapshot: Snapshot, task: Task) -> Parts:
    assert isinstance(task.settings, RegionSettings)
    choice = task.settings.choice
    warning = circularity(snapshot.folder.results, snapshot.survey, choice, fit.vertices)
    times = {"time_ms": fit.times_ms}
    points: dict[str, Any] = {
        "layer": [int(layer) if layer else np.nan for layer in fit.layers],
        **times,
    }
    tests = long_table(
        points, mean=fit.mean, sem=fit.sem, t=fit.t, cluster=fit.labels, **fit.p_at_points
    )
    return {
        "fits": long_table({"participant": fit.participants, **points}, fit=fit.fits),
        "tests": tests.assign(significant=fit.inside.ravel()),
        "ceiling": long_table(times, lower=fit.ceiling[0], upper=fit.ceiling[1]),
        "notes": [*fit.notes, *filter(None, [warning])],
    }


def _influence(result: Influence, snapshot: Snapshot, _: Task) -> Parts:
    tables = [link_table(result, snapshot.mesh, test, "") for test in TESTS]
    links = rows_table(tables[0][0], (row for _, rows in tables for row in rows))
    mesh, factors = snapshot.mesh, {"factor": result.names}
    maps = long_table(
        {**factors, "source": result.vertices},
        effect=[[result.effects[owner]] for owner in result.owners],
        hemisphere=[hemisphere_of(mesh, vertex) for vertex in result.vertices],
        vertex=[mesh.number_in_hemisphere(vertex) for vertex in result.vertices],
        region=[mesh.region(vertex) for vertex in result.vertices],
        weight=result.maps,
    )
    over = {**factors, "participant": result.participants, "time_ms": result.times_ms}
    return {
        "links": links.assign(**{name: links[name] == "yes" for name in ("passes", "significant")}),
        "factors": maps.drop(columns="source"),
        "courses": long_table(over, value=result.courses),
    }


def _power(result: power.Power, *_: object) -> Parts:
    return {"power": rows_table(power.COLUMNS, result.rows("")).drop(columns=["note", "methods"])}


def _sweep(sweep: Sweep, *_: object) -> Parts:
    scores = _by_condition(
        {"unit": sweep.units},
        sweep.conditions,
        accuracy=sweep.accuracy,
        margin=sweep.margin,
        intact_accuracy=sweep.intact_accuracy,
        intact_margin=sweep.intact_margin,
    )
    loss = dict(zip(sweep.units.tolist(), sweep.worst_loss.tolist(), strict=True))
    ranking = rows_table(["unit", "worst_loss"], ((unit, loss[unit]) for unit in sweep.ranking))
    return {"scores": scores, "ranking": ranking}


def _curve(curve: Curve, *_: object) -> Parts:
    scores = _by_condition(
        {"removed": range(len(curve.accuracy))},
        curve.conditions,
        n=curve.counts,
        accuracy=curve.accuracy,
        margin=curve.margin,
    )
    ranking = long_table({"rank": _from_one(curve.units)}, unit=curve.units)
    return {"scores": scores, "ranking": ranking}


def _random_groups(test: GroupTest, *_: object) -> Parts:
    conditions, groups = test.conditions, {"group": _from_one(test.random_accuracy)}
    return {
        "tests": _by_condition(
            {},
            conditions,
            intact_accuracy=test.intact_accuracy,
            accuracy=test.accuracy,
            p=test.p,
            corrected_p=test.corrected_p,
        ),
        "null": _by_condition(groups, conditions, accuracy=test.random_accuracy),
        "groups": long_table(groups | {"member": _from_one(test.units)}, unit=test.random_units),
    }


def _tree_depth(fit: DepthRegression, *_: object) -> Parts:
    baselines = {"untrained_r2": fit.untrained_r2, "frequency_r2": fit.frequency_r2}
    units = {"unit": _from_one(fit.weights)}
    return {
        "folds": long_table({"fold": _from_one(fit.r2)}, r2=fit.r2, **baselines),
        "units": long_table(units, weight=fit.weights, sd=fit.weight_spread, z=fit.z),
        "notes": [*filter(None, [fit.warning]), *unknown_note("Read as <unk>", fit.unknown_words)],
    }


def _from_one(things: np.ndarray) -> range:
    return range(1, len(things) + 1)


def _by_condition(
    axes: dict[str, Any], conditions: Iterable[Condition], **columns: np.ndarray
) -> pd.DataFrame:
    sets, names = zip(*conditions, strict=True)
    table = long_table({**axes, "at": range(len(sets))}, set=sets, condition=names, **columns)
    return table.drop(columns="at")


_KINDS: dict[type, Callable[[Any, Snapshot, Task], Parts]] = {
    Measure: _measure,
    SourceMap: _map,
    Group: _group,
    Loss: _loss,
    RegionFit: _region_fit,
    Influence: _influence,
    power.Power: _power,
    Sweep: _sweep,
    Curve: _curve,
    GroupTest: _random_groups,
    DepthRegression: _tree_depth,
}
