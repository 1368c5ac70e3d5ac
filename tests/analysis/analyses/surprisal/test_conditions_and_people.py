"""Planted effects, found from the stimuli to the tables of a script."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.surprisal.choices import CurveChoices
from syntrace.analysis.analyses.surprisal.design import design_of
from syntrace.analysis.analyses.surprisal.joining import join, people_data
from syntrace.analysis.analyses.surprisal.live import saved_curves
from syntrace.analysis.analyses.surprisal.sentence_plots import Line, aligned, pages, sentence_plot
from syntrace.analysis.analyses.surprisal.suggesting import suggest
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table, read_table
from syntrace.analysis.scripting.results import parts_of
from syntrace.analysis.stimuli.filters import RowFilter
from syntrace.analysis.stimuli.importing import build_items, suggest_choices
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.own_words import OwnWords
from syntrace.analysis.stimuli.people_data import People
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.snapshot import Snapshot

KINDS, COUNT = ("NPS_UAMB", "NPZ_UAMB"), 8
NOISE = np.random.default_rng(0).normal(size=(COUNT, 2, 2, 3))  # item, kind, version, step
VALUES = NOISE + np.multiply.outer(np.outer([1, 7], [0, 1]), [1, 0, 0])
EFFECTS = VALUES[:, :, 1] - VALUES[:, :, 0]


@pytest.fixture(scope="module")
def study():
    """Each construction of an item is a set of its own, and the critical word moves."""
    items, cells = [Item("filler", sentence="It rained.", values=("",) * 3)], {}
    for number, kind, version in np.ndindex(COUNT, 2, 2):
        name, label = f"{number}{kind}{version}", ("plain", "odd")[version]
        shared = " ".join(f"{letter}{number}" for letter in "abcde")
        sentence, at = f"{'that ' if version else ''}k{kind} {shared}", 3 + version
        values = (str(number + 1), KINDS[kind], label)
        items.append(Item(name, name[:2], "", sentence, {"critical": at}, values=values))
        own = VALUES[number, kind, version].tolist()
        cells |= {f"{name}#{at + step}": repr(value) for step, value in enumerate(own, 1)}
    table = ItemTable(tuple(items), ("item", "kind", "version"))
    return Study(items=table, own_words=OwnWords().with_cells({"planted": cells}, table))


def result(study, folder, name, **choices):
    address = Address(name, choices={"measure": "planted", **choices})
    return parts_of(Snapshot(StudyFolder(folder), study), address)


def test_the_design_is_guessed_and_sets_that_share_words_count_once(study, tmp_path):
    found = result(study, tmp_path, "word conditions")
    assert "8 values of “item”" in found["notes"][0] and "1 ticked item" in found["notes"][2]
    assert "before “critical” are not tested" in found["notes"][1]
    tests = found["tests"].query("kind == 'difference'")
    known = stats.ttest_1samp(EFFECTS.transpose(0, 2, 1).reshape(COUNT, -1), 0)
    assert set(tests.effect) == {"odd − plain"} and list(tests.within[:2]) == list(KINDS)
    assert list(tests.t) == pytest.approx(known.statistic)
    assert list(tests.p_holm) == pytest.approx(multipletests(known.pvalue, method="holm")[1])
    crossed = found["tests"].query("kind == 'interaction'")
    assert list(crossed.p) == pytest.approx(stats.ttest_rel(EFFECTS[:, 1], EFFECTS[:, 0]).pvalue)
    assert f"+{EFFECTS[:, 1, 0].mean():.2f} in NPZ_UAMB" in found["answer"]
    assert "it depends on kind" in found["answer"]

    apart = result(study, tmp_path, "word conditions", units="set", after=0)["tests"].iloc[-1]
    welch = stats.ttest_ind(EFFECTS[:, 1, 0], EFFECTS[:, 0, 0], equal_var=False)
    assert [apart.units, apart.p] == pytest.approx([16, welch.pvalue])


def test_choices_follow_a_renamed_column_and_yield_to_a_removed_one(study):
    chosen = study.edited(surprisal_curves=CurveChoices(compare="kind", region="gone"))
    assert chosen.renaming_of("kind", "sort")["surprisal_curves"].compare == "sort"
    renamed = chosen.edited(items=replace(study.items, user_columns=("item", "sort", "version")))
    assert design_of(renamed, saved_curves(renamed)).choices.compare == "version"
    with pytest.raises(InputError, match='no column "kind"'):
        design_of(renamed, CurveChoices(compare="kind"))


def test_effects_with_unlike_labels_are_matched_saved_and_correlated(study, tmp_path):
    times = 20 * EFFECTS + NOISE[:, :, 0] * 30
    rows = [
        (f"{number + 1:02}", f"{step}.0", ("GPE_NPS", "GPE_NPZ")[kind], repr(float(time)))
        for (number, kind, step), time in np.ndenumerate(times)
    ]
    table = Table("t.csv", ("item", "ROI", "coef", "mean"), [*rows, ("99", "0", "GPE_NPS", "1")])
    data = people_data(table, suggest(study, table))
    (folder := StudyFolder(tmp_path)).save(study.edited(people=People((data,))))
    found = result(folder.load(), tmp_path, "people")
    assert list(found["unmatched"].reason) == ["no ticked item goes with item “99”"]
    assert list(found["points"].model) == pytest.approx(EFFECTS.ravel())
    fits = found["correlations"].set_index(["region", "group"])
    known = stats.pearsonr(EFFECTS[:, 1, 2], times[:, 1, 2])
    assert list(fits.loc[("critical+2", "NPZ_UAMB"), ["r", "p"]]) == pytest.approx(list(known))
    assert list(fits.loc[("critical", "All"), ["n", "units"]]) == [16, 8]
    assert f"Holm's correction covered the {len(fits)} correlations" in found["methods"]
    few = people_data(Table("t.csv", ("item", "ROI", "coef", "mean"), rows[:18]), data.matching)
    found = result(study.edited(people=People((few,))), tmp_path, "people")
    assert found["correlations"].p.isna().all() and "Holm" not in found["methods"]


def test_readers_are_averaged_and_a_wrong_position_is_caught_by_its_word(study):
    rows = [("000", "1", "a0", "300"), ("000", "1", "a0", "400"), ("000", "2", "c0", "9")]
    rows += [("001", "0", "that", "-999"), ("001", "0", "that", "250")]
    table = Table("t.csv", ("id", "word_pos", "word", "RT"), rows)
    with pytest.raises(InputError, match=r"line 5.*Add a filter"):
        people_data(table, matching := suggest(study, table))
    data = people_data(table, matching, [RowFilter("RT", "is at least", "0")])
    joined = join(study.items, matching, data.rows)
    assert [(m.place, m.row.value) for m in joined.matches] == [("2", 350), ("1", 250)]
    assert [why for _, why in joined.unmatched] == ["word 3 of 000 is “b0”, not “c0”"]


def test_the_published_garden_paths_need_no_choices(shared_data):
    source = read_table(shared_data / "garden-path" / "items_ClassicGP.csv")
    study = Study(items=build_items(source, suggest_choices(source))[0])
    design = design_of(study, CurveChoices())
    assert (design.compared, len(design.groups)) == (["unambiguous", "ambiguous"], 3)
    assert design.units.name == "24 sets of 6 items"
    table = read_table(shared_data / "garden-path" / "reading_effects_by_item.csv")
    data = people_data(table, suggest(study, table))
    matches = join(study.items, data.matching, data.rows).matches
    assert [m.row.value for m in matches] == pd.Series(table.numbers("mean")).tolist()
    assert all(m.row.labels[1][4:] in m.words[0][0].id for m in matches)


def test_a_pair_is_aligned_and_no_word_of_any_length_of_text_is_lost():
    pair = [text.split() for text in ("The man sent it fell.", "The man who was sent it, fell.")]
    assert [c.label for c in aligned(pair) if c.differs] == ["– / who", "– / was", "it / it,"]
    for count in (1, 20, 41, 200):
        words, values = [f"w{at}" for at in range(count)], np.arange(count, dtype=float)
        columns, lines = aligned([words]), [Line("m", 0, words, values)]
        plots = [sentence_plot("S", columns, lines, at, None) for at in range(len(pages(columns)))]
        rows = [axes for plot in plots for axes in plot.all_axes]
        drawn = [pair for a in rows for pair in zip(a.words, a.marks[0].y, strict=False)]
        assert drawn == list(zip(words, values, strict=True))
        assert max(len(axes.words) for axes in rows) <= 20
