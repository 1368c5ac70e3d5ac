"""Turning what BERT's depths and arcs give at a role into measures for the brain analysis."""

from pathlib import Path
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QListWidget, QListWidgetItem, QSpinBox

from syntrace.analysis.analyses.measures.depth import DepthMeasure, compute_measure
from syntrace.analysis.analyses.measures.hidden_state import HiddenMeasure
from syntrace.analysis.analyses.measures.tasks import depth_request
from syntrace.analysis.analyses.measures.tree import (
    TREE_TITLES,
    TreeMeasure,
    heard_with_places,
    request_tree,
)
from syntrace.analysis.analyses.measures.word_tasks import word_values
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.models.transformer.depth_table import layers_around
from syntrace.analysis.models.transformer.quantities import (
    OF_A_READING,
    OF_A_WORD,
    ON_THE_AXES,
    USUAL_AXES,
    Kind,
    Quantity,
)
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.common.measure_dialog import show_measures
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, combo, fill, label, named, row, tooltip


def _title(kind: Kind) -> str:
    return Quantity(kind, "One word's" if kind in OF_A_WORD else "").name.strip().capitalize()


_KINDS: dict[str, Kind] = {_title(kind): kind for kind in get_args(Kind)}
_TREE_KINDS = {title: kind for kind, title in TREE_TITLES.items()}
_HINTS = {
    TREE_TITLES["distance"]: f" To count the drawn arcs, choose “{TREE_TITLES['path']}”.",
    TREE_TITLES["revised"]: " Easy sentences revise arcs too, so compare conditions.",
}


class MeasuresPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.kind, self.word, self.reading = named(combo(), "Kind of measure"), combo(), combo()
        fill(self.kind, [*_KINDS, *_TREE_KINDS], None)
        self.kind.setMaxVisibleItems(self.kind.count())
        self._added = ""  # the measure to select, so that Export… and Remove act on it
        self.between = combo(), combo()
        self.more = QSpinBox(prefix="± ")
        self.more.setToolTip("Also add it for this many layers on each side, as separate measures")
        self._form = QFormLayout()
        self._form.setVerticalSpacing(3)
        self._form.addRow(self.kind)
        self._form.addRow("Word", self.word)
        self._form.addRow("Between", self.between[0])
        self._form.addRow("And", self.between[1])
        self._form.addRow("Reading", self.reading)
        self._form.addRow("Also for layers", self.more)
        self.meaning, self.add = label(wrap=True), button("Add", self._add)
        self.listed = named(QListWidget(), "In the study")
        self.listed.setWordWrap(True)
        self.listed.setSpacing(2)
        self.listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.listed.currentRowChanged.connect(self._enable)
        self.remove, self.export = button("Remove", self._remove), button("Export…", self._export)
        self.body.addLayout(self._form)
        for part in (self.meaning, self.add, self.listed):
            self.body.addWidget(part)
        self.body.addLayout(row(self.remove, self.export))
        self.hidden = button(
            "Hidden state…",
            lambda: show_measures(self, HiddenMeasure(role=self.heard, layer=self.layer)),
            "Test BERT's whole hidden state against the brain, or GPT-2's surprisal",
        )
        self.body.addWidget(self.hidden)
        self.hidden.setEnabled(False)  # until the probes have been read
        boxes = self.kind, self.word, self.reading, *self.between
        self.follow(*(box.activated for box in boxes), self.more.valueChanged)

    @property
    def _measures(self) -> list[DepthMeasure | TreeMeasure]:
        study = self.session.study
        trees = [each for each in study.word_measures if isinstance(each, TreeMeasure)]
        return [*study.depth_measures, *trees]

    def draw(self) -> None:
        self.hidden.setEnabled(True)
        if not self._measures and self.lacks_roles():
            return
        for box, usual in ((self.word, "V1"), *zip(self.between, ("SN", "MV"), strict=True)):
            fill(box, self.roles, box.currentText() or usual)
        fill(self.reading, [each.name for each in self.bert.readings], self.reading.currentText())
        wanted, kind = self._wanted(), _KINDS.get(self.kind.currentText())
        self._form.setRowVisible(self.word, kind in OF_A_WORD)
        self._form.setRowVisible(self.reading, kind in OF_A_READING)
        for box in self.between:
            self._form.setRowVisible(box, not kind and wanted[0].kind != "revised")
        meaning = f"For each sentence heard up to {self.heard}: {wanted[0].meaning}."
        meaning += _HINTS.get(self.kind.currentText(), "")
        meaning += " The sliders choose the word and layer."
        if kind in ON_THE_AXES:
            meaning += " Trajectories chooses the axes."
        self.meaning.setText(meaning)
        self.add.setText(
            f"Add for {self.layer_text}" if len(wanted) == 1 else f"Add {len(wanted)} measures"
        )
        self.add.setEnabled(bool(self.roles))
        names = [measure.name for measure in self._measures]
        chosen = names.index(self._added) if self._added in names else self.listed.currentRow()
        self._added = ""
        self.listed.clear()
        for name in names:
            QListWidgetItem(name, self.listed).setToolTip(tooltip(name))
        self.listed.setCurrentRow(min(max(chosen, 0), self.listed.count() - 1))
        self._enable()

    def _wanted(self) -> list[DepthMeasure | TreeMeasure]:
        layers = layers_around(len(self.probes.maps), self.layer, self.more.value())
        return [self._measure_in(layer) for layer in layers]

    def _measure_in(self, layer: int) -> DepthMeasure | TreeMeasure:
        if of_tree := _TREE_KINDS.get(self.kind.currentText()):
            between = () if of_tree == "revised" else self.between
            return TreeMeasure(
                kind=of_tree,
                role=self.heard,
                between=tuple(box.currentText() for box in between),
                layer=layer,
                neighbours=self.neighbours,
            )
        kind = _KINDS[self.kind.currentText()]
        return DepthMeasure(
            kind=kind,
            heard=self.heard,
            word=self.word.currentText() if kind in OF_A_WORD else "",
            reading=self.reading.currentText() if kind in OF_A_READING else "",
            layer=layer,
            neighbours=self.neighbours,
            axes=self.bert.trajectory if kind in ON_THE_AXES else USUAL_AXES,
            metric=self.bert.metric if kind in ("distance", "movement") else "cosine",
        )

    def _enable(self) -> None:
        for widget in (self.remove, self.export):
            widget.setEnabled(self.listed.currentRow() >= 0)

    def _add(self) -> None:
        study, folder = self.session.study, self.session.folder
        assert folder
        if not (new := [each for each in self._wanted() if each.name not in study.measure_names]):
            self.notice.say("The study has that measure already.", "warning")
            return
        try:
            if isinstance(new[0], TreeMeasure):
                field, items = "word_measures", study.items.analysed()
                request_tree(new[0], items, study.bert_source)
                blanks = len(items) - len(heard_with_places(new[0], items))
            else:
                field = "depth_measures"
                blanks = depth_request(study, new[0], folder.results.cache).blanks
        except InputError as error:
            self.notice.fail(str(error))
            return
        ticks = study.testing_of({measure.name: self.heard for measure in new})
        self._added = new[0].name
        self.session.edit("Add measure", **{field: (*getattr(study, field), *new)}, **ticks)
        if blanks:
            why = f"with a role missing, or not yet heard at {self.heard}"
            self.notice.say(f"Added. It is blank for {counted(blanks, 'item')} {why}.", "warning")
        else:
            self.notice.flash("Added. Test it in the Brain workspace.")

    def _remove(self) -> None:
        study = self.session.study
        gone = self._measures[self.listed.currentRow()]
        self.session.edit("Remove measure", **study.removal_of(gone.name))

    def _export(self) -> None:
        study, folder, threads = self.session.study, self.session.folder, self.session.threads
        assert folder
        wanted = self._measures[self.listed.currentRow()]

        def write(path: Path, progress: Progress) -> None:
            ids = [item.id for item in study.items.analysed()]
            if isinstance(wanted, TreeMeasure):
                found = word_values(study, wanted, folder.results, threads, progress)
                write_table(path, ["id", *found.columns], found.rows(ids))
                return
            request = depth_request(study, wanted, folder.results.cache)
            rows = compute_measure(wanted, request, threads, progress).rows(ids)
            write_table(path, ["id", *request.columns], rows)

        export(self.session.jobs, self.notice, wanted.name, TABLES, write)
