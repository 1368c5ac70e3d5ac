from pathlib import Path

import mne
import nibabel
import numpy as np
import pytest
from scipy.spatial import ConvexHull

from syntrace.analysis.spaces.anatomy import fsaverage, load_surface


def write_white(folder, scale=1.0, shift=0.0):
    mesh = fsaverage()
    folder.mkdir(parents=True)
    halves = zip(np.split(mesh.positions, 2), np.split(mesh.triangles, 2), strict=True)
    for side, (points, triangles) in zip(("lh", "rh"), halves, strict=True):
        file = folder / f"{side}.white"
        nibabel.freesurfer.write_geometry(file, scale * points + shift, triangles % len(points))
    return folder / "lh.white"


def test_coordinates_are_those_of_mne(tmp_path):
    """fsaverage's volume is centred on the origin, and its Talairach transform does nothing."""
    write_white(tmp_path / "fsaverage" / "surf")
    (transforms := tmp_path / "fsaverage" / "mri" / "transforms").mkdir(parents=True)
    (transforms / "talairach.xfm").write_text(
        "MNI Transform File\nLinear_Transform =\n1 0 0 0\n0 1 0 0\n0 0 1 0;\n"
    )
    affine = np.array([[-4, 0, 0, 128], [0, 0, 4, -128], [0, -4, 0, 128], [0, 0, 0, 1.0]])
    nibabel.MGHImage(np.zeros((64,) * 3, np.uint8), affine).to_filename(
        transforms.parent / "T1.mgz"
    )
    mesh, vertices = fsaverage(), [0, 77, 5000, 10241]
    for number, side in enumerate(("left", "right")):
        expected = mne.vertex_to_mni(vertices, number, "fsaverage", tmp_path, verbose="error")
        ours = [mesh.mni(mesh.find(vertex, side)) for vertex in vertices]
        np.testing.assert_allclose(ours, expected, atol=1e-3)


def test_the_cortex_lies_snugly_in_the_skull_that_mne_has_in_mni():
    file = Path(mne.__file__).parent / "data" / "fsaverage" / "fsaverage-inner_skull-bem.fif"
    planes = ConvexHull(1000 * mne.read_bem_surfaces(file, verbose="error")[0]["rr"][::8]).equations
    points = np.array([fsaverage().mni(vertex) for vertex in range(0, 20484, 10)])
    assert -8 < (points @ planes[:, :3].T + planes[:, 3]).max() < 0


@pytest.mark.parametrize(
    ("scale", "shift", "known"), [(1, 0, True), (0.95, 0, False), (1, 3, False)]
)
def test_a_mesh_of_ones_own_has_them_only_if_it_is_the_template(tmp_path, scale, shift, known):
    mesh = load_surface(write_white(tmp_path / "fsaverage", scale, shift))
    assert (mesh.mni(5) is not None) == known
