"""The study's BERT: loading it when a panel first needs it, and the depths of the study's items."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.depth_table import DepthTable, every_stop
from syntrace.analysis.models.transformer.depths import DepthReader
from syntrace.analysis.models.transformer.source import BertSource
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.gui.jobs import Jobs

_UNASKED_PREFIXES = 150  # more than these wait for the user's click


class Model(QObject):
    changed = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._wanted: BertSource | None = None
        self.reader: DepthReader | None = None
        self.loading = False
        self.error = ""

    def forget(self) -> None:
        self._wanted, self.reader, self.loading, self.error = None, None, False, ""

    def want(self, source: BertSource) -> None:
        """Load it if it is on this computer. A download waits for the user's click."""
        if source != self._wanted:
            self._wanted = source
            self.load(download=False)

    def load(self, download: bool = True) -> None:
        source = self._wanted
        assert source
        self.reader, self.loading, self.error = None, True, ""
        self._jobs.start(
            "Loading BERT",
            lambda progress: source.reader(progress) if download or source.is_here() else None,
            self._settle,
            lambda message: self._settle(None, message),
            on_cancelled=lambda: self._settle(None),
            lane="model",
        )
        self.changed.emit()

    def _settle(self, reader: DepthReader | None, error: str = "") -> None:
        self.reader, self.loading, self.error = reader, False, error
        self.changed.emit()


@dataclass(frozen=True)
class Unread:
    prefixes: int
    needs_download: bool


class Depths(QObject):
    """One table for all the BERT panels: each analysed item at each role, and one word earlier."""

    changed = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._wanted: tuple[BertSource, ItemTable, Path, int] | None = None
        self.table: DepthTable | None = None
        self.unread: Unread | None = None  # what waits for `read`
        self.error = ""

    def forget(self) -> None:
        self._wanted, self.table, self.unread, self.error = None, None, None, ""

    def want(self, source: BertSource, items: ItemTable, cache: Path, threads: int) -> None:
        if (source, items, cache, threads) != self._wanted:
            self._wanted = source, items, cache, threads
            self.read(asked=False)

    def read(self, asked: bool = True) -> None:
        assert self._wanted
        source, items, cache, threads = self._wanted

        def work(progress: Progress) -> DepthTable | Unread:
            sentences: list[Item] = [item for item in items.analysed() if item.roles]
            stops = every_stop(items.role_names)
            if not asked and (unread := len(source.unread(sentences, stops, cache))):
                waiting = Unread(unread, not source.is_here())
                if waiting.needs_download or unread > _UNASKED_PREFIXES:
                    return waiting
            return source.table(sentences, stops, cache, threads, progress)

        self.table, self.unread, self.error = None, None, ""
        self._jobs.start(
            "Reading the sentences",
            work,
            self._settle,
            lambda message: self._settle(None, message),
            on_cancelled=lambda: self._settle(None, "Stopped. What BERT has read is kept."),
            lane="depth table",
        )
        self.changed.emit()

    def _settle(self, found: DepthTable | Unread | None, error: str = "") -> None:
        self.table = found if isinstance(found, DepthTable) else None
        self.unread, self.error = found if isinstance(found, Unread) else None, error
        self.changed.emit()
