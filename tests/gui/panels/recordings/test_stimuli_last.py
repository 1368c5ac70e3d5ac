"""Recordings that are imported before the table of items."""

import mne
import numpy as np
import pandas as pd
import pytest
from guiding import import_items, open_guide, step
from lab_making import cap_info
from PySide6.QtGui import QAction

from syntrace.analysis.recordings.finding import family
from syntrace.gui.panels.recordings.guide import Guide


@pytest.mark.parametrize("column", ["item", "sound"])
def test_the_ids_are_found_or_one_button_away(hands, choose, tmp_path, column):
    ids, info = ["3", "1", "4", "2"], cap_info()
    (folder := tmp_path / "eeg").mkdir()
    signals = np.random.default_rng(0).normal(0, 1e-5, (4, len(info.ch_names), 20))
    epochs = mne.EpochsArray(signals, info, metadata=pd.DataFrame({column: ids}))
    epochs.save(folder / "sub-01-epo.fif")
    (items := tmp_path / "items.csv").write_text(
        "item,sentence\n" + "".join(f"{n},The dog saw {n} cats\n" for n in sorted(ids))
    )
    step(hands, open_guide(hands, choose, folder), 5)
    import_items(hands, choose, items)
    hands.tool("Recordings")
    panel = hands.root.recordings
    assert panel.match.isVisible() == (column == "sound")
    if column == "sound":
        hands.click(panel.match)
        step(hands, hands.dialog(Guide), 3)
    [enrolment] = hands.session.standing.enrolments
    assert len(enrolment.participant.match.trials) == 4
    assert hands.session.study.recordings[0].id_column == column
    assert family(folder / "sub-01-epo.fif") == "MNE epochs"
    entries = {action.text() for action in hands.root.menuBar().findChildren(QAction)}
    assert "Scalp" in entries
    assert "Cortex" not in entries
