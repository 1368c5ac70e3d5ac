"""Sources that are sparser than their mesh, and the radius that suits a space."""

import mne
import numpy as np
import pandas as pd
import pytest
from epochs_making import source_space, write_subject
from lab_making import cap_info
from making import command, write_map
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.stages.channels import ChannelStage
from syntrace.analysis.spaces.anatomy import fsaverage, load_mesh
from syntrace.analysis.spaces.sensors import sensor_layout

WALL = fsaverage().regions == "medial wall"


@pytest.fixture(scope="module")
def subjects(tmp_path_factory):
    return write_subject(tmp_path_factory.mktemp("subjects"))


@pytest.fixture(scope="module")
def white(subjects):
    """A surface knows no grid but its own."""
    return load_mesh(subjects / "fsaverage/surf/lh.white")


def located(mesh, space):
    return mesh.locate(space[0]["vertno"], space[1]["vertno"], "test")


def neighbours_by_mne(space):
    theirs = mne.spatial_src_adjacency(space, verbose="error").toarray() > 0
    return theirs & ~np.eye(len(theirs), dtype=bool)


def grid(count):
    return np.concatenate([np.arange(count), np.arange(count) + 10242])


# MNE joins sources on the sphere, where an octahedral grid has squares that could go either way.
@pytest.mark.parametrize(("spacing", "agreement"), [("oct4", 0.9), ("oct5", 0.88), ("ico3", 0.99)])
def test_neighbours_on_a_bare_surface_agree_with_mne(subjects, white, spacing, agreement):
    space = source_space(subjects, spacing)
    ours, theirs = white.adjacency(located(white, space)).toarray(), neighbours_by_mne(space)
    assert (ours == ours.T).all()
    assert (ours & theirs).sum() > agreement * max(ours.sum(), theirs.sum())
    assert connected_components(ours)[0] == 2


def test_a_blob_on_oct5_is_one_cluster(subjects, white, tmp_path):
    space = source_space(subjects, "oct5")
    vertices, sides = located(white, space), [side["vertno"] for side in space]
    blob = white.within(vertices[[300]], 40).toarray()[0, vertices]
    values = np.random.default_rng(0).standard_normal((8, len(vertices), 1)) + 6 * blob[:, None]
    maps = [write_map(tmp_path / f"p{n}", each, sides) for n, each in enumerate(values)]
    mesh = subjects / "fsaverage/surf/lh.white"
    assert command("clusters", *maps, "--mesh", mesh, "--out", tmp_path) == 0
    clusters = pd.read_csv(tmp_path / "clusters.tsv", sep="\t")
    assert blob.sum() > 40
    assert blob.sum() <= clusters.vertices[0] < blob.sum() + 5


def test_a_mask_is_neither_bridged_nor_painted(subjects, white):
    vertices = located(white, source_space(subjects, "oct5"))
    assert (white.nearest_source(vertices) >= 0).mean() > 0.999
    kept = vertices[~WALL[vertices]]
    owners = white.nearest_source(kept)
    np.testing.assert_array_equal(owners[kept], np.arange(len(kept)))
    assert (owners[~WALL] >= 0).mean() > 0.995
    assert (owners[~white.within(kept, 15).sum(axis=0).astype(bool)] == -1).all()
    assert (owners[WALL] == -1).mean() > 0.6

    # A belt of 20 mm parts an island from the rest of its hemisphere.
    island, shore = (white.within(vertices[[300]], mm).toarray()[0] for mm in (25, 45))
    kept = vertices[(island | ~shore)[vertices]]
    pieces = connected_components(white.adjacency(kept))[1]
    np.testing.assert_array_equal(pieces == pieces[island[kept]][0], island[kept])


@pytest.mark.parametrize("seed", range(4))
def test_any_irregular_subset_is_joined_along_the_surface(white, seed):
    random = np.random.default_rng(seed)
    vertices = np.flatnonzero(random.random(white.count) < random.uniform(0.03, 0.5))
    near = white.adjacency(vertices)
    assert np.sort(np.bincount(connected_components(near)[1]))[-2:].sum() > 0.995 * len(vertices)
    assert 5 < near.nnz / len(vertices) < 6.5
    some = random.choice(len(vertices), 100)
    reach = white.within(vertices[some], 2 * white.usual_radius_mm(vertices))[:, vertices]
    assert not (near[some].toarray() & ~reach.toarray()).any()


@pytest.mark.parametrize("seed", range(4))
def test_a_grid_with_holes_keeps_the_neighbours_of_the_whole(subjects, seed):
    random, vertices = np.random.default_rng(seed), grid(642)
    kept = ~WALL[vertices] & (random.random(len(vertices)) > 0.06 * seed)
    whole = neighbours_by_mne(source_space(subjects, "ico3"))
    ours = fsaverage().adjacency(vertices[kept]).toarray()
    np.testing.assert_array_equal(ours, whole[kept][:, kept])


def test_scattered_sources_are_no_neighbours():
    assert fsaverage().adjacency(np.arange(12)).nnz == 0


@pytest.mark.parametrize(("count", "radius"), [(642, 20), (2562, 10), (10242, 10)])
def test_the_usual_radius_of_a_grid_survives_missing_sources(white, count, radius):
    vertices = grid(count)
    fewer = vertices[~WALL[vertices] & (np.random.default_rng(0).random(2 * count) > 0.05)]
    for mesh in (fsaverage(), white):
        assert mesh.usual_radius_mm(vertices) == mesh.usual_radius_mm(fewer) == radius


@pytest.mark.parametrize(("spacing", "radius"), [("oct4", 30), ("oct5", 15), ("oct6", 10)])
def test_the_usual_patch_holds_mnes_ring(subjects, white, spacing, radius):
    space = source_space(subjects, spacing)
    vertices = located(white, space)
    assert white.usual_radius_mm(vertices) == radius
    ring = neighbours_by_mne(space)[::20]
    assert white.within(vertices[::20], radius)[:, vertices].toarray()[ring].mean() > 0.9


@pytest.mark.parametrize(
    ("cap", "radius"), [("biosemi32", 70), ("biosemi64", 50), ("GSN-HydroCel-128", 35), ("", 50)]
)
def test_the_usual_patch_of_sensors_holds_a_ring_of_places(tmp_path, cap, radius):
    info = cap_info(cap=cap) if cap else mne.channels.read_meg_canonical_info("neuromag")
    stage = ChannelStage(Recording(participant="p", path=tmp_path), info)
    layout = sensor_layout(stage.changes()["sensors"])
    everything = np.arange(layout.count)
    assert layout.usual_radius_mm(everything) == layout.usual_radius_mm(everything[3:]) == radius
    places = np.unique(layout.positions, axis=0)
    assert 6 <= np.median((cdist(places, places) <= radius).sum(axis=1)) <= 9
