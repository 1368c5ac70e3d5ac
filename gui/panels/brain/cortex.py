"""The cortex: a participant's fit, the group's t or its clusters, over time."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtWidgets import QPushButton

from syntrace.analysis.effects.map_figure import map_options
from syntrace.analysis.effects.shown import (
    CLUSTERS,
    MARGINAL,
    MASS,
    Shown,
    Source,
)
from syntrace.analysis.plots.cortex import film
from syntrace.analysis.plots.cortex.layout import EVERY_VIEW, VIEWS
from syntrace.analysis.plots.cortex.overlay import Overlay, rounded_limits
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.spaces.maps import SourceMap, write_stc
from syntrace.analysis.spaces.nifti import write_nifti
from syntrace.analysis.spaces.numbering import has_volume
from syntrace.analysis.study.analysis import steps_of_tests
from syntrace.gui import importing
from syntrace.gui.exporting import PNG, export
from syntrace.gui.panels.brain.base import NO_MEASURE, BrainPanel
from syntrace.gui.panels.brain.cursor_place import CursorPlace
from syntrace.gui.panels.brain.frames import FramesDialog
from syntrace.gui.panels.brain.map_display import MapDisplay
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.plot_commands import PlotCommands
from syntrace.gui.session import Session
from syntrace.gui.views.chart import COPY_SCRIPT
from syntrace.gui.views.cortex import CortexView, prepare
from syntrace.gui.views.plot_menu import PlotMenu
from syntrace.gui.widgets import Notice, combo, fill, label, named, row, slider

_FRAME_MS = 120
_NIFTI = "Compressed NIfTI (*.nii.gz);;NIfTI (*.nii)"
_MOVIES = "MP4 movie (*.mp4);;GIF movie (*.gif)"


class CortexPanel(BrainPanel):
    picked = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view: CortexView | None = None  # made once there is something to show
        self._shown: Shown | None = None
        self._atlas = Request[np.ndarray](self, "Reading regions")
        self._regions: np.ndarray | None = None  # while their borders are drawn
        selection = session.selection
        self.measure, self.source = self.effect_list(), named(combo(12), "Map")
        self.source.setToolTip("Which map to show: the group's, or one participant's")
        self._sources: list[Source] = []  # as listed, which may lag the results
        self.source.activated.connect(lambda index: selection.source.set(self._sources[index]))
        self.angle, self.display = named(combo(12), "View"), MapDisplay()
        self.angle.setMaxVisibleItems(len(EVERY_VIEW))
        fill(self.angle, VIEWS, None)
        self.angle.textActivated.connect(lambda name: self.view and self.view.set_view(name))
        self.display.changed.connect(self._paint)
        self.atlas = self.atlas_button()
        self.place = CursorPlace(self._clear_cursor)
        self.export = PlotMenu()
        PlotCommands(session, self.notice, self.export, self._for_paper, self._file_name)
        self._script = self.export.add(COPY_SCRIPT, lambda: self.copy_script(self.map_address()))
        self.export.menu().addSeparator()
        self._movie = self.export.add("Movie…", partial(self._ask_for_frames, True))
        self._strip = self.export.add("Strip of frames…", partial(self._ask_for_frames, False))
        self._stc = self.export.add("Source estimate (.stc)…", self._export_stc)
        self._nifti = self.export.add("The volume as NIfTI…", self._export_nifti)
        self._save = partial(export, session.jobs, self.notice)

        self.play = QPushButton("Play")
        self.play.setCheckable(True)
        self.play.toggled.connect(self._set_playing)
        self.export.menu().aboutToShow.connect(lambda: self.play.setChecked(False))
        self.slider = slider("Time")
        self.slider.valueChanged.connect(self._slide)
        self.time = label()
        self.time.setFixedWidth(self.fontMetrics().horizontalAdvance("-8888.8 ms"))
        self._frames = QTimer(self, interval=_FRAME_MS)
        self._frames.timeout.connect(self._advance)
        self.remark = Notice()
        choices = row(self.measure, self.source, self.angle, self.display, self.atlas, self.export)
        choices.setStretch(0, 3)
        choices.setStretch(1, 2)
        self.picked.connect(selection.vertex.set)
        below = row(self.play, self.slider, self.time, self.place)
        below.setStretch(1, 1)
        self.add_parts(choices, self.remark, below)
        self.follow(self.display.borders.toggled)
        selection.time.changed.connect(self._paint)
        selection.vertex.changed.connect(self._outline)
        self.follow(session.results.changed, session.standing_changed)

    def refresh(self) -> None:
        session, shown = self.session, self.session.results.shown
        if shown is None and not self._has_results():
            self._shown = None
            self.play.setChecked(False)
            self._show_need()
        elif self.view is None:
            title = f"Preparing the {session.results.map_noun}"
            self.show_empty(f"{title}…")
            if not any(job.lane == "cortex" for job in session.jobs.active):
                session.jobs.start(title, lambda _: prepare(), self._make_view, lane="cortex")
        elif session.results.switching:
            self.export.setEnabled(False)
        else:
            self.show_body()
            self._show(shown, self.view)

    def _has_results(self) -> bool:
        """Whether another measure or map can be chosen although this one has nothing to show."""
        standing = self.session.standing
        fitted = standing and any(
            (t.participant or t.step in steps_of_tests(standing.study)) and s.record
            for t, s in standing.status.items()
        )
        return bool(fitted) and self._shown is not None

    def _show_need(self) -> None:
        session = self.session
        if session.results.error:
            self.show_empty(session.results.error)
        elif session.run_job:
            self.show_empty("Running. Each participant's map appears here as it is finished.")
        elif session.standing and session.standing.to_run and session.study.recordings:
            self.show_empty("No map has been computed yet.", "Run", session.run)
        elif session.study.recordings and not session.brain_measures:
            self.show_empty(NO_MEASURE, "Go to Stimuli", self.visit("Stimuli"))
        elif session.study.recordings and not session.study.tests:
            self.show_empty("Maps appear here once you have asked a question and run it.")
        else:
            self.show_empty(
                "Maps appear here once the study has recordings and a measure to test, and has "
                "been run. You can also look at a map made elsewhere.",
                "Open a source estimate…",
                partial(importing.open_source_estimate, self, session),
            )

    def _make_view(self, three_d: bool) -> None:
        self.view = CortexView(three_d)
        self.view.picked.connect(self.picked)
        self.view.missed.connect(self._clear_cursor)
        self.body.insertWidget(2, self.view, 1)
        self.outdate()

    def _show(self, shown: Shown | None, view: CortexView) -> None:
        session, sources = self.session, self.session.results.sources()
        self.show_effects(self.measure, session.results.effect)
        # An opened file is of no measure. The list of maps leads back to the study's.
        self.measure.setVisible(bool(session.study.tests) and not (shown and shown.is_file))
        self._sources = list(sources)
        fill(self.source, list(sources.values()), sources.get(shown.source) if shown else None)
        self.export.setEnabled(shown is not None and not session.checking)
        # A volume may have no names of its own.
        self.atlas.setVisible(bool(shown and has_volume(shown.map.right) and not shown.is_file))
        timed = shown is not None and len(shown.map.times_ms) > 1
        self.play.setChecked(self.play.isChecked() and timed)
        for control in (self.play, self.slider, self.time, self._movie, self._strip):
            control.setVisible(timed)
        if shown is None:
            self.remark.say(
                session.results.error or "This measure has not been run yet.", "warning"
            )
            view.set_overlay(None)
            return
        self._stc.setEnabled(not shown.space.from_recordings)  # others would lack its layout
        deep = has_volume(shown.map.right)
        self._stc.setText(f"Source estimate ({'.h5' if deep else '.stc'})…")
        self._nifti.setVisible(deep)
        self._script.setEnabled(not shown.is_file)
        if shown is not self._shown:
            before, self._shown = self._shown, shown
            view.set_space(shown.space)
            self._regions = None
            self.angle.setVisible(bool(view.scene.views))
            fill(self.angle, view.scene.views, view.scene.camera.view)
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(shown.map.values.shape[1] - 1)
            if before is None or (before.title, before.limits) != (shown.title, shown.limits):
                self.display.fit_to(*rounded_limits(*shown.limits))
            # A story's gain has no time, and its kernel must not open at that one.
            if timed and session.selection.time.value is None:
                sizes = abs(shown.map.values) if shown.signed else shown.map.values
                strongest = np.nan_to_num(sizes, nan=-np.inf).max(axis=0).argmax()
                session.selection.time.set(float(shown.map.times_ms[strongest]))
            self._outline()
        self._regions = self.offer_display(self.display, shown.space, self._atlas)
        self._paint()
        if shown.stale:
            self.remark.say(f"This result is stale: {shown.stale}", "warning")
        else:
            self.remark.say("")

    def _paint(self) -> None:
        shown = self.session.results.shown
        if self.view is None or shown is None or shown is not self._shown:
            return
        sample = shown.map.sample_at(self.session.selection.time.value or 0)
        with QSignalBlocker(self.slider):
            self.slider.setValue(sample)
        self.time.setText(shown.when(sample))
        self.view.set_surface(self.display.surface.currentText())
        self.view.set_overlay(self._overlay(shown, int(sample)))

    def _overlay(self, shown: Shown, samples: int | list[int]) -> Overlay:
        overlay = shown.overlay(self.session.results.loaded, samples)
        return self.display.applied_to(replace(overlay, regions=self._regions))

    def _outline(self) -> None:
        if self.view and (shown := self._shown):
            source = shown.source_at(self.session.selection.vertex.value)
            rows = np.empty(0, int) if source is None else shown.patch(source)
            centre = None if source is None else int(shown.vertices[source])
            self.view.set_patch(centre, np.flatnonzero(np.isin(shown.nearest, rows)))
            self.place.show_place(shown.space, centre)
            self.place.clear.setEnabled(self.session.selection.vertex.value is not None)

    def _clear_cursor(self) -> None:
        self.session.selection.vertex.set(None)

    def _slide(self, sample: int) -> None:
        if self._shown:
            self.session.selection.time.set(float(self._shown.map.times_ms[sample]))

    def _advance(self) -> None:
        if self.visibleRegion().isEmpty():  # closed or behind a tab, where Pause is out of reach
            self.play.setChecked(False)
        else:
            self.slider.setValue((self.slider.value() + 1) % (self.slider.maximum() + 1))

    def _set_playing(self, playing: bool) -> None:
        self.play.setText("Pause" if playing else "Play")
        (self._frames.start if playing else self._frames.stop)()

    def _for_paper(self) -> Plot:
        shown, results, sample = self._shown, self.session.results.loaded, self.slider.value()
        assert self.view and shown
        overlay = self._overlay(shown, sample)
        plot = shown.plot(overlay, sample, self.view.held(overlay).camera)
        which = map_options(shown, results, self.session.study.maps)
        time_ms = float(shown.map.times_ms[sample])
        return plot.known_as("cortex", **which, time_ms=time_ms, **self.display.saved)

    def _file_name(self) -> str:
        assert self._shown
        return f"{self._shown.file_name} {self.time.text()}"

    def _ask_for_frames(self, movie: bool) -> None:
        shown = self._shown
        assert shown
        self.play.setChecked(False)
        times, step = shown.map.times_ms, shown.map.step_ms
        # A strip has few frames, so they go to the period that has something to show.
        lit = times[np.isfinite(shown.map.values).any(axis=0)]
        start, end = (times if movie or not len(lit) else lit)[[0, -1]]
        every = step if movie else step * max(1, math.ceil((end - start) / step / 7))
        proposed = film.FrameSettings(start_ms=start, end_ms=end, every_ms=round(every, 3))
        most = film.MOST_IN_MOVIE if movie else film.MOST_IN_STRIP
        FramesDialog(self, times, proposed, most, partial(self._export_film, shown, movie)).open()

    def _export_film(self, shown: Shown, movie: bool, samples: list[int]) -> None:
        assert self.view
        times = shown.map.times_ms[samples].tolist()
        overlay = self._overlay(shown, samples)
        frames = film.Film(self.view.held(overlay), overlay, times)
        save, kind = (film.save_movie, _MOVIES) if movie else (film.save_strip, PNG)
        self._save(shown.file_name, kind, lambda path, progress: save(path, frames, progress))

    def _export_stc(self) -> None:
        assert self._shown
        written, about = _for_export(self._shown)
        ending, suffix = ("-stc", "h5") if has_volume(written.right) else ("-lh", "stc")
        name, kind = (
            f"{self._shown.file_name}{ending}.{suffix}",
            f"MNE source estimate (*.{suffix})",
        )
        self._save(name, kind, lambda path, _: write_stc(path, written, about))

    def _export_nifti(self) -> None:
        assert self._shown
        (written, about), space = _for_export(self._shown), self._shown.space
        name = self._shown.file_name
        self._save(name, _NIFTI, lambda path, _: write_nifti(path, written, space, about))


def _for_export(shown: Shown) -> tuple[SourceMap, dict[str, object]]:
    # Outside the clusters other programs expect zero, and would choke on NaN.
    clustered = shown.source in (CLUSTERS, MARGINAL, MASS)
    written = shown.map.with_values(np.nan_to_num(shown.map.values)) if clustered else shown.map
    about = {**shown.about, "shows": shown.title, "values": shown.label, "stale": shown.stale}
    return written, about
