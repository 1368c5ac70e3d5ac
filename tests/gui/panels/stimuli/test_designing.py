"""From a table of sentences to measures, a matched subset and lists, by clicks."""

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from syntrace.analysis.analyses.balance.report import balance_section
from syntrace.analysis.analyses.lists.analysis import TrialLists
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import Table, read_table
from syntrace.analysis.stimuli.exchange import read_export
from syntrace.analysis.study.report_parts import Section

PAIRS = [
    ("tea", "gravel"),
    ("soup", "nail"),
    ("cocoa", "ink"),
    ("milk", "string"),
    ("juice", "glass"),
]
LENGTH = "Length at critical"


@pytest.fixture
def designing(hands):
    rows = [
        [str(n), f"She had the {a} today.", f"She had the {b} today.", "4"]
        for n, (a, b) in enumerate(PAIRS)
    ]
    hands.root.stimuli.import_table(Table("pairs", ["item", "fine", "odd", "position"], rows))
    hands.accept(hands.dialog())
    return hands


def reported(hands, report):
    section, session = Section("Stimuli"), hands.session
    report(section, session.folder.results, session.standing, Progress())
    return section


def test_a_measure_is_a_column_that_sorts_exports_and_follows_edits(
    designing, choose, tmp_path, monkeypatch
):
    hands, panel = designing, designing.root.stimuli
    model, sheet = panel.model, panel.sheet
    hands.command(panel.measures_button, LENGTH)
    hands.settle()
    column, header = model.columnCount() - 1, sheet.horizontalHeader()

    def shown():
        return [model.index(row, column).data() for row in range(10)]

    assert shown() == [str(len(word)) for pair in PAIRS for word in pair]
    assert [panel.summary.item(0, at).text() for at in (1, 2)] == ["4.20 (0.84)", "4.80 (1.30)"]
    at = QPoint(header.sectionViewportPosition(column) + 15, 8)
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=at)
    assert shown() == sorted(shown())
    before = hands.session.items
    hands.click_row(sheet, 0, column)
    QTest.keyClick(sheet, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClick(sheet, Qt.Key.Key_Delete)
    QTest.keyClick(sheet, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert float(QApplication.clipboard().text()) == 3 and hands.session.items is before
    QApplication.clipboard().clear()

    model.setData(model.index(0, 4), "She had the lemonade today.")
    assert shown()[0] == "…"
    hands.settle()
    assert shown()[0] == "8"
    choose(path := tmp_path / "items.csv")
    hands.click(panel.export_button)
    hands.settle()
    assert [*pd.read_csv(path)[f"{LENGTH} (computed)"][:2]] == [8, 6]
    assert read_export(read_table(path))[0] == hands.session.items
    hands.command(panel.columns_button, "Remove it from the study")
    assert model.columnCount() == column and not hands.session.study.word_measures

    monkeypatch.setattr("syntrace.analysis.analyses.balance.numbers.cached_folder", lambda _: None)
    hands.command(panel.measures_button, "Surprisal (gpt2) at critical")
    hands.settle()
    assert panel.values.download.isVisible() and "not on this computer" in panel.values.text.text()
    assert panel.model.index(0, panel.model.columnCount() - 1).data() == ""


def test_balance_picks_a_subset_and_lists_are_exported(designing, choose, exported, tmp_path):
    hands, session = designing, designing.session
    panel = hands.tab("Balance")
    hands.command(panel.measures, LENGTH)
    hands.settle()
    assert "0.55 SD" in panel.verdict.text()
    assert exported(panel.chart.export_button)["difference"][0] == pytest.approx(-0.6)
    hands.enter(panel.form.editors["size"], 4)
    hands.settle()
    hands.click(panel.pick)
    hands.settle()
    assert [item.id for item in session.items.items if not item.included] == ["0_fine", "0_odd"]
    assert "same mean" in panel.verdict.text()
    assert "8 were kept (4 sets)" in reported(hands, balance_section).methods[0]
    hands.command(panel.chart.export_button, "Copy as Python")
    hands.settle()
    exec(QApplication.clipboard().text(), script := {})
    QApplication.clipboard().clear()
    assert [*script["result"]["means"]["mean"]] == [4.5, 4.5]

    panel = hands.tab("Lists")
    hands.enter(panel.form.editors["gap"], 1)
    hands.settle()
    assert "takes 3 fillers" in panel.fault.text() and not panel.for_psychopy.isEnabled()
    session.history.undo()
    hands.settle()
    assert not reported(hands, TrialLists.analysis.report).methods
    choose(tmp_path)
    hands.click(panel.for_psychopy)
    hands.settle()
    assert len(pd.read_csv(tmp_path / "lists/list_2.csv")) == 4
    assert "2 lists of 4 trials" in reported(hands, TrialLists.analysis.report).methods[0]

    for _ in range(2):  # the export, and the subset
        session.history.undo()
    assert len(session.items.analysed()) == 10 and session.study.picked is None
    session.edit("Stale", exported_lists=panel.lists.digest)
    hands.settle()
    assert "have changed" in reported(hands, TrialLists.analysis.report).missing[0]
