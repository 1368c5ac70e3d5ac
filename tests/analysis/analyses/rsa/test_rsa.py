import json

import mne
import numpy as np
import pytest
from making import (
    CENTRE,
    ICO3,
    IDS,
    SIZES,
    command,
    noise,
    patch_of,
    planted,
    reference_fit,
    refusal,
    write_items,
    write_map,
    write_trials,
)

from syntrace.analysis.spaces.maps import read_stc


@pytest.fixture
def rsa(tmp_path):
    """The command's arguments for these trials and this table."""

    def arguments(data=None, *flags, ids=IDS, table=None, **layout):
        folder = tmp_path / f"run {len(list(tmp_path.iterdir()))}"
        write_trials(folder / "p é", planted(0) if data is None else data, ids, **layout)
        items = write_items(folder / "items.tsv", **(table or {}))
        fixed = ["--measure", "size", "--radius-mm", 20, "--radius-ms", 10, "--noise", "none"]
        return ["rsa", folder / "p é", "--items", items, *fixed, *flags, "--out", folder / "out"]

    return arguments


def fit(arguments, name="size"):
    assert command(*arguments) == 0
    return read_stc(arguments[-1] / "p é" / f"{name}-lh.stc")


def test_fits_equal_scipy_and_find_the_planted_effect(rsa, capsys):
    result = fit(rsa())
    np.testing.assert_array_equal(result.times_ms, np.arange(10, 110, 10))
    for source in (CENTRE, 0, 700, 1283):
        expected = [
            reference_fit(planted(0), patch_of(source, 20), slice(t, t + 3), SIZES)
            for t in range(10)
        ]
        np.testing.assert_allclose(result.values[source], expected, atol=1e-6)
    assert result.values[CENTRE, 4] > 0.9
    assert "Mesh: the bundled fsaverage" in capsys.readouterr().err


def test_the_order_of_the_table_does_not_matter(rsa):
    order = np.random.default_rng(1).permutation(12)
    shuffled = {"ids": [IDS[i] for i in order], "size": SIZES[order]}
    np.testing.assert_array_equal(fit(rsa(table=shuffled)).values, fit(rsa()).values)


def test_missing_trials_blank_values_and_dead_trials_are_cut_from_both_rdms(rsa, capsys):
    data = planted(0)
    data[1] = np.nan
    sizes = [*SIZES[:2], "", *SIZES[3:]]
    table = {"size": sizes, "whole": SIZES}
    run = rsa(data[1:], "--measure", "whole", "--noise", "covariance", ids=IDS[1:], table=table)
    cut = fit(run)
    errors = capsys.readouterr().err
    assert "No trial for 1 item: s1" in errors
    assert "size: 9 items" in errors
    assert "whole: 10 items" in errors
    assert "1 trial with NaN, infinite values or no signal: s2" in errors
    assert "1 item with no value: s3" in errors
    clean = rsa(data[3:], "--noise", "covariance", ids=IDS[3:])
    np.testing.assert_array_equal(cut.values, fit(clean).values)


def test_flat_and_nan_sources_are_left_out_and_counted(rsa, capsys):
    data = planted(0)
    neighbours = [source for source in patch_of(CENTRE, 20) if source > CENTRE]
    data[:, neighbours[0]] = 0
    data[3:, neighbours[1], 5] = np.nan
    result = fit(rsa(data))
    assert "Left out 2 sources" in capsys.readouterr().err
    np.testing.assert_array_equal(result.left, np.setdiff1d(ICO3, neighbours[:2]))
    patch = np.setdiff1d(patch_of(CENTRE, 20), neighbours[:2])
    assert result.values[CENTRE, 4] == pytest.approx(reference_fit(data, patch, slice(4, 7), SIZES))


@pytest.mark.parametrize(("step", "samples"), [(0.005, 6), (0.004, 8), (0.02, 2), (1 / 300, 9)])
def test_30_ms_rounds_to_the_nearest_sample(rsa, step, samples):
    result = fit(rsa(noise(0, samples=20), "--radius-ms", 30, start=-0.1, step=step))
    assert result.values.shape[1] == 20 - 2 * samples
    assert result.start_ms == pytest.approx(-100 + 1000 * step * samples, abs=1e-4)


