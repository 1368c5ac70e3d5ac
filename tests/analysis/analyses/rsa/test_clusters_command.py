import mne
import numpy as np
import pandas as pd
import pytest
from brain_making import SOURCES
from epochs_making import source_space, write_subject
from making import (
    CENTRE,
    ICO3,
    PLANTED,
    SIZES,
    command,
    noise,
    refusal,
    write_items,
    write_map,
    write_trials,
)
from scipy import stats


def maps_with_effect(people=8):
    maps = noise(3, people, samples=6)
    maps[:, PLANTED, 2:5] += 2.5
    return maps


def cluster(tmp_path, paths, *flags):
    assert command("clusters", *paths, *flags, "--out", tmp_path / "out") == 0
    return pd.read_csv(tmp_path / "out" / "clusters.tsv", sep="\t")


def write_maps(tmp_path, maps):
    return [write_map(tmp_path / f"p{n}" / "fit", values) for n, values in enumerate(maps)]


@pytest.mark.parametrize(("people", "permutations"), [(8, 5000), (12, 300)])
def test_masses_and_p_equal_mne(tmp_path, people, permutations):
    maps = maps_with_effect(people)
    table = cluster(
        tmp_path, write_maps(tmp_path, maps), "--permutations", permutations, "--seed", 4
    )
    t, clusters, p, _ = mne.stats.spatio_temporal_cluster_1samp_test(
        maps.transpose(0, 2, 1).astype(float),
        threshold=stats.t.isf(0.01, people - 1),
        n_permutations=permutations,
        tail=1,
        adjacency=mne.spatial_src_adjacency(source_space(write_subject(tmp_path), "ico3")),
        seed=4,
    )
    masses = np.array([t[points].sum() for points in clusters])
    order = np.argsort(-masses)
    np.testing.assert_allclose(table["mass"], masses[order], rtol=1e-7)
    np.testing.assert_allclose(table["p"], p[order], rtol=1e-7)
    assert list(table["vertices"]) == [len(set(clusters[i][1])) for i in order]
    assert list(table["start_ms"]) == [10 * clusters[i][0].min() for i in order]
    assert list(table["end_ms"]) == [10 * clusters[i][0].max() for i in order]
    assert list(table["cluster"]) == list(range(1, len(masses) + 1))
    assert table["peak_vertex"][0] in PLANTED


def test_nothing_above_threshold_and_everything_above(tmp_path, capsys):
    maps = noise(0, 6, samples=3)
    table = cluster(tmp_path, write_maps(tmp_path, maps - 20))
    assert table.empty
    assert list(table)[:6] == ["cluster", "mass", "p", "start_ms", "end_ms", "vertices"]
    assert "No point passed the threshold of t = 3.36" in capsys.readouterr().out
    assert list(cluster(tmp_path, write_maps(tmp_path, maps + 20))["vertices"]) == [642, 642]


def test_the_common_vertices_and_times_are_used_and_said(tmp_path, capsys):
    maps = maps_with_effect()
    kept = np.setdiff1d(ICO3, [CENTRE, 100])
    rows = np.concatenate([kept, 642 + ICO3])
    cut = [
        write_map(tmp_path / f"cut{n}", m[rows, 1:], (kept, ICO3), 0.01) for n, m in enumerate(maps)
    ]
    expected = cluster(tmp_path, cut)
    mixed = cluster(tmp_path, [*write_maps(tmp_path, maps[:-1]), cut[-1]])
    pd.testing.assert_frame_equal(mixed, expected)
    errors = capsys.readouterr().err
    assert "Used the 1,282 vertices common to all; some have 1,284" in errors
    assert "Used the period common to all, 10 to 50 ms" in errors


def test_a_nan_vertex_is_counted_and_clusters_still_form(tmp_path, capsys):
    maps = maps_with_effect()
    maps[2, CENTRE] = np.nan
    assert cluster(tmp_path, write_maps(tmp_path, maps))["p"][0] < 0.05
    assert "Left out 6 points" in capsys.readouterr().err


def test_bad_groups_get_one_message(tmp_path, capsys):
    paths = write_maps(tmp_path, noise(0, 3, samples=4))
    out = ["--out", tmp_path]
    assert "no group test for one participant" in refusal(capsys, "clusters", paths[0], *out)
    both = [paths[0], paths[0].with_name("fit-rh.stc"), paths[1]]
    assert "is given twice" in refusal(capsys, "clusters", *both, *out)
    assert "--vertex-p is 2.6" in refusal(capsys, "clusters", *paths, "--vertex-p", 2.6, *out)
    write_map(tmp_path / "p2" / "fit", noise(0, 1, samples=4)[0], step=0.005)
    assert "has samples every 5 ms" in refusal(capsys, "clusters", *paths, *out)


def test_it_claims_nothing_beyond_participants_and_points_to_rsa(tmp_path, capsys):
    table = cluster(tmp_path, write_maps(tmp_path, maps_with_effect()))
    assert table["p"].equals(table["p_participants"])
    assert not {"significant", "p_items"} & set(table)
    printed = capsys.readouterr().out
    assert "calls no cluster significant" in printed
    assert "`syntrace rsa`" in printed


@pytest.mark.parametrize(
    ("flags", "what"),
    [
        (["--radius-mm", 25], "patch radius"),
        (["--noise", "none"], "noise normalisation"),
        (["--radius-ms", 10], "time radius"),
        (["--control", "other"], "controls"),
        (["--end-ms", 40], "period"),
    ],
)
def test_maps_made_with_different_settings_are_refused(tmp_path, capsys, flags, what):
    items = write_items(tmp_path / "items.tsv", size=SIZES, other=np.arange(12))
    for seed, own in enumerate(([], [], flags)):
        trials = write_trials(
            tmp_path / f"p{seed}", noise(seed, sources=len(SOURCES)), vertices=(SOURCES, ICO3[:0])
        )
        common = ["--items", items, "--measure", "size", "--out", tmp_path / "fits"]
        assert command("rsa", trials, *common, *own) == 0
    maps = sorted(tmp_path.glob("fits/*/size-lh.stc"))
    assert command("clusters", *maps[:2], "--out", tmp_path / "out") == 0
    message = refusal(capsys, "clusters", *maps, "--out", tmp_path / "out")
    assert what in message
    assert str(maps[2]) in message


def test_one_persons_map_under_two_names_is_refused(tmp_path, capsys):
    paths = write_maps(tmp_path, noise(0, 3, samples=4)[[0, 1, 2, 0]])
    assert "the very same map" in refusal(capsys, "clusters", *paths, "--out", tmp_path)
