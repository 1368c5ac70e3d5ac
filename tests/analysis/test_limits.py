"""Input past a limit is refused by name, before it takes much memory; large real input loads."""

import io
import lzma
import pickle
import struct
import tracemalloc
import zipfile
from contextlib import contextmanager

import pytest

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import read_table, write_table
from syntrace.analysis.io.text_files import read_bytes
from syntrace.analysis.models.lstm.checkpoints import open_network
from syntrace.analysis.models.lstm.texts import warm_up_tokens
from syntrace.analysis.models.transformer.treebank import read_treebank
from syntrace.analysis.stimuli import chart
from syntrace.analysis.stimuli.grammar import generate_trees
from syntrace.analysis.stimuli.grammar_rules import parse_grammar
from syntrace.analysis.stimuli.pasting import read_block
from syntrace.analysis.stimuli.templates import generate_agreement
from syntrace.analysis.stimuli.trees import read_trees

SHEET = "xl/worksheets/sheet1.xml"


@contextmanager
def refused(message):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            yield
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()


def archive(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return path


def workbook(folder, cells, more=()):
    write_table(path := folder / "t.xlsx", ["a"], [])
    with zipfile.ZipFile(path) as file:
        parts = {name: file.read(name) for name in file.namelist()}
    sheet = f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
    return archive(path, parts | {SHEET: sheet} | dict(more))


def test_a_table_of_100_000_items_loads(tmp_path):
    rows = "".join(f"s{n};The dog {n} ran off.;{n},5\n" for n in range(100_000))
    (tmp_path / "t.csv").write_text(f"id;sentence;x\n{rows}")
    table = read_table(tmp_path / "t.csv")
    assert (len(table.rows), table.rows[-1][2]) == (100_000, "99999,5")


@pytest.mark.parametrize(
    ("cells", "shared"),
    [
        (" " * 40_000_000, ""),
        ("<row><c r='A1'><v>1</v></c><c t='n' r='xfd999999'><v>1</v></c></row>", ""),
        (f"<row>{'<c><v>1</v></c>' * 5000}</row><row r='999999'><c><v>1</v></c></row>", ""),
        ('<row><c t="s"><v>0</v></c></row>' * 2000, f"<sst><si><t>{'a' * 10**6}</t></si></sst>"),
        ("", '<sst uniqueCount="99999999999"></sst>'),
    ],
    ids=["packed", "far cell", "far row", "shared text", "claimed count"],
)
def test_a_workbook_that_would_explode(tmp_path, cells, shared):
    path = workbook(tmp_path, cells, {"xl/sharedStrings.xml": shared})
    with refused(r"t\.xlsx unpacks to more than"):
        read_table(path)


def test_an_opendocument_sheet_that_repeats_a_cell_without_end(tmp_path):
    def ods(rows, columns):
        content = (
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="a">'
            f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell '
            f'table:number-columns-repeated="{columns}" office:value-type="float" office:value="1"'
            '/></table:table-row><table:table-row table:number-rows-repeated="1000000">'
            '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
            "</table:table></office:spreadsheet></office:body></office:document-content>"
        )
        kind = "application/vnd.oasis.opendocument.spreadsheet"
        parts = {"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": content}
        return archive(tmp_path / "t.ods", parts)

    assert read_table(ods(3, 2)).rows == (("1", "1"),) * 3  # empty repeats fill every real sheet
    with refused(r"t\.ods unpacks to more than"):
        read_table(ods(90_000, 1000))


def test_an_archive_that_understates_a_part(tmp_path):
    path = workbook(tmp_path, " " * 40_000_000)
    with zipfile.ZipFile(path) as file:
        size = struct.pack("<I", file.getinfo(SHEET).file_size)
    path.write_bytes(path.read_bytes().replace(size, struct.pack("<I", 1000)))
    with refused("damaged"):
        read_table(path)


def doubled(times):
    value = ()
    for _ in range(times):
        value = (value, value)
    return pickle.dumps(value, 2)[2:-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"N." + b" " * 40_000_000, "too large"),
        (b"})" + b"\x85" * 500_000 + b"Ns.", "too large"),  # hashing this key overflows the stack
        (b"}" + doubled(60) + b"Ns.", "too large"),  # and this one never ends
        (b"Nr\xff\xff\xff\x0f.", "damaged"),  # a memo of 4 GB
    ],
    ids=["packed", "nested", "shared", "memo"],
)
def test_a_checkpoint_that_would_explode(tmp_path, content, message):
    path = archive(tmp_path / "m.pt", {"m/data.pkl": content})
    with refused(rf"m\.pt is.* {message}"):
        open_network(path)


