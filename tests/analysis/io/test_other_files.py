import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.other_files import is_json
from syntrace.analysis.io.tables import read_table


def zipped(name, content="<a/>"):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as file:
        file.writestr(name, content)
    return buffer.getvalue()


WHISPER = {"text": " Hens", "segments": [{"words": [{"word": " Hens", "start": 0, "end": 1}]}]}
WRONG = [
    ("t.json", json.dumps({"a": 1, "b": "x"}), "is JSON, not a table"),
    ("t.txt", json.dumps([{"id": 1}, {"id": 2}], indent=2).encode("utf-16"), "is JSON, not"),
    ("t.jsonl", '{"id": 1}\n{"id": 2}\n', "is JSON, not"),
    ("t.jsonl", "[1, 2]\n[3, 4]\n", "is JSON, not"),
    ("t.csv", '[\n"The hen is old.",\n"The hens are old."\n]\n', "is JSON, not"),
    ("t.json", '{"id": [1, 2', "is JSON, not"),
    ("t.json", json.dumps(WHISPER), "Whisper's word times.*Word times…"),
    ("t.txt", 'File type = "ooTextFile"\nObject class = "TextGrid"\n', "TextGrid.*Word times…"),
    ("t.xls", "<!DOCTYPE html>\n<table><tr><td>1</td></tr></table>", "HTML"),
    ("t.txt", '<?xml version="1.0"?>\n<items/>', "is XML"),
    ("t.txt", "<items>\n<item>a</item>\n</items>\n", "is XML"),
    ("t.txt", r"{\rtf1\ansi a, b}", "Rich Text"),
    ("t.pdf", "%PDF-1.4\n1 0 obj\n", "is a PDF"),
    ("t.docx", zipped("word/document.xml"), "is a Word document"),
    ("t.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "is a Word document"),
    ("t.odt", zipped("mimetype", "application/vnd.oasis.opendocument.text"), "OpenDocument text"),
    ("t.edat2", b"\xd0\xcf\x11\xe0" + bytes(600), r"E-Prime.*\.txt.*beside it.*export"),
    ("t.EDAT3", bytes(600), "E-Prime"),
]


@pytest.mark.parametrize(("name", "content", "message"), WRONG, ids=range(len(WRONG)))
def test_a_file_of_another_kind_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(InputError, match=f"^{name} .*{message}"):
        read_table(tmp_path / name)


@pytest.mark.parametrize(
    "line",
    [
        "[1] The hen is old.",
        "[laughs] The hen is old.",
        '["No" she said] and left.',
        "{The hen} is old.",
        "<s> <unk> is old </s>",
        "<b>The hen</b> is old.",
    ],
)
def test_sentences_with_brackets_are_still_a_table(tmp_path, line):
    (tmp_path / "t.txt").write_text(f"{line}\n{line}\n")
    assert read_table(tmp_path / "t.txt", header=False).rows == ((line,), (line,))


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | st.text(max_size=5)
RECORDS = st.dictionaries(st.text(max_size=5), SCALARS | st.lists(SCALARS), min_size=1)
ROWS = st.lists(st.lists(SCALARS, min_size=1))


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(RECORDS | st.lists(RECORDS) | st.lists(SCALARS) | ROWS, st.sampled_from([None, 2]))
def test_json_is_known_however_it_is_laid_out(value, indent):
    assert is_json(json.dumps(value, indent=indent))
