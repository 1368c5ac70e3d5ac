import gc
import threading

import pandas as pd
import pytest
from driving import WindowHands
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog

from syntrace.gui.session import Session
from syntrace.gui.window import Window


@pytest.fixture(scope="session")
def application(qapp):
    qapp.setOrganizationName("Syntrace")
    qapp.setApplicationName("Syntrace")
    qapp.setStyle("Fusion")


@pytest.fixture(autouse=True)
def desktop(application, tmp_path):
    """Settings of the test's own, garbage collected only here, and no thread left behind."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings")
    )
    gc.disable()
    yield
    gc.collect(1)
    gc.enable()
    assert not [t.name for t in threading.enumerate() if t.name.startswith(("job", "request"))]


@pytest.fixture
def session(desktop, tmp_path):
    session = Session()
    session.create(tmp_path / "study é")
    yield session
    session.jobs.shut_down()


@pytest.fixture
def choose(monkeypatch):
    """`choose(path, ...)` answers the next file dialog."""
    answers = []
    monkeypatch.setattr(QFileDialog, "exec", lambda dialog: bool(answers))
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda dialog: answers.pop(0))
    return lambda *paths: answers.append([str(path) for path in paths])


@pytest.fixture
def exported(hands, choose, tmp_path):
    """By a button or a plot's menu. A table comes back read, and any other file as its path."""

    def exported(button, name="exported.tsv"):
        choose(path := tmp_path / name)
        hands.export(button, path.suffix)
        hands.settle()
        return pd.read_csv(path, sep="\t") if path.suffix == ".tsv" else path

    return exported


@pytest.fixture
def window(desktop, qtbot):
    window = Window()
    qtbot.addWidget(window)
    window.resize(1366, 768)
    with qtbot.waitExposed(window):
        window.show()
    return window


@pytest.fixture
def hands(window, qtbot, choose, tmp_path):
    """At the window, with a new and empty study open."""
    hands = WindowHands(window, qtbot)
    choose(tmp_path / "study é")
    hands.click(window.start.new)
    hands.settle()
    yield hands
    window.close()
