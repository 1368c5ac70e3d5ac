import pytest
from PySide6.QtWidgets import QApplication
from sheet_driving import (
    BLOCK,
    User,
)

from syntrace.gui.panels.stimuli.panel import StimuliPanel


@pytest.fixture
def user(session, qtbot):
    panel = StimuliPanel(session)
    qtbot.addWidget(panel)
    panel.resize(1080, 640)
    with qtbot.waitExposed(panel):
        panel.show()
    yield User(panel, qtbot)
    QApplication.clipboard().clear()


@pytest.fixture
def filled(user):
    user.paste(BLOCK)
    return user
