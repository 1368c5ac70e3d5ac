"""The guided import: a few steps, each with a preview, made on one participant for all."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QStackedWidget, QVBoxLayout, QWidget

from syntrace.analysis.recordings.draft import Draft
from syntrace.analysis.recordings.store import holds_averages
from syntrace.analysis.recordings.stores.trial_table import is_table
from syntrace.gui.jobs import Job
from syntrace.gui.panels.recordings.cut_page import CutPage
from syntrace.gui.panels.recordings.files_page import FilesPage
from syntrace.gui.panels.recordings.page import DraftDialog, Page
from syntrace.gui.panels.recordings.review_page import ReviewPage
from syntrace.gui.panels.recordings.signals_page import SignalsPage
from syntrace.gui.panels.recordings.story_page import StoryPage
from syntrace.gui.panels.recordings.table_page import TablePage
from syntrace.gui.panels.recordings.trials_page import TrialsPage
from syntrace.gui.session import Session
from syntrace.gui.tab_order import order_tabs
from syntrace.gui.widgets import button, heading, label, row

_LANE = "import preview"


class Guide(DraftDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        draft: Draft,
        families: Sequence[str],
        parts: Sequence[str] = (),
    ) -> None:
        """`families` has an entry for each of the draft's files, and `parts` are a story's."""
        super().__init__(parent, session, draft)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Recordings")
        self.resize(1150, 640)
        self._job: Job | None = None
        self.files = FilesPage(self, families)
        self.signals, self.trials = SignalsPage(self), TrialsPage(self)
        self.cut, self.review = CutPage(self), ReviewPage(self)
        self.columns, self.story = TablePage(self), StoryPage(self, parts)
        self.page: Page[Any] = self.files
        self._stack = QStackedWidget()
        for page in (
            self.files,
            self.signals,
            self.trials,
            self.cut,
            self.columns,
            self.story,
            self.review,
        ):
            self._stack.addWidget(page)
        self._heading, self._purpose = heading("", 1.15), label(wrap=True)
        self._bar = QProgressBar()
        self._bar.setMaximumWidth(260)
        self.cancel = button("Cancel", self.reject)
        self.back = button("Back", lambda: self._go(-1))
        self.ok_button = button("Next", lambda: self._go(1))
        self.ok_button.setDefault(True)
        layout = QVBoxLayout(self)
        layout.addWidget(self._heading)
        layout.addWidget(self._purpose)
        layout.addWidget(self._stack, 1)
        layout.addWidget(self.notice)
        layout.addLayout(row(self._bar, None, self.cancel, self.back, self.ok_button))
        self.drafted.connect(self._preview)
        session.opened.connect(self.reject)
        session.changed.connect(self._preview)  # word times may be added meanwhile
        session.jobs.changed.connect(self._show_progress)
        self._go(int(len(draft.files) == 1 and is_table(draft.example.path)))

    @property
    def _pages(self) -> list[Page[Any]]:
        if self.draft.example.story:
            return [self.files, self.signals, self.story, self.review]
        if is_table(path := self.draft.example.path):
            return [self.files, self.columns, self.review]
        if holds_averages(path):
            return [self.files, self.signals, self.cut, self.review]
        return [self.files, self.signals, self.trials, self.cut, self.review]

    def skip_to(self, page: Page[Any]) -> None:
        """Or to the first step after the files, if these need no such page."""
        pages = self._pages
        self._go((pages.index(page) if page in pages else 1) - pages.index(self.page))

    def done(self, result: int) -> None:
        self.session.changed.disconnect(self._preview)
        self.session.jobs.drop(_LANE)
        super().done(result)

    def _go(self, steps: int) -> None:
        if editor := self.focusWidget():
            before = self.draft
            editor.clearFocus()  # a number that is still being typed counts, and is checked first
            if self.draft is not before and steps > 0:
                return
        number = self._pages.index(self.page) + steps
        if number == len(self._pages):
            self.accept()
            return
        self.page = self._pages[number]
        self._stack.setCurrentWidget(self.page)
        self._purpose.setText(self.page.purpose.format(name=self.draft.example.participant))
        self.back.setEnabled(number > 0)
        self.ok_button.setText("Finish" if self.page is self.review else "Next")
        self.notice.say("")
        self.page.setEnabled(self.page is self.files)  # until it shows this draft
        self._preview()

    def _preview(self) -> None:
        page, pages = self.page, self._pages
        self._heading.setText(f"Step {pages.index(page) + 1} of {len(pages)}: {page.title}")
        self.ok_button.setEnabled(False)
        self._job = self.session.jobs.start(
            "Looking at the recordings",
            page.look(),
            lambda look: self._settle(page, look),
            self._conclude,
            on_cancelled=lambda: self._conclude("The preview was cancelled."),
            lane=_LANE,
        )
        self._show_progress()

    def _settle(self, page: Page[Any], look: object) -> None:
        job = self._job
        problem = page.show_look(look)
        if self._job is job:  # or else the page has filled in a default, and looks again
            self._conclude(problem)

    def _conclude(self, problem: str) -> None:
        self.page.setEnabled(True)
        self.notice.say(problem, "warning")
        self.ok_button.setEnabled(not problem)
        order_tabs(self)  # a preview may have made a new table

    def _show_progress(self) -> None:
        job = self._job
        self._bar.setVisible(job in self.session.jobs.active)
        if job:
            self._bar.setRange(0, 100 if job.progress.fraction else 0)
            self._bar.setValue(round(100 * job.progress.fraction))
