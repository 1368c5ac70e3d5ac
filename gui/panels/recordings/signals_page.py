"""Step 2: what the signals are, and in which space they are analysed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.colours import BLUE, GREY
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.recordings.draft import Draft
from syntrace.analysis.recordings.filtering import filter_of, spectrum
from syntrace.analysis.recordings.formats.headers import is_neuroscan
from syntrace.analysis.recordings.formats.opened import channel_types
from syntrace.analysis.recordings.joining import check_in_space
from syntrace.analysis.recordings.notes import reading_notes
from syntrace.analysis.recordings.reading import Run, kind_of
from syntrace.analysis.recordings.recording import Contents
from syntrace.analysis.recordings.stages.channels import (
    channel_kinds,
    fitting_montage,
    montage_names,
)
from syntrace.analysis.recordings.stages.morphing import freesurfer_subjects
from syntrace.analysis.recordings.stores.arrays import array_files
from syntrace.analysis.recordings.stores.sensors import SensorStore
from syntrace.analysis.recordings.variables import Inventory, inventory
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.spaces.sensors import SensorLayout, sensor_layout
from syntrace.gui.panels.recordings.array_form import ArrayForm
from syntrace.gui.panels.recordings.page import DraftDialog, Page, draw_trial, show_preview
from syntrace.gui.panels.recordings.space_form import Offers, SpaceForm
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import Notice, column, label, row

_SPECTRUM_SECONDS = 8


@dataclass
class Look(Offers):
    variables: Inventory | None = None
    fitting_montage: str = ""
    spectra: tuple[tuple[np.ndarray, np.ndarray], ...] = ()  # as recorded, and filtered
    told: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    contents: Contents | None = None
    layout: SensorLayout | None = None
    trial: np.ndarray | None = None
    problem: str = ""


class SignalsPage(Page[Look]):
    title = "Signals"
    purpose = "Say how the signals of {name} are read. The others will be read alike."

    def __init__(self, guide: DraftDialog) -> None:
        super().__init__(guide)
        self.arrays, self.spaces = ArrayForm(self), SpaceForm(self)
        self.chart, self.scalp, self.summary = Chart(), Chart(), label(wrap=True)
        self.spectra, self.warnings = Chart(), Notice()
        for part in (self.arrays, self.spaces, self.scalp, self.spectra):
            part.hide()
        self.chart.show_nothing(True)
        preview = column(row(self.chart, self.scalp), self.spectra, self.summary, self.warnings)
        self.lay_out(column(self.arrays, self.spaces, None), preview)
        self._defaulted: object = None

    def look(self) -> Callable[[Progress], Look]:
        draft = self.draft
        return lambda _: _look(draft)

    def show_look(self, look: Look) -> str:
        example = self.draft.example
        if self._defaulted != (example.path, look.kind):
            self._defaulted = example.path, look.kind
            if defaults := self._defaults(look):
                self.choose(**defaults)
                return ""
        self.arrays.show_choices(look.variables)
        self.spaces.show_choices(look)
        self.chart.show_nothing(True)
        self.scalp.setVisible(look.layout is not None)
        self.summary.setText("")
        self.warnings.say(" ".join(look.warnings), "warning")
        self._show_spectra(look)
        if (contents := look.contents) and look.trial is not None:
            part = "The first trial" if contents.samples else "Two seconds"
            draw_trial(self.chart, part, look.trial, contents)
            period = f"from {contents.start_ms:g} to {contents.end_ms:g} ms"
            period = period if contents.samples else "continuous"
            told = [f"{1000 / contents.step_ms:.6g} Hz, {period}.", *look.told]
            if look.layout:
                used = look.layout.sources_of(contents)
                blank = np.full(len(used), np.nan)
                plot = Plot("Analysed channels")
                plot.map(look.layout, Overlay(used, blank, 0, 1))
                show_preview(self.scalp, plot)
                if not example.story:  # the searchlight never reads one
                    told.append(look.layout.radius_advice(0))
            self.summary.setText(" ".join(told))
        return look.problem

    def _show_spectra(self, look: Look) -> None:
        self.spectra.setVisible(bool(look.spectra))
        if look.spectra:
            plot = Plot("What the filter does")
            axes = plot.axes("Frequency (Hz)", "Power (dB)")
            recorded, filtered = look.spectra
            top = recorded[1].max()
            axes.line("as recorded", recorded[0], recorded[1] - top, GREY)
            axes.line("filtered", filtered[0], filtered[1] - top, BLUE)
            show_preview(self.spectra, plot)

    def _defaults(self, look: Look) -> dict[str, object]:
        example, session = self.draft.example, self.guide.session
        if example.starts or any(each.path == example.path for each in session.study.recordings):
            return {}
        if look.kind != "sensors":
            if look.variables and (structures := look.variables.sensor_structures()):
                return {"fieldtrip": structures[0], "array": None}
            return {"inverse": None} if example.inverse else {}
        # Later participants join the first ones, even with an inverse operator beside them.
        spaces = {each.space for each in session.study.recordings}
        if example.inverse and not (session.awaiting_erps or spaces == {"sensors"}):
            return {"average_reference": True}
        montage = example.montage or look.fitting_montage
        return {"space": "sensors", "montage": montage, "inverse": None}


def _look(draft: Draft) -> Look:
    """Gathers what the forms offer even where the present choices fail."""
    example, look = draft.example, Look()
    try:
        look.kind = kind_of(example)
        if look.kind == "arrays" or example.fieldtrip:
            look.variables = inventory(array_files(example.path)[0])
        if example.subjects_dir:
            look.subjects = freesurfer_subjects(example.subjects_dir)
        look.neuroscan = is_neuroscan(example.path)
        run = Run(example)
        if isinstance(run.store, SensorStore):
            look.channels = channel_kinds(info := run.store.info)
            look.warnings = tuple(run.store.warnings)  # which may say why the rest fails
            look.montages, look.fitting_montage = montage_names(), fitting_montage(info)
            kinds = channel_types(info).items()
            look.electrodes = [name for name, kind in kinds if kind in ("eeg", "eog", "misc")]
        look.contents, look.trial = run.signals, run.glimpse()
        look.warnings = run.signals.warnings
        look.told = tuple(reading_notes(example, run.signals, patches=not example.story))
        if band := filter_of(example, run.signals):
            glimpses = (run.glimpse(_SPECTRUM_SECONDS, filtered=on) for on in (False, True))
            look.spectra = tuple(spectrum(each, 1000 / run.signals.step_ms) for each in glimpses)
            look.told += () if example.story else (band.note(),)  # a story is resampled first
        if run.signals.sensors:
            look.layout = sensor_layout(run.signals.sensors)
        check_in_space(example, run.signals, look.layout or load_mesh(draft.mesh))
    except InputError as error:
        look.problem = str(error)
    return look