class FloatStorage:
    def __reduce__(self):
        return FloatStorage, (..., 0, (10, 10), (10, 1))


def test_tensors_that_use_one_storage_over_and_over(tmp_path):
    class Writer(pickle.Pickler):
        def persistent_id(self, thing):
            return ("storage", FloatStorage, "0", "cpu", 100) if thing is ... else None

    Writer(file := io.BytesIO()).dump({f"weight_ih_l{n}": FloatStorage() for n in range(50)})
    archive(tmp_path / "m.pt", {"m/data.pkl": file.getvalue(), "m/data/0": bytes(400)})
    with refused("too large"):
        open_network(tmp_path / "m.pt")


def test_a_packed_text_is_unpacked_only_as_far_as_the_limit(tmp_path):
    (tmp_path / "t.xz").write_bytes(lzma.compress(bytes(1_000_000), preset=0) * 500)
    with refused("larger than 2 MB"):
        read_bytes(tmp_path / "t.xz", 2_000_000)


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_table, "id\tx\n1\t" + "a" * 100_001, "line 2: a cell has more than"),
        (lambda path: read_block(path.read_text()), "a" * 100_001, "a cell has more than"),
        (read_trees, "[_S a ]\n" + "a " * 60_000, "line 2: it is too large"),
        (read_trees, "[_S " * 101 + "a" + " ]" * 101, "too large"),
        (read_trees, "\n" * 1_000_001, "more than 1,000,000 lines"),
        (read_treebank, "# a\n\n" + "1\ta\n" * 2001, "line 3: the sentence has more than"),
    ],
    ids=range(6),
)
def test_long_lines_and_deep_nesting(tmp_path, read, text, message):
    (tmp_path / "t.txt").write_text(text)
    with refused(message):
        read(tmp_path / "t.txt")


def test_long_runs_of_punctuation_take_one_pass():
    assert len(warm_up_tokens("!" * 99_000)) == 2
    with pytest.raises(InputError, match="line 1"):
        parse_grammar("-" * 400_000)


def test_grammars_that_would_explode(monkeypatch):
    with pytest.raises(InputError, match="more than 100,000 alternatives"):
        parse_grammar("S -> " + "A[a] A[b] A[c] A[d] | " * 4000 + "a\nA[n] -> a/b")
    chain = "".join(f"A{n} -> A{n + 1} A{n + 1}\n" for n in range(299))
    with pytest.raises(InputError, match="more than 25 words"):
        parse_grammar(chain + "A299 -> a")
    monkeypatch.setattr(chart, "MAX_STEPS", 1000)
    with pytest.raises(InputError, match="too many ways to parse"):
        generate_trees("S -> S S (9) | S S S (9) | a", seed=0, progress=Progress())


def test_templates_that_would_explode():
    lexicon = f"n: {' '.join(f'a{n}/b{n}' for n in range(9))}\nv: is/are"
    with pytest.raises(InputError, match="more than 200 templates"):
        generate_agreement("".join(f"{n}: {{n 1}} {{v 1}}\n" for n in range(201)), "", None, 1, 0)
    # One draw in a thousand repeats no word, so 100,000 would take a hundred million.
    made = generate_agreement("t: " + "{n 1} " * 9 + "{v 1}", lexicon, None, 100_000, 0)
    assert "add words" in made.notes[0]
