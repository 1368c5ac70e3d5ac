"""Participants, predictors and word trials, by clicks in the whole window."""

from guiding import open_guide, step
from lab_making import write_rows
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from trial_making import ITEMS, WORDS, trials_with

from syntrace.gui.panels.recordings.covariates_dialog import CovariatesDialog


def test_people_get_ticks_groups_and_covariates(hands, choose, exported, tmp_path):
    columns = {"cue": [1, 2, 3] * 3, "rt": [*range(500, 508), -999]}
    for name in ("p01", "p02", "p03"):
        trials_with(tmp_path / "lab", name, **columns)
    step(hands, open_guide(hands, choose, tmp_path / "lab"), 5)
    panel, session = hands.root.recordings, hands.session
    hands.click_row(panel.table, 1)
    hands.settle()
    assert [each.name for each in session.standing.enrolled("")] == ["p01", "p03"]

    hands.command(panel.covariates, "Add a column…")
    hands.name("group")
    hands.settle()
    QApplication.clipboard().setText("young\nyoung\n=old\n")
    QTest.keyClick(panel.table, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    rows = [("ET", 1, 70), ("ET", 2, 71), ("EEG", 3, 23), ("EEG", 1, 21)]
    choose(write_rows(tmp_path / "people.tsv", ("experiment", "subj_nr", "age"), *rows))
    hands.command(panel.covariates, "Add columns from a table…")
    dialog = hands.dialog(CovariatesDialog)
    assert 'Keep the right ones by "experiment"' in dialog.notice.text()
    hands.click_row(dialog.keep.values, 0)
    hands.accept(dialog)
    hands.settle()
    hands.click_row(panel.table, 1, 10)
    assert session.selection.participant.value == "p02"
    QTest.keyClick(panel.table, "2")
    QTest.keyClicks(editor := panel.table.viewport().focusWidget(), "2")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    hands.settle()
    table = exported(panel.export)
    assert table["Included"].tolist() == ["yes", "no", "yes"]
    assert table["age"].tolist() == [21, 22, 23]
    assert session.study.covariates["group"] == {"p01": "young", "p02": "young", "p03": "=old"}

    tabs = panel.views.tabBar()
    QTest.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(3).center())
    hands.settle()
    view = panel.predictors
    model = view.table.model()
    names = [model.index(row, 0).data() for row in range(model.rowCount())]
    assert names == ["group", "age", "cue", "rt"]
    for row, control in ((2, view.kind), (3, view.blank)):
        hands.click_row(view.table, row)
        hands.click(control)
        hands.settle()
    assert [model.index(2, column).data() for column in (2, 3)] == ["Numbers", "1 to 3"]
    assert model.index(3, 3).data().startswith("500 to 507; blank in 2 of 18 trials")


def test_the_import_notices_words_and_can_keep_the_critical_one(hands, choose, tmp_path):
    ids, positions = [item for item, *_ in WORDS], [at - 1 for _, at, _ in WORDS]
    trials_with(tmp_path / "lab", "p", id=ids, word_pos=positions)
    hands.session.edit("Add", items=ITEMS)
    guide = open_guide(hands, choose, tmp_path / "lab")
    step(hands, guide, 2)
    assert guide.trials.table.model().index(6, 1).data() == "b, word 2"
    assert "Repeats" not in guide.trials.summary.text()
    hands.select(guide.trials.words.region, "Only critical")
    step(hands, guide, 3)
    [person] = hands.session.standing.enrolled("")
    assert list(person.match.trials) == [f"{item}#3" for item in "abcde"]
