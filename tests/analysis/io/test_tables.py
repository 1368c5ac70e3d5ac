import math

import openpyxl
import pytest
from hypothesis import settings

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io import tables, text_files
from syntrace.analysis.io.tables import Table, read_table, write_table
from syntrace.analysis.io.workbooks import sheet_names

QUICK = settings(derandomize=True, max_examples=40, deadline=None, database=None)
SENTENCES = ["The café, at last, was open.", "Zoë said “no” to it.", "A naïve guest left."]
ROWS = list(zip(["001", "1", "1.0"], SENTENCES, ["1.5", "-0.25", ""], strict=True))
AWKWARD = ['"Stop," she said.', '"', "<unk>", "NA", "null", "=1+1", "'=x", "-ing", "@a", "#N/A"]


def text(separator, *, header=("id", "sentence", "value"), mark=".", end="\n"):
    def cell(value):
        return f'"{value}"' if separator.strip(" ") in value else value

    rows = [header, *((i, s, v.replace(".", mark)) for i, s, v in ROWS)]
    return "".join(separator.join(map(cell, row)) + end for row in rows)


def read(folder, content, name="table.csv", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(folder / name, **options)


def column(*cells):
    return Table("t.csv", ["x"], [[cell] for cell in cells])


SAVED = {
    "commas": text(","),
    "tabs": text("\t"),
    "bars": text("|"),
    "spaces after commas": text(", "),
    "semicolons and decimal commas": text(";", mark=","),
    "quoted decimal commas": text(",", mark=","),
    "byte-order mark": text(",").encode("utf-8-sig"),
    "Unicode text": text("\t", end="\r\n").encode("utf-16"),
    "Windows text": text(";", end="\r\n").encode("cp1252"),
    "old Mac lines": text(",", end="\r"),
    "padded upper-case header": text(",", header=(" ID", "Sentence ", "VALUE")),
    "empty rows": "\n" + text(",", end="\n,,\n\n"),
    "title": "Experiment 2\n\n" + text(","),
    "padded title": "Experiment 2,,\nSaved on,2024-01-02,\n,,\n" + text(","),
    "titles with commas": "Words, final\nBy A, B\n" + text(";", mark=","),
    "separator line": "sep=;\n" + text(";"),
    "empty columns": text(",", end=",,\n"),
    "totals": text(",") + "Total,,1.25\n",
    "no-break spaces": text(",").replace(" ", "\u00a0"),
    "Markdown": "```\n|" + text("|", end="|\n|").replace("\n", "\n|:--|---|--:|\n", 1) + "\n```\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, way):
    table = read(tmp_path, SAVED[way])
    assert len(table.columns) == 3
    assert table.ids("id") == ["001", "1", "1.0"]
    assert table.texts("sentence") == SENTENCES
    assert table.numbers(" Value") == pytest.approx([1.5, -0.25, math.nan], nan_ok=True)


def test_workbook_with_sheets_a_title_and_typed_cells(tmp_path):
    book = openpyxl.Workbook()
    book.create_sheet("Read me").append(["See the next sheet"])
    sheet = book.create_sheet("Items")
    for row in (["My study"], [], [None, "id", "x"], [None, 1, 0.1], [None, "007", "2,5"]):
        sheet.append(row)
    book.save(path := tmp_path / "é b.xlsx")
    assert sheet_names(path) == ["Sheet", "Read me", "Items"]
    table = read_table(path)
    assert (table.sheet, table.lines) == ("Items", (4, 5))
    assert (table.ids("id"), table.numbers("x")) == (["1", "007"], [0.1, 2.5])
    with pytest.raises(InputError, match=r"no sheet.*Items"):
        read_table(path, "Other")
    with pytest.raises(InputError, match="is empty"):
        read_table(path, "Sheet")


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        ("When it rained, we left.\nIf so, she will stay.\n", 1, 2),
        ("sentence\nWhen it rained, we left.\nIf so, she will stay.\n", 1, 2),
        ("sentence\nthe boy greets\nthe girl, too\nthe man waves\n", 1, 3),
        ("value\n1,5\n2,5\n", 1, 2),
        ("1,The boy went home.\n2,The girl went out.\n", 2, 2),
        ("id   x\na    1.5\nb    NA\n", 2, 2),
        (",x\n0,5\n1,6\n", 2, 2),
        ("id,tags\na,x;y\nb,x;z\n", 2, 2),
        ("id,x\n", 2, 0),
    ],
)
def test_shape_of_unusual_files(tmp_path, content, columns, rows):
    table = read(tmp_path, content)
    assert (len(table.columns), len(table.rows)) == (columns, rows)


