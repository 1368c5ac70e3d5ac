import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata
from table_making import observed, signal_rows, word_rows
from trial_making import SENTENCES

from syntrace.analysis.analyses.rsa.recorded import samples_to_read
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.api import Study
from syntrace.analysis.console.data_flags import add_data_flags, read_data
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io import wide_tables
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.recordings.finding import find_participants, relinked
from syntrace.analysis.recordings.formats.signal_columns import time_columns, times_of
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.stores import trial_table
from syntrace.analysis.recordings.table_guesses import guessed
from syntrace.analysis.recordings.trial_tables import participants_of, rebuild_sentences
from syntrace.analysis.stimuli.items import ItemTable

CAP = ["Pz", "F3", "F4", "Cz", "P3", "P4", "T7", "T8"]
COLUMNS = ("--participant-column", "subject", "--id-column", "item")


def data(*arguments):
    add_data_flags(parser := argparse.ArgumentParser())
    parser.set_defaults(mesh=None)
    return read_data(parser.parse_args(map(str, arguments)))


def written(path, rows):
    if path.suffix == ".rds":
        rdata.write_rds(path, rows.astype({"subject": "category", "item": object}))
    elif path.suffix == ".xlsx":
        rows.to_excel(path, index=False)
    else:
        rows.to_csv(path, index=False, sep="," if path.suffix == ".csv" else "\t")
    return path


def guess(path):
    return guessed(Recording(participant="all", path=path))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".rds"])
def test_channels_keep_their_values_and_get_their_places(tmp_path, suffix):
    rows = signal_rows(CAP)
    rows.loc[2, CAP] = np.nan
    found = observed(tmp_path, data(written(tmp_path / f"all{suffix}", rows), *COLUMNS))
    for (person, read), (name, own) in zip(found, rows.dropna().groupby("subject"), strict=True):
        space = person.participant.space
        assert (person.name, person.unit, space.has_map) == (name, "table units", True)
        assert person.items[read.rows].tolist() == own["item"].tolist()
        np.testing.assert_array_equal(read.data[..., 0], own[list(space.channels)])
    x, y, _ = space.positions.T
    assert (space.channels[x.argmin()], space.channels[y.argmin()]) == ("T7", "Pz")


@pytest.mark.parametrize(
    "names", [["Cz"], ["Fz", "FCz", "Cz", "CPz", "Pz", "Oz"], [f"A{n}" for n in range(1, 9)]]
)
def test_few_or_unknown_channels_have_no_map_and_no_neighbours(tmp_path, names):
    rows = signal_rows(names)
    rows.loc[0, names[0]] = 0
    [(person, read), _] = observed(tmp_path, data(written(tmp_path / "a.csv", rows), *COLUMNS))
    space, places = person.participant.space, person.participant.vertices
    np.testing.assert_array_equal(read.data[..., 0], rows[list(space.channels)][:6])
    assert (space.has_map, space.count, space.adjacency(places).nnz) == (False, len(names), 0)
    assert space.patches(places, 100).nnz == len(names)
    scene = scene_of(space, width=200, height=200)
    picture = scene.picture(Overlay(places, np.ones(len(names)), -1, 1))
    y, x = np.argwhere(picture[..., 0].astype(int) - picture[..., 2] > 60)[0]
    assert scene.vertex_at(x + 2, y + 2) == 0


def test_rsa_refuses_a_lone_value(tmp_path):
    [(person, _), _] = observed(
        tmp_path, data(written(tmp_path / "a.csv", signal_rows(["Cz"])), *COLUMNS)
    )
    with pytest.raises(InputError, match="Ask for a regression"):
        samples_to_read(SearchlightSettings(radius_ms=0), person.participant)


def test_a_file_for_each_participant_may_order_or_lack_channels(tmp_path):
    one, other = (own for _, own in signal_rows(["Fz", "Cz", "Pz"]).groupby("subject"))
    paths = (
        written(tmp_path / "s1.csv", one),
        written(tmp_path / "s2.csv", other[["item", "Pz", "Cz"]]),
    )
    assert find_participants(tmp_path, Progress()) == list(paths)
    [_, (person, read)] = observed(tmp_path, data(*paths, "--id-column", "item"))
    names = [person.participant.space.channels[place] for place in person.participant.vertices]
    np.testing.assert_array_equal(read.data[..., 0], other[names])


