"""Stories, encoding models, lesions and influence on a cortex and in deep structures."""

import mne
import nibabel
import numpy as np
import pandas as pd
import pytest
from brain_making import CORE
from encoding_making import SENTENCES
from lesion_making import IDS, lesion_study
from making import command
from report_making import stored
from response_making import LAGS, RATE, SECONDS, planted, story_study, words
from volume_making import (
    cortex_space,
    eeg_info,
    estimate,
    forward_and_inverse,
    rows_in,
    saved,
    volume_space,
    write_mri,
)

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.influence.factor_maps import factor_maps
from syntrace.analysis.analyses.influence.step import INFLUENCE
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import current_effect
from syntrace.analysis.spaces.anatomy import fsaverage, load_mesh
from syntrace.analysis.study.snapshot import Snapshot

PEOPLE, VERTEX = 6, 300
HIPPOCAMPUS = "left hippocampus"


@pytest.fixture(scope="module")
def deep(tmp_path_factory):
    return volume_space(write_mri(tmp_path_factory.mktemp("mri")), 9.0)


def write_estimates(folder, spaces, names, trials):
    folder.mkdir()
    kind = "stc" if spaces.kind == "surface" else "h5"
    for name, trial in zip(names, trials.astype(np.float32), strict=True):
        vertices = [part["vertno"] for part in spaces]
        own = mne.SourceEstimate(trial, vertices, 0, 0.01) if kind == "stc" else None
        (own or estimate(spaces, trial)).save(folder / name, ftype=kind, verbose="error")
    return folder


def write_listener(folder, spaces, row):
    """With the inverse's file and the forward solution. That source's current follows x."""
    forward, inverse = forward_and_inverse(spaces)
    mne.minimum_norm.write_inverse_operator(folder / "p-inv.fif", inverse, verbose="error")
    table, upward = words(), forward["sol"]["data"].reshape(64, -1, 3)[:, row, 2]
    at, sizes = np.round(table["onset"] * RATE).astype(int), table["x"] - table["x"].mean()
    eeg = 1e-6 * np.random.default_rng(0).standard_normal((64, RATE * SECONDS))
    current = np.convolve(np.bincount(at, sizes, eeg.shape[1]), planted(1000 * np.arange(9) / RATE))
    eeg += 2e-7 * np.outer(upward, current[: eeg.shape[1]])
    info = mne.create_info(eeg_info().ch_names, RATE, "eeg").set_montage("biosemi64")
    raw = mne.io.RawArray(eeg, info, verbose="error")
    raw.set_eeg_reference(projection=True, verbose="error")
    raw.save(folder / "p_raw.fif", verbose="error")
    return folder / "p_raw.fif", folder / "p-inv.fif", forward


def direct_kernel(path, inverse, pick):
    """(sources[, directions], lags), by least squares on the sources that MNE gives."""
    raw = mne.io.read_raw(path, verbose="error")
    operator = mne.minimum_norm.read_inverse_operator(inverse, verbose="error")
    sources = mne.minimum_norm.apply_inverse_raw(
        raw, operator, 1 / 9, "MNE", pick_ori=pick, verbose="error"
    )
    table = words()
    at = np.round(table["onset"] * RATE).astype(int)
    impulses = [np.bincount(at, own, raw.n_times) for own in (table["x"] - table["x"].mean(), None)]
    design = np.array([np.roll(own, lag) for own in impulses for lag in range(-1, 9)], float)
    return sources.data @ np.linalg.pinv(design)[:, :10]


