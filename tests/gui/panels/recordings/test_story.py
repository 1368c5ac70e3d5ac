import numpy as np
from guiding import step
from scipy.io import wavfile
from story_making import TEXTS, onsets_of, saved, story_raw, write_textgrid

from syntrace.gui.panels.brain.response import RESPONDS
from syntrace.gui.panels.recordings.guide import Guide
from syntrace.gui.panels.recordings.story_dialog import StoryDialog


def cells(table):
    model = table.model()
    columns = range(model.columnCount())
    return [[model.index(row, at).data() for at in columns] for row in range(model.rowCount())]


def test_from_texts_textgrids_and_a_folder_to_listeners(hands, choose, tmp_path):
    for part, text in TEXTS.items():
        (tmp_path / f"{part}.txt").write_text(text.replace(". ", ".\n\n"))
        write_textgrid(tmp_path / f"{part}.TextGrid", text.lower().split(), onsets_of(part))
        wavfile.write(tmp_path / f"{part}.wav", 8000, np.ones(160_000, np.int16))
    swinging = story_raw([("B", "two", 1), ("A", "one", 20)], marks=[(25, 3, "BAD_move")])
    swinging._data[1, 2000:2020] += 1e-3
    saved(swinging, tmp_path / "eeg" / "s1_raw.fif")
    saved(story_raw([("A", "one", 1)], 20, seed=1), tmp_path / "eeg" / "s2_raw.fif")
    hands.tool("Start")
    panel = hands.root.recordings
    choose(tmp_path / "Listening")
    hands.click(hands.root.start.story)
    dialog = hands.dialog(StoryDialog)
    choose(*tmp_path.glob("*.txt"))
    hands.click(dialog.choosers["texts"])
    choose(tmp_path / "eeg")
    hands.click(dialog.folder)
    hands.settle()
    assert "word times for one, two" in dialog.notice.text()
    assert not dialog.ok_button.isEnabled()
    choose(*tmp_path.glob("*.TextGrid"))
    hands.click(dialog.choosers["times"])
    hands.settle()
    assert [row[:3] for row in cells(dialog.table)] == [["one", "39", "39"], ["two", "33", "33"]]
    choose(*tmp_path.glob("*.wav"))
    hands.click(dialog.choosers["sounds"])
    hands.settle()
    hands.accept(dialog)

    guide = hands.dialog(Guide)
    step(hands, guide)
    told = guide.signals.summary.text()
    assert "continuous" in told and "patch" not in told.lower()
    step(hands, guide)
    assert guide.notice.text() == "Choose the event that starts each part."
    delay = guide.story.settings.editors["delay_ms"]
    assert delay.height() >= delay.sizeHint().height()
    for part, event in (("one", "A (2 times in all)"), ("two", "B (1 time in all)")):
        hands.select(guide.story.starts[part], event)
        hands.settle()
        assert ("until you choose a start: two" in guide.story.summary.text()) == (part == "one")
    assert "most at Pz" in guide.story.summary.text()
    step(hands, guide)
    guide.accepted.connect(panel.refresh)  # as with large files, which are read after the redraw
    step(hands, guide)
    assert [row[:5] for row in cells(panel.listeners)] == [
        ["s1", "one, two", "0.5", "72", "11.7"],
        ["s2", "one", "0.3", "39", "0.0"],
    ]
    assert panel.listeners.isVisible()
    assert hands.session.standing.enrolments[1].summary()[1] == "39"
    assert hands.root.asking.kind is RESPONDS
    assert "Patches" not in " ".join(hands.session.standing.enrolments[0].participant.notes())
    hands.click(panel.ask)
    hands.settle()
    assert hands.root.panels[RESPONDS.panel_title].controls.ticked[-1] == "Envelope"
    hands.tool("Recordings")
    [first, _] = recordings = hands.session.study.recordings
    assert (first.band.highpass_hz, first.rejection.eeg) == (0.1, 200)

    hands.click(panel.options)
    step(hands, hands.dialog(Guide), 4)
    assert hands.session.study.recordings == recordings
    hands.click_row(panel.listeners, 1)
    hands.click(panel.remove)
    assert hands.session.study.recordings == (first,)
    for _ in range(2):
        hands.menu("Undo")
    assert not hands.session.study.recordings
    hands.settle()
    assert panel.table.isVisible()
