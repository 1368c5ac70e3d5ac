"""Lines, points and bars, on one pair of axes or a grid of them."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Signal

from syntrace.gui.views.axes import Axes
from syntrace.gui.views.figure import Figure, Rows, in_view

_FIELDS = (
    *("panel", "quantity", "series", "label", "position", "x", "y"),
    *("interval_low", "interval_high", "note"),
)


class Chart(Figure):
    picked = Signal(object)  # the key of the mark that was clicked
    clicked = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        self._made: list[Axes] = []  # reused, since they are slow to make
        self.shown: list[Axes] = []
        self.note = ""  # goes into every exported row

    def begin(self, title: str, note: str = "") -> None:
        """Start afresh. A note, such as "simulated", joins the title and the exported numbers."""
        self.note = note
        self.set_title(f"{title} ({note})" if note else title)
        self.legend.clear()
        for axes in self.shown:
            self.grid.removeItem(axes.plot)
        self.shown = []

    def axes(
        self,
        x: str,
        y: str,
        *,
        words: Sequence[str] = (),
        counted: bool = False,
        heading: str = "",
        at: tuple[int, int] = (0, 0),
    ) -> Axes:
        """`words` name the whole numbers along x; `counted` says that x has only whole numbers."""
        if len(self.shown) == len(self._made):
            self._made.append(Axes(self.small_font, self.legend))
        axes = self._made[len(self.shown)]
        self.shown.append(axes)
        self.grid.addItem(axes.plot, *at)
        axes.reset(x, y, heading, words, counted)
        return axes

    def share_rows(self) -> None:
        """Give every plot the same room for its data, whatever its title and axes take."""
        for axes in self.shown:
            axes.plot.vb.setPreferredSize(20, 20)
            axes.plot.vb.setMinimumSize(1, 1)

    def series(self, name: str, axes: int = 0) -> list[float]:
        """The heights drawn under that name."""
        return [y for marks in self.shown[axes].marks if marks.name == name for y in marks.y]

    def table(self) -> tuple[Sequence[str], Rows]:
        several = len({axes.y_name for axes in self.shown}) > 1
        records = [
            {"panel": axes.heading, "quantity": axes.y_name * several, "note": self.note} | record
            for axes in self.shown
            for record in axes.records()
        ]
        fields = [field for field in _FIELDS if any(r.get(field, "") != "" for r in records)]
        names = {"y": "value"}
        for axes in self.shown[:1]:
            names = {"x": axes.x_name or "group", "y": "value" if several else axes.y_name}
        columns = [names.get(field, field) for field in fields]
        return columns, [[record.get(field, "") for field in fields] for record in records]

    def hover(self, position: QPointF) -> str:
        for axes in self.shown:
            point = in_view(axes.plot, position)
            if point is not None and (found := axes.nearest(point)):
                return axes.describe(*found)
        return ""

    def click(self, position: QPointF) -> None:
        for axes in self.shown:
            if (point := in_view(axes.plot, position)) is not None:
                if found := axes.nearest(point, pickable=True):
                    self.picked.emit(found[0].keys[found[1]])
                self.clicked.emit(point.x(), point.y())
                return
