"""Where the cursor is on a map, in words and coordinates, and the button that clears it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from syntrace.analysis.spaces.space import Space
from syntrace.gui.widgets import button, label, named, row, tooltip

_WIDEST = "right rostral anterior cingulate"


class CursorPlace(QWidget):
    def __init__(self, clear: Callable[[], object]) -> None:
        super().__init__()
        self.words = label()
        font = self.words.font()
        font.setPointSizeF(font.pointSizeF() - 1)
        self.words.setFont(font)
        metrics = self.words.fontMetrics()
        # Or the time slider would change its length with every click.
        self.words.setFixedSize(metrics.horizontalAdvance(_WIDEST), 2 * metrics.lineSpacing())
        self.words.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        tip = "Clear the cursor. A click beside the map does so too"
        self.clear = named(button("Clear", clear, tip), "Clear the cursor")
        layout = row(None, self.words, self.clear)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_place(self, space: Space, place: int | None) -> None:
        if place is None:
            lines, tip = ["Click the map for a cursor"], ""
        else:
            lines, tip = [space.region(place), space.place_name(place)], space.describe(place)
            if (mni := space.mni(place)) is not None:
                numbers = ", ".join(str(round(float(mm))) for mm in mni)
                lines[1] = f"MNI {numbers} mm".replace("-", "−")
                tip += "\nThe coordinates are MNI305, as fsaverage's are."
        metrics, width = self.words.fontMetrics(), self.words.width() + 1
        cut = (metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, width) for line in lines)
        self.words.setText("\n".join(dict.fromkeys(cut)))
        self.words.setToolTip(tooltip(tip))
