"""Users' text stays text in every export, and comes back as it was."""

import csv
import math
import re
import zipfile

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from syntrace.analysis.io.tables import Table, exported_line, read_table, write_table
from syntrace.analysis.stimuli.agreement import read_agreement, write_agreement
from syntrace.analysis.stimuli.agreement_items import AgreementItem
from syntrace.analysis.stimuli.pasting import read_block
from syntrace.analysis.stimuli.trees import read_trees, trees_from_text, write_trees

FORMULAS = ["=1+1", '=HYPERLINK("x")', "+A1", "-2+3", "@SUM(A1)", "\t=A1", "-ing"]
ORDINARY = ["-0.5", "+3", "-1,5", "-1e-3", "-", "--", "=", "'s", "'", '"', "<b>a</b>", "NA", "a=b"]
PIECES = [*"ab1 ,;.|\"'=-+@\n\t<&é’語", "'=", "-0.5", "_x0041_", "#N/A"]
CELLS = st.lists(st.sampled_from(PIECES), max_size=5).map("".join).map(str.strip)
ROWS = st.lists(st.tuples(CELLS.filter(bool), CELLS, CELLS), max_size=5)


@pytest.mark.parametrize(("suffix", "separator"), [(".tsv", "\t"), (".csv", ",")])
def test_only_formulas_change_for_other_programs(tmp_path, suffix, separator):
    path = tmp_path / f"t{suffix}"
    numbers = [-0.5, -math.inf, -3, -1e-20] * 5
    write_table(path, ["=name", "x"], zip([*FORMULAS, *ORDINARY], numbers, strict=True))
    frame = pd.read_csv(path, sep=separator, keep_default_na=False)
    assert list(frame["'=name"]) == [f"'{cell}" for cell in FORMULAS] + ORDINARY
    assert list(frame.x) == pytest.approx(numbers, rel=1e-12, abs=0)


def test_a_workbook_holds_no_formula(tmp_path):
    write_table(tmp_path / "t.xlsx", ["=name"], [[cell] for cell in FORMULAS])
    with zipfile.ZipFile(tmp_path / "t.xlsx") as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet
    assert sheet.count(b't="inlineStr"') + sheet.count(b't="s"') == 1 + len(FORMULAS)


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx"])
@given(rows=ROWS)
@example(rows=[(cell.strip(), f"'{cell}", f"''{cell}") for cell in FORMULAS + ORDINARY])
@example(rows=[("a\tb", "_x0041_", "_x005F_x000D_\rc")])
def test_a_table_comes_back_the_same(tmp_path_factory, suffix, rows):
    path = tmp_path_factory.getbasetemp() / f"round trip{suffix}"
    write_table(path, ["id", "=a", "b"], rows)
    assert read_table(path) == Table(path.name, ["id", "=a", "b"], rows)


@given(ROWS.filter(bool))
def test_copied_cells_start_no_formula_and_are_pasted_the_same(rows):
    text = "".join(map(exported_line, rows))
    for cells in csv.reader(text.splitlines(keepends=True), delimiter="\t"):
        assert not any(re.match(r"=.|[-+@].*[ab]", cell) for cell in cells)
    assert read_block(text) == list(map(list, rows))


@pytest.mark.parametrize("word", ["=A1", "'=A1", "-", "@a"])
def test_agreement_and_tree_files_start_no_formula_and_come_back(tmp_path, word):
    items = (AgreementItem("=1", "t", "+human", (word, "boy"), "runs", "run"),)
    trees = trees_from_text(f"[_S {word} left ]")
    write_agreement(tmp_path / "t.txt", items)
    write_trees(tmp_path / "trees.txt", trees)
    for path in tmp_path.iterdir():
        assert not re.search(r"(?m)(^|\t)[-+=@]", path.read_text("utf-8"))
    assert read_agreement(tmp_path / "t.txt").items == items
    assert read_trees(tmp_path / "trees.txt") == trees
