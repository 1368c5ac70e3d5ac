"""The Paper workspace."""

from PySide6.QtWidgets import QWidget

from syntrace.gui.panels.paper.figures import FiguresPanel
from syntrace.gui.session import Session


def paper_panels(session: Session) -> dict[str, QWidget]:
    return {"Figures": FiguresPanel(session)}
