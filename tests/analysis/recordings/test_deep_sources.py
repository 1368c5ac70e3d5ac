"""From files of deep sources, or from sensors through MNE's inverse, to a named cluster."""

import mne
import nibabel
import numpy as np
import pandas as pd
import pytest
from making import command, refusal
from volume_making import (
    cortex_space,
    eeg_info,
    estimate,
    forward_and_inverse,
    rows_in,
    saved,
    saved_morph,
    volume_space,
    write_mri,
    write_planted,
)

from syntrace.analysis import api
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.joining import check_in_space
from syntrace.analysis.recordings.notes import reading_notes
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.spaces.anatomy import load_mesh

SIZES = np.random.default_rng(0).permutation([*range(1, 7), *range(21, 27)]) / 2
ITEMS = pd.DataFrame({"id": [str(number) for number in range(1, 13)], "size": SIZES})
PEOPLE = 6


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("deep")


@pytest.fixture(scope="module")
def deep(folder):
    return volume_space(write_mri(folder))


@pytest.fixture(scope="module")
def mixed(folder, deep):
    """Its file, its forward solution and its inverse operator's file."""
    spaces = cortex_space() + deep
    forward, inverse = forward_and_inverse(spaces)
    mne.minimum_norm.write_inverse_operator(folder / "mixed-inv.fif", inverse, verbose="error")
    return saved(spaces, folder / "mixed-src.fif"), forward, folder / "mixed-inv.fif"


def write_epochs(path, eeg):
    epochs = mne.EpochsArray(eeg, eeg_info(), metadata=ITEMS[["id"]][: len(eeg)], verbose="error")
    epochs.save(path, fmt="double", verbose="error")
    return epochs


def analysed(folder, mesh, recordings, regions=()):
    """The results of RSA and of a regression."""
    study = api.Study(folder / "study", create=True)
    study.change(stimuli=ITEMS, mesh=mesh, tested=["size"], regressions=[{"predictors": ["size"]}])
    study.change(
        searchlight={"radius_mm": 10, "radius_ms": 10, "noise": "variance"},
        item_test={"shuffles": 200},
    )
    for number, (path, options) in enumerate(recordings):
        study.add_recording(f"p{number}", path, **options)
    study.run()
    study.change(regions=regions)  # which leaves the results current
    return study.result("group", measure="size"), study.result(
        "regression", measure="Slope of size"
    )


def test_effects_in_touching_structures_of_a_mixed_space_are_found_apart(deep, mixed, tmp_path):
    spaces = cortex_space() + deep
    parts = [rows_in(spaces, name) for name in ("Left-Hippocampus", "Left-Amygdala")]
    people = [
        (write_planted(tmp_path / f"p{n}", spaces, SIZES, n, parts), {}) for n in range(PEOPLE)
    ]
    (names := tmp_path / "names.tsv").write_text("index\tname\n18\tmy amygdala\n")
    atlas = [mixed[0].parent / "fsaverage" / "mri" / "aseg.mgz", names]
    for result in analysed(tmp_path, mixed[0], people, atlas):
        found = result["clusters"].query("significant")
        assert list(found["peak_region"]) == ["left hippocampus", "my amygdala"]
        assert isinstance(result["map"], mne.MixedSourceEstimate)
        for number, planted in zip(found["cluster"], parts, strict=True):
            rows = np.flatnonzero((result["labels"].data == number).any(axis=1))
            assert np.array_equal(rows, planted)


def test_the_inverse_gives_mnes_vectors_in_the_volume_and_normals_on_the_cortex(mixed, tmp_path):
    mesh, forward, inverse = mixed
    epochs = write_epochs(tmp_path / "p-epo.fif", np.random.default_rng(1).random((1, 64, 3)))
    recording = Recording(
        participant="p", path=tmp_path / "p-epo.fif", inverse=inverse, method="dSPM"
    )
    operator = mne.minimum_norm.read_inverse_operator(inverse, verbose="error")
    [theirs] = mne.minimum_norm.apply_inverse_epochs(
        epochs, operator, 1 / 9, "dSPM", pick_ori="vector", verbose="error"
    )
    normals = np.concatenate([part["nn"][part["vertno"]] for part in forward["src"][:2]])
    cortex = theirs.surface().project(normals)[0].data
    run = Run(recording)
    expected = np.concatenate([cortex, theirs.volume().data.reshape(-1, 3)])
    assert np.allclose(run.glimpse(), expected, atol=1e-5 * abs(expected).max())
    check_in_space(recording, run.signals, load_mesh(mesh))
    assert "three signed currents" in " ".join(reading_notes(recording, run.signals))


def test_a_hippocampal_dipole_is_found_and_named_with_its_direction_and_sign(deep, tmp_path):
    """Its current swings about zero, so a magnitude has no slope, and heads and dipoles differ."""
    rng, people, row = np.random.default_rng(2), [], rows_in(deep, "Left-Hippocampus")[8]
    heads = [forward_and_inverse(deep, tilt) for tilt in (0.0, 0.3)]
    for number in range(PEOPLE):
        forward, inverse = heads[number % 2]
        gain = forward["sol"]["data"].reshape(64, -1, 3)[:, row]
        eeg = 1e-6 * rng.standard_normal((12, 64, 6))
        pattern = gain @ ([0, 0, -1] + 0.1 * rng.standard_normal(3))
        eeg[:, :, 2:5] += 1e-8 * (SIZES - SIZES.mean())[:, None, None] * pattern[:, None]
        write_epochs(path := tmp_path / f"p{number}-epo.fif", eeg)
        operator = tmp_path / f"p{number}-inv.fif"
        mne.minimum_norm.write_inverse_operator(operator, inverse, verbose="error")
        people.append((path, {"inverse": operator, "method": "sLORETA"}))
    rsa, regression = analysed(tmp_path, saved(deep, tmp_path / "deep-src.fif"), people)
    assert isinstance(rsa["map"], mne.VolSourceEstimate)
    assert "left hippocampus" in [*rsa["clusters"].query("significant")["peak_region"]]
    assert isinstance(regression["map"], mne.VolVectorSourceEstimate)
    found = regression["clusters"].query("significant").set_index("peak_region")
    assert found.loc["left hippocampus (upward)", "sign"] == -1
    slopes = regression["estimates"].set_index("place")["estimate"]
    assert slopes.abs().idxmax().startswith("left hippocampus (upward), voxel")


