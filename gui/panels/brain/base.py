"""What the panels of brain results share."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QPushButton

from syntrace.analysis.brain.regions import read_regions, with_partners
from syntrace.analysis.steps.group import ONE_PARTICIPANT
from syntrace.analysis.study.brain_state import EffectKey
from syntrace.analysis.study.findings import Findings
from syntrace.gui import dialogs
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.widgets import combo, fill, menu_button, tooltip

_REGION_FILES = "Regions (*.annot *.label *.gii *.tsv *.csv *.txt *.xlsx)"


def p_text(p: float) -> str:
    """Blank for NaN."""
    return "" if p != p else f"{p:.2g}" if p < 0.01 else f"{p:.3f}"


class BrainPanel(Panel):
    def effect_list(self, chosen: Callable[[EffectKey], object] | None = None) -> QComboBox:
        """By default a choice becomes the selection."""
        box, chosen = combo(12), chosen or self.session.results.select
        box.activated.connect(lambda index: chosen(self.session.study.effects[index]))
        self.follow(self.session.changed)
        return box

    def show_effects(self, box: QComboBox, current: EffectKey | None) -> None:
        fill(box, [effect.name for effect in self.session.study.effects], current and current.name)
        box.setToolTip(tooltip(box.currentText()))

    def group_findings(self, what: str) -> Findings | None:
        """Those selected, if they have a group test; otherwise the panel says what it needs."""
        session, findings = self.session, self.session.results.findings
        if findings and findings.group:
            self.show_body()
            return findings
        if len({recording.participant for recording in session.study.recordings}) == 1:
            self.show_empty(ONE_PARTICIPANT)
        else:
            self.show_need(f"{what} after the group test.")
        return None

    def show_need(self, text: str) -> None:
        survey = self.session.survey
        if survey and survey.to_run and survey.roster and not self.session.run_job:
            self.show_empty(text, "Run", self.session.run)
        else:
            self.show_empty(text)

    def atlas_button(self) -> QPushButton:
        entries = {
            "Choose region files…": self._choose_regions,
            "Use the mesh's own regions": lambda: self._use_regions(()),
        }
        return menu_button("Atlas", entries)

    def _choose_regions(self) -> None:
        findings = self.session.results.findings
        if findings and (chosen := dialogs.open_files(self, "Choose regions", _REGION_FILES)):
            paths = with_partners(chosen)
            self.session.jobs.start(
                "Reading regions",
                lambda _: read_regions(paths, findings.mesh),
                lambda _: self._use_regions(paths),
                self.notice.fail,
            )

    def _use_regions(self, paths: Sequence[Path]) -> None:
        self.notice.say("")
        self.session.edit("Choose regions", regions=tuple(paths))
