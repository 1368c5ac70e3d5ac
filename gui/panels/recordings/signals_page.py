"""Step 2: what the signals are, and in which space they are analysed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.brain.anatomy import load_mesh
from syntrace.analysis.brain.recordings import Contents
from syntrace.analysis.brain.sources.arrays import array_files
from syntrace.analysis.brain.sources.channels import channel_kinds, montage_names
from syntrace.analysis.brain.sources.choices import Channels
from syntrace.analysis.brain.sources.draft import Draft
from syntrace.analysis.brain.sources.layout import SensorLayout, sensor_layout
from syntrace.analysis.brain.sources.morphing import freesurfer_subjects
from syntrace.analysis.brain.sources.reading import Run, kind_of, reading_notes
from syntrace.analysis.brain.sources.sensors import SensorStore
from syntrace.analysis.brain.sources.variables import Inventory, inventory
from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.steps.participant import check_on_mesh
from syntrace.gui.panels.recordings.array_form import ArrayForm
from syntrace.gui.panels.recordings.page import Page, draw_trial
from syntrace.gui.panels.recordings.space_form import SpaceForm
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.scalp import ScalpMap
from syntrace.gui.widgets import column, label, row

if TYPE_CHECKING:
    from syntrace.gui.panels.recordings.guide import Guide


@dataclass
class Look:
    kind: str = ""
    variables: Inventory | None = None
    channels: tuple[Channels, ...] = ()
    montages: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    contents: Contents | None = None
    layout: SensorLayout | None = None
    trial: np.ndarray | None = None
    problem: str = ""


class SignalsPage(Page[Look]):
    title = "Signals"
    purpose = "Say how the signals of {name} are read. The others will be read alike."

    def __init__(self, guide: "Guide") -> None:
        super().__init__(guide)
        self.arrays, self.spaces = ArrayForm(self), SpaceForm(self)
        self.chart, self.scalp, self.summary = Chart(), ScalpMap(), label(wrap=True)
        for part in (self.arrays, self.spaces, self.scalp):
            part.hide()
        self.chart.show_nothing(True)
        preview = column(row(self.chart, self.scalp), self.summary)
        self.lay_out(column(self.arrays, self.spaces, None), preview)
        self._defaulted: object = None

    def look(self) -> Callable[[Progress], Look]:
        draft = self.draft
        return lambda _: _look(draft)

    def show_look(self, look: Look) -> str:
        example = self.draft.example
        if self._defaulted != example.path:
            self._defaulted = example.path
            if defaults := self._defaults(look):
                self.choose(**defaults)
                return ""
        self.arrays.show_choices(look.variables)
        self.spaces.show_choices(look.kind, look.channels, look.montages, look.subjects)
        self.chart.show_nothing(True)
        self.scalp.setVisible(look.layout is not None)
        self.summary.setText("")
        if (contents := look.contents) and look.trial is not None:
            part = "The first trial" if contents.samples else "The first seconds"
            draw_trial(self.chart, part, look.trial, contents)
            period = f"from {contents.start_ms:g} to {contents.end_ms:g} ms"
            rate = (
                f"{1000 / contents.step_ms:.6g} Hz, {period if contents.samples else 'continuous'}."
            )
            told = [rate, *reading_notes(example, contents)]
            if look.layout:
                used = np.array(contents.left)
                blank = np.full(len(used), np.nan)
                self.scalp.show_map("Analysed channels", look.layout, used, blank, (0, 1), "")
                self.scalp.export_button.hide()
                told.append(spacing_advice(look.layout))
            self.summary.setText(" ".join(told))
        return look.problem

    def _defaults(self, look: Look) -> dict[str, object]:
        example = self.draft.example
        if look.kind != "sensors":
            return {"inverse": None} if example.inverse else {}
        if example.space != "sources":
            return {}
        return {"average_reference": True} if example.inverse else {"space": "sensors"}


def spacing_advice(layout: SensorLayout) -> str:
    radius = layout.usual_radius_mm(np.arange(layout.count))
    return (
        f"Neighbouring sensors lie about {layout.spacing_mm:.0f} mm apart, so a patch needs a "
        f"radius of about {radius:g} mm to hold its neighbours."
    )


def _look(draft: Draft) -> Look:
    """Gathers what the forms offer even where the present choices fail."""
    example, look = draft.example, Look()
    try:
        look.kind = kind_of(example)
        if look.kind == "arrays" or example.fieldtrip:
            look.variables = inventory(array_files(example.path)[0])
        if example.subjects_dir:
            look.subjects = tuple(freesurfer_subjects(example.subjects_dir))
        run = Run(example)
        if isinstance(run.store, SensorStore):
            look.channels = tuple(channel_kinds(run.store.info))
            look.montages = tuple(montage_names())
        look.contents, look.trial = run.signals, run.glimpse()
        if run.signals.sensors:
            look.layout = sensor_layout(run.signals.sensors)
        check_on_mesh(example, run.signals, look.layout or load_mesh(draft.mesh))
    except InputError as error:
        look.problem = str(error)
    return look