def test_the_header_can_be_declared_absent(tmp_path):
    assert len(read(tmp_path, "the boy\tS\nthe boys\tP\n", header=False).rows) == 2


@pytest.mark.parametrize("cells", [['"Stop," he said', "b"], ['"', "word", '"'], ['"a', "b"]])
def test_bare_quotes_in_tab_separated_text_are_part_of_the_cell(tmp_path, cells):
    content = "id\tword\n" + "".join(f"{i}\t{cell}\n" for i, cell in enumerate(cells))
    assert read(tmp_path, content).texts("word") == cells


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "2"], [1.234, 2]),
        (["1,234", "5,678.5"], [1234, 5678.5]),
        (["1.234", "5.678,5"], [1234, 5678.5]),
        (["1\u00a0234,5", "−2", "1E-3", ".5", "+3"], [1234.5, -2, 0.001, 0.5, 3]),
        (["12,5%", "7 %", "0"], [0.125, 0.07, 0]),
        (["NA", "", "n/a", "NaN"], [math.nan] * 4),
    ],
)
def test_numbers(cells, numbers):
    assert column(*cells).numbers("x") == pytest.approx(numbers, nan_ok=True)


@pytest.mark.parametrize("cells", [["2", "1,234"], ["0.5", "1,234"], ["0,5", "1.234"]])
def test_an_ambiguous_number_is_refused(cells):
    with pytest.raises(InputError, match=r"t\.csv, line 3.*could mean 1234"):
        column(*cells).numbers("x")


def test_a_percent_sign_on_only_some_cells_is_refused():
    with pytest.raises(InputError, match=r"line 3.*has a % that other cells lack"):
        column("12", "13%").numbers("x")


def test_a_point_that_looks_like_thousands_is_not_guessed(tmp_path):
    for times in ("512\nb\t1.433", "12\nb\t1.200"):
        with pytest.raises(InputError, match=r"line 3.*could mean 1"):
            read(tmp_path, f"id\trt\na\t{times}\n").numbers("rt")
    assert read(tmp_path, "id\trt\n0.5\t512\nb\t1.433\n").numbers("rt") == [512, 1.433]
    assert read(tmp_path, "id\trt\na\t12\nb\t1.433\n").numbers("rt") == [12, 1.433]


def test_the_word_total_is_an_item_unless_its_row_adds_up(tmp_path):
    assert read(tmp_path, "word,n\ncat,2\ndog,3\ntotal,9\n").numbers("n") == [2, 3, 9]


def test_markdown_has_no_quoting_but_escapes_its_bars(tmp_path):
    rows = '| id | text |\n|:-:| --- |\n| a | "Stop," he said. |\r\n| b | x \\| y |\n'
    assert read(tmp_path, rows).rows == (("a", '"Stop," he said.'), ("b", "x | y"))


def test_the_rest_of_the_file_settles_an_ambiguous_number(tmp_path):
    assert read(tmp_path, "a;b\nx;1,234\n").numbers("b") == [1.234]
    assert read(tmp_path, "a\tb\n0,5\t1,234\n").numbers("b") == [1.234]
    assert read(tmp_path, "a;b\n0,5;1.234\n").numbers("b") == [1234]
    assert read(tmp_path, 'a,b\n0.5,"1,234"\n').numbers("b") == [1234]
    with pytest.raises(InputError, match="could mean"):
        read(tmp_path, 'a,b\nx,"1,234"\n').numbers("b")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["é", "111111111ß", "’", "Ärger", "5 €", "niño"])
