import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.rsa.tasks import sources_in_use
from syntrace.analysis.analyses.stimuli.report import stimuli_section
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.missing_codes import doubtful_codes, measure_numbers
from syntrace.analysis.io.tables import Table, read_table
from syntrace.analysis.stimuli import pasting
from syntrace.analysis.stimuli.exchange import export_items, read_export
from syntrace.analysis.stimuli.filters import RowFilter
from syntrace.analysis.stimuli.importing import build_items, suggest_choices
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.joining import JoinChoices, join
from syntrace.analysis.study.report_parts import Section
from syntrace.analysis.study.snapshot import Snapshot


@pytest.mark.parametrize(
    ("numbers", "codes"),
    [
        ([0.2, -1.5, -999, math.nan], [-999]),
        ([210, 4800, -999, 999, -5], [-999]),
        ([3, 7, 99, 9999, -99], [-99, 9999]),
        ([*range(1, 8), 4, 99], [99]),
        ([350, 420, 999], [999]),
        ([850, 920, 999], []),
        ([*range(5, 60, 5), 99], []),
        ([-1200, -999, 40], []),
        ([*range(300, 2000, 50), *[999] * 6], [999]),
        ([999, 999], []),
    ],
)
def test_a_code_is_doubted_only_where_it_stands_apart(numbers, codes):
    assert list(doubtful_codes(numbers)) == codes
    assert not doubtful_codes(numbers, real=codes)


@given(st.lists(st.floats(-600, 600).filter(lambda x: abs(x) != 99), min_size=1), st.data())
def test_a_planted_code_is_found_at_its_place(numbers, data):
    assert not doubtful_codes(numbers)
    numbers.insert(place := data.draw(st.integers(0, len(numbers))), -999.0)
    assert doubtful_codes(numbers) == {-999: [place]}


def test_a_study_refuses_the_column_until_it_is_answered_and_then_remembers(tmp_path):
    def state():
        study.save()
        folder = StudyFolder(tmp_path)
        now = Snapshot(folder, folder.load())
        sources = sources_in_use(now.study, folder.results)
        stimuli_section(section := Section("Stimuli"), folder.results, now.standing, Progress())
        return sources["size"], section.missing

    study = api.Study(tmp_path, create=True)
    sizes = pd.DataFrame({"id": list("abcde"), "size": [1.5, 2, -999, 4, 3]})
    study.change(stimuli=sizes, controls=["size"])
    source, [left_out] = state()
    assert 'item "c", column "size": -999 stands apart' in source.problem and not source.load
    assert '"size"' in left_out and "-999" in left_out
    study.change(real_values={"size": [-999]})
    study.set_column("other", {"a": 1})
    source, left_out = state()
    assert -999 in source.load().values and not left_out
    study.change(real_values={"size": []})
    assert state()[0].problem


def test_a_commands_table_and_an_average_refuse_a_code():
    table = Table("rt.tsv", ["id", "rt"], [["a", "400"], ["a", "-999"], ["a", "500"]])
    with pytest.raises(InputError, match=r'rt.tsv, line 3, column "rt": -999 stands apart'):
        measure_numbers(table, "rt")
    assert measure_numbers(table, "rt", [-999]) == [400, -999, 500]
    items, choices = ItemTable((Item("a"),)), {"keys": (("id", "id"),), "columns": ("rt",)}
    with pytest.raises(InputError, match="An average would hide it"):
        join(items, table, JoinChoices(**choices, average=True))
    without = (RowFilter("rt", "is not", "-999"),)
    joined = join(items, table, JoinChoices(**choices, average=True, filters=without))
    assert joined.table.numbers("rt") == {"a": 450}


def column(*cells):
    return ItemTable(tuple(Item(f"i{n}", values=(c,)) for n, c in enumerate(cells)), ("x",))


def pasted(table, text):
    return pasting.paste(table, pasting.read_block(text), [0], 4)


@pytest.mark.parametrize("text", ["4.200", "12.345", "12,5%", "12.5%"])
def test_a_lone_cell_that_could_be_off_by_a_factor_is_refused(text):
    with pytest.raises(InputError, match=r"could mean|has a %"):
        pasted(column("1", "310", "75", "12500", "8"), text).numbers("x")


def test_a_cell_in_doubt_comes_back_from_a_workbook_in_doubt(tmp_path):
    export_items(column("4.200", "310"), tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="could mean 4200"):
        read_export(read_table(tmp_path / "a.xlsx"))[0].numbers("x")


def test_points_that_are_known_to_be_decimal_raise_no_doubt(tmp_path):
    assert pasted(column("1", "3", "2.5"), "4.200").numbers("x")["i0"] == 4.2
    assert pasted(column("1", "310"), "4,200\t0,5").numbers("x")["i0"] == 4.2
    table = Table("t", ["id", "x", "y"], [["a", "4,200", "0,5"], ["b", "310", "1"]], separator=";")
    assert build_items(table, suggest_choices(table))[0].numbers("x") == {"a": 4.2, "b": 310}
    study = api.Study(tmp_path, create=True)
    study.change(stimuli=pd.DataFrame({"id": ["a", "b"]}))
    study.set_column("x", {"a": 1.433, "b": 512})
    assert list(study.stimuli()["x"]) == [1.433, 512]


@pytest.mark.parametrize("cell", ["12,5%", "12,5 %", "%12,5", "12,5\uff05"])
def test_percentages_are_imported_as_numbers_or_announced(tmp_path, cell):
    def imported(*cells):
        lines = ["id;x", *(f"i{n};{text}" for n, text in enumerate(cells))]
        (tmp_path / "a.csv").write_text("\n".join(lines), "utf-8")
        table = read_table(tmp_path / "a.csv")
        return build_items(table, suggest_choices(table))

    assert imported(cell, "7%")[0].numbers("x") == {"i0": 0.125, "i1": 0.07}
    [warning] = imported(cell, "k.A.", "k.A.")[1]
    assert "the column is no measure" in warning
