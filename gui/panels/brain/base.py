"""What the panels of the Brain workspace share."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QTableWidget,
    QTabWidget,
    QWidget,
)

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.group_settings import ONE_PARTICIPANT
from syntrace.analysis.effects.results import EffectResults, group_task
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.effects.word_lines import WordLine, word_lines
from syntrace.analysis.recordings.recording import stamp
from syntrace.analysis.spaces.regions import read_regions, region_numbers, with_partners
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.study.address import Address
from syntrace.gui import dialogs
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.brain.map_display import MapDisplay
from syntrace.gui.panels.brain.names import NameList
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import fill, menu_button, tooltip

NO_FITS = "This test has no fits of its own. Choose a measure above."
NO_MEASURE = (
    "There is no measure to test yet. Any numeric column of the stimuli is one, so import or join "
    "a table of your items in the Stimuli workspace. A model can give measures too."
)
_REGION_FILES = "Regions (*.annot *.label *.gii *.nii *.nii.gz *.mgz *.tsv *.csv *.txt *.xlsx)"


def stretched(layout: QHBoxLayout, *places: int) -> QHBoxLayout:
    """The controls at those places of the row share its spare width."""
    for place in places:
        layout.setStretch(place, 1)
    return layout


class BrainPanel(Panel):
    def add_parts(self, *parts: QWidget | QHBoxLayout) -> None:
        """Into the body, one below another. Charts, tables and tabs share the spare height."""
        for part in parts:
            if isinstance(part, QHBoxLayout):
                self.body.addLayout(part)
            else:
                self.body.addWidget(part, int(isinstance(part, Chart | QTableWidget | QTabWidget)))

    def settings_form(self, field: str, *, in_line: bool = False) -> SettingsForm[Any]:
        """It edits that field of the study, and follows it."""
        session = self.session
        form = SettingsForm(getattr(session.study, field), in_line=in_line)
        form.edited.connect(lambda settings, title: session.edit(title, **{field: settings}))
        form.follow(session.changed, lambda: getattr(session.study, field))
        return form

    def effect_list(self, chosen: Callable[[EffectKey], object] | None = None) -> QComboBox:
        """By default a choice becomes the selection."""
        box, chosen = NameList("Effect"), chosen or self.session.results.select
        box.activated.connect(lambda index: chosen(EffectKey(*box.itemData(index))))
        self.follow(self.session.changed)
        return box

    def pair_lists(self) -> list[QComboBox]:
        """For the study's two compared effects. Choosing the other side's effect swaps the two."""

        def choose(side: int, effect: EffectKey) -> None:
            if old := self.session.study.compared:
                new = [effect if place == side else old[place] for place in range(2)]
                self.session.edit("Choose two effects", pair=old[::-1] if new[0] == new[1] else new)

        return [self.effect_list(partial(choose, side)) for side in range(2)]

    def show_effects(
        self, box: QComboBox, current: EffectKey | None, *, fitted: bool = False
    ) -> None:
        """`fitted` leaves out the tests that have no fits of their own."""
        effects = self.session.study.effects if fitted else self.session.study.tests
        fill(box, [effect.name for effect in effects], current and current.name)
        for place, effect in enumerate(effects):
            box.setItemData(place, list(effect))
        box.setToolTip(tooltip(box.currentText()))

    def group_results(self, what: str) -> EffectResults | None:
        """Those selected, if they have a group test; otherwise the panel says what it needs."""
        session, results = self.session, self.session.results.loaded
        if results and results.group:
            self.show_body()
            return results
        alone = len({recording.participant for recording in session.study.recordings}) == 1
        if alone and not self.group_address():
            self.show_empty(ONE_PARTICIPANT)
        else:
            self.show_need(f"{what} after the group test.")
        return None

    def group_address(self) -> Address | None:
        """Of the selected cluster test, whichever step made it."""
        standing, results = self.session.standing, self.session.results.loaded
        task = group_task(standing, results.effect) if standing and results else None
        return Address.of(task) if task else None

    def map_address(self) -> Address | None:
        """Of the result behind the map on the cortex."""
        shown, results = self.session.results.shown, self.session.results.loaded
        if not (shown and results) or shown.is_file:
            return None
        if participant := shown.source[1]:
            step = results.method.first_level
            assert step
            return Address(step.name, **results.effect._asdict(), participant=participant)
        return self.group_address()

    def show_need(self, text: str) -> None:
        standing = self.session.standing
        if standing and standing.to_run and standing.enrolments and not self.session.run_job:
            self.show_empty(text, "Run", self.session.run)
        else:
            self.show_empty(text)

    def show_or_explain(self, drawn: bool, remark: QLabel, *charts: Chart) -> None:
        """With nothing to draw, the remark takes the charts' place."""
        for chart in charts:
            chart.setVisible(drawn)
        remark.setAlignment(Qt.AlignmentFlag.AlignLeft if drawn else Qt.AlignmentFlag.AlignCenter)
        self.body.setStretchFactor(remark, 0 if drawn else 1)

    def linked_chart(self, chart: Chart | None = None) -> Chart:
        """It marks the selected time and place, and a click on one of its maps selects a place."""
        chart, selection = self.exportable(chart or Chart()), self.session.selection
        chart.vertex_picked.connect(lambda _, vertex: selection.vertex.set(vertex))
        for part in (selection.time, selection.vertex):
            part.changed.connect(lambda: self.mark_selection(chart))
        return chart

    def mark_selection(self, chart: Chart) -> None:
        chart.move_cursor(self.session.selection.time.value or 0)
        for item in chart.map_items:
            item.mark(self.session.selection.vertex.value)

    def word_lines(self, effect: EffectKey) -> tuple[list[WordLine], str]:
        """With a remark, if there are none."""
        try:
            lines = word_lines(self.session.study.items, effect.epoch)
        except InputError as error:
            return [], f" The word's times are not drawn. {error}"
        hint = f' The word\'s lines need a stimulus column "{effect.epoch} onset".'
        of_items = effect.epoch not in ("", self.session.study.story_epoch)
        return lines, hint if of_items and not lines else ""

    def offer_display(
        self, display: MapDisplay, space: Space, atlas: Request[np.ndarray]
    ) -> np.ndarray | None:
        """It gives each place's region, if their borders are wanted and have been read."""
        display.offer(space, files := self.session.study.regions)
        if not display.draws_borders:
            return None
        key = space, self.atlas_key()
        return atlas.get(key, lambda _: region_numbers(read_regions(files, space), space))

    def atlas_key(self) -> list[object]:
        """It changes when the user chooses other region files, or edits them."""
        return [(path, path.is_file() and stamp([path])) for path in self.session.study.regions]

    def atlas_button(self) -> QPushButton:
        entries = {
            "Choose region files…": self._choose_regions,
            "Use the mesh's own regions": lambda: self._use_regions(()),
        }
        self.follow(self.session.standing_changed)
        atlas = menu_button("Atlas", entries)
        atlas.setToolTip("Use regions of your own")
        return atlas

    def _choose_regions(self) -> None:
        results = self.session.results.loaded
        if results and (chosen := dialogs.open_files(self, "Choose regions", _REGION_FILES)):
            paths = with_partners(chosen)
            self.session.jobs.start(
                "Reading regions",
                lambda _: read_regions(paths, results.space),
                lambda _: self._use_regions(paths),
                self.notice.fail,
            )

    def _use_regions(self, paths: Sequence[Path]) -> None:
        self.notice.say("")
        self.session.edit("Choose regions", regions=tuple(paths))
        self.outdate()  # the same files may have been edited
