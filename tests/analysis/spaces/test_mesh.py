import mne
import nibabel
import numpy as np
import pytest
from epochs_making import source_space, write_subject
from making import ICO3, command, noise, write_items, write_trials

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.spaces.anatomy import fsaverage, load_mesh
from syntrace.analysis.spaces.maps import read_stc


@pytest.fixture(scope="module")
def subjects(tmp_path_factory):
    return write_subject(tmp_path_factory.mktemp("subjects"))


@pytest.mark.parametrize("spacing", ["ico3", "ico4", "ico5"])
def test_neighbours_equal_mne(subjects, spacing):
    space, mesh = source_space(subjects, spacing), fsaverage()
    ours = mesh.adjacency(mesh.locate(space[0]["vertno"], space[1]["vertno"], "test"))
    theirs = mne.spatial_src_adjacency(space, verbose="error").tocsr()
    theirs.setdiag(0)
    assert (ours.astype(int) != theirs.astype(int)).nnz == 0


def test_patches_equal_mne_distances(subjects):
    space, mesh = source_space(subjects, "ico3"), fsaverage()
    mne.add_source_space_distances(space, dist_limit=0.04, verbose="error")
    distances = space[0]["dist"][ICO3][:, ICO3].toarray()
    expected = ((distances > 0) & (distances <= 0.03)) | np.eye(642, dtype=bool)
    patches = mesh.patches(mesh.locate(ICO3, ICO3, "test"), 30).toarray()
    np.testing.assert_array_equal(patches[:642, :642], expected)
    assert not patches[:642, 642:].any()


def test_radius_zero_is_the_vertex_alone():
    np.testing.assert_array_equal(fsaverage().patches(ICO3, 0).toarray(), np.eye(642))


def test_a_masked_medial_wall_is_still_fsaverage():
    mesh = fsaverage()
    for count in (642, 2562, 10242):
        kept = np.flatnonzero(mesh.regions[:count] != "medial wall")
        vertices = mesh.locate(kept, kept, "masked")
        assert np.diff(mesh.adjacency(vertices).indptr).mean() > 5.5
        wall = mesh.regions[:10242] == "medial wall"
        assert (mesh.nearest_source(vertices)[:10242][wall] == -1).mean() > 0.8


@pytest.mark.parametrize(
    ("numbers", "fault"),
    [(np.arange(4098), "no regular grid"), (np.arange(4098) * 35, "has only 10242 vertices")],
    ids=["as SPM numbers them", "as an oct-6 space does"],
)
def test_8196_vertices_are_not_taken_for_fsaverage(numbers, fault):
    with pytest.raises(InputError, match=f"s1.stc .*{fault}"):
        fsaverage().locate(numbers, numbers, "s1.stc")


def test_regions_agree_with_freesurfer(shared_data):
    labels, _, names = nibabel.freesurfer.read_annot(shared_data / "atlas" / "rh.aparc.annot")
    theirs = np.array([name.decode() for name in names])[labels]
    ours = np.char.replace(fsaverage().regions[10242:], " ", "")
    cortex = ~np.isin(theirs, ["unknown", "corpuscallosum", "bankssts"]) & (labels >= 0)
    assert (ours[cortex] == theirs[cortex]).mean() > 0.99


def test_own_meshes_give_the_bundled_fits(subjects, tmp_path):
    mne.write_source_spaces(tmp_path / "a-src.fif", source_space(subjects, "ico3"), verbose="error")
    run = ["rsa", write_trials(tmp_path / "p", noise(0)), "--measure", "size", "--radius-mm", 25]
    run += ["--items", write_items(tmp_path / "items.tsv")]
    assert command(*run, "--out", tmp_path / "bundled") == 0
    expected = read_stc(tmp_path / "bundled/p/size-lh.stc").values
    for mesh in (tmp_path / "a-src.fif", subjects / "fsaverage/surf/rh.white"):
        assert command(*run, "--mesh", mesh, "--out", tmp_path / "own") == 0
        np.testing.assert_array_equal(read_stc(tmp_path / "own/p/size-lh.stc").values, expected)


def test_a_wrong_mesh_file_is_named(tmp_path):
    for name in ("lh.white", "rh.white"):
        (tmp_path / name).write_text("not a surface")
    nibabel.freesurfer.write_geometry(tmp_path / "cortex", 50 * np.eye(3), np.array([[0, 1, 2]]))
    with pytest.raises(InputError, match=r"lh\.white could not be read as a mesh"):
        load_mesh(tmp_path / "lh.white")
    with pytest.raises(InputError, match="cortex does not name its hemisphere"):
        load_mesh(tmp_path / "cortex")
