"""Generalisation across time: a classifier of the subject's number, trained at one word."""

import numpy as np

from syntrace.analysis.analyses.lstm.views import (
    alignment_note,
    decoded_items,
    least_auc,
    subject_word,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.decoding import across_time, each_unit_across_time
from syntrace.analysis.study.address import Address
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.panels.lstm.signals import chosen_signal, signal_list
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import INK, nth_colour
from syntrace.gui.views.heat_map import HeatMap, Side
from syntrace.gui.widgets import button, combo, fill, label, row

_ALL = "All units"


class DecodingPanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tasks, self.signal = self.task_list(), signal_list(["cell", "hidden"])
        self.trained, self.source = combo(9), combo(14)
        self.trained.activated.connect(self._train_at)
        self.chart, self.heat = self.exportable(Chart()), self.exportable(HeatMap())
        self.scriptable(self._address, self.chart, self.heat)
        self.heat.picked.connect(lambda word, _: self._train_at(word))
        self.ranking = RowTable(("Unit", "Least AUC"))
        self.ranking.setFixedWidth(170)
        self.ranking.chosen.connect(lambda place: self.select_unit(self._ranked[place]))
        self.export = button("Export ranking…", self._export)
        self.remark = label(wrap=True)
        controls = ("Set", self.tasks, "From", self.signal, "Trained at", self.trained)
        self.body.addLayout(row(*controls, None, self.export))
        self.body.addLayout(row(self.chart, self.ranking), 1)
        self.body.addLayout(row("Every pair of words, for", self.source, None))
        self.body.addWidget(self.heat, 1)
        self.body.addWidget(self.remark)
        self._whole = Request[tuple[np.ndarray, np.ndarray]](
            self, "Decoding", self.chart, self.heat
        )
        self._rest = Request[np.ndarray](self, "Decoding without the chosen units")
        self._word: int | None = None
        self._ranked: list[int] = []
        self._least = np.empty(0)
        self.follow(self.signal.activated, self.source.activated)
        session.selection.task.changed.connect(lambda: self._train_at(None))

    def _address(self) -> Address:
        signal = chosen_signal(self.signal)
        return Address("decoding", set=self.task, signal=signal, without=self.chosen_units)

    def draw(self) -> None:
        assert self.network
        if self.lacks_items("Decoding is trained and tested on"):
            return
        self.show_tasks(self.tasks)
        items = decoded_items(self.items)
        source, signal, threads = self.lstm.source, chosen_signal(self.signal), self.session.threads
        chosen = self.chosen_units
        others = [unit for unit in range(1, self.network.units + 1) if unit not in chosen]

        def decode(progress: Progress, units: list[int] | None = None) -> np.ndarray:
            if not items.items:
                raise InputError(
                    "This set's conditions do not give the subject's number. Choose another."
                )
            activity = source.activity(items, signal, progress.part(0, 0.3))
            return across_time(
                activity,
                items.plural,
                signal=signal,
                units=units,
                threads=threads,
                progress=progress.part(0.3, 1),
            )

        def whole(progress: Progress) -> tuple[np.ndarray, np.ndarray]:
            together, activity = (
                decode(progress.part(0, 0.7)),
                source.activity(items, signal, progress),
            )
            return together, each_unit_across_time(
                activity, items.plural, signal=signal, progress=progress.part(0.7, 1)
            )

        key = (source, items.digest, signal)
        found = self._whole.get(key, whole)
        self.export.setEnabled(found is not None)
        self.ranking.setEnabled(found is not None)
        if found is None:
            return
        maps = {_ALL: found[0]}
        if chosen and others:
            rest = self._rest.get((*key, chosen), lambda progress: decode(progress, others))
            if rest is not None:
                maps[f"All but {listed(map(str, chosen))}"] = rest
        maps |= {f"Unit {unit}": found[1][unit - 1] for unit in chosen}
        self._draw_maps(items.sentences[0], maps, found[1])
        unknown = self.network.unknown(word for words in items.sentences for word in words)
        kind = "incongruent " * bool(items.incongruent.items)
        self.remark.setText(
            f"{alignment_note(self.items)}{len(items.items):,} {kind}items, 5 folds by subject "
            "noun, the intact network. An AUC of 0.5 is chance; near 0 a unit follows the other "
            "noun. The list ranks units by their least AUC from the trained word up to the verb."
            + f" Read as <unk>: {listed(unknown)}."
            * bool(unknown)
        )

    def _draw_maps(
        self, words: tuple[str, ...], maps: dict[str, np.ndarray], each: np.ndarray
    ) -> None:
        subject = subject_word(maps[_ALL])
        word = min(subject if self._word is None else self._word, len(words) - 1)
        fill(self.trained, [f"{at}: {text}" for at, text in enumerate(words, 1)], None)
        self.trained.setCurrentIndex(word)
        self.chart.begin(f"{self.task}: number decoded, trained at word {word + 1}")
        axes, places = self.chart.axes("Tested at", "AUC", words=words), range(len(words))
        names = [f"unit {at}" for at in range(1, len(each) + 1)]
        axes.bundle("Each unit alone", places, each[:, word], names)
        for index, (name, auc) in enumerate(maps.items()):
            together = name.startswith("All")
            colour = INK if together else nth_colour(index)
            axes.line(name, places, auc[word], colour, width=2.2, dash=index * together)
        axes.limits(y=(0, 1))

        least = self._least = least_auc(each, word)
        ranked = self._ranked = (1 + np.argsort(-least, kind="stable")).tolist()
        self.ranking.show_rows(
            len(ranked), lambda at: [str(ranked[at]), f"{least[ranked[at] - 1]:.3f}"]
        )
        self.ranking.follow_row(ranked.index(self.unit) if self.unit else None)

        place = min(max(self.source.currentIndex(), 0), len(maps) - 1)
        fill(self.source, list(maps), name := list(maps)[place])
        sides = Side("Tested at", words), Side("Trained at", words)
        self.heat.show_values(
            name, maps[name], *sides, "AUC", (0, 1), diverging=True, numbers=".2f"
        )
        self.heat.outline([(word, 0, 1, len(words))])

    def _train_at(self, word: int | None) -> None:
        self._word = word
        self.outdate()

    def _export(self) -> None:
        rows = [[unit, self._least[unit - 1]] for unit in self._ranked]
        export_table(self.session.jobs, self.notice, "decoding", ["unit", "least_auc"], rows)
