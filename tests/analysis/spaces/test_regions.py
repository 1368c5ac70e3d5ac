import mne
import nibabel
import numpy as np
import pytest
from making import CENTRE, ICO3

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.regions import own_regions, read_regions, with_partners
from syntrace.analysis.spaces.sensors import Sensor, sensor_layout

MESH = fsaverage()
DISC = np.sort(MESH.within(np.array([CENTRE]), 20).indices)
FRONT = (MESH.surfaces["white"][:10242, 1] // 20 % 8).astype(np.int32)  # slabs, back to front


def write_annot(path, numbers):
    colours = np.array([[20 * n + 5, 1, 1, 0] for n in range(8)])
    nibabel.freesurfer.write_annot(path, numbers, colours, [f"slab {n}" for n in range(8)])
    return path


def write_label(path, vertices, places):
    mne.Label(vertices, places / 1000, hemi="lh").save(path)
    return path


def test_freesurfers_atlas_is_read_and_brings_its_other_half(shared_data):
    files = with_partners([shared_data / "atlas" / "rh.aparc.annot"])
    regions = read_regions(files, MESH)
    numbers, _, names = nibabel.freesurfer.read_annot(shared_data / "atlas" / "rh.aparc.annot")
    expected = 10242 + np.flatnonzero(numbers == names.index(b"insula"))
    np.testing.assert_array_equal(regions["right insula"], expected)
    assert {"left insula", "left superiortemporal"} <= regions.keys()
    assert "left unknown" not in regions
    assert np.isin(regions["right insula"], own_regions(MESH)["right insula"]).mean() > 0.85


def test_every_format_gives_the_same_region(tmp_path):
    image = nibabel.GiftiImage(
        darrays=[nibabel.gifti.GiftiDataArray(np.isin(range(10242), DISC) * np.int32(7))]
    )
    for key, name in ((0, "???"), (7, "disc")):
        image.labeltable.labels.append(nibabel.gifti.GiftiLabel(key))
        image.labeltable.labels[-1].label = name
    image.to_filename(tmp_path / "mine.L.label.gii")
    rows = "".join(f"lh;{vertex};disc\n" for vertex in DISC)
    (tmp_path / "mine.csv").write_text(f"Hemisphere;Vertex;Region\n{rows}")
    write_label(tmp_path / "disc-lh.label", DISC, MESH.surfaces["white"][DISC])
    for name in ("mine.L.label.gii", "mine.csv", "disc-lh.label"):
        regions = read_regions([tmp_path / name], MESH)
        assert {name: own.tolist() for name, own in regions.items()} == {"left disc": DISC.tolist()}


def test_a_table_of_sparse_sources_and_a_finer_fsaverage_are_accepted(tmp_path):
    rows = "".join(f"left\t{vertex}\t={FRONT[vertex]}\n" for vertex in ICO3)
    (tmp_path / "ico3.tsv").write_text(f"hemisphere\tvertex\tregion\n{rows}")
    fine = write_annot(tmp_path / "lh.fine.annot", np.resize(FRONT, 163842))
    regions = read_regions([tmp_path / "ico3.tsv", fine], MESH)
    np.testing.assert_array_equal(regions["left slab 2"], np.flatnonzero(FRONT == 2))
    np.testing.assert_array_equal(regions["left =2"], np.flatnonzero(FRONT[:642] == 2))


def test_a_region_typed_in_several_ways_stays_one(tmp_path):
    names = ("Broca's area", "Broca’s area", "broca's\N{NO-BREAK SPACE}area")
    rows = "".join(f"lh\t{vertex}\t{names[n % 3]}\n" for n, vertex in enumerate(DISC))
    (tmp_path / "typed.tsv").write_text(f"hemisphere\tvertex\tregion\n{rows}", "utf-8")
    [(name, vertices)] = read_regions([tmp_path / "typed.tsv"], MESH).items()
    assert (name, vertices.tolist()) == ("left Broca's area", DISC.tolist())


def test_regions_of_another_brain_are_refused_naming_both(tmp_path):
    scrambled = np.random.default_rng(0).permutation(FRONT)
    for path, fault in [
        (write_annot(tmp_path / "lh.count.annot", FRONT[:8196]), "has 8,196 vertices"),
        (write_annot(tmp_path / "lh.order.annot", scrambled), "scattered points"),
        (write_label(tmp_path / "far-lh.label", DISC, MESH.surfaces["white"][DISC] + 9), "mm from"),
    ]:
        with pytest.raises(InputError, match=fault) as refusal:
            read_regions([path], MESH)
        assert path.name in str(refusal.value)
        assert MESH.name in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("lh.a.annot", "words", "could not be read as regions"),
        ("a.label", "#\n1\n5 0 0 0 0\n", "does not name one hemisphere"),
        ("a.tsv", "hemisphere\tvertex\tregion\nlh\t10242\ta\n", 'line 2, column "vertex"'),
        ("a.tsv", "hemisphere\tvertex\tregion\nboth\t1\ta\n", "write lh or rh"),
        ("a.tsv", "hemisphere\tvertex\tregion\nlh\t\ta\n", "is blank"),
        ("a.tsv", "hemisphere\tvertex\nlh\t1\n", 'no column "region"'),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, text, fault):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=fault) as refusal:
        read_regions([tmp_path / name], MESH)
    assert name in str(refusal.value)


def test_sensors_are_grouped_by_a_table_of_channels(tmp_path):
    places = {
        "Cz": (0, 0, 90),
        "Fz": (0, 60, 60),
        "C3": (-60, 0, 60),
        "C4": (60, 0, 60),
        "Pz": (0, -60, 60),
    }
    layout = sensor_layout(Sensor(name, *place) for name, place in places.items())
    (tmp_path / "groups.tsv").write_text("channel\tregion\ncz\tmidline\nFz\tmidline\n")
    [midline] = read_regions([tmp_path / "groups.tsv"], layout).values()
    assert [layout.region(vertex) for vertex in midline] == ["Cz", "Fz"]
    with pytest.raises(InputError, match="lies on a cortex"):
        read_regions([write_annot(tmp_path / "lh.a.annot", FRONT)], layout)
