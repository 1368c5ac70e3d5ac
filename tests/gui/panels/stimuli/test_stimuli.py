"""The Stimuli panel, driven by clicks and keys."""

import math

import openpyxl
import pytest
from driving import Hands
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table, write_table
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.gui.panels.stimuli.panel import StimuliPanel

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
USE, ID, SET, CONDITION, SENTENCE, OWN = range(6)
VAN, PONY = "The van parked by the gate was red.", "The pony led to the barn had a limp."
LONG = "The old van parked by the gate was red."
BLOCK = (
    f"id\tset\tcondition\tsentence\tfreq\ns10\t1\tHi\t{VAN}\t9\n"
    f"s2\t2\tLo\t{PONY}\t10\ns1\t3\tHi\t{LONG}\t-1\n"
)


class User(Hands):
    def __init__(self, panel, qtbot):
        super().__init__(panel, qtbot)
        self.panel, self.sheet = panel, panel.sheet

    @property
    def items(self):
        return self.session.items.items

    def shown(self, column=ID):
        model = self.panel.model
        return [model.index(row, column).data() for row in range(model.rowCount() - 1)]

    def click_cell(self, row, column, modifier=Qt.KeyboardModifier.NoModifier):
        QApplication.processEvents()
        self.sheet.scrollTo(index := self.panel.model.index(row, column))
        box = self.sheet.visualRect(index)
        QTest.mouseClick(
            self.sheet.viewport(), LEFT, modifier, QPoint(box.x() + 9, box.center().y())
        )

    def click_header(self, column):
        header = self.sheet.horizontalHeader()
        QTest.mouseClick(
            header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(column) + 15, 8)
        )

    def click_word(self, index, role):
        QApplication.processEvents()
        words = self.panel.strip.words
        QTest.mouseClick(
            words.viewport(), LEFT, pos=words.visualItemRect(words.item(index)).center()
        )
        self.pick(self.panel.strip.menu, role)

    def type(self, text):
        QTest.keyClicks(self.sheet, text[0])
        editor = self.sheet.indexWidget(self.sheet.currentIndex())
        QTest.keyClicks(editor, text[1:])
        QTest.keyClick(editor, Key.Key_Return)
        self.wait(lambda: self.sheet.state() != self.sheet.State.EditingState)

    def paste(self, text):
        QApplication.clipboard().setText(text)
        QTest.keyClick(self.sheet, Key.Key_V, CONTROL)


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


def test_import_with_filters_and_positions(user, choose, tmp_path):
    rows = [(1, "filler", "Nothing happened.", ""), (1, "rr", "The cook hit the ball lost.", 6)]
    write_table(tmp_path / "design.csv", ["item", "condition", "text", "at"], rows)
    choose(tmp_path / "design.csv")
    assert user.import_reduced_relatives(user.panel, "text", "rr", "at") == [
        ["cook", "hit", "lost."]
    ]
    assert user.shown() == ["1_rr"]


@pytest.mark.parametrize("name", ["items_ClassicGP.csv", "Items for all subsets.xlsx"])
def test_import_of_the_published_reduced_relatives(user, choose, shared_data, name):
    choose(shared_data / "garden-path" / name)
    words = user.import_reduced_relatives(user.panel, "ambiguous", "MVRR_UAMB", "disambPositionAmb")
    assert len(user.session.items.analysed()) == 24
    assert words[23] == ["baker", "assigned", "produced"]
    QApplication.processEvents()
    assert not user.panel.model.problems


def test_import_from_another_sheet(user, choose, tmp_path):
    book = openpyxl.Workbook()
    for title, sentence in (("A", VAN), ("B", PONY)):
        sheet = book.create_sheet(title)
        sheet.append(["id", "sentence"])
        sheet.append([title, sentence])
    book.save(tmp_path / "book.xlsx")
    choose(tmp_path / "book.xlsx")
    user.panel.import_file()
    dialog = user.dialog()
    assert dialog.sheet.currentText() == "A"
    user.select(dialog.sheet, "Sheet")
    user.wait(lambda: "is empty" in dialog.notice.text())
    assert not dialog.ok_button.isEnabled()
    user.select(dialog.sheet, "B")
    user.accept(dialog)
    assert user.shown(SENTENCE) == [PONY]


