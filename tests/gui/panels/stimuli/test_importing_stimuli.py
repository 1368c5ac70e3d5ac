"""Tables into and out of the sheet, and what it asks about them."""

import math

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sheet_driving import (
    LEFT,
    OWN,
    PONY,
    SENTENCE,
    SET,
    SHIFT,
    USE,
    VAN,
)

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table, write_table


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
