"""Groups and covariates reach the right people, from a table or a script."""

import numpy as np
import pytest
from trial_making import trials_with

from syntrace.analysis import api
from syntrace.analysis.analyses.trials.participants import join_covariates, likely_key
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.copies import find_copies
from syntrace.analysis.recordings.signature import Signature


def test_names_are_matched_as_strictly_as_they_can_be():
    rows = [["1", "sub-02", "n/a"], ["2", "sub-01", "f"]]
    table = Table("participants.tsv", ["visits", "participant_id", "sex"], rows)
    assert likely_key(table, ["1", "2"]) == "participant_id"
    for names, told in ((["01", "02"], "were ignored"), (["n400_p1", "n400_p2"], "by number")):
        joined = join_covariates(names, table, "participant_id", ["sex"])
        assert joined.cells == {"sex": dict(zip(names, ["f", ""], strict=True))}
        assert told in joined.told
    with pytest.raises(InputError, match="names a participant"):
        join_covariates(["young1", "old1"], table, "participant_id", ["sex"])


def test_a_script_sets_covariates_and_leaves_people_out(tmp_path):
    study = api.Study(tmp_path / "study", create=True)
    for name in "pqr":
        study.add_recording(name, trials_with(tmp_path, name, x=[0.5, 2]).path, space="sensors")
    study.set_covariate("group", {"p": 1, "q": 2, "r": 3})
    study.change(excluded=["q"])
    with pytest.raises(InputError, match="No participant is named 'Q'"):
        study.change(excluded=["Q"])
    study.save()
    study = api.Study(tmp_path / "study")
    assert study.participants()["included"].tolist() == [True, False, True]
    assert study.predictors().set_index("name")["levels"].to_dict() == {
        "group": ("1", "3"),
        "x": (),
    }


def signature(values, **rest):
    ids, rows, bins = (range(size) for size in values.shape)
    names = {"ids": [f"{n:02}" for n in ids], "rows": [f"{n:02}" for n in rows], "bins": bins}
    return Signature(**names, packed=values.astype("<f4").tobytes(), **rest)


@pytest.mark.parametrize(
    ("shape", "averaged"), [((32, 1, 1), False), ((32, 1, 20), False), ((2, 16, 20), True)]
)
def test_copies_are_found_in_one_channel_and_in_averages(shape, averaged):
    random = np.random.default_rng(0)
    effect = 2 * random.normal(size=(shape[0], 1, 1)) * random.normal(size=shape[1:])
    people = [effect + random.normal(size=shape) for _ in range(8)]
    signatures = [signature(own, averaged=averaged) for own in (*people, (9 * people[2]).round(1))]
    assert find_copies(signatures, Progress()) == {8: 2}
