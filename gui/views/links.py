"""Links between two effects' factors: as arrows between their cortices, and as a matrix."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen, QPolygonF

from syntrace.analysis.plots.cortex.figure import Text
from syntrace.analysis.plots.cortex.layout import Box
from syntrace.gui.views.axes import pen
from syntrace.gui.views.colours import GREY, INK
from syntrace.gui.views.cortex_canvas import PainterCanvas
from syntrace.gui.views.factors import (
    EFFECT_COLOURS,
    LINE,
    Drawing,
    Factor,
    draw_sides,
    draw_weight_bar,
)
from syntrace.gui.views.figure import Figure, Rows
from syntrace.gui.views.heat_map import HeatMap
from syntrace.gui.views.legend import Key

_MOST_IN_COLUMN = 8
_COLUMN_SHARE = 0.39
_SIDES_SHAPE = 0.76  # height over width of a factor's four pictures
_HEAD = 7
_LETTER_WIDTH = 6.5
_REACH = 10  # pixels, from the pointer to an arrow
_KEY = "Named by their peaks. Lateral above, medial below; left hemisphere on the left"


@dataclass(frozen=True)
class Arrow:
    sender: int
    receiver: int
    strength: float
    text: str  # for the read-out


class LinkMatrix(HeatMap):
    """It exports the links' whole table, of which the colours are one column."""

    numbers: tuple[Sequence[str], Rows] = ((), ())

    def table(self) -> tuple[Sequence[str], Rows]:
        return self.numbers


