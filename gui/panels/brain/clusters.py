"""The group test's clusters. A click on one jumps to its peak."""

import math
from collections.abc import Iterable
from typing import Any

from PySide6.QtWidgets import QCheckBox, QTableWidget

from syntrace.analysis.core.wording import p_text, short
from syntrace.analysis.effects.cluster_table import Cluster, labelled, write_columns
from syntrace.analysis.effects.gains import Gains
from syntrace.analysis.effects.slopes import Slopes
from syntrace.analysis.study.analysis import methods_of
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.brain.base import BrainPanel
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, fill_table, label, read_only_table, row, tooltip

_MOST_ROWS = 200
# By their names in the table of clusters: a heading, and its meaning.
_FIRST_COLUMNS = {
    "cluster": ("Cluster", "Numbered by falling t-mass"),
    "verdict": ("Verdict", "Significant only if every one of its tests passes"),
    "p": ("p", "The largest p of its tests"),
    "p_participants": ("p over\nparticipants", "By sign flips. This is the published test"),
    "p_items": ("p over\nitems", "It respects the items' sets and the controls"),
}
_LAST_COLUMNS = {
    "corrected_p": ("Corrected\np", "Across all of the study's tests, as chosen in Overview"),
    "effect_size": ("Effect\n(ρ)", "The mean fit or difference, at points chosen for being high"),
    "period": ("Period (ms)", "Its first and last time, for which the p does not hold exactly"),
    "peak_region": ("Peak", "Where its t is highest"),
    "mass": ("t-mass", "Its summed t"),
    "vertices": ("Vertices", "How many it reaches"),
}
_SIGNED_COLUMNS = {
    "cluster": ("Cluster", "Numbered by falling size of t-mass, whatever its sign"),
    "p_participants": ("p over\nparticipants", "By sign flips of participants, two-tailed"),
    "p_items": ("p over\nitems", "By sign flips of whole sets of items, two-tailed"),
    "effect_size": ("Effect", "The mean estimate, at points chosen for being far from zero"),
    "peak_region": ("Peak", "Where its t is furthest from zero"),
}
_GAIN_COLUMNS = {
    "p_items": ("p over\n{}s", "By sign flips of the gains of the segments or the sets"),
    "effect_size": ("Gain", "The mean gain, at points chosen for being high"),
}


class ClustersPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed: list[Cluster] = []
        self.verdict = label(wrap=True)
        self._hurdles = {n: own for m in methods_of(session.study) for n, own in m.hurdles.items()}
        self._columns = _FIRST_COLUMNS | self._hurdles | _LAST_COLUMNS
        self.table = read_only_table([heading for heading, _ in self._columns.values()])
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.cellClicked.connect(self._jump)
        self.table.cellActivated.connect(self._jump)
        self.everything = QCheckBox("List all")
        self.everything.setToolTip("Also those that are far from significant")
        self.everything.toggled.connect(self.outdate)
        self.export = button("Export…", self._export, "Save every cluster as a table")
        self.script = self.script_button(self.group_address)
        self.add_parts(
            self.verdict, self.table, row(self.everything, None, self.script, self.export)
        )
        self.follow(
            session.results.changed, session.selection.cluster.changed, session.standing_changed
        )

    def refresh(self) -> None:
        if not (results := self.group_results("Clusters appear")):
            return
        for control in (self.export, self.script):
            control.setEnabled(not self.session.results.switching)
        group, marginal_p = results.tested, self.session.study.reporting.marginal_p
        stale = f"Stale: {results.stale['']}." if "" in results.stale else ""
        marks = f"{results.effect.name}.", stale, "Simulated data." if group.simulated else ""
        sentences = *marks, group.verdict(), results.corrected, *group.notes
        self.verdict.setText(" ".join(filter(None, sentences)))
        self.verdict.setToolTip(tooltip(results.methods))
        numbers = results.listed(marginal_p)
        if self.everything.isChecked():
            numbers = [*dict.fromkeys([*numbers, *range(1, len(group.p) + 1)])]
        self._listed = [results.clusters[number - 1] for number in numbers[:_MOST_ROWS]]
        table, places = results.table, results.space.place_plural.capitalize()
        for column, (name, (heading, meaning)) in enumerate(self._columns.items()):
            lacking = {"p_participants": not group.labellings, "p_items": not group.items}
            unused = isinstance(group, Slopes) and lacking.get(name, False)
            self.table.setColumnHidden(
                column, unused or (name in self._hurdles and name not in table)
            )
            if isinstance(group, Slopes):
                own = _SIGNED_COLUMNS if group.signed else _GAIN_COLUMNS
                heading, meaning = own.get(name, (heading, meaning))
                heading = heading.format(group.set_noun) if isinstance(group, Gains) else heading
                heading += f"\n({group.unit})" if name == "effect_size" else ""
            elif name == "effect_size" and (unit := group.further_columns.get("unit")):
                heading = f"Effect\n({unit})"
            if header := self.table.horizontalHeaderItem(column):
                header.setText(places if name == "vertices" else heading)
                header.setToolTip(tooltip(meaning))
        rows = ({name: own[c.cluster - 1] for name, own in table.items()} for c in self._listed)
        fill_table(self.table, [_cells(each, self._columns, marginal_p) for each in rows])
        if (chosen := self.session.selection.cluster.value) in numbers[:_MOST_ROWS]:
            self.table.selectRow(numbers.index(chosen))
        else:
            self.table.clearSelection()

    def _jump(self, place: int) -> None:
        cluster, results = self._listed[place], self.session.results.loaded
        if results and cluster in results.clusters:  # the table may lag the results
            self.session.results.show_cluster(cluster)

    def _export(self) -> None:
        results = self.session.results.loaded
        assert results
        table = labelled(
            results.table,
            measure=results.effect.measure,
            epoch=results.effect.epoch,
            state="stale" if "" in results.stale else "",
            data="simulated" if results.tested.simulated else "",
        )
        name = f"{results.effect.name}, clusters{''.join(f' ({mark})' for mark in results.marks)}"
        jobs = self.session.jobs
        export(jobs, self.notice, name, TABLES, lambda path, _: write_columns(path, table))


def _cells(cluster: dict[str, Any], columns: Iterable[str], marginal_p: float) -> list[str]:
    verdict = "marginal" if cluster["p"] < marginal_p else "not significant"
    verdict = "not tested" if math.isnan(cluster["p"]) else verdict
    texts = {
        "cluster": str(cluster["cluster"]),
        "verdict": "significant" if cluster["significant"] else verdict,
        "effect_size": short(cluster["effect_size"]),
        "period": f"{round(cluster['start_ms'], 1):g} to {round(cluster['end_ms'], 1):g}",
        "peak_region": cluster["peak_region"],
        "mass": short(cluster["mass"]),
        "vertices": f"{cluster['vertices']:,}",
    }
    return [
        texts[name] if name in texts else p_text(cluster.get(name, math.nan)) for name in columns
    ]
