"""Marking the channels that are bad in some files, beyond those that the files mark."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QVBoxLayout

from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.stores.sensors import SensorStore
from syntrace.gui.panels.recordings.draft_dialog import DraftDialog
from syntrace.gui.widgets import button, label, named, ok_or_cancel


class BadChannelsDialog(QDialog):
    def __init__(
        self, guide: DraftDialog, files: Sequence[Recording], names: Sequence[str]
    ) -> None:
        super().__init__(guide)
        self.setWindowTitle("Bad channels")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.channels = named(QListWidget(), "Bad channels")
        self.channels.setWrapping(True)
        entries = [QListWidgetItem(name, self.channels) for name in names]
        for entry in entries:
            bad = entry.text() in files[0].bad_channels
            entry.setCheckState(Qt.CheckState.Checked if bad else Qt.CheckState.Unchecked)

        def mark() -> None:
            ticked = [e.text() for e in entries if e.checkState() == Qt.CheckState.Checked]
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
        kinds = zip(info.ch_names, info.get_channel_types(), strict=True)
        return [name for name, kind in kinds if kind != "stim" and name not in info["bads"]]

    guide.ask(
        "Listing the channels",
        unmarked,
        lambda names: BadChannelsDialog(guide, files, names).open(),
    )