def test_metadata_with_no_sentences_is_added_or_replaces(filled):
    metadata = Table("metadata", ["n", "word", "label"], [["1", "a-b", "1"], ["2", "a-c", "0"]])
    filled.panel.import_table(metadata, id_column="word")
    filled.accept(filled.dialog())
    assert filled.shown() == ["s10", "s2", "s1", "a-b", "a-c"]
    filled.panel.import_table(metadata, id_column="word")
    dialog = filled.dialog()
    assert "not unique" in dialog.notice.text()
    filled.select(dialog.mode, "Replace the present items")
    filled.accept(dialog)
    assert filled.session.items.numbers("label") == {"a-b": 1, "a-c": 0}
    QApplication.processEvents()
    assert not filled.panel.model.problems


def test_pasting_an_unfamiliar_layout_opens_the_import(user):
    user.paste(f"code\ttext\nq1\t{VAN}\nq2\t{PONY}\n")
    user.accept(user.dialog())
    assert (user.shown(), user.shown(SENTENCE)) == (["q1", "q2"], [VAN, PONY])


def test_an_unreadable_file_gets_a_notice(user, choose, tmp_path):
    (tmp_path / "empty.csv").touch()
    choose(tmp_path / "empty.csv")
    user.click(user.panel.import_button)
    user.wait(lambda: "empty.csv is empty" in user.panel.notice.text())


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "tsv"])
def test_an_export_comes_back_whole(filled, choose, tmp_path, suffix):
    filled.click_cell(1, USE)
    before = filled.session.items
    choose(path := tmp_path / f"items.{suffix}")
    filled.click(filled.panel.export_button)
    filled.wait(lambda: "Exported" in filled.panel.notice.text())
    filled.click_cell(0, OWN)
    filled.type("5")
    choose(path)
    filled.click(filled.panel.import_button)
    filled.accept(filled.dialog())
    assert filled.session.items == before


def test_join(filled, choose, tmp_path):
    rows = [(2, "early", 20), (1, "early", 10), (1, "late", 15)]
    write_table(tmp_path / "times.tsv", ["item", "region", "rt"], rows)
    choose(tmp_path / "times.tsv")
    filled.click(filled.panel.join_button)
    dialog = filled.dialog()
    assert "lines 3 and 4" in dialog.notice.text()
    assert not dialog.ok_button.isEnabled()
    filled.add_rule(dialog.filters, "region", "is", "early")
    QTest.keyClicks(dialog.prefix, "first pass ")
    filled.accept(dialog)
    assert filled.session.items.user_columns[-1] == "first pass rt"
    assert filled.shown(OWN + 2) == ["10", "20", ""]
    assert "2 of 3 items matched. Left blank: s1." in filled.panel.notice.text()


def test_a_long_table_is_checked_in_the_background(user):
    items = tuple(Item(f"s{min(row, 9998)}", sentence=VAN) for row in range(10_000))
    user.session.edit("Fill", items=ItemTable(items))
    user.wait(lambda: len(user.panel.model.problems) == 2)


def test_the_panel_fits_a_narrow_dock(filled):
    filled.click_cell(0, ID)
    filled.type("s2")
    QApplication.processEvents()
    assert filled.panel.minimumSizeHint().width() <= 700


SENTENCES = [VAN, VAN.replace("parked", "stopped"), PONY, PONY.replace("led", "ridden")]
ROWS = [
    f"{i}\t{s}\t{rt}\t{n}"
    for i, s, rt, n in zip("abcd", SENTENCES, (410, -999, 530, 620), (3, 4, 5, 6), strict=True)
]


@pytest.fixture
def asked(user):
    user.paste("\n".join(["id\tsentence\trt\tletters", *ROWS]))
    user.settle()
    return user


