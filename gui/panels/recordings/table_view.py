"""A trial table's kept rows, and a picture of its signal."""

import numpy as np
from PySide6.QtWidgets import QWidget

from syntrace.analysis.io.numerals import number_text
from syntrace.analysis.plots.colours import BLUE
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.recordings.recording import Contents
from syntrace.analysis.recordings.stores.trial_table import Signal
from syntrace.analysis.recordings.table_preview import TablePreview
from syntrace.analysis.spaces.sensors import sensor_layout
from syntrace.gui.panels.recordings.controls import stack, with_columns
from syntrace.gui.panels.recordings.page import show_preview
from syntrace.gui.row_table import RowTable
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import Notice, label

_MOST_COLUMNS, _SIGNAL_COLUMNS, _BINS = 40, 6, 60


class TableView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart, self.table = Chart(), RowTable(())
        self.summary, self.warnings = label(wrap=True), Notice()
        self.chart.setFixedHeight(230)
        self.chart.hide()
        stack(self, self.chart, self.table, self.summary, self.warnings)

    def show_preview(self, look: TablePreview) -> None:
        self.summary.setText(" ".join(look.told))
        self.warnings.say(" ".join(look.warnings), "warning")
        self._show_rows(look)
        self.chart.hide()
        if look.signal and look.contents and look.mean is not None and np.isfinite(look.mean).any():
            self.chart.show()
            show_preview(self.chart, _plot(look, look.signal, look.contents, look.mean))

    def _show_rows(self, look: TablePreview) -> None:
        if not (wide := look.wide):
            self.table.show_rows(0, lambda _: ())
            return
        table, kept, signal = wide.table, look.kept, look.signal.columns if look.signal else ()
        others = [n for n, name in enumerate(table.columns) if name not in signal][:_MOST_COLUMNS]
        shown = {name: wide.numbers(name) for name in signal[:_SIGNAL_COLUMNS]}
        names = [*shown, *(table.columns[n] for n in others)]
        self.table = with_columns(self.table, names)
        self.table.show_rows(
            len(kept),
            lambda n: [
                *(number_text(float(f"{own[kept[n]]:.6g}")) for own in shown.values()),
                *(table.rows[kept[n]][at] for at in others),
            ],
        )


def _plot(look: TablePreview, signal: Signal, contents: Contents, mean: np.ndarray) -> Plot:
    unit = contents.unit
    if times := signal.times:
        plot = Plot("Mean of the kept rows")
        at = times.start_ms + times.step_ms * np.arange(mean.shape[1])
        plot.axes("Time (ms)", f"Signal ({unit})").line("mean", at, mean[0], BLUE, listed=False)
    elif len(signal.channels) > 1:
        plot, layout = Plot("Mean of the kept rows"), sensor_layout(contents.sensors)
        values = mean[[signal.channels.index(name) for name in layout.channels], 0]
        size = float(np.abs(mean[np.isfinite(mean)]).max())
        plot.map(layout, Overlay(np.arange(layout.count), values, -size, size, unit))
    else:
        values = signal.values[look.kept].ravel()
        counts, edges = np.histogram(values[np.isfinite(values)], _BINS)
        plot = Plot("Values of the kept rows")
        axes = plot.axes(f"{signal.channels[0]} ({unit})", "Trials")
        steps = np.repeat(edges, 2), np.r_[0, np.repeat(counts, 2), 0]
        axes.line("trials", *steps, BLUE, listed=False)
    return plot
