"""Plots of parse depth: one prefix, a whole sentence unfolding, and the probes' scores."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QGraphicsRectItem

from syntrace.gui.views.plot import BLUE, GREY, ORANGE, Plot

_MOST_WORDS_WITH_NUMBERS = 16


class PrefixPlot(Plot):
    """Each word's depth now, over what it was one word earlier."""

    def __init__(self) -> None:
        super().__init__("Word", "Parse depth (root = 0)", words=["bottom"])
        self.add_legend()
        dashed = pg.mkPen(GREY, width=1.5, style=Qt.PenStyle.DashLine)
        self.before = self.plot(
            name="One word earlier", pen=dashed, symbol="o", symbolSize=6, symbolBrush="w"
        )
        self.now = self.plot(
            name="Now", pen=pg.mkPen(BLUE, width=2), symbol="o", symbolSize=9, symbolBrush=BLUE
        )

    def show_depths(self, words: Sequence[str], depths: np.ndarray, heard: int, title: str) -> None:
        """`depths` is (words heard, position); `heard` counts from 1."""
        now = depths[heard - 1, :heard]
        self.now.setData(now)
        self.before.setData(depths[heard - 2, : heard - 1] if heard > 1 else [])
        self.getAxis("bottom").set_words(words)
        self.setXRange(-0.6, len(words) - 0.4, padding=0)
        self.setYRange(-0.15, np.nanmax(depths) + 0.2, padding=0)
        self.set_title(title)
        self.read_out = lambda x, _: (
            f"{words[round(x)]}: {now[round(x)]:.2f}" if 0 <= round(x) < heard else ""
        )


class UnfoldingPlot(Plot):
    """A row per prefix and a column per word."""

    def __init__(self) -> None:
        super().__init__("Word", "Heard up to", words=["bottom", "left"])
        self.invertY()
        self.image = pg.ImageItem()
        self.addItem(self.image)
        self._bar = pg.ColorBarItem(colorMap="viridis", interactive=False, width=12)
        self._bar.getAxis("left").setLabel("Parse depth")
        self._bar.setImageItem(self.image, insert_in=self.plotItem)
        self._row = QGraphicsRectItem()
        self._row.setPen(pg.mkPen(ORANGE, width=2))
        self._row.setZValue(2)
        self.addItem(self._row)
        self._numbers: list[pg.TextItem] = []

    def show_depths(self, words: Sequence[str], depths: np.ndarray, title: str) -> None:
        count, deepest = len(words), max(1.0, float(np.nanmax(depths)))
        self.image.setImage(depths, autoLevels=False, rect=QRectF(-0.5, -0.5, count, count))
        self._bar.setLevels((0, deepest))
        for side in ("bottom", "left"):
            self.getAxis(side).set_words(words)
        self.setRange(QRectF(-0.6, -0.6, count + 0.2, count + 0.2), padding=0)
        while self._numbers:
            self.removeItem(self._numbers.pop())
        font = self.font()
        font.setPointSize(font.pointSize() - 2)
        for heard, position in (
            np.argwhere(depths >= 0) if count <= _MOST_WORDS_WITH_NUMBERS else ()
        ):
            depth = depths[heard, position]
            number = pg.TextItem(
                f"{depth:.1f}", "k" if depth > 0.55 * deepest else "w", anchor=(0.5, 0.5)
            )
            number.setFont(font)
            number.setPos(position, heard)
            self.addItem(number)
            self._numbers.append(number)
        self.set_title(title)
        self.read_out = lambda x, y: (
            f'"{words[round(x)]}" after "{words[round(y)]}": {depths[round(y), round(x)]:.2f}'
            if 0 <= round(x) <= round(y) < count
            else ""
        )

    def mark_heard(self, heard: int) -> None:
        self._row.setRect(-0.5, heard - 1.5, heard, 1)


class ScorePlot(Plot):
    def __init__(self) -> None:
        super().__init__("Layer (0 is the embedding)", "Score")
        self.add_legend()
        self.curves = [
            self.plot(
                name=name,
                pen=pg.mkPen(ink, width=2),
                symbol=symbol,
                symbolSize=7,
                symbolBrush=ink,
                symbolPen=ink,
            )
            for name, ink, symbol in (("Root accuracy", BLUE, "o"), ("Spearman", ORANGE, "s"))
        ]
        self._chosen = pg.InfiniteLine(pen=pg.mkPen(GREY, style=Qt.PenStyle.DashLine))
        self.addItem(self._chosen, ignoreBounds=True)
        self.columns = ("layer", "root_accuracy", "spearman")

    def show_scores(
        self, scores: Sequence[tuple[int, float, float]], chosen: int, title: str
    ) -> None:
        self.rows = scores
        layers, *values = zip(*scores, strict=True)
        for curve, series in zip(self.curves, values, strict=True):
            curve.setData(layers, series)
        self.getAxis("bottom").setTickSpacing(2 if len(layers) < 16 else 4, 1)
        self.getAxis("left").setTickSpacing(0.1, 0.1)
        self.setYRange(np.min(values) - 0.03, 1, padding=0.02)
        self._chosen.setValue(chosen)
        self.set_title(title)
        self.read_out = lambda x, _: (
            "Layer {}: root accuracy {:.3f}, Spearman {:.3f}".format(*scores[round(x)])
            if 0 <= round(x) < len(scores)
            else ""
        )
