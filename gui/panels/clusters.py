"""The group test's clusters. A click on one jumps to its peak."""

from PySide6.QtWidgets import QCheckBox, QTableWidget

from syntrace.analysis.steps.cluster_table import Cluster, write_clusters
from syntrace.analysis.steps.group import ONE_PARTICIPANT
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.results import CLUSTERS, GROUP_T
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, fill_table, label, read_only_table, row, tooltip

_MOST_ROWS = 200


class ClustersPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed: list[Cluster] = []
        self.verdict = label(wrap=True)
        self.table = read_only_table(["p", "Period (ms)", "Vertices", "Peak region"])
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.cellClicked.connect(self._jump)
        self.table.cellActivated.connect(self._jump)
        self.everything = QCheckBox("List non-significant too")
        self.everything.toggled.connect(self.outdate)
        self.export = button("Export…", self._export, "Save every cluster as a table")
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.table, 1)
        self.body.addLayout(row(self.everything, None, self.export))
        self.follow(session.results.changed, session.selection.cluster.changed, session.changed)

    def refresh(self) -> None:
        findings = self.session.results.findings
        if not findings or not (group := findings.group):
            alone = len(self.session.study.recordings) == 1
            self.show_empty(ONE_PARTICIPANT if alone else "Clusters appear after the group test.")
            return
        self.show_body()
        stale = findings.stale.get("")
        marks = ["Stale."] * bool(stale) + ["Simulated data."] * group.simulated
        self.verdict.setText(" ".join([*marks, group.verdict(), *group.notes]))
        self.verdict.setToolTip(tooltip(f"{findings.measure}\n{findings.methods}"))
        count = _MOST_ROWS if self.everything.isChecked() else len(group.significant)
        self._listed = findings.clusters[:count]
        fill_table(
            self.table,
            [
                [
                    f"{c.p:.2g}" if c.p < 0.01 else f"{c.p:.3f}",
                    f"{c.start_ms:g} to {c.end_ms:g}",
                    f"{c.vertices:,}",
                    c.peak_region,
                ]
                for c in self._listed
            ],
        )
        chosen = self.session.selection.cluster.value
        if chosen and chosen <= len(self._listed):
            self.table.selectRow(chosen - 1)
        else:
            self.table.clearSelection()

    def _jump(self, place: int) -> None:
        results, cluster = self.session.results, self._listed[place]
        assert results.findings and results.findings.group
        if cluster.cluster not in results.findings.group.significant:
            self.session.selection.source.set(GROUP_T)  # it is not on the map of clusters
        elif results.shown and results.shown.source[0] == "file":
            self.session.selection.source.set(CLUSTERS)
        results.jump_to(cluster)
        self.session.panel_wanted.emit("Cortex")

    def _export(self) -> None:
        findings = self.session.results.findings
        assert findings and findings.group
        simulated = findings.group.simulated
        marks = " (simulated)" * simulated + " (stale)" * ("" in findings.stale)
        export(
            self.session.jobs,
            self.notice,
            f"{findings.measure}, clusters{marks}",
            TABLES,
            lambda path, _: write_clusters(path, findings.clusters, findings.mesh, simulated),
        )
