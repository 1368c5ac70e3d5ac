"""Bad channels in the guided import."""

import mne
import pandas as pd
from lab_making import cap_info
from making import IDS, noise

from syntrace.gui.panels.recordings.guide import Guide


def test_bad_channels_are_interpolated_until_the_box_is_unticked(hands, choose, tmp_path):
    info, lab = cap_info(), tmp_path / "lab"
    info["bads"] = ["C3"]
    lab.mkdir()
    metadata = pd.DataFrame({"id": IDS})
    mne.EpochsArray(1e-6 * noise(0, 12, 32), info, metadata=metadata).save(lab / "s1-epo.fif")
    hands.tool("Brain")
    choose(lab)
    hands.click(hands.root.recordings.add_folder)
    guide = hands.dialog(Guide)
    hands.settle()
    hands.accept(guide)
    hands.settle()
    page = guide.signals
    assert "Interpolated 1 bad channel by spherical splines: C3." in page.summary.text()
    hands.click(page.spaces.interpolate)
    hands.settle()
    assert "Left out 1 bad channel: C3." in page.summary.text()
    assert not guide.draft.example.interpolate
    guide.reject()
