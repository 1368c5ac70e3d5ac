"""The study's BERT: whether it is here, and loading it when a panel first needs it."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from syntrace.analysis.bert.depths import DepthReader, open_reader, probes_for
from syntrace.analysis.bert.hub import cached_folder
from syntrace.analysis.progress import Progress
from syntrace.gui.jobs import Jobs


class Model(QObject):
    changed = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._wanted: tuple[str, Path | None] | None = None
        self.reader: DepthReader | None = None
        self.loading = False
        self.error = ""

    def forget(self) -> None:
        self._wanted, self.reader, self.loading, self.error = None, None, False, ""

    def want(self, name: str, folder: Path | None) -> None:
        """Load it if it is on this computer. A download waits for the user's click."""
        if (name, folder) != self._wanted:
            self._wanted = (name, folder)
            self.load(download=False)

    def load(self, download: bool = True) -> None:
        assert self._wanted
        name, folder = self._wanted

        def work(progress: Progress) -> DepthReader | None:
            here = download or folder or cached_folder(name)
            return open_reader(probes_for(name), folder, progress) if here else None

        self.reader, self.loading, self.error = None, True, ""
        self._jobs.start(
            "Loading BERT",
            work,
            self._settle,
            lambda message: self._settle(None, message),
            on_cancelled=lambda: self._settle(None),
            lane="model",
        )
        self.changed.emit()

    def _settle(self, reader: DepthReader | None, error: str = "") -> None:
        self.reader, self.loading, self.error = reader, False, error
        self.changed.emit()
