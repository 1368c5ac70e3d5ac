"""Volumes and mixed spaces: their neighbours, files, images and atlases, against MNE's."""

import shutil

import mne
import nibabel
import numpy as np
import pytest
from scipy import stats
from volume_making import STRUCTURES, cortex_space, estimate, saved, volume_space, write_mri

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.effects.sign_flips import MapsRequest, sign_flips
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.spaces.maps import read_stc, write_stc
from syntrace.analysis.spaces.nifti import write_nifti
from syntrace.analysis.spaces.regions import named_by, read_regions, with_partners
from syntrace.analysis.study.frames import mne_map

NAMES = ["left hippocampus", "left amygdala", "right hippocampus", "left thalamus proper"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Each kind of source space as MNE has it, and as it is read."""
    folder = tmp_path_factory.mktemp("volumes")
    template, own = write_mri(folder), write_mri(folder, "ann", centre=(4, 30, -25))
    labelled = volume_space(template)
    spaces = {
        "whole": volume_space(own, 11.2, labelled=False),
        "template": volume_space(template, 11.2, labelled=False),
        "labelled": labelled,
        "mixed": cortex_space() + labelled,
        "no MRI": mne.setup_volume_source_space(pos=25.0, verbose="error"),
    }
    read = {k: (v, load_mesh(saved(v, folder / f"{k}-src.fif"))) for k, v in spaces.items()}
    return read | {"folder": folder}


def random_map(spaces, path, *shape, seed=0):
    count = sum(part["nuse"] for part in spaces)
    written = estimate(spaces, np.random.default_rng(seed).standard_normal((count, *shape)))
    written.save(path, ftype="h5", verbose="error")
    return written, read_stc(path.with_name(f"{path.name}-stc.h5"))


def test_volume_clusters_equal_mnes(made, tmp_path):
    spaces, space = made["whole"]
    maps = {str(n): random_map(spaces, tmp_path / str(n), 3, seed=n)[1] for n in range(6)}
    for each in maps.values():
        each.values[np.linalg.norm(space.voxel_positions - (20, 0, 10), axis=1) < 25] += 1.5
    theirs = mne.spatial_src_adjacency(spaces, verbose="error")
    ours = space.adjacency(space.sources_of(maps["0"]))
    assert np.array_equal(ours.toarray() | np.eye(theirs.shape[0], dtype=bool), theirs.toarray())

    found = sign_flips(GroupSettings(vertex_p=0.01), MapsRequest(maps, space), 1, Progress())
    t, clusters, p, _ = mne.stats.spatio_temporal_cluster_1samp_test(
        np.array([each.values.T for each in maps.values()]),
        stats.t.isf(0.01, 5),
        n_permutations="all",
        tail=1,
        adjacency=theirs,
        verbose="error",
    )
    assert np.allclose(found.values, t.T, atol=1e-4)
    assert len(clusters) == len(found.masses) > 20
    # MNE leaves out one of the 64 labellings, that in which everyone is flipped.
    for (times, sources), own_p in zip(clusters, p, strict=True):
        [number] = np.unique(found.labels[sources, times])
        assert (found.labels == number).sum() == len(times)
        assert found.p_participants[number - 1] == pytest.approx(own_p, abs=1 / 63)
    assert found.p_participants[0] < 0.05


@pytest.mark.parametrize("shape", [(2,), (3, 2)], ids=["one value", "three directions"])
def test_neighbours_and_patches_stay_within_a_structure(made, tmp_path, shape):
    spaces, space = made["labelled"]
    sources = space.sources_of(random_map(spaces, tmp_path / "map", *shape)[1])
    each = len(sources) // len(space.voxels)
    points = np.concatenate([1000 * part["rr"][part["vertno"]] for part in spaces])
    owner = np.concatenate([[n] * part["nuse"] for n, part in enumerate(spaces)])
    apart, together = np.linalg.norm(points[:, None] - points, axis=2), owner[:, None] == owner
    touching = np.isclose(apart, 7)
    assert (touching & ~together).any()
    assert np.array_equal(
        space.adjacency(sources).toarray(), np.kron(touching & together, np.eye(each))
    )
    near = (apart <= 14.001) & together
    assert np.array_equal(space.patches(sources, 14).toarray(), near.repeat(each, axis=1))
    assert np.allclose(space.positions[space.centres(sources)], points)


def test_a_mixed_space_has_mnes_neighbours_on_the_cortex_and_none_across(made, tmp_path):
    spaces, space = made["mixed"]
    sources = space.sources_of(random_map(spaces, tmp_path / "map", 2)[1])
    near, cortical = space.adjacency(sources).toarray(), 1284
    theirs = mne.spatial_src_adjacency(cortex_space(), verbose="error").toarray() > 0
    assert np.array_equal(near[:cortical, :cortical], theirs & ~np.eye(cortical, dtype=bool))
    assert not near[:cortical, cortical:].any()
    patches = space.patches(sources, 15).toarray()
    assert not patches[:cortical, cortical:].any()
    assert not patches[cortical:, :cortical].any()
    regions = [space.region(place) for place in sources]
    assert list(dict.fromkeys(regions[cortical:])) == NAMES
    assert "left superior temporal" in regions
    for place in sources[[0, 700, -1]]:
        hemisphere, vertex = space.address(place)
        assert space.find(vertex, hemisphere) == place


@pytest.mark.parametrize(
    ("kind", "shape"), [("labelled", (2,)), ("whole", (3, 2)), ("mixed", (2,)), ("no MRI", (2,))]
)
def test_a_map_comes_back_as_mne_had_it(made, tmp_path, kind, shape):
    spaces, space = made[kind]
    original, read = random_map(spaces, tmp_path / "map", *shape)
    write_stc(tmp_path / "again-stc.h5", read, {})
    for back in (mne_map(read, space), mne.read_source_estimate(tmp_path / "again-stc.h5")):
        assert type(back) is type(original)
        assert np.array_equal(back.data, original.data)
        assert all(map(np.array_equal, back.vertices, original.vertices))
    points = np.concatenate([1000 * part["rr"][part["vertno"]] for part in spaces])
    assert np.allclose(space.positions[space.centres(space.sources_of(read))], points, atol=1e-3)
    assert (space.mni(0) is not None) == (kind in ("labelled", "mixed"))


@pytest.mark.parametrize("kind", ["whole", "mixed"])
def test_nifti_equals_mnes_as_volume(made, tmp_path, kind):
    spaces, space = made[kind]
    original, read = random_map(spaces, tmp_path / "map", 2)
    write_nifti(tmp_path / "map.nii.gz", read, space, {})
    ours = nibabel.load(tmp_path / "map.nii.gz")
    theirs = (original.volume() if kind == "mixed" else original).as_volume(spaces)
    assert np.allclose(ours.affine, theirs.affine, atol=1e-3)
    assert np.allclose(ours.get_fdata(), theirs.get_fdata(), atol=1e-6)
    assert ours.header.get_zooms()[3] == pytest.approx(10)
    assert (b"MNI305" in ours.header["descrip"].item()) == (kind == "mixed")


def test_an_images_notes_replace_only_an_earlier_images(made, tmp_path):
    spaces, space = made["whole"]
    read = random_map(spaces, tmp_path / "map", 2)[1]
    for measure in ("size", "length"):
        write_nifti(tmp_path / "map.nii", read, space, {"measure": measure})
        assert measure in (tmp_path / "map.json").read_text()
    (study := tmp_path / "study.json").write_text("{}")
    with pytest.raises(InputError, match=r"would replace .*study.json"):
        write_nifti(tmp_path / "study.nii", read, space, {})
    assert (study.read_text(), (tmp_path / "study.nii").exists()) == ("{}", False)


def test_each_direction_has_its_image_and_the_main_one_the_strongest(made, tmp_path):
    spaces, space = made["labelled"]
    original, read = random_map(spaces, tmp_path / "map", 3, 2)
    write_nifti(tmp_path / "map.nii", read, space, {})
    strongest = np.take_along_axis(original.data, abs(original.data).argmax(1, keepdims=True), 1)
    maps = [*original.data.swapaxes(0, 1), strongest[:, 0]]
    for name, data in zip(["-rightward", "-forward", "-upward", ""], maps, strict=True):
        theirs = estimate(spaces, data).as_volume(spaces).get_fdata()
        assert np.allclose(nibabel.load(tmp_path / f"map{name}.nii").get_fdata(), theirs, atol=1e-6)


def test_another_grid_and_scattered_points_are_refused(made, tmp_path):
    _, read = random_map(made["whole"][0], tmp_path / "map", 2)
    with pytest.raises(InputError, match=r"of p1 are not among those of labelled-src.fif.*morphed"):
        made["labelled"][1].sources_of(read, "p1")
    _, read = random_map(made["mixed"][0], tmp_path / "mixed", 2)
    with pytest.raises(InputError, match=r"on a cortex, but labelled-src.fif is only a volume"):
        made["labelled"][1].sources_of(read, "p1")
    points = np.random.default_rng(0).random((8, 3)) / 20
    scattered = mne.setup_volume_source_space(pos={"rr": points, "nn": points}, verbose="error")
    with pytest.raises(InputError, match=r"points-src.fif lie on no regular grid"):
        load_mesh(saved(scattered, tmp_path / "points-src.fif"))


def as_nifti(mri, path, code="aligned"):
    image = nibabel.as_closest_canonical(nibabel.load(mri))
    image = nibabel.Nifti1Image(np.asarray(image.dataobj), image.affine)
    image.set_sform(image.affine, code)
    nibabel.save(image, path)
    return path


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("atlas.tsv", "index\tname\n", "{}\t{}\n"),
        ("names.csv", "ID;Label\n", "{};{}\n"),
        ("atlas.nii.txt", "# No. Name R G B A\n\n0 Unknown 0 0 0 0\n", "{}  {}   220 216 20 0\n"),
    ],
)
def test_an_atlas_names_the_voxels_that_mne_puts_in_its_regions(made, tmp_path, name, header, row):
    mri, (_, space) = made["folder"] / "ann" / "mri" / "aseg.mgz", made["whole"]
    rows = (row.format(number, label) for label, (number, *_) in STRUCTURES.items())
    (tmp_path / name).write_text(header + "".join(rows))
    chosen = [as_nifti(mri, tmp_path / "atlas.nii.gz")]
    files = with_partners([*chosen, tmp_path / name] if name == "names.csv" else chosen)
    regions, named = read_regions(files, space), named_by(files, space)
    for region, part in zip(NAMES, volume_space(mri, 11.2), strict=True):
        assert np.array_equal(space.voxels[named.names == region], part["vertno"])
        assert {named.region(place) for place in regions[region]} == {region}
    assert named.digest == space.digest


def test_a_number_that_ends_a_name_stays_in_it(made, tmp_path):
    (names := tmp_path / "names.TXT").write_text("17 Area 44\n18\tArea 45\n53 Other_R 4102\n")
    named = named_by(
        [made["folder"] / "fsaverage" / "mri" / "aseg.mgz", names], made["labelled"][1]
    )
    assert [*dict.fromkeys(named.names)] == ["Area 44", "Area 45", "Other_R", NAMES[3]]


@pytest.mark.parametrize("size", [0, np.nan, 1e30])
def test_an_atlas_whose_voxels_lie_nowhere_is_refused(made, tmp_path, size):
    image = nibabel.Nifti1Image(np.full((4, 4, 4), 17, np.uint8), None)
    image.header["sform_code"], image.header["srow_x"] = 1, [size, 0, 0, 0]
    image.header["srow_y"], image.header["srow_z"] = np.eye(4)[1:3]
    nibabel.save(image, path := tmp_path / "aseg.nii")
    with pytest.raises(InputError, match=r"aseg\.nii does not say where its voxels lie"):
        named_by([path], made["labelled"][1])


def test_a_number_with_two_names_is_refused(made, tmp_path):
    (names := tmp_path / "names.txt").write_text("17 back\n18 front\n17 top\n")
    with pytest.raises(InputError, match=r"names\.txt gives 17 two names"):
        named_by([made["folder"] / "fsaverage" / "mri" / "aseg.mgz", names], made["labelled"][1])


def test_an_atlas_of_another_brain_is_refused_with_both_names(made, tmp_path):
    own, template = (made["folder"] / each / "mri" / "aseg.mgz" for each in ("ann", "fsaverage"))
    conformed = np.array([[-1, 0, 0, 133], [0, 0, 1, -120], [0, -1, 0, 128], [0, 0, 0, 1]])
    nibabel.save(nibabel.MGHImage(np.zeros((256,) * 3, np.uint8), conformed), tmp_path / "bob.mgz")
    far = write_mri(tmp_path, "far", centre=(0, 0, -72))
    for atlas, kind, reason in (
        (tmp_path / "bob.mgz", "mixed", "the centres of their MRIs are 8 mm apart"),
        (as_nifti(template, tmp_path / "aseg.nii", "mni"), "whole", "of the MNI template"),
        (write_mri(tmp_path, "cy", moved=14), "mixed", "its left hippocampus lies elsewhere"),
        (far, "template", "of the atlas lies outside the sources"),
    ):
        with pytest.raises(
            InputError, match=f"{atlas.name} and {kind}-src.fif .* brains: .*{reason}"
        ):
            read_regions([atlas], made[kind][1])
    with pytest.raises(InputError, match="needs a table of its regions' names"):
        read_regions(
            [shutil.copy(tmp_path / "aseg.nii", tmp_path / "bare.nii")], made["template"][1]
        )
    with pytest.raises(
        InputError, match="is an atlas of a volume, and the bundled fsaverage has none"
    ):
        read_regions([own], load_mesh(None))
    regions = read_regions([tmp_path / "aseg.nii"], made["mixed"][1])
    assert {"left hippocampus", "left insula"} < regions.keys()