def test_proposed_sets_are_shown_declined_taken_up_and_written(asked):
    question, pairs = asked.panel.sets, ["like a", "like a", "like c", "like c"]
    assert asked.shown(SET) == pairs and "2 sets" in question.text.text()
    assert not asked.panel.model.index(0, SET).data(Qt.ItemDataRole.EditRole)
    sets = asked.session.study.sets
    asked.click(question.decline)
    asked.settle()
    assert asked.shown(SET) == [""] * 4 and len(set(asked.session.study.sets.values())) == 4
    asked.click(question.take_up)
    asked.settle()
    asked.click(question.write)
    asked.settle()
    assert [item.set for item in asked.items] == pairs and asked.session.study.sets == sets
    assert not question.isVisible()


def test_a_code_is_marked_and_made_blank_or_kept(asked):
    question, session = asked.panel.codes, asked.session
    assert list(asked.panel.model.problems) == [(1, OWN - 1)] and "-999" in question.text.text()
    with pytest.raises(InputError, match="-999 stands apart"):
        session.items.numbers("rt")
    asked.click(question.blank)
    asked.settle()
    assert math.isnan(session.items.numbers("rt")["b"]) and not question.isVisible()
    session.history.undo()
    asked.settle()
    asked.click(question.keep)
    asked.panel.model.rename_column(OWN - 1, "time")
    asked.settle()
    assert not question.isVisible() and not asked.panel.model.problems
    session.save()
    assert session.folder.load().items.numbers("time")["b"] == -999


@pytest.mark.parametrize("row", [f"{VAN}\t4\t450\te", f"e\t\t\t{VAN}\t4\t450"])
def test_rows_with_no_header_in_another_order_wait_to_be_placed(asked, row):
    asked.click_cell(4, 1)
    asked.paste(row)
    dialog = asked.dialog()
    assert not dialog.ok_button.isEnabled() and "Choose where" in dialog.notice.text()
    places = {"4": "letters", "450": "rt"}
    for name, box in dialog.places.items():
        asked.select(box, places.get(dialog.table.texts(name)[0], "(a new column)"))
    asked.accept(dialog)
    assert asked.items[-1].values[:2] == ("450", "4")


def test_rows_with_no_header_in_the_sheets_order_go_straight_in(asked):
    asked.click_cell(4, 1)
    asked.paste(f"e\t\t\t{VAN}\t1450\t4")
    assert asked.items[-1].values == ("1450", "4")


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


def test_regions_by_import_marks_and_dragging(user):
    rows = [["1", "He drank hot socks.", "He drank hot tea.", "4"]]
    user.panel.import_table(Table("wide", ["item", "odd", "fine", "position"], rows))
    user.accept(user.dialog())
    assert [(x.id, x.roles["critical"]) for x in user.items] == [("1_odd", 3), ("1_fine", 3)]
    user.click_cell(2, SENTENCE)
    user.type("It [fell down] again.")
    assert user.items[2].sentence == "It fell down again."
    assert "“fell down”" in user.panel.marks.text.text()
    user.click(user.panel.marks.decline)
    assert user.items[2].sentence == "It [fell down] again." and not user.panel.marks.isVisible()

    user.click_cell(0, SENTENCE)
    words, menu = user.panel.strip.words, user.panel.strip.menu
    places = [words.visualItemRect(words.item(at)).center() for at in range(4)]
    QTest.mousePress(words.viewport(), LEFT, pos=places[2])
    QTest.mouseMove(words.viewport(), places[1])
    QTest.mouseRelease(words.viewport(), LEFT, pos=places[1])
    user.pick(menu, "critical")
    assert user.items[0].roles == {"critical": 1, "critical end": 2, "END": 3}
    assert words.item(2).text() == "hot\ncritical"
    QTest.mouseClick(words.viewport(), LEFT, pos=places[0])
    QTest.mouseClick(menu, LEFT, SHIFT, menu.mapFromGlobal(words.viewport().mapToGlobal(places[3])))
    user.pick(menu, "critical")
    assert user.items[0].roles == {"critical": 0, "critical end": 3, "END": 3}
