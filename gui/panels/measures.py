"""Turning BERT's depths at a role into measures for the brain analysis."""

from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QListWidget

from syntrace.analysis.bert.depths import probes_for
from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.steps.depth import DEPTH, DepthKind, DepthMeasure, request_depths
from syntrace.analysis.tables import write_table
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, combo, fill, row

_KINDS: dict[str, DepthKind] = {
    "Depth vector: every word heard": "vector",
    "Role depths: the words with roles": "roles",
    "One word's depth": "word",
}


class MeasuresPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.kind, self.word, self.heard = combo(), combo(), combo()
        fill(self.kind, list(_KINDS), None)
        self.kind.activated.connect(self.outdate)
        self._form = QFormLayout()
        self._form.setVerticalSpacing(3)
        self._form.addRow("Measure", self.kind)
        self._form.addRow("Of the word", self.word)
        self._form.addRow("Heard up to", self.heard)
        self.add = button("", self._add, "The layer is the one chosen in the other BERT panels")
        self.listed = QListWidget()
        self.listed.setMinimumHeight(50)
        self.listed.currentRowChanged.connect(self._enable)
        self.remove = button("Remove", self._remove)
        self.export = button("Export values…", self._export)
        self.body.addLayout(self._form)
        self.body.addWidget(self.add)
        self.body.addWidget(self.listed, 1)
        self.body.addLayout(row(self.remove, self.export, None))
        self.follow(session.changed, session.selection.layer.changed)

    def refresh(self) -> None:
        study = self.session.study
        roles = list(study.items.role_names)
        if not roles and not study.depth_measures:
            self.show_empty(
                "A measure is taken at a named word, such as the main verb. "
                "Give the sentences' words their roles first.",
                "Go to Stimuli",
                lambda: self.session.panel_wanted.emit("Stimuli"),
            )
            return
        self.show_body()
        fill(self.word, roles, self.word.currentText() or "V1")
        fill(self.heard, roles, self.heard.currentText() or "MV")
        self._form.setRowVisible(self.word, _KINDS[self.kind.currentText()] == "word")
        self.add.setText(f"Add this measure for layer {self.session.layer}")
        self.add.setEnabled(bool(roles))
        chosen = self.listed.currentRow()
        self.listed.clear()
        self.listed.addItems([measure.name for measure in study.depth_measures])
        self.listed.setCurrentRow(min(max(chosen, 0), self.listed.count() - 1))
        self._enable()

    def _enable(self) -> None:
        for widget in (self.remove, self.export):
            widget.setEnabled(self.listed.currentRow() >= 0)

    def _add(self) -> None:
        study, kind = self.session.study, _KINDS[self.kind.currentText()]
        measure = DepthMeasure(
            kind=kind,
            heard=self.heard.currentText(),
            word=self.word.currentText() if kind == "word" else "",
            layer=self.session.layer,
        )
        if measure.name in study.measure_names:
            self.notice.say(f'The study has "{measure.name}" already.', "warning")
            return
        try:
            request = request_depths(measure, study.items.analysed(), probes_for(study.model), None)
        except InputError as error:
            self.notice.fail(str(error))
            return
        self.session.edit(
            "Add measure",
            depth_measures=(*study.depth_measures, measure),
            tested=tuple(dict.fromkeys([*study.tested, measure.name])),
        )
        if blank := sum(reading is None for reading in request.readings.values()):
            self.notice.say(f"Added. It is blank for the {blank} that lack the role.", "warning")
        else:
            self.notice.flash("Added. Test it in the Brain workspace.")

    def _remove(self) -> None:
        study = self.session.study
        gone = study.depth_measures[self.listed.currentRow()]
        self.session.edit(
            "Remove measure",
            depth_measures=tuple(each for each in study.depth_measures if each != gone),
            tested=tuple(name for name in study.tested if name != gone.name),
            controls=tuple(name for name in study.controls if name != gone.name),
        )

    def _export(self) -> None:
        study, threads = self.session.study, self.session.threads
        wanted = study.depth_measures[self.listed.currentRow()]

        def write(path: Path, progress: Progress) -> None:
            items, probes = study.items.analysed(), probes_for(study.model)
            request = request_depths(wanted, items, probes, study.model_folder)
            [measure] = DEPTH.run(wanted, [request], threads, progress)
            values = measure.of([item.id for item in items]).reshape(len(items), -1).tolist()
            rows = [[item.id, *numbers] for item, numbers in zip(items, values, strict=True)]
            write_table(path, ["id", *request.columns], rows)

        export(self.session.jobs, self.notice, wanted.name, TABLES, write)
