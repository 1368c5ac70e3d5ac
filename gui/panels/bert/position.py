"""The layer slider and the word slider that every BERT panel follows."""

from PySide6.QtWidgets import QCheckBox, QSlider

from syntrace.analysis.analyses.bert.state import NEIGHBOURS
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.session import Session
from syntrace.gui.widgets import label, row, slider


class PositionPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.layer_slider, self.word_slider = slider("Layer"), slider("Heard up to")
        self.layer_slider.valueChanged.connect(session.selection.layer.set)
        self.word_slider.valueChanged.connect(self._hear)
        self.averaged = QCheckBox(f"Average ± {NEIGHBOURS}")
        self.averaged.setToolTip("Average the depths over two more layers on each side")
        self.averaged.clicked.connect(session.selection.averaged.set)
        self.layer_name, self.word_name = label(), label()
        for name, characters in ((self.layer_name, 15), (self.word_name, 20)):
            name.setFixedWidth(characters * self.fontMetrics().averageCharWidth())
        for bar in (self.layer_slider, self.word_slider):
            bar.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.body.addLayout(
            row(self.layer_name, self.layer_slider, self.averaged, self.word_name, self.word_slider)
        )
        self.setMaximumHeight(self.word_slider.sizeHint().height() + 16)

    def _hear(self, at: int) -> None:
        if at < len(self.roles):  # the slider is redrawn only after an edit
            self.session.selection.heard.set(self.roles[at])

    def draw(self) -> None:
        roles = self.roles
        for bar, count, value in (
            (self.layer_slider, len(self.probes.maps), self.layer),
            (self.word_slider, len(roles), roles.index(self.heard) if roles else 0),
        ):
            bar.blockSignals(True)
            bar.setMaximum(max(0, count - 1))
            bar.setValue(value)
            bar.setEnabled(count > 1)
            bar.blockSignals(False)
        self.averaged.setChecked(bool(self.neighbours))
        self.layer_name.setText(self.layer_text.capitalize())
        self.word_name.setText(f"   Heard up to {self.heard or '…'}")
