"""The banner above the workspace that says which units are switched off."""

from PySide6.QtWidgets import QFrame, QWidget

from syntrace.analysis.models.language_model import unit_list
from syntrace.gui import tints
from syntrace.gui.session import Session
from syntrace.gui.widgets import label, on_click_of, row, stack, tool_button

_LOOK = f"""
#banner {{ background: {tints.WARNING}; border-radius: 4px; }}
QToolButton {{ font-weight: bold; }}
"""


class UnitsOffBanner(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.text, self.switch_on = label(), tool_button("Switch on")
        self.switch_on.setToolTip("Back to the intact network")
        on_click_of(self.switch_on, self._switch_on)
        self.lesion = tool_button("Lesion to brain…")
        self.lesion.setToolTip("What does the fit to the brain lose without these units?")
        on_click_of(self.lesion, self._lesion)
        self._frame = QFrame()
        self._frame.setObjectName("banner")
        self._frame.setStyleSheet(_LOOK)
        line = row(self.text, self.switch_on, self.lesion)
        stack(self._frame, line).setContentsMargins(8, 0, 0, 0)
        stack(self, self._frame).setContentsMargins(8, 0, 0, 0)
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        off = self._session.study.studied.ablated
        which = f"Unit {off[0]} is" if len(off) == 1 else f"Units {unit_list(off, 4)} are"
        self.text.setText(f"{which} switched off." if off else "")
        self._frame.setVisible(bool(off))
        # The LSTM's bar has no room for it.
        self.lesion.setVisible(self._session.study.shown_transformer is not None)
        # Once it has overflowed the bar it is hidden, and Qt no longer tells the bar its size.
        for widget in (self._frame, self, self.parentWidget()):
            if widget and (layout := widget.layout()):
                layout.invalidate()
                layout.activate()

    def _lesion(self) -> None:
        self._session.panel_wanted.emit("Lesions")
        self._session.selection.drafting.set(True)

    def _switch_on(self) -> None:
        self._session.edit("Switch all units on", **self._session.study.studied_with(ablated=()))
