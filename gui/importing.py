"""Bringing in a map made elsewhere, which both the File menu and the empty cortex offer."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.spaces.maps import check_made_on, read_stc, stc_files
from syntrace.gui import dialogs
from syntrace.gui.session import Session

ESTIMATE_FILES = "MNE source estimate (*.stc *.h5)"


def open_source_estimate(parent: QWidget, session: Session) -> None:
    if chosen := dialogs.open_file(parent, "Open a source estimate", ESTIMATE_FILES):
        show_source_estimate(session, chosen)


def show_source_estimate(session: Session, chosen: Path) -> None:
    path, mesh = stc_files(chosen)[0], session.study.mesh

    def check(_: Progress) -> None:
        source_map = read_stc(path)
        check_made_on(path, load_mesh(mesh))
        load_mesh(mesh).sources_of(source_map, str(path))

    def add(_: None) -> None:
        session.edit("Open source estimate", maps=tuple(dict.fromkeys([*session.study.maps, path])))
        session.selection.time.set(None)
        session.selection.source.set(("file", str(path)))
        session.panel_wanted.emit("Cortex")

    session.jobs.start(f"Opening {path.name}", check, add)
