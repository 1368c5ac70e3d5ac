"""At the window: a damaged study, two windows' edits, and a model replaced while it is open."""

from lstm_making import random_network
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox
from safetensors.numpy import save_file

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.stimuli.items import Item, ItemTable


def opened(hands, choose, path, *answers):
    """What the boxes said."""
    wanted, said, timer = list(answers), [], QTimer(interval=5)

    def answer():
        if wanted and isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            for button in box.buttons():
                if wanted and button.text() == wanted[0]:
                    said.append(box.text())
                    wanted.pop(0)
                    button.click()

    timer.timeout.connect(answer)
    timer.start()
    choose(path)
    hands.menu("Open a study…")
    hands.settle()
    timer.stop()
    assert not wanted
    return said


def test_a_study_with_half_its_stimuli_opens_only_by_choice(hands, choose, tmp_path):
    items = tuple(Item(name, sentence="A dog.") for name in "abcd")
    StudyFolder(path := tmp_path / "cut").save(Study(items=ItemTable(items)))
    [file] = path.glob("stimuli-*")
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:3]))
    assert f"{file} is damaged" in opened(hands, choose, path, "Cancel")[0]
    assert hands.session.folder.path != path
    opened(hands, choose, path, "Open it as it is")
    assert hands.session.items.items == items[:2]


def test_restoring_refused_edits_keeps_the_other_windows(hands, choose):
    session, other = hands.session, StudyFolder(hands.session.folder.path)
    hands.settle()
    other.save(other.load().edited(description="Theirs"))
    session.edit("Type", items=(items := ItemTable((Item("a", sentence="A dog."),))))
    hands.dialog(QMessageBox).accept()
    said = opened(hands, choose, other.path, "Leave the study", "Restore")
    assert "changes: items. Whatever was saved since is kept." in said[1]
    assert other.load() == Study(description="Theirs", items=items)


def test_the_panels_follow_an_lstm_that_is_replaced(hands, tmp_path):
    model, words = tmp_path / "lstm.safetensors", tmp_path / "words.txt"
    save_file(random_network().state_dict(), model)
    words.write_text("\n".join(random_network().words))
    hands.session.edit(
        "Change", lstm=hands.session.study.lstm.edited(model=model, vocabulary=words)
    )
    hands.tool("LSTM")
    panel = hands.tab("Units")
    hands.wait(lambda: panel.model and len(panel.model.units) == 11)
    save_file(random_network(widths=(3, 4)).state_dict(), model)
    hands.session.check_status()  # as on coming back to the window
    hands.wait(lambda: panel.model and len(panel.model.units) == 7)
