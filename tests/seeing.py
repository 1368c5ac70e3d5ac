"""Reading what a plot or a table shows."""

import numpy as np

from syntrace.analysis.plots.reference import Reference
from syntrace.analysis.study.rebuilding import rebuild
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.gui.views.chart import Chart


def heights(shown, name, axes=0):
    """Those that a plot, or a chart of one, draws under that name."""
    marks = getattr(shown, "plot", shown).all_axes[axes].marks
    return [y for series in marks if series.name == name for y in series.y]


def cells_of(table):
    model = table.model()
    columns = range(model.columnCount())
    return [[model.index(row, at).data() for at in columns] for row in range(model.rowCount())]


def assert_can_be_collected(session, panel):
    """Each of its plots comes back from what a study saves of it, with the same numbers."""
    plots = [c.plot for c in panel.findChildren(Chart) if c.plot.parts]
    assert plots
    for shown in plots:
        saved = Reference.model_validate_json(shown.reference.model_dump_json())
        again = rebuild(Snapshot(session.folder, session.study), saved)
        assert again.full_title == shown.full_title
        for one, other in zip(again.all_axes, shown.all_axes, strict=True):
            np.testing.assert_equal([*one.records()], [*other.records()])
        assert [[*own.lit()] for own in again.maps] == [[*own.lit()] for own in shown.maps]
