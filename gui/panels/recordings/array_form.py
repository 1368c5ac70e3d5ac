"""The choices that a bare array needs: its variable, its axes, its times and its mesh."""

from typing import Any

from PySide6.QtWidgets import QLineEdit

from syntrace.analysis.io.numerals import plain_numbers
from syntrace.analysis.recordings.choices import ArrayLayout
from syntrace.analysis.recordings.stores.arrays import dimensions, shape_text
from syntrace.analysis.recordings.variables import Inventory
from syntrace.gui.panels.recordings.controls import FileField, Form, chooser, offer
from syntrace.gui.panels.recordings.page import Page
from syntrace.gui.panels.recordings.space_form import MESH_FILES, MESH_TITLE

_MESHES = {"fsaverage": "fsaverage, in MNE's order", "mesh file": "A mesh from a file"}


class ArrayForm(Form):
    def __init__(self, page: Page[Any]) -> None:
        super().__init__()
        self._page = page
        self.holds = self.add("The file holds", chooser(self._choose_contents))
        self.variable = self.add("Variable", chooser(self._choose_variable))
        titles = "First axis", "Second axis", "Third axis"
        self.axes = [self.add(title, chooser(lambda _: self._choose_axes())) for title in titles]
        self.times = self.add("Times", chooser(lambda name: self._change(time_variable=name)))
        self.start = self.add("First sample at (ms)", QLineEdit(placeholderText="ms"))
        self.rate = self.add("Sampling rate (Hz)", QLineEdit(placeholderText="Hz"))
        for line in (self.start, self.rate):
            line.editingFinished.connect(self._choose_times)
        self.on = chooser(self._choose_on)
        self.add("Sources lie on", self.on, "A number of sources does not tell which mesh it is")
        self.mesh = FileField(MESH_TITLE, MESH_FILES, lambda path: page.change(mesh=path))
        self.add("Mesh", self.mesh, "GIfTI or FreeSurfer; the left hemisphere's rows come first")

    @property
    def _layout(self) -> ArrayLayout:
        return self._page.draft.example.array or ArrayLayout()

    def show_choices(self, variables: Inventory | None) -> None:
        self.setVisible(variables is not None)
        if variables is None:
            return
        example, layout = self._page.draft.example, self._layout
        names, plain = dimensions(example.path), not example.fieldtrip
        structures = [] if example.path.is_dir() else variables.fieldtrip_structures()
        kinds = {name: f"FieldTrip sensor data in {name}" for name in structures}
        offer(self.holds, kinds, example.fieldtrip, "Source estimates")
        signals = variables.signals(len(names))
        shapes = {name: f"{name} ({shape_text(variables.shapes[name])})" for name in signals}
        offer(self.variable, shapes, layout.variable)
        shape = variables.shapes.get(layout.variable, ())
        for number, box in enumerate(self.axes):
            self.reveal(plain and number < len(shape) == len(names), box)
            if number < len(shape):
                chosen = layout.axes[number] if number < len(layout.axes) else box.currentData()
                offer(box, {name: f"{shape[number]:,} {name}" for name in names}, chosen)
        vectors = {name: f"In {name}, as seconds" for name in variables.time_vectors()}
        offer(self.times, vectors, layout.time_variable, "As typed below")
        for line, value in ((self.start, layout.start_ms), (self.rate, layout.rate_hz)):
            if not line.hasFocus():
                line.setText("" if value is None else f"{value:.10g}")
        offer(self.on, _MESHES, layout.on)
        self.mesh.show_path(self._page.draft.mesh)
        self.reveal(structures, self.holds)
        self.reveal(plain, self.variable, self.times, self.on)
        self.reveal(plain and not layout.time_variable, self.start, self.rate)
        self.reveal(plain and layout.on == "mesh file", self.mesh)

    def _change(self, **changes: object) -> None:
        layout = ArrayLayout.model_validate({**dict(self._layout), **changes})
        if layout != self._layout:
            self._page.choose(array=layout)

    def _choose_contents(self, structure: str) -> None:
        space = "sensors" if structure else "sources"
        self._page.choose(fieldtrip=structure, array=None, space=space, inverse=None)

    def _choose_variable(self, name: str) -> None:
        if name != self._layout.variable:
            for box in self.axes:
                box.setCurrentIndex(-1)
            self._change(variable=name, axes=())

    def _choose_axes(self) -> None:
        chosen = [box.currentData() for box in self.axes if box.isVisible()]
        if all(chosen):
            self._change(axes=chosen)

    def _choose_times(self) -> None:
        (start, rate), _ = plain_numbers([self.start.text(), self.rate.text()])
        self._change(start_ms=start or None, rate_hz=rate or None)

    def _choose_on(self, on: str) -> None:
        self._change(on=on)
        if on == "fsaverage":
            self._page.change(mesh=None)
