"""What the steps of the guided import share."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QHBoxLayout, QWidget

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.colours import nth_colour
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.recordings.choices import AMPLITUDE_UNITS
from syntrace.analysis.recordings.draft import Draft
from syntrace.analysis.recordings.recording import Contents
from syntrace.gui import dialogs
from syntrace.gui.panels.recordings.draft_dialog import DraftDialog
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, combo, label, row, scrolling, tool_button, tooltip

T = TypeVar("T")

_TRACES = 12


class Page(QWidget, Generic[T]):
    """After each change the guide runs `look` in the background, then `show_look`."""

    title = ""
    purpose = ""

    def __init__(self, guide: DraftDialog) -> None:
        super().__init__()
        self.guide = guide

    @property
    def draft(self) -> Draft:
        return self.guide.draft

    def choose(self, **choices: object) -> None:
        self.guide.update_draft(self.draft.choosing(**choices))

    def look(self) -> Callable[[Progress], T]:
        """Work for another thread, so it takes what it needs from the draft first."""
        raise NotImplementedError

    def show_look(self, look: T) -> str:
        """Returns what stands in the way of the next step, if anything."""
        raise NotImplementedError

    def lay_out(self, choices: QWidget, preview: QWidget) -> None:
        area = scrolling(choices)
        area.setFixedWidth(self.fontMetrics().averageCharWidth() * 30 + 250)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(area)
        layout.addWidget(preview, 1)


class Form(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 6, 0)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, title: str, widget: QWidget, tip: str = "") -> None:
        if tip:
            widget.setToolTip(tooltip(tip))
        if title:
            widget.setAccessibleName(title)
            self.rows.addRow(label(title), widget)
        else:
            self.rows.addRow(widget)

    def reveal(self, shown: object, *widgets: QWidget) -> None:
        for widget in widgets:
            self.rows.setRowVisible(widget, bool(shown))


class FileField(QWidget):
    chosen = Signal(object)  # a path, or None

    def __init__(self, title: str, filters: str | None, absent: str = "None") -> None:
        """With no filters it chooses a folder."""
        super().__init__()
        self._title, self._filters, self._absent = title, filters, absent
        self._name = label(wrap=True)
        self.button = button("Choose…", self._choose)
        self.clear = tool_button("×")
        self.clear.setAccessibleName(f"Do without: {title}")
        self.clear.setToolTip("Do without it")
        self.clear.clicked.connect(lambda: self.chosen.emit(None))
        self.setLayout(layout := row(self._name, self.button, self.clear))
        layout.setContentsMargins(0, 0, 0, 0)
        self.show_path(None)

    def show_path(self, path: Path | None) -> None:
        name = path.name if path else self._absent
        self._name.setText(name if len(name) <= 30 else f"{name[:12]}…{name[-17:]}")
        self._name.setToolTip(tooltip(str(path or "")))
        self.clear.setEnabled(path is not None)

    def _choose(self) -> None:
        if self._filters is None:
            path = dialogs.open_folder(self, self._title)
        else:
            path = dialogs.open_file(self, self._title, self._filters)
        if path:
            self.chosen.emit(path)


def chooser(on_choice: Callable[[Any], object]) -> QComboBox:
    """Reports the chosen entry's value, and only when the user chose it."""
    box = combo(10)
    box.activated.connect(lambda _: on_choice(box.currentData()))
    return box


def offer(box: QComboBox, options: Mapping[Any, str] | Sequence[str], current: object) -> None:
    """`options` maps values to their texts. Nothing is selected if `current` is not one."""
    texts = options if isinstance(options, Mapping) else {name: name for name in options}
    if [(box.itemData(n), box.itemText(n)) for n in range(box.count())] != list(texts.items()):
        box.clear()
        for value, text in texts.items():
            box.addItem(text, value)
        box.view().setMinimumWidth(min(500, box.view().sizeHintForColumn(0) + 24))
    box.setPlaceholderText("Choose…")
    box.setCurrentIndex(list(texts).index(current) if current in texts else -1)


def tick_box(text: str, on_click: Callable[[bool], object]) -> QCheckBox:
    box = QCheckBox(text)
    box.clicked.connect(lambda: on_click(box.isChecked()))
    return box


def draw_trial(chart: Chart, title: str, trial: np.ndarray, contents: Contents) -> None:
    """A dozen rows, spread over the head, so that swapped axes or wrong times show."""
    rows = np.unique(np.linspace(0, len(trial) - 1, _TRACES).astype(int))
    noun = "channels" if contents.sensors else "sources"
    title += f": {len(rows)} of {len(trial):,} {noun}"
    plot = Plot(title, "simulated" if contents.simulated else "")
    size = float(np.abs(trial[rows][np.isfinite(trial[rows])]).max(initial=0)) or 1.0
    power = int(np.floor(np.log10(size)))
    unit, per_unit = AMPLITUDE_UNITS.get(contents.channels, (f"× 1e{power}", 10.0**power))
    axes = plot.axes("Time (ms)", "Signal" if per_unit == 1 else f"Signal ({unit})")
    times = contents.start_ms + contents.step_ms * np.arange(trial.shape[1])
    for number, index in enumerate(rows):
        values = trial[index] / per_unit
        axes.line(f"row {index + 1}", times, values, nth_colour(number), width=1, listed=False)
    chart.show_plot(plot)
    chart.show_nothing(False)
    chart.export_button.hide()