def test_one_accent_in_a_tiny_table(tmp_path, encoding, word):
    assert read(tmp_path, f"id,x\n{word},1\n".encode(encoding)).ids("id") == [word]


@pytest.mark.parametrize("cell", ["high", "1_000", "inf", "1e999", "1.2.3", "12 ms"])
def test_what_is_not_a_number(cell):
    with pytest.raises(InputError, match=r"line 3.*is not a number"):
        column("1", cell).numbers("x")


def test_messages_give_the_line_in_the_file(tmp_path):
    table = read(tmp_path, 'Title\n\nid,x\na,"two\nlines"\n\na,1\n')
    with pytest.raises(InputError, match=r'table\.csv, line 7.*"a" is also on line 4'):
        table.ids("id")
    with pytest.raises(InputError, match=r'no column "y".*id, x'):
        table.texts("y")
    with pytest.raises(InputError, match=r"line 3.*blank"):
        column("a", "").ids("x")


def test_a_name_shared_by_two_columns_picks_neither(tmp_path):
    with pytest.raises(InputError, match=r"x \(column 2\), X \(column 3\)"):
        read(tmp_path, "id,x,X\na,1,2\n").numbers("x")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (bytes(range(256)), "encoding"),
        (b"PK\x03\x04 no more", "damaged"),
        ('id,x\na,"open\nb,2\n', "line 2: a quotation mark"),
        ("id,x\na,1\nb,1,5\nc,2\n", "line 3: there are 3 cells"),
        ("id,x\na,1,5\nb,2,5\nc,3,5\n", "line 2: there are 3 cells"),
        ("x\n" + "1\n" * (tables.MAX_LINES + 1), "too large"),
        (",".join(["x"] * (tables.MAX_COLUMNS + 1)), "too large"),
    ],
    ids=range(8),
)
def test_refusals(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_missing_and_oversized_files(tmp_path):
    with pytest.raises(InputError, match="could not be read"):
        read_table(tmp_path / "absent.csv")
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(text_files.MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than"):
        read_table(tmp_path / "big.csv")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = "x"
    book.save(tmp_path / "sparse.xlsx")
    with pytest.raises(InputError, match="spans more than"):
        read_table(tmp_path / "sparse.xlsx")


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx"])
def test_awkward_text_and_numbers_survive(tmp_path, suffix):
    rows = [(f"0{i}", cell, math.pi * 10.0**-i) for i, cell in enumerate(AWKWARD)]
    write_table(path := tmp_path / f"t{suffix}", ["id", "s", "x"], [*rows, ("n", 7, math.nan)])
    table = read_table(path)
    assert table.texts("s") == [*AWKWARD, "7"]
    assert table.ids("id")[:2] == ["00", "01"]
    assert table.numbers("x")[:-1] == pytest.approx([row[2] for row in rows], rel=1e-14)
    assert table.texts("x")[-1] == ""


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_table(path := tmp_path / "t.xlsx", ["a"], [["old"]])
    with pytest.raises(InputError, match="line 2"):
        write_table(path, ["a"], [["bell\a"]])
    with pytest.raises(InputError, match=r"\.tsv"):
        write_table(tmp_path / "t.pdf", ["a"], [])
    assert read_table(path).texts("a") == ["old"]
    assert list(tmp_path.iterdir()) == [path]


def test_among_semicolons_a_point_before_three_digits_is_not_guessed(tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text("id;count\na;1.200\nb;950\n")
    with pytest.raises(InputError, match="could mean 1200"):
        read_table(path).numbers("count")
    for evidence, expected in (("0,5", 1200), ("0.5", 1.2)):
        path.write_text(f"id;count;share\na;1.200;{evidence}\nb;950;1\n")
        assert read_table(path).numbers("count") == [expected, 950]