@pytest.mark.parametrize("kind", ["cortex", "mixed"])
def test_a_storys_kernel_is_that_of_mnes_sources(deep, tmp_path, kind):
    spaces = cortex_space() + deep if kind == "mixed" else cortex_space()
    row = rows_in(spaces, "Left-Hippocampus")[4] if kind == "mixed" else VERTEX
    path, inverse, forward = write_listener(tmp_path, spaces, row)
    study = story_study(tmp_path, people=0)
    study.change(mesh=saved(spaces, tmp_path / "group-src.fif"))
    study.change(responses=[{"predictors": ["x"], **LAGS}])
    starts = [{"part": "tale", "event": "start of file"}]
    study.add_recording("p", path, inverse=inverse, story={}, starts=starts)
    study.run(threads=1)
    study.save()
    theirs = 1e9 * direct_kernel(path, inverse, "vector" if kind == "mixed" else "normal")
    if kind == "mixed":
        normals = np.concatenate([part["nn"][part["vertno"]] for part in forward["src"][:2]])
        along = np.einsum("sd,sdl->sl", normals, theirs[: len(normals)])
        theirs = np.concatenate([along, theirs[len(normals) :].reshape(-1, 10)])
    # Not exactly, since ours is penalised and detrended.
    ours = study.result("response function")["weights"][0]
    assert np.linalg.norm(ours - theirs) < 0.05 * np.linalg.norm(theirs)
    home = StudyFolder(tmp_path / "study")
    results = current_effect(Snapshot(home, home.load()), "Gain from x", "")
    assert len(results.tested.significant)
    assert (HIPPOCAMPUS in results.deep_peaks) == (kind == "mixed")


def test_trf_names_a_hippocampal_response_and_writes_nifti(deep, tmp_path):
    path, inverse, _ = write_listener(tmp_path, deep, row := rows_in(deep, "Left-Hippocampus")[4])
    words().to_csv(events := tmp_path / "words.tsv", sep="\t", index=False)
    mesh = saved(deep, tmp_path / "deep-src.fif")
    given = "--events", events, "--inverse", inverse, "--mesh", mesh, "--method", "sLORETA"
    model = "--predictor", "x", "--start-ms=-50", "--end-ms=400", "--shuffles", 200
    out = tmp_path / "out"
    assert command("trf", path, *given, *model, "--out", out) == 0
    found = pd.read_csv(out / "clusters.tsv", sep="\t").query("significant")
    assert found.set_index("peak_region").loc[f"{HIPPOCAMPUS} (upward)", "peak_ms"] == 200
    voxel = np.concatenate([part["vertno"] for part in deep])[row]
    place = f"{HIPPOCAMPUS} (upward), voxel {voxel}"
    t, kernel = (nibabel.load(out / f"{name}-x-upward.nii.gz") for name in ("t", "kernel"))
    at = np.unravel_index(voxel, t.shape[:3], order="F")
    gains = pd.read_csv(out / "gains.tsv", sep="\t", index_col="place")
    assert t.get_fdata()[at] == pytest.approx([gains.loc[place, "t"]], rel=1e-4)
    rows = pd.read_csv(out / "kernels.tsv", sep="\t").query("predictor == 'x' and place == @place")
    means = rows.groupby("lag_ms")["weight"].mean()
    assert kernel.get_fdata()[at] == pytest.approx(means.to_numpy(), abs=1e-4 * means.abs().max())
    assert np.corrcoef(means, planted(means.index))[0, 1] > 0.95
    assert (kernel.header["toffset"], kernel.header["pixdim"][4]) == (-50, 50)


@pytest.mark.parametrize("kind", ["cortex", "volume"])
def test_an_encoding_model_finds_the_sources_that_follow_the_words(deep, tmp_path, kind):
    if kind == "volume":
        spaces, rows, shape = deep, rows_in(deep, "Left-Hippocampus"), (3, 2)
    else:
        near = fsaverage().within(np.array([VERTEX]), 25).indices
        spaces, rows, shape = cortex_space(), near[near < 642], (2,)
    texts = [text.split() for text in SENTENCES.values()][::2]
    names = [*SENTENCES][::2]
    ids = [f"{name}_{at}" for name in names for at in range(1, 7)]
    is_verb = np.array([word in ("saw", "met", "helped") for text in texts for word in text])
    study = api.Study(tmp_path / "study", create=True)
    stimuli = pd.DataFrame({"id": names, "sentence": [*map(" ".join, texts)]})
    study.change(stimuli=stimuli, propose_sets=False, item_test={"shuffles": 200})
    study.change(mesh=saved(spaces, tmp_path / "group-src.fif"))
    count = sum(part["nuse"] for part in spaces)
    data = np.random.default_rng(0).standard_normal((len(ids), count, *shape))
    (data[:, :, 2] if kind == "volume" else data)[:, rows, 1] += 12 * is_verb[:, None]
    study.add_recording(
        "p", write_estimates(tmp_path / "p", spaces, ids, 1e-9 * data), id_trim=(0, 1)
    )
    asked = {"model": "lstm", "controls": [], "folds": 3, "components": 6, "step_ms": 10}
    study.change(encodings=[asked])
    study.run(threads=1)
    result = study.result("encoding")
    [found] = result["clusters"].query("significant").itertuples()
    assert found.peak_ms == 10
    labels = result["labels"].data
    inside = (labels[:, 2] if kind == "volume" else labels)[:, 1] == found.cluster
    assert inside[rows].all() and inside.sum() <= len(rows) + 3
    assert kind != "volume" or found.peak_region == f"{HIPPOCAMPUS} (upward)"


