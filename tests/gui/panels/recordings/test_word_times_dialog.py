import json

from lab_making import textgrid

from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.gui.panels.recordings.word_times_dialog import WordTimesDialog

SENTENCES = {"s1": "Owls hunt.", "s2": "Hens cluck.", "s3": "Dogs bark."}


def whisper(path, first, second):
    words = [{"word": first, "start": 0.2, "end": 0.5}, {"word": second, "start": 0.5, "end": 0.9}]
    path.write_text(json.dumps({"segments": [{"words": words}]}))
    return path


def test_whispers_files_give_word_times_alone_or_beside_textgrids(hands, choose, tmp_path):
    items = (Item(name, sentence=text, roles={"MV": 1}) for name, text in SENTENCES.items())
    hands.session.edit("Add items", items=ItemTable(tuple(items)))
    hands.root.workspaces.show_panel("Recordings")
    hands.settle()
    hands.click(hands.root.panels["Recordings"].word_times)
    dialog = hands.dialog(WordTimesDialog)

    def give(*paths):
        choose(*paths)
        hands.click(dialog.choose_grids)
        hands.settle()

    (plain := tmp_path / "plain.json").write_text('{"text": " Owls hunt.", "segments": []}')
    give(plain)
    assert "--word_timestamps True" in dialog.notice.text()
    assert not dialog.ok_button.isEnabled()

    files = [
        whisper(tmp_path / "s1.json", " Owls", " hunt."),
        whisper(tmp_path / "take 7.json", " Hens", " cluck."),
    ]
    give(*files)
    assert dialog.summary.text() == "2 of 3 items have word times."
    assert not dialog.tier.isVisible()

    give(*files, textgrid(tmp_path / "s3.TextGrid", [("<s>", 0.1), ("dogs", 0.7), ("bark", 1)]))
    assert dialog.tier.isVisible()
    hands.accept(dialog)
    assert hands.session.items.numbers("MV onset") == {"s1": 500, "s2": 500, "s3": 700}
    onsets = {"s1#1": 200, "s1#2": 500, "s2#1": 200, "s2#2": 500, "s3#1": 100, "s3#2": 700}
    study = hands.session.study
    assert study.word_onsets() == onsets
    assert [*study.own_words.numbers("Duration", study.items).values()][-3:] == [400, 600, 300]