class LinkDiagram(Figure):
    picked = Signal(int, int)  # a sender and a receiver

    def __init__(self) -> None:
        super().__init__()
        self.numbers: tuple[Sequence[str], Rows] = ((), ())
        self.arrows: Sequence[Arrow] = ()
        self._factors: Sequence[Factor] = ()
        self._effects: Sequence[str] = ()
        self._chosen: tuple[int, int] | None = None
        self._drawing = Drawing(self._draw)
        self.grid.addItem(self._drawing, 0, 0)

    def show_links(
        self, title: str, effects: Sequence[str], factors: Sequence[Factor], arrows: Sequence[Arrow]
    ) -> None:
        self.set_title(title)
        self._effects, self._factors, self.arrows = effects, factors, arrows
        self.legend.clear()
        for arrow in sorted(arrows, key=lambda arrow: self._kind(arrow)):
            name, colour = self._kind(arrow)
            self.legend.add(name, Key(pen(colour, 2.5)))
        if len(arrows) > 1:
            self.legend.add("Width follows Granger causality", Key(pen(INK, 4)))
        self._drawing.update()

    def choose(self, link: tuple[int, int] | None) -> None:
        self._chosen = link
        self._drawing.update()

    def table(self) -> tuple[Sequence[str], Rows]:
        return self.numbers

    def middle_of(self, arrow: Arrow) -> QPointF:
        """In the scene."""
        return self._drawing.mapToScene(self._path(arrow, self._boxes()).pointAtPercent(0.5))

    def hover(self, position: QPointF) -> str:
        if arrow := self._arrow_at(position):
            return arrow.text
        point = self._drawing.mapFromScene(position)
        under = [self._factors[at] for at, box in self._boxes().items() if box.contains(point)]
        return f"{under[0].name}: {under[0].place}" if under else ""

    def click(self, position: QPointF) -> None:
        if arrow := self._arrow_at(position):
            self.picked.emit(arrow.sender, arrow.receiver)

    def _kind(self, arrow: Arrow) -> tuple[str, str]:
        start, end = (self._factors[at].effect for at in (arrow.sender, arrow.receiver))
        if start == end:
            return "Within an effect", GREY
        return ("A to B", "B to A")[start], EFFECT_COLOURS[start]

    def _boxes(self) -> dict[int, QRectF]:
        """Where each factor goes. Of very many, only those with a link get a place."""
        width, height = self._drawing.width(), self._drawing.height() - 3 * LINE - 8
        linked = {at for arrow in self.arrows for at in (arrow.sender, arrow.receiver)}
        columns = [[at for at, f in enumerate(self._factors) if f.effect == e] for e in (0, 1)]
        columns = [
            own if len(own) <= _MOST_IN_COLUMN else [at for at in own if at in linked] or own[:1]
            for own in columns
        ]
        across = _COLUMN_SHARE * width
        down = min(height / max(1, *map(len, columns)) - 4, LINE + _SIDES_SHAPE * across)
        return {
            at: QRectF(
                side * (width - across),
                LINE + 4 + (place + 0.5) * height / len(own) - down / 2,
                across,
                down,
            )
            for side, own in enumerate(columns)
            for place, at in enumerate(own)
        }

    def _path(self, arrow: Arrow, boxes: dict[int, QRectF]) -> QPainterPath:
        """Out of and into each box's inner edge, at a height that keeps arrows apart."""
        sides = [self._factors[at].effect for at in (arrow.sender, arrow.receiver)]
        ends = []
        for at, side, leaving in (
            (arrow.sender, sides[0], True),
            (arrow.receiver, sides[1], False),
        ):
            box = boxes[at]
            own = [a for a in self.arrows if at in (a.sender, a.receiver)]
            own.sort(key=lambda a: (boxes[a.sender + a.receiver - at].center().y(), a.sender))
            y = box.top() + box.height() * (0.2 + 0.6 * (own.index(arrow) + 0.5) / len(own))
            clear = 2 if leaving else 2 + _HEAD + self._width(arrow)
            ends.append(QPointF(box.left() - clear if side else box.right() + clear, y))
        bend = (1 - 2 * _COLUMN_SHARE) * self._drawing.width() * (0.3 if len({*sides}) < 2 else 0.4)
        path = QPainterPath(ends[0])
        first, second = (QPointF(-bend if side else bend, 0) for side in sides)
        path.cubicTo(ends[0] + first, ends[1] + second, ends[1])
        return path

    def _width(self, arrow: Arrow) -> float:
        return 1 + 3.5 * arrow.strength / max(each.strength for each in self.arrows)

    def _arrow_at(self, position: QPointF) -> Arrow | None:
        point, boxes = self._drawing.mapFromScene(position), self._boxes()
        band = QPainterPathStroker()
        band.setWidth(_REACH)
        hit = (a for a in self.arrows if band.createStroke(self._path(a, boxes)).contains(point))
        return next(hit, None)

    def _draw(self, painter: QPainter, width: float, height: float) -> None:
        canvas, boxes = PainterCanvas(painter), self._boxes()
        for side, name in enumerate(self._effects):
            place = Box(side * width * 0.51, 0, width * 0.49, LINE)
            canvas.text(Text(name, place, 12, colour=EFFECT_COLOURS[side], bold=True))
        for at, box in boxes.items():
            self._draw_factor(painter, canvas, self._factors[at], box)
        for arrow in reversed(self.arrows):
            self._draw_arrow(painter, arrow, self._path(arrow, boxes))
        hidden = len(self._factors) - len(boxes)
        key = _KEY * any(len(factor.pictures) > 1 for factor in self._factors)
        key = f"Not shown: {hidden} factors with no link" if hidden else key
        canvas.text(Text(key, Box(0, height - 2 * LINE, width, LINE)))
        draw_weight_bar(canvas, width / 2, height - LINE)

    def _draw_factor(
        self, painter: QPainter, canvas: PainterCanvas, factor: Factor, box: QRectF
    ) -> None:
        x, y, width, height = box.x(), box.y(), box.width(), box.height()
        colour = EFFECT_COLOURS[factor.effect]
        name, room = f"{factor.name}: {factor.place}", Box(x + 6, y + 1, width - 10, LINE)
        if height >= LINE + 0.6 * _SIDES_SHAPE * width:
            lines = [name]
            draw_sides(canvas, factor, Box(x + 2, y + LINE, width - 4, height - LINE - 1), 2)
        else:
            across = min(0.6 * width, height / _SIDES_SHAPE + 8)
            draw_sides(canvas, factor, Box(x + width - across - 2, y + 1, across, height - 2), 2)
            beside, most = width - across - 8, max(1, int(height / LINE))
            letters = max(6, int(beside / _LETTER_WIDTH))
            lines = textwrap.wrap(name, letters, max_lines=most, placeholder="…")
            room = Box(x + 6, y + (height - LINE * len(lines)) / 2, beside, LINE)
        for place, line in enumerate(lines):
            canvas.text(Text(line, room._replace(y=room.y + place * LINE), align="left"))
        painter.setPen(_stroke(colour, 1))
        painter.setBrush(QColor(0, 0, 0, 0))
        painter.drawRoundedRect(box, 3, 3)

    def _draw_arrow(self, painter: QPainter, arrow: Arrow, path: QPainterPath) -> None:
        colour, width = self._kind(arrow)[1], self._width(arrow)
        if (arrow.sender, arrow.receiver) == self._chosen:
            painter.strokePath(path, _stroke(INK, width + 3))
        painter.strokePath(path, _stroke(colour, width))
        size, end = _HEAD + width, path.currentPosition()
        onwards = 1 if self._factors[arrow.receiver].effect else -1
        corners = np.array([(onwards * size, 0), (-onwards, size / 2), (-onwards, -size / 2)])
        head = QPainterPath()
        head.addPolygon(QPolygonF([end + QPointF(*corner) for corner in corners]))
        painter.fillPath(head, QColor(colour))


def _stroke(colour: str, width: float) -> QPen:
    """It widens with an exported picture, as the arrows' heads do."""
    made: QPen = pen(colour, width)
    made.setCosmetic(False)
    return made
