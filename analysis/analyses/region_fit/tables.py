"""A region's fit, for a script."""

from typing import Any

import numpy as np

from syntrace.analysis.analyses.region_fit.circularity import circularity
from syntrace.analysis.analyses.region_fit.step import RegionFit, RegionSettings
from syntrace.analysis.study.frames import Parts, long_table
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task


def region_fit_tables(fit: RegionFit, snapshot: Snapshot, task: Task) -> Parts:
    assert isinstance(task.settings, RegionSettings)
    choice = task.settings.choice
    warning = circularity(snapshot.folder.results, snapshot.standing, choice, fit.vertices)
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
