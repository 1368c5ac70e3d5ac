"""Editing the sheet of stimuli, by clicks and keys."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sheet_driving import (
    CONDITION,
    CONTROL,
    ID,
    LEFT,
    LONG,
    OWN,
    PONY,
    SENTENCE,
    SET,
    SHIFT,
    USE,
    VAN,
    Key,
)

from syntrace.analysis.stimuli.items import Item, ItemTable


def test_typing_in_the_last_row_adds_items(user):
    assert user.panel.hint.isVisible()
    user.click_cell(0, SENTENCE)
    user.type(VAN)
    user.type("=<b>NA</b> stays text")
    assert [(x.id, x.sentence) for x in user.items] == [
        ("item1", VAN),
        ("item2", "=<b>NA</b> stays text"),
    ]
    user.click_cell(1, USE)
    QApplication.processEvents()
    assert "&lt;b&gt;" in user.panel.model.index(1, SENTENCE).data(Qt.ItemDataRole.ToolTipRole)
    user.session.history.undo()
    assert not user.panel.hint.isVisible()
    user.session.history.undo()
    assert user.shown() == ["item1"]
    assert user.panel.count.text() == "1 item, 1 to analyse"


def test_copy_clear_fill_and_undo(filled):
    before = filled.session.items
    filled.click_cell(0, SET)
    filled.click_cell(1, CONDITION, SHIFT)
    QTest.keyClick(filled.sheet, Key.Key_C, CONTROL)
    assert QApplication.clipboard().text() == "1\tHi\n2\tLo\n"
    QTest.keyClick(filled.sheet, Key.Key_Delete)
    assert filled.shown(CONDITION) == ["", "", "Hi"]
    filled.paste("x")
    assert filled.shown(SET) == ["x", "x", "3"]
    filled.session.history.undo()
    filled.session.history.undo()
    assert filled.session.items == before


def test_sorting_changes_the_view_and_edits_reach_the_right_item(filled):
    filled.click_header(ID)
    assert filled.shown() == ["s1", "s2", "s10"]
    filled.click_header(OWN)
    assert filled.shown(OWN) == ["-1", "9", "10"]
    filled.click_cell(0, OWN)
    filled.type("99")
    assert filled.shown(OWN) == ["99", "9", "10"]
    filled.paste("7\n8\n")
    assert filled.session.items.numbers("freq") == {"s10": 7, "s2": 8, "s1": 99}
    filled.click_header(OWN)
    filled.click_header(OWN)
    assert filled.shown() == ["s10", "s2", "s1"]


def test_choosing_items_by_filter_and_tick(filled):
    filled.select(filled.panel.filter_column, "in condition")
    QTest.keyClicks(filled.panel.filter_text, "hi")
    filled.command(filled.panel.analyse_button, "Analyse only those shown")
    assert filled.panel.count.text() == "3 items, 2 to analyse, 2 shown"
    filled.click_cell(1, USE)
    assert [item.id for item in filled.session.items.analysed()] == ["s10"]
    QTest.keyClick(filled.sheet, Key.Key_Space)
    assert len(filled.session.items.analysed()) == 2


def test_rows_and_columns(filled):
    panel = filled.panel
    filled.click_cell(1, ID)
    filled.command(panel.rows_button, "Insert rows above")
    assert filled.shown() == ["s10", "", "s2", "s1"]
    filled.click_cell(0, ID)
    filled.click_cell(1, ID, SHIFT)
    filled.command(panel.rows_button, "Remove the selected rows")
    assert filled.shown() == ["s2", "s1"]
    filled.command(panel.columns_button, "Add a column…")
    filled.name("age")
    filled.command(panel.columns_button, "Rename the column…")
    filled.name("FREQ")
    assert "is taken" in panel.notice.text()
    filled.click_header(OWN)
    filled.command(panel.columns_button, "Remove the column")
    assert filled.session.items.user_columns == ("age",)
    assert panel.model.sorting is None


def test_removing_the_filtered_column_shows_every_row_again(filled):
    panel = filled.panel
    panel.filter_column.setCurrentText("in freq")
    QTest.keyClicks(panel.filter_text, "10")
    filled.click_cell(0, OWN)
    filled.command(panel.columns_button, "Remove the column")
    assert (panel.filter_text.text(), filled.shown()) == ("", ["s10", "s2", "s1"])


def test_pasted_numbers_are_read_by_the_whole_block(filled):
    filled.paste("id\tfreq\trt\ns2\t4.200\t1.002,25\ns1\t310\t655,5\n")
    assert filled.session.items.numbers("freq") == {"s10": 9, "s2": 4200, "s1": 310}
    assert filled.shown(OWN + 1) == ["", "1002.25", "655.5"]
    assert not filled.panel.notice.text()


def test_a_pasted_table_in_another_layout_keeps_its_thousands(user):
    user.paste(f"Satz\tAnzahl\tZeit\n{VAN}\t4.200\t1,5\n{PONY}\t310\t2,5\n")
    user.accept(user.dialog())
    assert list(user.session.items.numbers("Anzahl").values()) == [4200, 310]


def test_a_point_that_may_mark_thousands_is_marked_until_settled(filled):
    filled.paste("id\tfreq\ns2\t1.234\ns1\t12500\n")
    filled.settle()
    assert "could mean 1234" in filled.panel.model.problems[1, OWN - 1]
    filled.click_cell(0, OWN)
    filled.type("0.125")
    assert filled.session.items.numbers("freq")["s2"] == 1.234


def test_a_typed_decimal_comma_follows_its_column(filled):
    filled.paste("id\tfreq\ns10\t4.125\ns2\t3.268\n")
    filled.click_cell(2, OWN)
    filled.type("4,5")
    assert filled.session.items.numbers("freq") == {"s10": 4.125, "s2": 3.268, "s1": 4.5}


def test_a_paste_follows_a_column_that_was_typed_with_commas(filled):
    filled.click_cell(0, OWN)
    filled.type("1.002,25")
    filled.paste("id\tfreq\ns2\t4,125\ns1\t0,5\n")
    assert filled.session.items.numbers("freq") == {"s10": 1002.25, "s2": 4.125, "s1": 0.5}


def test_cells_copied_within_the_table_keep_their_spelling(filled):
    filled.paste("id\tfreq\trt\ns10\t1.433\t2\n")
    filled.click_cell(0, OWN + 1)
    filled.type("4,75")
    filled.click_cell(0, OWN)
    filled.click_cell(0, OWN + 1, SHIFT)
    QTest.keyClick(filled.sheet, Key.Key_C, CONTROL)
    filled.click_cell(1, OWN)
    QTest.keyClick(filled.sheet, Key.Key_V, CONTROL)
    assert filled.items[1].values == ("1.433", "4,75")


def test_a_duplicate_id_is_marked_in_the_cell(filled):
    filled.click_cell(2, ID)
    filled.type("s10")
    filled.wait(lambda: filled.panel.problem_button.text() == "2 problems")
    filled.click(filled.panel.problem_button)
    assert filled.sheet.currentIndex().row() == 0
    marked = filled.panel.model.index(2, ID)
    assert "Row 1 has the same id" in marked.data(Qt.ItemDataRole.ToolTipRole)
    corner = filled.sheet.visualRect(marked).bottomRight() - QPoint(3, 3)
    colour = filled.sheet.viewport().grab().toImage().pixelColor(corner)
    assert colour.red() > colour.blue() + 20


def test_a_click_changes_a_role_for_one_item_or_all_like_it(filled):
    filled.click_cell(0, SENTENCE)
    filled.select(filled.panel.strip.scope, "all 2 items like it")
    filled.click_word(5, "New role…")
    filled.name("R&D cue")
    assert [item.roles.get("R&D cue") for item in filled.items] == [5, 5, None]
    filled.select(filled.panel.strip.scope, "this item")
    filled.click_word(7, "MV")
    assert [item.roles["MV"] for item in filled.items] == [7, 6, 7]
    assert filled.panel.strip.words.item(7).text() == "red.\nMV, END"
    filled.click_word(2, "No role")
    filled.wait(lambda: "Missing role: V1" in filled.panel.strip.caption.text())


def test_an_edit_that_loses_a_role_says_so(filled):
    filled.click_cell(0, SENTENCE)
    filled.type("The van by the gate was red.")
    assert "V1" in filled.panel.notice.text()
    assert filled.items[0].roles["MV"] == 5


def test_the_selection_is_shared_and_a_new_study_starts_afresh(filled, tmp_path):
    filled.click_cell(1, ID)
    assert filled.session.selection.item.value == "s2"
    filled.session.selection.item.set("s1")
    assert filled.sheet.currentIndex().row() == 2
    QTest.keyClicks(filled.panel.filter_text, "pony")
    filled.session.create(tmp_path / "another")
    assert (filled.shown(), filled.panel.filter_text.text()) == ([], "")
    assert filled.session.selection.item.value is None


def test_a_long_table_is_checked_in_the_background(user):
    items = tuple(Item(f"s{min(row, 9998)}", sentence=VAN) for row in range(10_000))
    user.session.edit("Fill", items=ItemTable(items))
    user.wait(lambda: len(user.panel.model.problems) == 2)


def test_the_panel_fits_a_narrow_dock(filled):
    filled.click_cell(0, ID)
    filled.type("s2")
    QApplication.processEvents()
    assert filled.panel.minimumSizeHint().width() <= 700


def test_replacing_is_one_undo_step_in_the_rows_shown_and_tells_of_roles(filled):
    finder, before = filled.panel.finder, filled.session.items
    filled.click(filled.panel.find_button)
    filled.click_cell(1, ID)
    filled.enter(finder.text, "parked")
    assert finder.count.text() == "Found in 2 cells."
    assert filled.sheet.currentIndex().data() == LONG
    QTest.keyClicks(finder.new, "set down")
    filled.click(finder.all)
    assert [item.sentence.count("set down") for item in filled.items] == [1, 0, 1]
    assert ["V1" in item.roles for item in filled.items] == [False, True, False]
    assert "No word is left for V1 in 2 rows (1, 3)." in finder.outcome.text()
    assert finder.count.text() == "Found in 0 cells."
    filled.session.history.undo()
    assert filled.session.items == before

    filled.click(finder.one)
    assert [item.sentence.count("set down") for item in filled.items] == [0, 0, 1]
    filled.session.history.undo()
    QTest.keyClicks(filled.panel.filter_text, "s10")
    assert finder.count.text() == "Found in 1 cell of the rows shown."
    filled.click(finder.all)
    assert [item.sentence.count("set down") for item in filled.items] == [1, 0, 0]
    QTest.keyClick(finder.text, Key.Key_Escape)
    assert not finder.isVisible()


def test_the_id_and_the_sentence_stay_in_view(user):
    items = (Item(f"s{n}", sentence=f"{VAN} {n}", values=("1",) * 30) for n in range(99))
    user.session.edit("Add", items=ItemTable(tuple(items), tuple(f"c{n}" for n in range(30))))
    sheet, pinned = user.sheet, user.sheet.pinned
    assert not pinned.isVisible()
    user.click_cell(98, OWN + 29)
    QApplication.processEvents()
    middle = sheet.visualRect(sheet.currentIndex()).center().y()
    ends = [pinned.indexAt(QPoint(x, middle)).data() for x in (5, pinned.width() - 5)]
    assert pinned.isVisible()
    assert ends == ["s98", f"{VAN} 98"]
    for _ in range(29):  # no cell is typed in unseen
        QTest.keyClick(sheet, Key.Key_Left)
        assert sheet.visualRect(sheet.currentIndex()).left() >= pinned.covered
    user.click_cell(98, OWN + 29)
    QTest.mouseClick(pinned.viewport(), LEFT, pos=QPoint(5, middle))
    assert (sheet.currentIndex().data(), pinned.isVisible()) == ("s98", False)
