"""Sentences with phrase-structure trees: their grammar, their files, and their depths."""

import re

import numpy as np
from PySide6.QtWidgets import QTabWidget

from syntrace.analysis.analyses.tree_depth.live import fewest_in_sample, word_counts
from syntrace.analysis.analyses.tree_depth.plots import counts_plot, tree_plot
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.stimuli.grammar import default_grammar, generate_trees
from syntrace.analysis.stimuli.sets import TreeSet
from syntrace.analysis.stimuli.trees import read_trees, write_trees
from syntrace.gui import dialogs
from syntrace.gui.exporting import export
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import UnitPanel
from syntrace.gui.panels.lstm.unknown_words import mark_unknown, unknown_remark
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.text_editor import TextEditor
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, column, label, named, row

# Comments, features, weights and names are skipped; a capitalised word is in quotation marks.
_WORDS = re.compile(r'#.*|\[[^\]]*\]|\([^)]*\)|->|(?<!")\b[A-Z]\w*|(?P<word>[^\s|/"\[(#]+)')
_FILES = "Sentences with trees (*.txt);;All files (*)"


class TreeSentencePanel(UnitPanel):
    """A panel that shows the selected tree sentence."""

    only_for = "LSTM"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.follow(session.selection.tree.changed)

    @property
    def tree(self) -> int:
        sentences, chosen = self.session.study.trees.sentences, self.session.selection.tree.value
        if chosen is not None and chosen < len(sentences):
            return chosen
        return next((at for at, s in enumerate(sentences) if 12 <= len(s.words) <= 16), 0)

    def generate_trees(self) -> None:
        grammar, recipe = self.lstm.grammar, dict(self.lstm.tree_recipe)
        self.session.jobs.start(
            "Generating tree sentences",
            lambda progress: generate_trees(grammar, progress=progress, **recipe),
            lambda made: self.take_trees(
                "Generate sentences", TreeSet(made.sentences), *made.notes
            ),
            self.notice.fail,
        )

    def take_trees(self, text: str, trees: TreeSet, *notes: str) -> None:
        self.session.selection.tree.set(None)
        self.session.edit(text, trees=trees)
        self.notice.say(" ".join(notes), "warning")


class TreesPanel(TreeSentencePanel):
    needs_model = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.form = self.settings_form("tree_recipe")
        self.generate = button("Generate", self._generate, "Replaces the study's tree sentences")
        self.import_button = button("Import…", self._import, "Lines of: sentence | tree")
        self.export = button("Export…", self._export, "In the published four columns")
        self.table = RowTable(("No.", "Words", "Sentence"))
        self.table.chosen.connect(self._choose)
        self.grammar = named(TextEditor(_WORDS), "Grammar")
        self.grammar.edited.connect(lambda text: self.edit("Edit grammar", grammar=text))
        reset = button("Reset", lambda: self.edit("Reset grammar", grammar=default_grammar()))
        self.unknown, self.summary = label(wrap=True), label(wrap=True)
        self.drawing, self.counts = self.exportable(Chart()), self.exportable(Chart())
        for figure in (self.drawing, self.counts):
            figure.placeholder = "This is drawn once there are sentences."
        self.above, self.below = QTabWidget(), QTabWidget()
        self.above.addTab(self.table, "Sentences")
        self.above.addTab(column(self.grammar, row(self.unknown, reset)), "Grammar")
        self.below.addTab(self.drawing, "Tree")
        self.below.addTab(self.counts, "Position × depth")
        self.body.addLayout(row(self.form, self.generate, None))
        self.body.addWidget(self.above, 2)
        self.body.addLayout(row(self.summary, self.import_button, self.export))
        self.body.addWidget(self.below, 3)
        self._counts = Request[np.ndarray](self, "Counting depths", self.drawing, self.counts)

    def draw(self) -> None:
        trees = self.session.study.trees
        sentences = trees.sentences
        self.grammar.show_text(self.lstm.grammar)
        mark_unknown(self.model, self.grammar)
        unknown = self.grammar.unknown_words()
        self.unknown.setText(f"The LSTM does not know: {listed(unknown)}." if unknown else "")
        self.table.show_rows(
            len(sentences),
            lambda at: [str(at + 1), str(len(sentences[at].words)), " ".join(sentences[at].words)],
            lambda at: unknown_remark(self.model, sentences[at].words),
        )
        self.export.setEnabled(bool(sentences))
        if not sentences:
            self.summary.setText(
                "No sentences yet. Generate some from the grammar, or import them."
            )
            self._counts.forget()
            return
        self.table.follow_row(self.tree)
        counts = self._counts.get(trees, lambda _: word_counts(sentences))
        if counts is not None:
            self.drawing.show_plot(tree_plot(sentences[self.tree]))
            self.counts.show_plot(counts_plot(counts))
            sample = "Too few for a balanced sample."
            if least := fewest_in_sample(counts):
                sample = f"The balanced sample takes {least:,} words from each of 36 cells."
            self.summary.setText(f"{counted(len(sentences), 'sentence')}. {sample}")

    def _choose(self, index: int) -> None:
        sentences = self.session.study.trees.sentences
        if index < len(sentences):  # the table is redrawn only after an edit
            self.session.selection.tree.set(index)
            self.session.selection.sentence.set(" ".join(sentences[index].words))

    def _generate(self) -> None:
        self.grammar.commit()
        self.generate_trees()
        self.above.setCurrentWidget(self.table)

    def _import(self) -> None:
        if path := dialogs.open_file(self, "Import sentences with trees", _FILES):
            self.session.jobs.start(
                f"Reading {path.name}",
                lambda _: TreeSet(tuple(read_trees(path))),
                lambda trees: self.take_trees("Import tree sentences", trees),
                self.notice.fail,
            )

    def _export(self) -> None:
        sentences, kind = self.session.study.trees.sentences, _FILES.partition(";;")[0]
        export(
            self.session.jobs,
            self.notice,
            "trees",
            kind,
            lambda path, _: write_trees(path, sentences),
        )
