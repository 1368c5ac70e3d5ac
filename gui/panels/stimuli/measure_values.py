"""The values of some measures, kept up with the study, and the line that says what is amiss."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from syntrace.analysis.analyses.balance.numbers import ItemNumbers, item_numbers
from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, button, row

_UNREAD = ("description", "recordings", "figures", "wanted", "maps", "propose_sets")
_SOURCES = [name for name in MeasuresStudy.model_fields if name not in _UNREAD]


class MeasureValues(QWidget):
    arrived = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._lane = session, f"measures {id(self)}"
        self._key: object = None
        self._found: ItemNumbers | None = None
        self.text = Notice()
        self.download = button("Download", self._download, "Once, from huggingface.co.")
        self.again = button("Try again", self._forget)
        self.setLayout(layout := row(self.text, self.download, self.again))
        layout.setContentsMargins(0, 0, 0, 0)
        self.hide()
        session.opened.connect(self._forget)

    def at_hand(self, names: Sequence[str]) -> ItemNumbers | None:
        """For the study as it is now, or nothing."""
        return self._found if self._key == self._key_of(names) else None

    def get(self, names: Sequence[str]) -> ItemNumbers | None:
        """Nothing until they have `arrived`."""
        session, key = self._session, self._key_of(names)
        folder, study, threads = session.folder, session.study, session.threads
        if folder and key != self._key:
            self._key, self._found = key, None if names else ItemNumbers()
            self.hide()
            session.jobs.drop(self._lane)

            def fail(message: str) -> None:
                self._take(ItemNumbers(faults=dict.fromkeys(names, message)))

            if names:
                session.jobs.start(
                    "Computing the measures",
                    lambda progress: item_numbers(study, folder.results, names, threads, progress),
                    self._take,
                    fail,
                    on_cancelled=lambda: fail("Computing the measures was cancelled."),
                    lane=self._lane,
                )
        return self._found

    def _key_of(self, names: Sequence[str]) -> object:
        return tuple(names), [getattr(self._session.study, name) for name in _SOURCES]

    def _take(self, found: ItemNumbers) -> None:
        self._found = found
        self.text.say(next(iter(found.faults.values()), ""), "warning")
        self.download.setVisible(bool(found.absent_models))
        self.download.setEnabled(True)
        self.again.setVisible(not found.absent_models)
        self.setVisible(bool(found.faults))
        self._session.check_status()  # what was computed has been stored
        self.arrived.emit()

    def _forget(self) -> None:
        self._key = self._found = None
        self.hide()
        self.arrived.emit()

    def _download(self) -> None:
        def fail(message: str) -> None:
            self.text.fail(message)
            self.download.setEnabled(True)

        for model in self._found.absent_models[:1] if self._found else ():
            self.download.setEnabled(False)
            self._session.jobs.start(
                f"Downloading {model}",
                partial(fetch_model, model),
                lambda _: self._forget(),
                fail,
                on_cancelled=lambda: self.download.setEnabled(True),
            )
