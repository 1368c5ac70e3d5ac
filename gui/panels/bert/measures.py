"""Turning what BERT's depths give at a role into measures for the brain analysis."""

from pathlib import Path
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QListWidget, QListWidgetItem, QSpinBox

from syntrace.analysis.analyses.measures.depth import DESCRIPTIONS, DepthMeasure, compute_measure
from syntrace.analysis.analyses.measures.hidden_state import HiddenMeasure
from syntrace.analysis.analyses.measures.tasks import depth_request
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.tables import write_table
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


class MeasuresPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.kind, self.word, self.reading = named(combo(), "Kind of measure"), combo(), combo()
        fill(self.kind, list(_KINDS), None)
        self.more = QSpinBox(prefix="± ")
        self.more.setToolTip("Also add it for this many layers on each side, as separate measures")
        self._form = QFormLayout()
        self._form.setVerticalSpacing(3)
        self._form.addRow(self.kind)
        self._form.addRow("Word", self.word)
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
        self.follow(
            self.kind.activated, self.word.activated, self.reading.activated, self.more.valueChanged
        )

    def draw(self) -> None:
        study = self.session.study
        self.hidden.setEnabled(True)
        if not study.depth_measures and self.lacks_roles():
            return
        fill(self.word, self.roles, self.word.currentText() or "V1")
        fill(self.reading, [each.name for each in self.bert.readings], self.reading.currentText())
        wanted = self._wanted()
        self._form.setRowVisible(self.word, wanted[0].kind in OF_A_WORD)
        self._form.setRowVisible(self.reading, wanted[0].kind in OF_A_READING)
        what = DESCRIPTIONS[wanted[0].kind].format(wanted[0].quantity.of)
        meaning = f"For each sentence heard up to {self.heard}: {what}."
        meaning += " The sliders choose the word and layer."
        if wanted[0].kind in ON_THE_AXES:
            meaning += " Trajectories chooses the axes."
        self.meaning.setText(meaning)
        self.add.setText(
            f"Add for {self.layer_text}" if len(wanted) == 1 else f"Add {len(wanted)} measures"
        )
        self.add.setEnabled(bool(self.roles))
        chosen = self.listed.currentRow()
        self.listed.clear()
        for measure in study.depth_measures:
            QListWidgetItem(measure.name, self.listed).setToolTip(tooltip(measure.name))
        self.listed.setCurrentRow(min(max(chosen, 0), self.listed.count() - 1))
        self._enable()

    def _wanted(self) -> list[DepthMeasure]:
        kind, more = _KINDS[self.kind.currentText()], self.more.value()
        return [
            DepthMeasure(
                kind=kind,
                heard=self.heard,
                word=self.word.currentText() if kind in OF_A_WORD else "",
                reading=self.reading.currentText() if kind in OF_A_READING else "",
                layer=layer,
                neighbours=self.neighbours,
                axes=self.bert.trajectory if kind in ON_THE_AXES else USUAL_AXES,
                metric=self.bert.metric if kind in ("distance", "movement") else "cosine",
            )
            for layer in range(len(self.probes.maps))
            if abs(layer - self.layer) <= more
        ]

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
            blanks = depth_request(study, new[0], folder.results.cache).blanks
        except InputError as error:
            self.notice.fail(str(error))
            return
        ticks = study.testing_of({measure.name: measure.heard for measure in new})
        self.session.edit("Add measure", depth_measures=(*study.depth_measures, *new), **ticks)
        if blanks:
            self.notice.say(
                f"Added. It is blank for {counted(blanks, 'item')} with a role missing.", "warning"
            )
        else:
            self.notice.flash("Added. Test it in the Brain workspace.")

    def _remove(self) -> None:
        study = self.session.study
        gone = study.depth_measures[self.listed.currentRow()]
        self.session.edit("Remove measure", **study.removal_of(gone.name))

    def _export(self) -> None:
        study, folder, threads = self.session.study, self.session.folder, self.session.threads
        assert folder
        wanted = study.depth_measures[self.listed.currentRow()]

        def write(path: Path, progress: Progress) -> None:
            request = depth_request(study, wanted, folder.results.cache)
            ids = [item.id for item in study.items.analysed()]
            rows = compute_measure(wanted, request, threads, progress).rows(ids)
            write_table(path, ["id", *request.columns], rows)

        export(self.session.jobs, self.notice, wanted.name, TABLES, write)