def test_a_period_is_cut_with_its_margin(rsa):
    result = fit(rsa(None, "--start-ms", 40, "--end-ms", 60))
    np.testing.assert_array_equal(result.times_ms, [40, 50, 60])
    np.testing.assert_allclose(result.values, fit(rsa()).values[:, 3:6], atol=1e-6)


def test_a_radius_in_metres_gets_a_warning(rsa, capsys):
    fit(rsa(None, "--radius-mm", 0.01))
    assert "0.01 mm is unusual on the cortex. The unit is millimetres" in capsys.readouterr().err


def test_a_control_removes_what_it_explains(rsa):
    jitter = np.random.default_rng(2).normal(0, 1.5, 12)
    table = {"size": SIZES + jitter, "truth": SIZES}
    alone = fit(rsa(table=table)).values[CENTRE, 4]
    assert fit(rsa(None, "--control", "truth", table=table)).values[CENTRE, 4] < 0.4 < alone


def test_lookalike_ids_are_joined_only_when_asked(rsa, capsys):
    padded = [f"s{number:03}" for number in range(1, 13)]
    assert "s001 = s1" in refusal(capsys, *rsa(ids=padded))
    joined = fit(rsa(None, "--loose-ids", ids=padded))
    np.testing.assert_array_equal(joined.values, fit(rsa()).values)


def test_ids_are_trimmed_from_longer_names(rsa, capsys):
    names = [f"sub-01_s{number}_meg" for number in range(1, 13)]
    assert "No item matches" in refusal(capsys, *rsa(ids=names))
    trimmed = fit(rsa(None, "--trim-ids", "2,1", ids=names))
    np.testing.assert_array_equal(trimmed.values, fit(rsa()).values)


def test_a_measure_name_stays_one_file_name(rsa):
    run = rsa(None, "--measure", "../a/b", table={"size": SIZES, "../a/b": SIZES})
    np.testing.assert_array_equal(fit(run, "..%2Fa%2Fb").values, fit(run).values)
    about = json.loads((run[-1] / "p é" / "..%2Fa%2Fb-about.json").read_text("utf-8"))
    assert (about["measure"], about["items"]) == ("../a/b", 12)


@pytest.mark.parametrize(
    ("flags", "table", "fault"),
    [
        ([], {"size": [3] * 12}, 'items.tsv: "size" has the same value for every item'),
        ([], {"size": [*SIZES[:-1], "big"]}, 'line 13, column "size"'),
        ([], {"length": SIZES}, 'no column "size"'),
        (["--radius-ms", 80], None, "no full window of 17 samples"),
        (["--radius-mm", -1], None, "--radius-mm is -1"),
        (["--radius-mm", "nan"], None, "--radius-mm is nan"),
        (["--radius-mm", 0, "--radius-ms", 0], None, "no defined fit anywhere"),
        (["--control", "Size"], None, "both a --measure and a --control"),
    ],
)
def test_bad_input_gets_one_message(rsa, capsys, flags, table, fault):
    assert fault in refusal(capsys, *rsa(None, *flags, table=table))


def test_damaged_trials_are_named(rsa, capsys):
    run = rsa()
    write_map(run[1] / "s5", noise(0, samples=9)[0])
    assert "s5-lh.stc has other times than s1-lh.stc" in refusal(capsys, *run)
    (run[1] / "s5-lh.stc").write_bytes(b"short")
    assert "s5-lh.stc or its -rh.stc partner is not a readable" in refusal(capsys, *run)
    (run[1] / "s5-rh.stc").unlink()
    assert "s5-rh.stc is missing" in refusal(capsys, *run)


def test_mne_reads_the_output(rsa):
    run = rsa()
    ours = fit(run)
    theirs = mne.read_source_estimate(run[-1] / "p é" / "size")
    np.testing.assert_array_equal(theirs.data, ours.values)
    assert theirs.tmin == pytest.approx(0.01)