def test_a_lesion_costs_the_hippocampus_its_fit(deep, tmp_path):
    study, data = lesion_study(tmp_path)
    rows, count, recordings = rows_in(deep, "Left-Hippocampus"), sum(p["nuse"] for p in deep), []
    for number, recording in enumerate(study.recordings[1 : PEOPLE + 1]):
        trials = np.random.default_rng(number).standard_normal((len(IDS), count, 3, 4))
        trials[:, rows, 2] = data[recording.participant][:, CORE, 4:8][
            :, np.arange(len(rows)) % CORE.sum()
        ]
        path = write_estimates(tmp_path / f"deep{number}", deep, IDS, trials)
        recordings.append(recording.changed(path=path))
    mesh = saved(deep, tmp_path / "deep-src.fif")
    asked = study.edited(recordings=tuple(recordings), mesh=mesh, lesions=study.lesions[:1])
    StudyFolder(tmp_path / "study").save(asked)
    (study := api.Study(tmp_path / "study")).run(threads=1)
    [found] = study.result("lesion")["clusters"].query("significant").itertuples()
    assert found.peak_region == HIPPOCAMPUS and found.loss > 0


def test_regions_and_the_influence_of_one_structure_on_another(deep, tmp_path):
    rng, count, lag, times = np.random.default_rng(0), sum(part["nuse"] for part in deep), 2, 40
    items = pd.DataFrame(
        {"id": [*map(str, range(12))]} | {n: rng.permutation(12) + 0.5 for n in "ab"}
    )
    study = api.Study(tmp_path / "study", create=True)
    study.change(stimuli=items, mesh=saved(deep, tmp_path / "deep-src.fif"), tested=["a", "b"])
    study.change(
        searchlight={"radius_mm": 10, "radius_ms": 0, "noise": "none"},
        item_test={"shuffles": 200},
        influence={
            "surrogates": 200,
            "starts": 2,
            "longest_lag_ms": 40,
            "choice": "fixed",
            "count": 1,
        },
    )
    for person in range(PEOPLE + 1):
        data, on = rng.standard_normal((12, count, 3, times)), rng.random(times + lag) < 0.5
        for name, where, when in (("a", "Left", on[lag:]), ("b", "Right", on[:-lag])):
            rows, angles = rows_in(deep, f"{where}-Hippocampus"), items[name] / 4.5
            patterns = 3 * when * rng.standard_normal((2, len(rows), 3, times))
            data[:, rows] += np.tensordot(np.c_[np.cos(angles), np.sin(angles)], patterns, 1)
        path = write_estimates(tmp_path / f"p{person}", deep, items["id"], data)
        study.add_recording(f"p{person}", path)
    study.change(region_fits=[["a", HIPPOCAMPUS, ""]])
    study.run(threads=1)
    study.run("influence", threads=1)
    study.save()
    result = stored(StudyFolder(tmp_path / "study"), INFLUENCE.name)
    assert [link.ends for link in result.significant("calibrated")] == [(0, 1)]
    maps = factor_maps(result, load_mesh(tmp_path / "deep-src.fif"), Progress())
    assert maps.names == [f"A1: {HIPPOCAMPUS}", "B1: right hippocampus"]
    own, other = (
        study.result("region", measure="a", region=name, epoch="")["courses"]["fit"].mean()
        for name in (HIPPOCAMPUS, "right hippocampus")
    )
    assert own > 0.3 > 0.1 > abs(other)
    assert study.result("region fit")["tests"]["significant"].any()
