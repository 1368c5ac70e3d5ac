"""Asking which times a movie or a strip of frames should show."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QDialog, QWidget

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.plots.cortex.film import FrameSettings
from syntrace.gui.forms import SettingsForm
from syntrace.gui.widgets import Notice, button, ok_or_cancel, stack


class FramesDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        times_ms: np.ndarray,
        proposed: FrameSettings,
        most: int,
        use: Callable[[list[int]], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Frames")
        self.setMinimumWidth(320)
        self._times, self._most = times_ms, most
        self._samples: list[int] = []
        self.form, self.notice = SettingsForm(proposed), Notice()
        self.form.edited.connect(lambda settings, _: self._count(settings))
        self.ok_button = button("Export…", self.accept)
        stack(self, self.form, self.notice, ok_or_cancel(self.ok_button, self.reject))
        self.accepted.connect(lambda: use(self._samples))
        self.finished.connect(self.deleteLater)
        self._count(proposed)

    def _count(self, settings: FrameSettings) -> None:
        try:
            self._samples = settings.samples(self._times, self._most)
            self.notice.say(f"{counted(len(self._samples), 'frame')}.")
        except InputError as error:
            self._samples = []
            self.notice.fail(str(error))
        self.ok_button.setEnabled(bool(self._samples))
