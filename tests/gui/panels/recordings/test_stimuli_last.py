"""Recordings that are imported before the table of items."""

import mne
import numpy as np
import pandas as pd
import pytest
from guiding import import_items, open_guide, step
from lab_making import cap_info
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDropEvent

from syntrace.analysis.recordings.finding import family
from syntrace.analysis.recordings.table_guesses import holds_stimuli
from syntrace.gui.panels.recordings.guide import Guide
from syntrace.gui.panels.stimuli.table_dialog import TableDialog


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
    assert not any(dialog.isVisible() for dialog in hands.root.findChildren(TableDialog))
    import_items(hands, choose, items)
    assert [(item.id, item.words[3]) for item in hands.session.items.items] == [
        (n, n) for n in sorted(ids)
    ]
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


def test_a_table_dropped_on_the_recordings_fills_in_the_trials_items(hands, choose, tmp_path):
    (folder := tmp_path / "eeg").mkdir()
    info, metadata = cap_info(), pd.DataFrame({"item": [*"cabd"], "size": [3, 1, 2, 4]})
    signals = np.random.default_rng(0).normal(0, 1e-5, (4, len(info.ch_names), 20))
    mne.EpochsArray(signals, info, metadata=metadata).save(folder / "sub-01-epo.fif")
    step(hands, open_guide(hands, choose, folder), 5)
    hands.accept(hands.dialog())
    (table := tmp_path / "items.csv").write_text(
        "id,sentence,rating\na,The ant ran,5\nb,The bee flew,6\nc,The cat sat,7\ne,The eel swam,8\n"
    )
    data, copy = QMimeData(), Qt.DropAction.CopyAction
    data.setUrls([QUrl.fromLocalFile(table)])
    assert hands.root.recordings.isVisible()
    hands.root.dropEvent(
        QDropEvent(QPointF(), copy, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    )
    dialog = hands.dialog()
    assert "added below: 1. Present items whose id is not in this table: 1." in dialog.notice.text()
    hands.accept(dialog)
    assert hands.session.items.user_columns == ("size", "rating")
    assert [(x.id, x.sentence, *x.values) for x in hands.session.items.items] == [
        ("c", "The cat sat", "3", "7"),
        ("a", "The ant ran", "1", "5"),
        ("b", "The bee flew", "2", "6"),
        ("d", "", "4", ""),
        ("e", "The eel swam", "", "8"),
    ]


@pytest.mark.parametrize("column", ["Cz", "n400", "participant"])
def test_sentences_beside_signals_or_participants_are_trials(tmp_path, column):
    (table := tmp_path / "t.csv").write_text(f"id,sentence,{column}\na,The ant ran,1\n")
    assert not holds_stimuli(table)
