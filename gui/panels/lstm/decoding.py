"""A classifier of the subject's number: across words, and in a transformer across layers."""

from functools import partial
from itertools import chain

import numpy as np

from syntrace.analysis.analyses.decoding.live import Decoding, decode
from syntrace.analysis.analyses.decoding.plots import pairs_plot, ranked_course_plot
from syntrace.analysis.analyses.lstm.conditions import alignment_note
from syntrace.analysis.analyses.units.state import TransformerState
from syntrace.analysis.analyses.watching.layers import LayerDecoding, decode_layers, layers_plot
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.language_model import Unit, unit_numbers
from syntrace.analysis.study.address import Address
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import UnitPanel
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, column, combo, fill, label, row

_PAIRS = "Every pair of words: "


class DecodingPanel(UnitPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tasks, self.signal = self.task_list(), combo(6)
        fill(self.signal, ["Cell", "Hidden"], None)
        self.trained, self.view = combo(9), combo(20)
        self.trained.activated.connect(self._train_at)
        self.chart = self.exportable(Chart())
        self.scriptable(self._address, self.chart)
        self.chart.cell_picked.connect(lambda word, _: self._train_at(word))
        self.chart.clicked.connect(self._pick_ranked)
        self.export = button("Export ranking…", self._export)
        self.remark = label(wrap=True)
        self._of_lstm = column(row("From", self.signal, "Trained at", self.trained, self.export))
        self.body.addLayout(row("Set", self.tasks, "Show", self.view, self._of_lstm, None))
        self.body.addWidget(self.chart, 1)
        self.body.addLayout(row(self.remark, self.brain_test_button()))
        self._whole = Request[Decoding | LayerDecoding](self, "Decoding", self.chart)
        self._rest = Request[np.ndarray | None](self, "Decoding without the chosen units")
        self._word: int | None = None
        self.ranked: dict[Unit, float] = {}
        self.follow(self.signal.activated, self.view.activated)
        session.selection.task.changed.connect(lambda: self._train_at(None))

    def forget_model(self) -> None:
        super().forget_model()
        self.ranked = {}
        self.view.clear()

    def _address(self) -> Address:
        if self.transformer:
            return Address("layer decoding", set=self.task)
        signal, without = self.signal.currentText().lower(), unit_numbers(self.chosen_units)
        return Address("decoding", set=self.task, signal=signal, without=tuple(without))

    def draw(self) -> None:
        if self.lacks_items("Decoding is trained and tested on"):
            return
        self._of_lstm.setVisible(self.transformer is None)
        told = self._draw_layers(self.transformer) if self.transformer else self._draw_units()
        self.remark.setText(told and f"{alignment_note(self.items)}The intact model; {told}")

    def _draw_layers(self, own: TransformerState) -> str:
        """Returns how to read the plot, once there is one."""
        source, items, threads = own.source, self.items, self.session.threads
        found = self._whole.get(
            (own.model, source.files, items.digest),
            lambda progress: decode_layers(source.open(progress), items, threads, progress),
        )
        if not isinstance(found, LayerDecoding):
            return ""
        layers = ["the embedding", *(f"layer {at}" for at in range(1, len(found.auc)))]
        fill(self.view, ["Each layer at each word", *(_PAIRS + name for name in layers)], None)
        layer = self.view.currentIndex() - 1 if self.view.currentIndex() else None
        plot = layers_plot(found, layer)
        self.chart.show_plot(
            plot.known_as("layer decoding", model=own.title, task=self.task, layer=layer)
        )
        return (
            f"{len(found.items.items):,} items in 5 folds by subject noun. An AUC of 0.5 is "
            "chance. What can be decoded need not be used, which Patching tests."
        )

    def _draw_units(self) -> str:
        assert self.model
        source, items, threads = self.lstm.source, self.items, self.session.threads
        signal, chosen = self.signal.currentText().lower(), self.chosen_units
        key = (source, items.digest, signal)
        found = self._whole.get(key, lambda p: decode(source.open(p), items, signal, threads, p))
        self.export.setEnabled(found is not None)
        if not isinstance(found, Decoding):
            return ""
        without = partial(found.without, chosen, threads)
        rest = self._rest.get((*key, chosen), without) if chosen else None
        self._draw_maps(found, found.maps(chosen, rest))
        unknown = self.model.unknown(chain.from_iterable(found.items.sentences))
        return (
            f"{found.sample} in 5 folds by subject noun. An AUC of 0.5 is chance; near 0 a unit "
            "follows the other noun. Units are ranked by their least AUC from the trained word up "
            "to the verb." + (f" Read as <unk>: {listed(unknown)}." if unknown else "")
        )

    def _draw_maps(self, found: Decoding, maps: dict[str, np.ndarray]) -> None:
        word = min(found.subject_word if self._word is None else self._word, len(found.words) - 1)
        fill(self.trained, [f"{at}: {text}" for at, text in enumerate(found.words, 1)], None)
        self.trained.setCurrentIndex(word)
        self.ranked = found.ranking(word)
        place = min(max(self.view.currentIndex(), 0), len(maps))
        views = ["From the trained word on", *(_PAIRS + name for name in maps)]
        fill(self.view, views, views[place])
        signal, numbers = self.signal.currentText().lower(), unit_numbers(self.chosen_units)
        asked = {"task": self.task, "signal": signal, "units": numbers, "word": word}
        if name := [None, *maps][place]:
            plot = pairs_plot(name, found.words, maps[name], word)
        else:
            plot = ranked_course_plot(found, maps, word, self.unit_number)
        self.chart.show_plot(plot.known_as("decoding", **asked, pairs_of=name, ranked=not name))

    def _pick_ranked(self, place: float, _: float) -> None:
        if self.chart.clicked_axes and 0 <= round(place) < len(self.ranked):
            self.select_unit([*self.ranked][round(place)].number)

    def _train_at(self, word: int | None) -> None:
        self._word = word
        self.outdate()

    def _export(self) -> None:
        rows = [[unit.number, least] for unit, least in self.ranked.items()]
        export_table(self.session.jobs, self.notice, "decoding", ["unit", "least_auc"], rows)
