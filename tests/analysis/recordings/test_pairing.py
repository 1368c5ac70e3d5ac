import mne
import numpy as np
import pytest
from lab_making import cap_info, enrolled, write_eeglab_epochs
from making import noise

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.choices import Cut
from syntrace.analysis.recordings.pairing import (
    named_item_column,
    plain_id_columns,
    trimmed,
    varying_trims,
)
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.recording import Recording


def test_the_id_column_is_suggested_only_where_nothing_else_could_be():
    def suggested(**columns):
        table = Table("log", list(columns), list(zip(*columns.values(), strict=True)))
        return "".join(plain_id_columns(table, set("1234")))

    assert suggested(kind="aabb", item="3142") == "item"
    assert suggested(trial="1234", item="3142") == ""
    assert suggested(trial="1234", sound="cadb") == ""
    assert suggested(trial="1234", ID="3142") == "ID"


def test_with_no_stimuli_only_a_shuffled_column_called_item_is_suggested():
    def suggested(**columns):
        rows = list(zip(*columns.values(), strict=True))
        return named_item_column(Table("log", list(columns), rows))

    assert suggested(trial="1234", Item_ID="3142") == "Item_ID"
    assert suggested(item="1234") == suggested(item_type="abab") == ""
    assert suggested(item="3142", item_no="2413") == ""


@pytest.mark.parametrize(
    ("names", "offered"),
    [
        (["sub-01_item11", "sub-01_item12"], ["11", "item11"]),
        (
            ["p1_big_dog_meg", "p1_cat_meg"],
            ["big_dog", "1_big_dog", "big_dog_meg", "1_big_dog_meg"],
        ),
        (["t1_s7", "t2_s3"], ["1_s7", "1", "t1", "7", "s7"]),
        (["7", "8"], []),
        (["a_7", "a_7", ""], []),
    ],
)
def test_the_parts_of_names_that_vary_are_offered(names, offered):
    assert [trimmed(names[0], trim) for trim in varying_trims(names)] == offered


def test_a_name_of_another_shape_never_gives_another_number():
    assert [trimmed(n, (2, 1)) for n in ("s1_7_30", "s1_2_7_30", "7_30", "")] == [
        "7",
        "2_7",
        "",
        "",
    ]


def table_of(path):
    return Run(Recording(participant="p", path=path)).pairing.source


@pytest.fixture
def coded(tmp_path):
    """Epochs from -100 ms with no metadata, whose trigger codes are the items 3, 1, 4 and 2."""
    codes = np.array([3, 1, 4, 2])
    events, names = (
        np.c_[100 * np.arange(4), 0 * codes, codes],
        {f"item{c}": c for c in range(1, 5)},
    )
    epochs = mne.EpochsArray(noise(0, 4, 32, 80), cap_info(), events, -0.1, names)
    epochs.save(tmp_path / "p-epo.fif")
    return tmp_path / "p-epo.fif"


def test_trigger_codes_are_offered_but_never_assumed(coded, tmp_path):
    with pytest.raises(InputError, match=r"has no metadata .* its event or its trigger code"):
        enrolled(coded, "1234", space="sensors")
    assert plain_id_columns(table_of(coded), set("1234")) == ()
    for choices in ({"id_column": "trigger code"}, {"id_column": "event", "id_trim": (1, 0)}):
        ours = enrolled(coded, "1234", space="sensors", **choices)
        assert ours.contents.trial_ids == ("3", "1", "4", "2")
    names = ["item3", "item1", "item4", "item2"]
    eeglab = write_eeglab_epochs(
        tmp_path / "p.set", cap_info().ch_names, 100, noise(0, 4, 32), names
    )
    assert "trigger code" not in table_of(eeglab).columns


def test_a_baseline_longer_than_the_trials_allow_is_named_with_its_remedy(coded):
    def cut(**values):
        return enrolled(coded, "1234", space="sensors", id_column="trigger code", cut=Cut(**values))

    with pytest.raises(InputError, match=r"only 100 ms before the sentence.* baseline to 100 ms"):
        cut()
    with pytest.raises(InputError, match="hold only 120 ms"):
        cut(delay_ms=20)
    with pytest.raises(InputError, match=r"None of the items .* outside the trial\."):
        cut(baseline_ms=100, end_ms=900)
    assert len(cut(baseline_ms=100).match.trials) == 4


def test_a_file_that_is_not_fif_is_refused_in_plain_words(tmp_path):
    (path := tmp_path / "notes-epo.fif").write_text("notes from the scanner")
    with pytest.raises(InputError, match=r"reads \(it does not begin as a FIF file does\)"):
        table_of(path)
