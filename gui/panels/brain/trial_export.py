"""The button that saves each trial's amplitude with its predictors, as for a mixed model."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QPushButton

from syntrace.analysis.analyses.window.tables import trial_table
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.gui import dialogs
from syntrace.gui.exporting import TABLES
from syntrace.gui.panels.brain.analysis_list import AnalysisListPanel
from syntrace.gui.widgets import button


def trials_button(panel: AnalysisListPanel[Any, Any]) -> QPushButton:
    tip = "Each trial's mean amplitude, with every predictor"
    return button("Export trials…", lambda: _export(panel), tip)


def _export(panel: AnalysisListPanel[Any, Any]) -> None:
    session, folder, address = panel.session, panel.session.folder, AnalysisListPanel.address(panel)
    study, mark = session.study, session.standing and session.standing.simulated
    name = "Mean amplitudes (simulated)" if mark else "Mean amplitudes"
    if not (folder and address and (path := dialogs.save_file(panel, "Export", name, TABLES))):
        return

    def write(progress: Progress, path: Path = path) -> str:
        snapshot = Snapshot(folder, study, progress=progress)
        table = trial_table(snapshot, snapshot.task(address))
        write_table(path, table.columns, table.rows)
        return " ".join(table.notes)

    def say(note: str) -> None:
        if note:
            panel.notice.say(f"Saved {path}. {note}", "warning")
        else:
            panel.notice.flash(f"Saved {path}")

    session.jobs.start(f"Exporting {path.name}", write, say, panel.notice.fail)
