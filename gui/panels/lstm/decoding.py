"""Generalisation across time: a classifier of the subject's number, trained at one word."""

from functools import partial
from itertools import chain

import numpy as np

from syntrace.analysis.analyses.decoding.live import Decoding, decode
from syntrace.analysis.analyses.decoding.plots import course_plot, pairs_plot
from syntrace.analysis.analyses.lstm.conditions import alignment_note
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.language_model import Unit, unit_numbers
from syntrace.analysis.study.address import Address
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, combo, fill, label, row


class DecodingPanel(LstmPanel):
    always_intact = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tasks, self.signal = self.task_list(), combo(9)
        fill(self.signal, ["Cell", "Hidden"], None)
        self.trained, self.source = combo(9), combo(14)
        self.trained.activated.connect(self._train_at)
        self.chart, self.heat = self.exportable(Chart()), self.exportable(Chart())
        self.scriptable(self._address, self.chart, self.heat)
        self.heat.cell_picked.connect(lambda word, _: self._train_at(word))
        self.ranking = RowTable(("Unit", "Least AUC"))
        self.ranking.setFixedWidth(170)
        self.ranking.chosen.connect(lambda place: self.select_unit([*self._ranked][place].number))
        self.export = button("Export ranking…", self._export)
        self.remark = label(wrap=True)
        controls = ("Set", self.tasks, "From", self.signal, "Trained at", self.trained)
        self.body.addLayout(row(*controls, None, self.export))
        self.body.addLayout(row(self.chart, self.ranking), 1)
        self.body.addLayout(row("Every pair of words, for", self.source, None))
        self.body.addWidget(self.heat, 1)
        self.body.addLayout(row(self.remark, self.brain_test_button()))
        self._whole = Request[Decoding](self, "Decoding", self.chart, self.heat)
        self._rest = Request[np.ndarray | None](self, "Decoding without the chosen units")
        self._word: int | None = None
        self._ranked: dict[Unit, float] = {}
        self.follow(self.signal.activated, self.source.activated)
        session.selection.task.changed.connect(lambda: self._train_at(None))

    def _address(self) -> Address:
        signal, without = self.signal.currentText().lower(), unit_numbers(self.chosen_units)
        return Address("decoding", set=self.task, signal=signal, without=tuple(without))

    def draw(self) -> None:
        assert self.model
        if self.lacks_items("Decoding is trained and tested on"):
            return
        source, items, threads = self.lstm.source, self.items, self.session.threads
        signal, chosen = self.signal.currentText().lower(), self.chosen_units
        key = (source, items.digest, signal)
        found = self._whole.get(key, lambda p: decode(source.open(p), items, signal, threads, p))
        self.export.setEnabled(found is not None)
        self.ranking.setEnabled(found is not None)
        if found is None:
            return
        without = partial(found.without, chosen, threads)
        rest = self._rest.get((*key, chosen), without) if chosen else None
        self._draw_maps(found, found.maps(chosen, rest))
        unknown = self.model.unknown(chain.from_iterable(found.items.sentences))
        self.remark.setText(
            f"{alignment_note(items)}{found.sample}, 5 folds by subject noun, the intact network. "
            "An AUC of 0.5 is chance; near 0 a unit follows the other noun. The list ranks units "
            "by their least AUC from the trained word up to the verb."
            + (f" Read as <unk>: {listed(unknown)}." if unknown else "")
        )

    def _draw_maps(self, found: Decoding, maps: dict[str, np.ndarray]) -> None:
        word = min(found.subject_word if self._word is None else self._word, len(found.words) - 1)
        fill(self.trained, [f"{at}: {text}" for at, text in enumerate(found.words, 1)], None)
        self.trained.setCurrentIndex(word)
        title = f"{self.task}: number decoded, trained at word {word + 1}"
        signal, numbers = self.signal.currentText().lower(), unit_numbers(self.chosen_units)
        asked = {"task": self.task, "signal": signal, "units": numbers, "word": word}
        course = course_plot(title, found, maps, word)
        self.chart.show_plot(course.known_as("decoding", **asked, pairs_of=None))

        least = self._ranked = found.ranking(word)
        units = list(least)
        self.ranking.show_rows(len(units), lambda at: [str(units[at]), f"{least[units[at]]:.3f}"])
        self.ranking.follow_row(units.index(self.unit) if self.unit else None)

        place = min(max(self.source.currentIndex(), 0), len(maps) - 1)
        fill(self.source, list(maps), name := list(maps)[place])
        pairs = pairs_plot(name, found.words, maps[name], word)
        self.heat.show_plot(pairs.known_as("decoding", **asked, pairs_of=name))

    def _train_at(self, word: int | None) -> None:
        self._word = word
        self.outdate()

    def _export(self) -> None:
        rows = [[unit.number, least] for unit, least in self._ranked.items()]
        export_table(self.session.jobs, self.notice, "decoding", ["unit", "least_auc"], rows)