@pytest.mark.parametrize("shape", [(4,), (3, 4)], ids=["one value", "three directions"])
def test_a_volume_of_another_brain_is_morphed_as_mne_does_or_refused(deep, tmp_path, shape):
    own = volume_space(write_mri(tmp_path, "ann", centre=(4, 30, -25)), 8.0)
    space = load_mesh(saved(deep, tmp_path / "deep-src.fif"))
    trial = estimate(own, np.random.default_rng(3).random((sum(p["nuse"] for p in own), *shape)))
    (tmp_path / "ann's").mkdir()
    trial.save(tmp_path / "ann's" / "1", ftype="h5", verbose="error")
    plain = Recording(participant="ann", path=tmp_path / "ann's")
    with pytest.raises(
        InputError, match=r'brain of "ann", but deep-src.fif is that of "fsaverage"'
    ):
        check_in_space(plain, Run(plain).signals, space)
    assert ("magnitudes" in "".join(Run(plain).signals.warnings)) == (len(shape) == 1)

    morph = saved_morph(path := tmp_path / "ann-morph.h5", own, deep)
    run = Run(plain.changed(morph=path))
    check_in_space(run.recording, run.signals, space)
    assert np.allclose(run.glimpse(), morph.apply(trial).data.reshape(-1, 4))
    other = load_mesh(saved(own, tmp_path / "own-src.fif"))
    with pytest.raises(
        InputError, match=r"ann-morph.h5 gives sources on another grid than own-src"
    ):
        check_in_space(run.recording, run.signals, other)
    saved_morph(path := tmp_path / "lazy-morph.h5", own, deep, precomputed=False)
    with pytest.raises(InputError, match=r"lazy-morph.h5 lacks its matrix.*precompute=True"):
        Run(plain.changed(morph=path)).glimpse()


def test_voxels_that_merely_fit_are_refused_unless_their_brain_is_named(folder, tmp_path):
    whole = volume_space(folder / "fsaverage" / "mri" / "aseg.mgz", single_volume=True)
    space = load_mesh(saved(whole, tmp_path / "whole-src.fif"))
    fewer = whole[0]["vertno"][5:]
    trial = mne.VolSourceEstimate(np.ones((len(fewer), 4)), [fewer], 0, 0.01, "fsaverage")
    runs = {}
    for kind in ("stc", "h5"):
        (tmp_path / kind).mkdir()
        trial.save(tmp_path / kind / "1", ftype=kind, verbose="error")
        runs[kind] = Run(Recording(participant="ann", path=tmp_path / kind))
    check_in_space(runs["h5"].recording, runs["h5"].signals, space)
    with pytest.raises(InputError, match=f"only {len(fewer)} of the .* names no brain"):
        check_in_space(runs["stc"].recording, runs["stc"].signals, space)


def test_the_commands_name_a_whole_volume_by_an_atlas_and_write_nifti(
    folder, deep, tmp_path, capsys
):
    mri = folder / "fsaverage" / "mri" / "aseg.mgz"
    whole = volume_space(mri, single_volume=True)
    inside = np.searchsorted(whole[0]["vertno"], deep[0]["vertno"])
    people = [write_planted(tmp_path / f"p{n}", whole, SIZES, n, [inside]) for n in range(PEOPLE)]
    assert (people[0] / "1-vl.stc").is_file()
    ITEMS.to_csv(items := tmp_path / "items.tsv", sep="\t", index=False)
    space = ["--mesh", saved(whole, tmp_path / "whole-src.fif"), "--atlas", mri]
    given = [*people, "--items", items, *space, "--out"]
    rsa = ["--measure", "size", "--radius-ms", 10, "--radius-mm", 7, "--shuffles", 200]
    assert command("rsa", *given, tmp_path / "rsa", *rsa) == 0
    assert command("regress", *given, tmp_path / "regress", "--predictor", "size") == 0
    maps = (tmp_path / "rsa").glob("p*/size-stc.h5")
    assert command("clusters", *maps, *space, "--out", tmp_path / "clusters") == 0
    for name in ("rsa", "regress", "clusters"):
        first = pd.read_csv(tmp_path / name / "clusters.tsv", sep="\t").iloc[0]
        assert (first["peak_region"], first["p"] < 0.05) == ("left hippocampus", True)
        [image] = map(nibabel.load, (tmp_path / name).glob("t*.nii.gz"))
        peak = np.unravel_index(image.get_fdata().argmax(), image.shape)[:3]
        assert np.allclose(image.affine @ [*peak, 1], (-26, -24, -14, 1), atol=19)
    finer = saved(volume_space(mri, 6.0, single_volume=True), tmp_path / "finer-src.fif")
    told = refusal(
        capsys, "rsa", *people, "--items", items, *rsa, "--mesh", finer, "--out", tmp_path
    )
    assert "p0 are not among those of finer-src.fif" in told
