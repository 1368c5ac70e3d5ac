import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io import eprime, tables
from syntrace.analysis.io.tables import read_table

ITEMS = [str(item) for item in (7, 3, 12, 1, 9, 5, 11, 2, 8, 4, 10, 6)]
HEADER = [
    "*** Header Start ***",
    *(f"LevelName: {name}" for name in ("Session", "Block", "Trial")),
    "Subject: 007",
    "SessionTime: 10:46:22",
    "*** Header End ***",
]
EXPORT = [["ExperimentName", "Subject", "Item"], *(["Hear", "7", item] for item in ITEMS)]
PREAMBLES = {
    "none": [],
    "for Excel": [[r"C:\Data, new\Hear-7-1.edat2"]],
    "E-Prime text": [["STRING", "INTEGER", "FLOAT"], ["EXPNAME", "SUBJECT", "VARIABLE"], [*"112"]],
}
PREAMBLES["both"] = [["merged.emrg3"], ["  "], *PREAMBLES["E-Prime text"]]


def frame(level, **fields):
    lines = [f"Level: {level}", "*** LogFrame Start ***"]
    lines += [*(f"{key}: {value}" for key, value in fields.items()), "*** LogFrame End ***"]
    return ["\t" * (level - 1) + line for line in lines]


def log(*frames):
    return "\r\n".join([*HEADER, *(line for lines in frames for line in lines), ""])


def read(folder, text, encoding="utf-16"):
    (folder / "log.txt").write_bytes(text.encode(encoding))
    return read_table(folder / "log.txt")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-8", "cp1252"])
def test_a_raw_log_has_a_row_for_each_trial(tmp_path, encoding):
    trials = (frame(2, Item=item, Text='He said: "the café, now"', RESP="") for item in ITEMS)
    table = read(tmp_path, log(*trials, frame(1, Subject="007", Group=2)), encoding)
    assert table.columns == ("Item", "Text", "RESP", "Subject", "SessionTime", "Group")
    assert table.texts("Item") == ITEMS
    assert table.rows[0] == ("7", 'He said: "the café, now"', "", "007", "10:46:22", "2")
    assert table.lines[0] == 9


def test_trials_take_the_fields_of_the_block_that_follows_them(tmp_path):
    table = read(
        tmp_path,
        log(
            frame(2, Procedure="Practice", Item="p1"),
            frame(3, Procedure="Hear", Item=1),
            frame(3, Procedure="Ask", item=2),
            frame(2, Procedure="Main", Voice="low"),
            frame(3, Procedure="Hear", Item=3),
            frame(2, Procedure="Main", Voice="high"),
        ),
    )
    assert table.texts("Item") == ["p1", "1", "2", "3"]
    assert table.texts("Procedure") == ["Practice", "Hear", "Ask", "Hear"]
    assert table.texts("Procedure[Block]") == ["Practice", "Main", "Main", "Main"]
    assert table.texts("Voice") == ["", "low", "low", "high"]


def test_a_crashed_run_keeps_its_trials_but_no_value_that_was_cut(tmp_path):
    text = log(frame(3, Item=1, RT=512), frame(2, Voice="low"), frame(3, Item=2, RT=640))
    table = read(tmp_path, text[: text.index("640") + 2])
    assert [row[:3] for row in table.rows] == [("1", "512", "low"), ("2", "", "")]


def test_a_run_appended_to_a_crashed_one_lends_it_nothing(tmp_path):
    again = log(frame(3, Item=2), frame(2, Voice="low")).replace("007", "008")
    table = read(tmp_path, log(frame(3, Item=1)) + again)
    assert [row[:3] for row in table.rows] == [("1", "", "007"), ("2", "low", "008")]


def test_a_key_that_recurs_in_a_frame_loses_no_value(tmp_path):
    table = read(tmp_path, log(frame(2, Item=1, ITEM=1, RT=300, rt=450)))
    assert (table.columns[:3], table.rows[0][:3]) == (("Item", "RT", "rt (2)"), ("1", "300", "450"))


def test_refusals(tmp_path):
    with pytest.raises(InputError, match=r"log\.txt is an E-Prime log with no trials"):
        read(tmp_path, log(frame(1, Subject=1)))
    with pytest.raises(InputError, match=r'log\.txt, line 8: .* no "Level"'):
        read(tmp_path, log(frame(2, Item=1)[1:]))
    with pytest.raises(InputError, match="too large"):
        read(tmp_path, log(frame(2, **{f"k{n}": n for n in range(tables.MAX_COLUMNS)})))


@pytest.mark.parametrize("preamble", PREAMBLES)
def test_an_export(tmp_path, preamble):
    rows = [*PREAMBLES[preamble], *EXPORT]
    text = "".join("\t".join(row) + "\r\n" for row in rows)
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path := tmp_path / "log.xlsx")
    for table in (read(tmp_path, text), read(tmp_path, text, "ascii"), read_table(path)):
        assert (list(table.columns), table.texts("Item")) == (EXPORT[0], ITEMS)
        assert table.lines[0] == len(PREAMBLES[preamble]) + 2


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.lists(st.integers(1, 3), min_size=1, max_size=3), min_size=1, max_size=3))
def test_each_word_knows_its_trial_and_block(blocks):
    frames, expected = [], []
    for b, trials in enumerate(blocks):
        for t, words in enumerate(trials):
            frames += [*(frame(4, W=w) for w in range(words)), frame(3, T=t)]
            expected += [[str(w), str(t), str(b)] for w in range(words)]
        frames.append(frame(2, B=b))
    columns, found = eprime.read_log(log(*frames), "log.txt")
    assert [trial.cells(columns[name] for name in "WTB") for trial in found] == expected