@pytest.mark.parametrize("rate", [10, 200, 256, 500, 512, 1024])
@pytest.mark.parametrize(
    "spell",
    [
        lambda s: f"{s:.5g}",
        lambda s: f"{s:.4f}".replace(".", ","),
        lambda s: "X" + f"{s:.5g}".replace("-", "."),
        lambda s: f"{1000 * s:.1f}",
        lambda s: f"X{1000 * s:.2f}".replace("-", "."),
    ],
)
def test_rounded_times_give_the_exact_grid(rate, spell):
    names = [spell(n / rate) for n in range(-rate // 10, rate)]
    times = times_of(sorted(names), "a.csv")
    assert times.columns == tuple(names)
    assert (times.start_ms, times.step_ms) == pytest.approx(
        (-rate // 10 * 1000 / rate, 1000 / rate)
    )
    with pytest.raises(InputError, match="not evenly spaced"):
        times_of(names[: rate // 2] + names[rate // 2 + 1 :], "a.csv")


def test_row_names_of_r_are_no_times():
    names = ["X.1", "X", "item", "X.4", "X0", "X4"]
    assert time_columns(names, names) == ["X.4", "X0", "X4"]


@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ","), ("\t", ".")])
def test_a_large_table_reads_as_a_small_one_and_only_once(
    tmp_path, monkeypatch, separator, decimal
):
    rows = signal_rows([f"{n / 256:.5g}" for n in range(-2, 8)], trials=30)
    rows["word"] = ["NA", "it's", "a, b"] * 20
    rows.iloc[40, 2:12], rows.iloc[50, 4] = np.nan, -999
    rows.to_csv(path := tmp_path / "a.csv", sep=separator, decimal=decimal, index=False)
    parsed, parse = [], wide_tables._parsed
    monkeypatch.setattr(wide_tables, "_HEAD_BYTES", 1000)
    monkeypatch.setattr(wide_tables, "_parsed", lambda *a: parsed.append(parse(*a)) or parsed[-1])
    [_, (person, read)] = observed(tmp_path, data(path, *COLUMNS), "word")
    [wide] = parsed
    assert wide.table.texts("word") == rows["word"].tolist()
    assert wide.table.lines == tuple(range(2, 62))
    np.testing.assert_array_equal(person.times_ms, np.arange(-2, 8) * 1000 / 256)
    expected = rows[30:].drop([40, 50]).sort_values("item").iloc[:, 2:12]
    np.testing.assert_allclose(read.data[:, 0], expected, rtol=1e-14)
    assert "-999 stands apart" in person.participant.contents.warnings[0]

    rows["0"] = rows["0"].astype(object)
    rows.loc[55, "0"] = "noisy"
    rows.to_csv(path, sep=separator, decimal=decimal, index=False)
    with pytest.raises(InputError, match='line 57, column "0": "noisy" is not a number'):
        data(path, *COLUMNS)


def test_r_files_give_factors_gaps_and_any_of_their_frames(tmp_path):
    trials = pd.DataFrame(
        {
            "group": pd.Categorical(["b", None, "ä"], ["b", "ä"]),
            "count": pd.array([1, None, 3], "Int32"),
            "seen": pd.array([True, None, False], "boolean"),
            "N400": [1.234, np.nan, 12],
        }
    )
    objects = {"people": trials[["count"]], "seed": np.array([1.0]), "more": {"trials": trials}}
    rdata.write_rda(path := tmp_path / "all.RData", objects)
    wide = trial_table.read_trial_table(path)
    assert wide.parts == ("more$trials", "people")
    assert wide.table.rows == (("b", "1", "TRUE", "1.234"), ("",) * 4, ("ä", "3", "FALSE", "12"))
    assert trial_table.read_trial_table(path, "people").columns == ("count",)
    with pytest.raises(InputError, match=r"Choose one of: more\$trials, people"):
        trial_table.read_trial_table(path, "seed")
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(InputError, match="damaged"):
        trial_table.read_trial_table(path)
    with pytest.raises(InputError, match="no data frame"):
        trial_table.read_trial_table(rdata.TESTDATA_PATH / "test_vector.rda")
    by_r = trial_table.read_trial_table(rdata.TESTDATA_PATH / "test_dataframe.rds").table
    assert by_r.rows == (("a", "1"), ("b", "2"), ("b", "3"))


@pytest.mark.parametrize("first", [0, 1])
def test_sentences_are_rebuilt_before_rows_are_filtered(tmp_path, first):
    rows = word_rows()
    rows["word_pos"] += first - 1
    file = guess(written(tmp_path / "a.tsv", rows))
    assert (file.id_column, file.table.value_columns) == ("sent_nr", ("N400",))
    sentences = rebuild_sentences([file], Progress())
    assert {item.id: item.sentence for item in sentences.items} == SENTENCES
    people = participants_of([file], Progress())
    assert [each.participant for each in people] == ["1", "2", "10"]
    person, read = observed(tmp_path, people, "baseline", items=sentences.added_to(ItemTable()))[1]
    own = rows.query("subj_nr == 10 and reject_data == 'false'")
    assert person.items[:2].tolist() == ["a#2", "a#3"]
    np.testing.assert_array_equal(read.data.ravel(), own["N400"])
    np.testing.assert_array_equal(person.values["baseline"], own["baseline"])


def test_gaps_and_disagreements_are_named_and_left_unticked(tmp_path):
    rows = word_rows().query("not (sent_nr == 'b' and word_pos == 2)").copy()
    rows.loc[(rows.subj_nr == 2) & (rows.word == "owl"), "word"] = "cat"
    rows.loc[rows.word == "ships", "word"] = "tall ships"
    sentences = rebuild_sentences([guess(written(tmp_path / "a.tsv", rows))], Progress())
    assert [item.id for item in sentences.items if item.included] == ["c", "e"]
    differing, gap, space = sentences.faults
    assert 'a (word 2 is "owl" for 1, 10 but "cat" for 2)' in differing
    assert "b (word 2)" in gap
    assert '"tall ships"' in space


def test_a_command_names_what_it_was_not_told(tmp_path, capsys):
    path = written(tmp_path / "a.tsv", word_rows())
    with pytest.raises(InputError, match="Name the column that holds each trial's value"):
        data(path)
    assert len(data(path, "--value-column", "n400")) == 1
    told = capsys.readouterr().err
    assert "--participant-column subj_nr" in told
    assert "--keep reject_data=false" in told
    given = path, "--value-column", "N400", "--participant-column", "subj_nr", "--keep"
    assert [each.participant for each in data(*given, "subj_nr=2,10")] == ["2", "10"]
    with pytest.raises(InputError, match=r'has "FALSE" in the column.*false, true'):
        data(*given, "reject_data=FALSE")


def test_a_row_for_each_sample_is_not_taken_for_trials_unsaid(tmp_path):
    rows = signal_rows(["Cz"]).assign(Timestamp=[0, 2, 4] * 4)
    [(person, _), _] = observed(tmp_path, data(written(tmp_path / "a.csv", rows), *COLUMNS))
    assert '"Timestamp" has 3 values' in person.participant.contents.warnings[0]


def test_a_script_adds_a_table_that_can_be_moved(tmp_path):
    (folder := tmp_path / "run 1").mkdir()
    study = Study(tmp_path / "study", create=True)
    with pytest.warns(UserWarning, match="No row is kept of 1 participant: 10"):
        names = study.add_trial_table(
            path := written(folder / "a.tsv", word_rows()),
            participant_column="subj_nr",
            value_column="N400",
            id_column="sent_nr",
            position_column="word_pos",
            word_column="word",
            keep={"reject_data": "false", "subj_nr": [1, 2]},
        )
    study.save()
    again = Study(tmp_path / "study")
    assert (names, again.stimuli()["sentence"].to_dict()) == (["1", "2"], SENTENCES)
    (moved := tmp_path.with_name("elsewhere")).mkdir()
    path.rename(moved / path.name)
    recording = Recording(**again.settings()["recordings"][0])
    assert relinked(recording, moved).path == Path(moved, "a.tsv")


def test_the_real_n400s_open_by_their_suggestions(tmp_path, shared_data):
    file = guess(path := shared_data / "n400-words" / "data_EEG.csv")
    sentences, people = rebuild_sentences([file], Progress()), participants_of([file], Progress())
    assert (len(sentences.items), sentences.faults, len(people)) == (205, (), 24)
    [(person, read)] = observed(tmp_path, people[-1:], items=sentences.added_to(ItemTable()))
    rows = pd.read_csv(path, sep="\t").query("subj_nr == 24 and ~reject_data and ~reject_word")
    expected = {f"{r.sent_nr}#{r.word_pos}": r.N400 for r in rows.itertuples()}
    assert dict(zip(person.items, read.data.ravel(), strict=True)) == pytest.approx(expected)


def test_a_row_of_totals_is_no_participant(tmp_path):
    rows = pd.DataFrame({"subject": ["s1", "s1", "s2", "s2", "Total"], "N400": [1, 2, 3, 4, 2.5]})
    file, warnings = guess(written(tmp_path / "all.csv", rows)), []
    found = participants_of([file], Progress(), warnings.append)
    assert [each.participant for each in found] == ["s1", "s2"]
    assert warnings == ["Left out of all.csv as a summary, not a participant: Total."]
