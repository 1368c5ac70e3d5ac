"""How a map is drawn: a button, and the choices that drop down from it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QFrame, QPushButton, QSizePolicy

from syntrace.analysis.plots.cortex.overlay import Overlay, colour_maps
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.surface import Surface
from syntrace.analysis.spaces.volume import Volume
from syntrace.gui.number_box import NumberBox
from syntrace.gui.widgets import button, combo, fill, label, named, row, slider

_LEAST_OPACITY = 20  # percent; below it a cluster could pass for none


class MapDisplay(QPushButton):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__("Display…")
        self.setToolTip("Colours, their limits and opacity, the surface and atlas borders")
        self._fitting = self._automatic = (0.0, 1.0)  # exactly, and as the boxes have them
        self._unit = 1.0  # of the limit boxes, so that 1e-12 can be typed as 1
        self._liked: list[str] = []  # the latest first, so that each kind of map keeps its own
        self.colours, self.surface = combo(14), combo(8)
        self.colours.setToolTip("Values of both signs get colours that are palest at zero")
        self.colours.textActivated.connect(self._choose_colours)
        self.low, self.high = named(NumberBox(6), "Lower limit"), named(NumberBox(6), "Upper limit")
        for limit in (self.low, self.high):
            limit.setFixedWidth(80)
            limit.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            limit.valueChanged.connect(self._follow_limits)
        self.unit = label()
        self.auto = button("Auto", self._reset_limits, "Fit the colour bar to the map")
        self.opacity = slider("Opacity", _LEAST_OPACITY)
        self.opacity.setMaximum(100)
        self.opacity.setPageStep(10)
        self.opacity.setValue(100)
        self.borders = QCheckBox("Atlas borders")
        for edited in (self.opacity.valueChanged, self.borders.toggled, self.surface.activated):
            edited.connect(lambda _: self.changed.emit())

        self.choices = QFrame(self, Qt.WindowType.Popup)
        self.choices.setFrameShape(QFrame.Shape.StyledPanel)
        self.choices.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # or a click would reopen it
        self._form = QFormLayout(self.choices)
        self._form.addRow("Colours", self.colours)
        self._form.addRow("Limits", row(self.low, "to", self.high, self.unit, self.auto))
        self._form.addRow("Opacity", self.opacity)
        self._form.addRow("Surface", self.surface)
        self._form.addRow("", self.borders)
        self.clicked.connect(self._drop_down)

    @property
    def limits(self) -> tuple[float, float]:
        low, high = sorted(box.value() * self._unit for box in (self.low, self.high))
        return low, high

    @property
    def saved(self) -> dict[str, Any]:
        """The options of a figure's panel. Limits that were not typed follow the results."""
        return {
            "limits": None if self.limits == self._automatic else list(self.limits),
            "colours": self.colours.currentText(),
            "opacity": self.opacity.value() / 100,
            "borders": self.draws_borders,
        }

    @property
    def draws_borders(self) -> bool:
        return self._form.isRowVisible(self.borders) and self.borders.isChecked()

    def offer(self, space: Space, atlas: Sequence[Path]) -> None:
        surfaces = scene_of(space).surfaces
        fill(self.surface, surfaces, self.surface.currentText())
        self._form.setRowVisible(self.surface, len(surfaces) > 1)
        cortex = space.cortex if isinstance(space, Volume) else space
        own = isinstance(cortex, Surface) and cortex.regions is not None
        has_atlas = own or (bool(atlas) and isinstance(space, Surface | Volume))
        self._form.setRowVisible(self.borders, has_atlas)

    def fit_to(self, low: float, high: float) -> None:
        self._fitting = low, high
        self._reset_limits()

    def applied_to(self, overlay: Overlay) -> Overlay:
        low, high = self._fitting if self.limits == self._automatic else self.limits
        colours, opacity = self.colours.currentText(), self.opacity.value() / 100
        return replace(overlay, low=low, high=high, colours=colours, opacity=opacity)

    def _reset_limits(self) -> None:
        low, high = self._fitting
        power = math.floor(math.log10(max(abs(low), abs(high)) or 1))
        self._unit = 1 if -3 <= power <= 4 else 10.0**power
        self.unit.setText("" if self._unit == 1 else f"× {self._unit:g}")
        for box, value in ((self.low, low), (self.high, high)):
            with QSignalBlocker(box):
                box.setValue(float(f"{value / self._unit:.3g}"))
        self._automatic = self.limits
        self._follow_limits()

    def _follow_limits(self) -> None:
        suited = colour_maps(*self.limits)
        fill(self.colours, suited, next((name for name in self._liked if name in suited), None))
        self.changed.emit()

    def _choose_colours(self, name: str) -> None:
        self._liked = [name, *(other for other in self._liked if other != name)]
        self.changed.emit()

    def _drop_down(self) -> None:
        self.choices.adjustSize()
        corner = self.mapToGlobal(QPoint(self.width() - self.choices.width(), self.height()))
        screen = self.screen().availableGeometry()
        lowest = screen.bottom() - self.choices.height()
        self.choices.move(max(corner.x(), screen.left()), min(corner.y(), lowest))
        self.choices.show()
