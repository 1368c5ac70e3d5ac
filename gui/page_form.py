"""The controls for a figure's size and lettering."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from syntrace.analysis.plots.page import WIDTHS_MM, Page
from syntrace.gui.forms import SettingsForm
from syntrace.gui.widgets import combo, fill, named, stack

_PRESETS = {f"{name} ({width} mm)": width for name, width in WIDTHS_MM.items()}
_OWN = "Another width"


class PageForm(QWidget):
    edited = Signal(Page)

    def __init__(self, page: Page, panels: int) -> None:
        super().__init__()
        self.preset = named(combo(20), "Journal width")
        self.preset.textActivated.connect(self._use_preset)
        self.numbers = SettingsForm(page)
        self.numbers.edited.connect(lambda edited, _: self._take(edited))
        self.titles = QCheckBox("Show titles")
        self.titles.setToolTip("Marks such as “Simulated data” are shown either way")
        self.titles.clicked.connect(lambda shown: self._change(titles=shown))
        stack(self, self.preset, self.numbers, self.titles, margin=0)
        self.show_page(page, panels)

    def show_page(self, page: Page, panels: int) -> None:
        self.page, self._panels = page, panels
        own = next((name for name, width in _PRESETS.items() if width == page.width_mm), _OWN)
        fill(self.preset, [*_PRESETS, _OWN], own)
        self.numbers.show_settings(page)
        self.numbers.reveal("per_row", panels > 1)
        self.titles.setChecked(page.titles)

    def _use_preset(self, name: str) -> None:
        if name in _PRESETS:
            self._change(width_mm=float(_PRESETS[name]))
        else:
            self.numbers.editors["width_mm"].setFocus()

    def _change(self, **changes: object) -> None:
        self._take(self.page.model_copy(update=changes))

    def _take(self, page: Page) -> None:
        self.show_page(page, self._panels)
        self.edited.emit(page)
