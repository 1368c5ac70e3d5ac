"""A figure as it will be on paper, drawn in the background."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSizeF, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.page import Page
from syntrace.gui.jobs import Jobs

_PAUSE_MS = 150  # so that stepping through sizes draws only the last
_MARGIN = 12
_DRAWING = "Drawing the preview…"


class PagePreview(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs, self._lane = jobs, f"preview {id(self)}"
        self._wanted: tuple[Sequence[Plot], Page] | None = None
        self.image = QImage()
        self.caption = ""  # its size, or why there is no picture
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._draw)
        self.setAccessibleName("Preview")
        self.setMinimumSize(240, 200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_plots(self, plots: Sequence[Plot], page: Page) -> None:
        """The same plots stay in view, faded, until they are drawn at the new size."""
        if (plots, page) != self._wanted:
            kept = self.image if self._wanted and self._wanted[0] == plots else QImage()
            self.say(_DRAWING)
            self._wanted, self.image = (plots, page), kept
            self._timer.start()

    def say(self, text: str) -> None:
        """In place of the picture."""
        self._timer.stop()
        self._jobs.drop(self._lane)
        self._wanted = None
        self._show(QImage(), text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().window().color().darker(112))
            room = QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN / 2)
            if self.image.isNull():
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(room, flags, self.caption)
                return
            below = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
            painter.drawText(room, below, self.caption)
            room.adjust(0, 0, 0, -self.fontMetrics().height() - 4)
            keep, density = Qt.AspectRatioMode.KeepAspectRatio, self.devicePixelRatioF()
            paper = QRectF(room.topLeft(), QSizeF(self.image.size()).scaled(room.size(), keep))
            paper.moveCenter(room.center())
            # A painter's own scaling would drop thin lines.
            smooth = Qt.TransformationMode.SmoothTransformation
            scaled = self.image.scaled((paper.size() * density).toSize(), keep, smooth)
            scaled.setDevicePixelRatio(density)
            painter.setOpacity(0.4 if self.caption == _DRAWING else 1)
            painter.drawImage(paper.topLeft().toPoint(), scaled)

    def _draw(self) -> None:
        assert self._wanted
        plots, page = self._wanted
        if not self.window().isVisible():  # a closed window has no workers
            return

        def work(progress: Progress) -> tuple[bytes, float, float]:
            from syntrace.analysis.plots.matplotlib_renderer import preview

            return preview(plots, page, progress)

        self._jobs.start(
            "Drawing a preview",
            work,
            lambda drawn: self._show_drawn(*drawn),
            lambda message: self._show(QImage(), message),
            on_cancelled=lambda: self.say("The preview was cancelled."),
            lane=self._lane,
        )

    def _show_drawn(self, png: bytes, width_mm: float, height_mm: float) -> None:
        self._show(QImage.fromData(png), f"{width_mm:.4g} × {height_mm:.0f} mm")

    def _show(self, image: QImage, caption: str) -> None:
        self.image, self.caption = image, caption
        self.setAccessibleDescription(caption)
        self.update()
