import math

import pytest
from bert_making import ITEMS

from syntrace.analysis.analyses.bert.constraints import item_constraints
from syntrace.analysis.analyses.bert.state import BertState
from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import read_table
from syntrace.analysis.stimuli.constraints.continuations import (
    Response,
    Shares,
    guess_code,
    responses_from_table,
    shares_from_table,
    shares_of,
)
from syntrace.analysis.stimuli.items import ItemTable


@pytest.fixture
def table(tmp_path):
    def table(text):
        (tmp_path / "c.csv").write_text(text)
        read = read_table(tmp_path / "c.csv")
        return read, {column: column for column in read.columns}

    return table


def test_shares_leave_out_uncoded_and_excluded_responses(table):
    rows = ["V1,a bone,DO", "verb,it,object", "verb,at home,PP", "verb,?,excluded", "verb,hm,"]
    rows += ["phrase,ran,MV", "PP3,and,other"]
    text = "id,stopped after,response,code\n" + "".join(f"001,{row}\n" for row in rows)
    [shares] = shares_of(responses_from_table(*table(text), None))
    assert (shares.id, shares.values) == ("001", [2 / 3, 1 / 3, 1 / 2])
    assert shares.transitivity == pytest.approx(2.5 / 1.5)


def test_contextual_indices_join_by_id_and_a_certain_share_is_blank(table):
    shares = shares_from_table(*table("id;direct object\ns1;1\ns0;0,75\nother;0,1\n"))
    study = Study(items=ItemTable(ITEMS[:3]), bert=BertState(shares=shares))
    first, certain, absent = (row.values for row in item_constraints(study))
    assert first["Transitivity (continuations)"] == 3
    assert first["Passive index (continuations)"] == pytest.approx(3 / first["Agenthood (counts)"])
    assert math.isnan(certain["Transitivity (continuations)"])
    assert math.isnan(absent["Direct-object share (continuations)"])
    assert Shares(id="a", direct_object=1, responses=10).transitivity == pytest.approx(21)


@pytest.mark.parametrize(
    ("gate", "text", "code"),
    [
        ("verb", "… the bone", "direct object"),
        ("verb", "In the park", "prepositional"),
        ("verb", "that he had won", ""),
        ("phrase", "was wet", "main verb"),
        ("phrase", "and barked", "other"),
        ("phrase", "", ""),
    ],
)
def test_a_guess_is_made_only_where_the_first_word_tells(gate, text, code):
    assert guess_code(Response("a", gate, text)) == code


def test_bad_tables_are_refused_with_their_place(table):
    with pytest.raises(InputError, match=r"line 2.*divide percentages by 100"):
        shares_from_table(*table("id,direct object\na,75\n"))
    with pytest.raises(InputError, match=r'line 2.*"MV" is no code after the verb'):
        responses_from_table(*table("id,response,code\na,ran,MV\n"), "verb")
    with pytest.raises(InputError, match=r"line 2.*does not say where"):
        responses_from_table(*table("id,response,stopped after\na,ran,3\n"), None)
