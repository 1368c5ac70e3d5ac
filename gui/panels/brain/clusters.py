"""The group test's clusters. A click on one jumps to its peak."""

from PySide6.QtWidgets import QCheckBox, QTableWidget

from syntrace.analysis.steps.cluster_table import Cluster, labelled, write_columns
from syntrace.analysis.study.findings import Findings
from syntrace.analysis.wording import short
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.brain.base import BrainPanel, p_text
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, fill_table, label, read_only_table, row, tooltip

_MOST_ROWS = 200
_COLUMNS = {
    "Cluster": "Numbered by falling t-mass",
    "Verdict": "Significant only if every one of its tests passes",
    "p": "The largest p of its tests. A lesion has two more: against random lesions, and "
    "of the intact fit",
    "Participants": "The p over participants, by sign flips. This is the published test",
    "Items": "The p over items, which respects their sets and the controls",
    "Corrected": "The p corrected across all of the study's tests, as chosen in Overview",
    "Effect (ρ)": "The mean fit, or difference of fits. Choosing the cluster tends to inflate it",
    "Period (ms)": "Its first and last time, for which the p does not hold exactly",
    "t-mass": "Its summed t",
    "Vertices": "How many it reaches",
    "Peak region": "Where its t is highest",
}


class ClustersPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed: list[Cluster] = []
        self.verdict = label(wrap=True)
        self.table = read_only_table([*_COLUMNS])
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.cellClicked.connect(self._jump)
        self.table.cellActivated.connect(self._jump)
        self.everything = QCheckBox("List all")
        self.everything.setToolTip("Also those that are far from significant")
        self.everything.toggled.connect(self.outdate)
        self.export = button("Export…", self._export, "Save every cluster as a table")
        self.script = self.script_button(self.group_address)
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.table, 1)
        self.body.addLayout(row(self.everything, None, self.script, self.export))
        self.follow(session.results.changed, session.selection.cluster.changed, session.surveyed)

    def refresh(self) -> None:
        if not (findings := self.group_findings("Clusters appear")) or not findings.group:
            return
        group, marginal_p = findings.group, self.session.study.reporting.marginal_p
        marks = [f"{findings.effect.name}."]
        marks += [f"Stale: {findings.stale['']}."] if "" in findings.stale else []
        marks += ["Simulated data."] * group.simulated
        self.verdict.setText(" ".join([*marks, group.verdict(), *group.notes]))
        self.verdict.setToolTip(tooltip(findings.methods))
        numbers = findings.listed(marginal_p)
        if self.everything.isChecked():
            numbers = [*dict.fromkeys([*numbers, *range(1, len(group.p) + 1)])]
        self._listed = [findings.clusters[number - 1] for number in numbers[:_MOST_ROWS]]
        labels = [*_COLUMNS]
        if findings.mesh.is_sensors:
            labels[-2:] = "Sensors", "Peak sensor"
        self.table.setHorizontalHeaderLabels(labels)
        for column, meaning in enumerate(_COLUMNS.values()):
            if header := self.table.horizontalHeaderItem(column):
                header.setToolTip(tooltip(meaning))
        fill_table(self.table, [_cells(findings, each, marginal_p) for each in self._listed])
        if (chosen := self.session.selection.cluster.value) in numbers[:_MOST_ROWS]:
            self.table.selectRow(numbers.index(chosen))
        else:
            self.table.clearSelection()

    def _jump(self, place: int) -> None:
        cluster, findings = self._listed[place], self.session.results.findings
        if findings and cluster in findings.clusters:  # the table may lag the results
            self.session.results.show_cluster(cluster)
            self.session.panel_wanted.emit("Cortex")

    def _export(self) -> None:
        findings = self.session.results.findings
        assert findings and findings.group
        table = labelled(
            findings.table,
            measure=findings.effect.measure,
            epoch=findings.effect.epoch,
            state="stale" if "" in findings.stale else "",
            data="simulated" if findings.group.simulated else "",
        )
        export(
            self.session.jobs,
            self.notice,
            f"{findings.effect.name}, clusters{''.join(f' ({mark})' for mark in findings.marks)}",
            TABLES,
            lambda path, _: write_columns(path, table),
        )


def _cells(findings: Findings, cluster: Cluster, marginal_p: float) -> list[str]:
    group, at = findings.group, cluster.cluster - 1
    assert group
    p = group.p[at]
    verdict = "marginal" if p < marginal_p else "not significant"
    every = p, group.p_participants[at], group.p_items[at], findings.corrected_p[at]
    return [
        str(cluster.cluster),
        "significant" if p < group.cluster_p else verdict,
        *map(p_text, every),
        short(group.effect_sizes[at]),
        f"{cluster.start_ms:g} to {cluster.end_ms:g}",
        short(cluster.mass),
        f"{cluster.vertices:,}",
        cluster.peak_region,
    ]
