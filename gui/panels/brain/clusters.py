"""The group test's clusters. A click on one jumps to its peak."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QTableWidget

from syntrace.analysis.errors import InputError
from syntrace.analysis.steps.cluster_table import Cluster, write_clusters
from syntrace.analysis.steps.item_test import ITEM_TEST, too_few_shuffles
from syntrace.analysis.steps.lesion import Loss
from syntrace.analysis.study.findings import Findings
from syntrace.analysis.study.run_cost import cost_of_item_test
from syntrace.analysis.wording import counted, short
from syntrace.gui import dialogs
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.brain.base import BrainPanel, p_text
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, fill_table, label, read_only_table, row, tooltip

_MOST_ROWS = 200
_COLUMNS = ("Cluster", "p", "Item p", "t-mass", "Period (ms)", "Vertices", "Peak region")


class ClustersPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed: list[Cluster] = []
        self.verdict = label(wrap=True)
        self.table = read_only_table(_COLUMNS)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.cellClicked.connect(self._jump)
        self.table.cellActivated.connect(self._jump)
        self.everything = QCheckBox("List all")
        self.everything.setToolTip("Also those that are neither significant nor marginal")
        self.everything.toggled.connect(self.outdate)
        self.item_test = button(
            "Item test…", self._add_item_test, "Would the clusters hold for other items?"
        )
        self.export = button("Export…", self._export, "Save every cluster as a table")
        self.script = self.script_button(self.group_address)
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.table, 1)
        self.body.addLayout(row(self.everything, None, self.item_test, self.script, self.export))
        self.follow(session.results.changed, session.selection.cluster.changed, session.surveyed)

    def refresh(self) -> None:
        if not (findings := self.group_findings("Clusters appear")) or not findings.group:
            return
        group, status = findings.group, findings.item_status
        marks = [f"{findings.effect.name}."]
        marks += ["Stale."] * ("" in findings.stale) + ["Simulated data."] * group.simulated
        self.verdict.setText(" ".join([*marks, *findings.verdicts, *group.notes]))
        self.verdict.setToolTip(tooltip(findings.methods))
        done = status is not None and status.state == "current"
        self.item_test.setVisible(not findings.is_contrast)
        self.item_test.setEnabled(not done and self.session.run_job is None)
        reported = findings.reported(self.session.study.reporting.marginal_p)
        self._listed = findings.clusters[
            : _MOST_ROWS if self.everything.isChecked() else len(reported)
        ]
        places = ("Sensors", "Peak sensor") if findings.mesh.is_sensors else _COLUMNS[-2:]
        name, further = next(iter(_further_p(findings).items()), ("", None))
        name = name.replace("_", " ").capitalize() + " (stale)" * bool(
            findings.item_test and not done
        )
        labels = [*_COLUMNS[:2], name, *_COLUMNS[3:-2], *places]
        self.table.setHorizontalHeaderLabels(labels)
        self.table.setColumnHidden(_COLUMNS.index("Item p"), further is None)
        fill_table(
            self.table,
            [
                [
                    str(c.cluster),
                    p_text(c.p)
                    + " marginal" * (c.cluster in reported and findings.is_marginal(c.cluster)),
                    p_text(further[c.cluster - 1]) if further else "",
                    short(c.mass),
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
        cluster, findings = self._listed[place], self.session.results.findings
        if findings and cluster in findings.clusters:  # the table may lag the results
            self.session.results.show_cluster(cluster)
            self.session.panel_wanted.emit("Cortex")

    def _add_item_test(self) -> None:
        session, study, findings = self.session, self.session.study, self.session.results.findings
        assert findings and session.survey
        effect = findings.effect
        try:
            cost = cost_of_item_test(study, session.survey.roster, effect.epoch)
            cost.check(effect.name)
        except InputError as error:
            self.notice.fail(str(error))
            return
        question = (
            f"The item test repeats the searchlight of {effect.name} with "
            f"{study.item_test.shuffles:,} shuffles of the measure over the items. It takes "
            f"{cost.describe(session.threads)}. "
        )
        warning = too_few_shuffles(study.item_test.shuffles, study.group.cluster_p)
        question += warning or "The number of shuffles is in the Analysis panel."
        own = session.survey.tasks(ITEM_TEST.name, *effect)
        if others := [task for task in session.survey.to_run if task not in own]:
            question += f" The run also computes {counted(len(others), 'other result')}."
        if dialogs.confirm(self, question, "Run"):
            self.notice.say("")
            session.edit(
                "Add the item test", item_tested=(*dict.fromkeys([*study.item_tested, effect]),)
            )
            session.run()

    def _export(self) -> None:
        findings = self.session.results.findings
        assert findings and findings.group
        simulated, more = findings.group.simulated, _further_columns(findings)
        export(
            self.session.jobs,
            self.notice,
            f"{findings.effect.name}, clusters{''.join(f' ({mark})' for mark in findings.marks)}",
            TABLES,
            lambda path, _: write_clusters(path, findings.clusters, findings.mesh, simulated, more),
        )


def _further_p(findings: Findings) -> dict[str, list[float]]:
    """Each cluster's p under the second null, if there is one."""
    if isinstance(loss := findings.group, Loss) and len(loss.random_losses):
        return {"random_p": loss.random_p.tolist()}
    return {"item_p": findings.item_test.p.tolist()} if findings.item_test else {}


def _further_columns(findings: Findings) -> dict[str, Sequence[str | float]]:
    count, status = len(findings.clusters), findings.item_status
    measure, epoch = findings.effect
    more: dict[str, Sequence[str | float]] = {
        "measure": [measure] * count,
        "epoch": [epoch] * count,
    }
    more |= _further_p(findings)
    if findings.item_test and status and status.state != "current":
        more["item_state"] = ["stale"] * count
    if "" in findings.stale:
        more["state"] = ["stale"] * count
    return more
