"""Bad channels in the guided import."""

import mne
import pandas as pd
from guiding import open_guide, step
from lab_making import cap_info
from making import IDS, noise


def test_bad_channels_are_interpolated_until_the_box_is_unticked(hands, choose, tmp_path):
    info, lab = cap_info(), tmp_path / "lab"
    info["bads"] = ["C3"]
    lab.mkdir()
    metadata = pd.DataFrame({"id": IDS})
    mne.EpochsArray(1e-6 * noise(0, 12, 32), info, metadata=metadata).save(lab / "s1-epo.fif")
    guide = open_guide(hands, choose, lab)
    step(hands, guide)
    page = guide.signals
    assert "Interpolated 1 bad channel by spherical splines: C3." in page.summary.text()
    hands.click(page.spaces.interpolate)
    hands.settle()
    assert "Left out 1 bad channel: C3." in page.summary.text()
    assert not guide.draft.example.interpolate
    guide.reject()
