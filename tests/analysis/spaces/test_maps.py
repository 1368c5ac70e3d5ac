import mne
import numpy as np
import pytest

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.spaces.maps import read_stc


def test_hemispheres_with_different_times_are_said_to_disagree(tmp_path):
    for name, start in (("early", 0), ("late", 0.1)):
        mne.SourceEstimate(np.ones((2, 3)), [[0], [0]], start, 0.01).save(tmp_path / name)
    (tmp_path / "late-rh.stc").replace(tmp_path / "early-rh.stc")
    with pytest.raises(InputError, match="the two do not agree"):
        read_stc(tmp_path / "early-lh.stc")
