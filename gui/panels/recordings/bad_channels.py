"""Marking the channels that are bad in some files, beyond those that the files mark."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QVBoxLayout

from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.formats.opened import channel_types
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.stores.sensors import SensorStore
from syntrace.gui.panels.recordings.controls import TickList
from syntrace.gui.panels.recordings.page import DraftDialog
from syntrace.gui.widgets import button, label, ok_or_cancel


class BadChannelsDialog(QDialog):
    def __init__(
        self, guide: DraftDialog, files: Sequence[Recording], names: Sequence[str]
    ) -> None:
        super().__init__(guide)
        self.setWindowTitle("Bad channels")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.channels = TickList("Bad channels")
        self.channels.setWrapping(True)
        self.channels.show_values({name: name for name in names}, files[0].bad_channels)

        def mark() -> None:
            ticked = self.channels.ticked()
            guide.update_draft(guide.draft.marking_bad([file.path for file in files], ticked))
            self.accept()

        self.ok_button = button("OK", mark)
        layout = QVBoxLayout(self)
        whose = listed(file.path.name for file in files)
        layout.addWidget(label(f"Tick the channels that are bad in {whose}.", wrap=True))
        layout.addWidget(self.channels, 1)
        layout.addWidget(ok_or_cancel(self.ok_button, self.reject))
        self.resize(560, 440)


def ask_bad_channels(guide: DraftDialog, files: Sequence[Recording]) -> None:
    def unmarked(_: object) -> list[str]:
        info = SensorStore(files[0].changed(bad_channels=())).info
        kinds = channel_types(info).items()
        return [name for name, kind in kinds if kind != "stim" and name not in info["bads"]]

    def show(names: list[str]) -> None:
        BadChannelsDialog(guide, files, names).open()

    guide.ask("Listing the channels", unmarked, show)
