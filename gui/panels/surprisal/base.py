"""What the panels of the Surprisal workspace share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLabel, QPushButton, QSplitter, QWidget

from syntrace.analysis.analyses.surprisal.values import Source
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study.report_parts import Sheet
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.word_models import add_word_model
from syntrace.gui.panels.surprisal.model_bar import ModelBar
from syntrace.gui.session import Session
from syntrace.gui.widgets import heading, label, menu_button

T = TypeVar("T")


class SurprisalPanel(Panel):
    """Subclasses `draw`. Their `answer` and `remark` are blank until they do."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.bar = ModelBar(session)
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.insertWidget(0, self.bar)
        self.answer, self.remark = _selectable(heading("")), _selectable(label())
        self._taken: dict[object, object] = {}
        self.follow(session.changed)

    def refresh(self) -> None:
        self.show_body()
        self.answer.clear()
        self.remark.clear()
        try:
            self.draw()
        except InputError as error:
            self.show_empty(str(error), "Go to Stimuli", self.visit("Stimuli"))

    def draw(self) -> None:
        raise NotImplementedError

    def lacks_model(self, need: str) -> bool:
        if lacking := not self.session.study.word_models:
            self.show_empty(
                f"{need} Choose a language model above. GPT-2 is the usual one for English.",
                "Use GPT-2",
                lambda: add_word_model(self, self.session, WordModel()),
            )
        return lacking

    def lacks_items(self, need: str) -> bool:
        if lacking := not self.session.items.analysed():
            self.show_empty(need, "Add sentences in Stimuli", self.visit("Stimuli"))
        return lacking

    def ask(self, request: Request[T], key: object, work: Callable[[Source], T]) -> T | None:
        """`key` holds what it depends on beyond the models, their settings and the stimuli."""
        folder, study, threads = self.session.folder, self.session.study, self.session.threads
        assert folder
        read = (study.word_models, study.word_settings, study.lstm.source, study.bert_source)
        given = (study.items, study.own_words, study.propose_sets, study.surprisal_unit)

        def compute(progress: Progress) -> T:
            return work(Source(study, folder.results, threads, progress))

        found = request.get((read, given, key), compute)
        if found is not None and self._taken.get(request) is not found:
            self._taken[request] = found
            self.session.check_status()  # a model's scores may have been stored on the way
        return found

    def export_menu(
        self, titles: dict[str, str], sheets: Callable[[], Sequence[Sheet]]
    ) -> QPushButton:
        """`titles` gives each entry's sheet."""

        def export(name: str) -> None:
            for sheet in (sheet for sheet in sheets() if sheet.name == name):
                export_table(self.session.jobs, self.notice, name, sheet.columns, sheet.rows)

        return menu_button("Export", {t: partial(export, name) for t, name in titles.items()})


def divided(first: QWidget, second: QWidget, shares: tuple[int, int], *, down: bool) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Vertical if down else Qt.Orientation.Horizontal)
    splitter.setChildrenCollapsible(False)
    for at, part in enumerate((first, second)):
        splitter.addWidget(part)
        splitter.setStretchFactor(at, shares[at])
    splitter.setSizes([1000 * share for share in shares])
    return splitter


def _selectable(text: QLabel) -> QLabel:
    text.setWordWrap(True)
    text.setMinimumWidth(1)
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return text
