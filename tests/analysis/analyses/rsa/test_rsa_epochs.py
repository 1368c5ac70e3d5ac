import numpy as np
import pandas as pd
import pytest
from epochs_making import make_inverse, sources_by_mne, write_epochs
from making import SIZES, command, noise, patch_of, reference_fit, refusal, write_items
from scipy.linalg import fractional_matrix_power
from sklearn.covariance import ledoit_wolf

from syntrace.analysis.spaces.maps import read_stc

NUMBERS = list(range(1, 13))


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    write_items(folder / "items.tsv", NUMBERS)
    return folder, make_inverse(folder)


def arguments(folder, epochs, out, *flags):
    given = ["--items", folder / "items.tsv", "--measure", "size", "--radius-mm", 30]
    return ["rsa", epochs, *given, "--inverse", folder / "s1-inv.fif", *flags, "--out", out]


def test_repeats_are_averaged_by_id_and_a_gap_leaves_ids_whole(lab, tmp_path, capsys):
    folder, info = lab
    ids = [*reversed(NUMBERS), None, *NUMBERS]
    epochs = write_epochs(tmp_path / "s1-epo.fif", info, noise(0, 25, 32), id=ids)
    assert command(*arguments(folder, epochs, tmp_path, "--noise", "none")) == 0
    errors = capsys.readouterr().err
    assert "Repeats averaged for 12 items" in errors
    assert "No analysed item for 1 trial: (no id)" in errors
    assert "re-referenced to the average" in errors
    trials, _ = sources_by_mne(epochs, folder / "s1-inv.fif")
    averaged = (trials[11::-1] + trials[13:]) / 2
    fits = read_stc(tmp_path / "s1" / "size-lh.stc").values
    for source in (3, 400, 1000):
        expected = reference_fit(averaged, patch_of(source, 30), slice(2, 9), SIZES)
        assert fits[source, 2] == pytest.approx(expected, abs=1e-6)


def test_bad_epochs_get_one_message(lab, tmp_path, capsys):
    folder, info = lab
    epochs = write_epochs(tmp_path / "s1-epo.fif", info, noise(0, 12, 32))
    assert "has no metadata" in refusal(capsys, *arguments(folder, epochs, tmp_path))
    write_epochs(epochs, info, noise(0, 12, 32), item=NUMBERS)
    message = refusal(capsys, *arguments(folder, epochs, tmp_path))
    assert 'no column "id". Name the one that holds the item ids: item' in message
    without = [*arguments(folder, epochs, tmp_path)[:-4], "--out", tmp_path]
    assert "epochs need an inverse operator" in refusal(capsys, *without)
    assert "is not an inverse operator" in refusal(capsys, *without, "--inverse", epochs)
    wrong = arguments(folder, folder / "s1-inv.fif", tmp_path)
    assert "is not an epochs file" in refusal(capsys, *wrong)


def test_another_brain_is_refused_naming_both(tmp_path, capsys):
    info = make_inverse(tmp_path, "anna")
    write_items(tmp_path / "items.tsv", NUMBERS)
    epochs = write_epochs(tmp_path / "s1-epo.fif", info, noise(0, 12, 32), id=NUMBERS)
    run = arguments(tmp_path, epochs, tmp_path / "out")
    message = refusal(capsys, *run)
    assert 's1-inv.fif lies on the brain of "anna", but the bundled fsaverage' in message
    assert command(*run, "--mesh", tmp_path / "s1-inv.fif") == 0


def test_real_eeg_equals_mne_scikit_learn_and_scipy(shared_data, tmp_path):
    epochs, inverse = (shared_data / "eeg-words" / f"subject04-{k}.fif" for k in ("epo", "inv"))
    trials, metadata = sources_by_mne(epochs, inverse)
    pd.DataFrame(metadata).sample(frac=1, random_state=0).to_csv(tmp_path / "items.csv")
    flags = ["--inverse", inverse, "--id-column", "association", "--radius-mm", 30]
    flags += ["--items", tmp_path / "items.csv", "--measure", "label", "--out", tmp_path]
    assert command("rsa", epochs, *flags) == 0
    result = read_stc(tmp_path / "subject04" / "label-lh.stc")
    assert (result.times_ms[0], result.times_ms[-1]) == (-160, 940)
    for source in (10, 900):
        patch = trials[:, patch_of(source, 30)]
        covariance = np.mean([ledoit_wolf(sample)[0] for sample in patch.transpose(2, 0, 1)], 0)
        white = fractional_matrix_power(covariance, -0.5) @ patch
        for time in (0, 28, 55):
            expected = reference_fit(white, slice(None), slice(time, time + 5), metadata["label"])
            assert result.values[source, time] == pytest.approx(expected, abs=1e-6)
