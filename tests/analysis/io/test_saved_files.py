"""Each reader of files that are not tables gives the clean file's result, however it was saved."""

import re

import pytest

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import read_table
from syntrace.analysis.io.text_files import read_text
from syntrace.analysis.models.lstm.texts import read_vocabulary, warm_up_tokens
from syntrace.analysis.models.transformer.treebank import read_treebank
from syntrace.analysis.recordings.word_times import read_textgrid
from syntrace.analysis.stimuli.agreement import read_agreement
from syntrace.analysis.stimuli.trees import read_trees

TREEBANK = "".join(
    f"{number}\t{form}\t_\tX\t_\t_\t{head}\t_\t_\t_\n"
    for number, (form, head) in enumerate([('"', 2), ("café", 0), (",", 2)], 1)
)
GRID = (
    'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n1.5\n<exists>\n1\n'
    '"IntervalTier"\n"words"\n0\n1.5\n2\n0\n0.25\n"the"\n0.25\n1.5\n"café"\n'
)
TEXT, GOLD = "The café opens\nThe boys run\n", "2\topens\topen\t0\n2\trun\truns\t0\n"
FILES = {
    "t.conllu": (f"# text = a, b\n{TREEBANK}\n{TREEBANK}", read_treebank),
    "t.TextGrid": (GRID, lambda path: read_textgrid(path).intervals),
    "trees.txt": ("A café | [_S a café ]\n[_S go on ]\n", read_trees),
    "vocab.txt": ("the\n,\ncafé\n<unk>\n", read_vocabulary),
    "warm.txt": (
        "The café , too . <eos>\nIt shut.\n",
        lambda path: warm_up_tokens(read_text(path)),
    ),
    "t.jsonl": ('{"sentence_good": "A café is", "sentence_bad": "A café are"}\n', read_agreement),
    "t.text": (TEXT, read_agreement),
    "t.gold": (GOLD, read_agreement),
    "t.tsv": ("id\tword\né\tcafé\n", lambda path: read_table(path).rows),
}
WAYS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "Unicode text": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows text": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "Mac": lambda text: text.replace("\n", "\r").replace("é", "e\u0301").encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / "t.text").write_text(TEXT, "utf-8")
        (tmp_path / "t.gold").write_text(GOLD, "utf-8")
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return FILES[name][1](tmp_path / name)

    return read


@pytest.mark.parametrize("name", FILES)
def test_encodings_and_line_ends(read, name):
    clean = read(name, FILES[name][0])
    assert "café" in repr(clean)
    assert {way: read(name, save(FILES[name][0])) for way, save in WAYS.items()} == dict.fromkeys(
        WAYS, clean
    )


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"t.TextGrid", "warm.txt"}))
def test_a_title_and_empty_rows(read, name):
    text = FILES[name][0]
    assert read(name, f"\nStudy 2, final\t\t\n\t\t\n{text}\t\t\n\n") == read(name, text)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("t.TextGrid", lambda text: re.sub(r"(?<=\d)\.", ",", text)),
        ("t.gold", lambda text: "POSITION;Correct;Wrong;N\n" + text.replace("\t", ";")),
        ("t.text", lambda text: "sentence\n" + text),
        ("warm.txt", lambda text: re.sub("(.*>)", r'"\1"', text) + ";;\n"),
        ("t.conllu", lambda text: re.sub("(#.*|,)", r'"\1"', text.replace('"', 4 * '"'))),
    ],
)
def test_what_a_spreadsheet_or_a_locale_adds(read, name, change):
    assert read(name, change(FILES[name][0])) == read(name, FILES[name][0])


def test_a_faulty_first_line_is_not_taken_for_a_title(read):
    assert len(read("t.conllu", f"{TREEBANK}\n# b\n{TREEBANK}".replace("\t", "  "))) == 2
    for name, text, message in [
        ("t.gold", GOLD.replace("2", "two", 1), "line 1: write the verb's position"),
        ("t.gold", GOLD.partition("\n")[2], "2 lines but t.gold has 1"),
        ("trees.txt", "A cat | [_S a cat\n[_S go on ]", "line 1: there is no tree"),
        ("t.jsonl", '{"sentence_good": "a"\n' + FILES["t.jsonl"][0], "line 1: expected one JSON"),
    ]:
        with pytest.raises(InputError, match=message):
            read(name, text)
