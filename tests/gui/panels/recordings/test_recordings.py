"""The guided import, by clicks in the whole window."""

import mne
import numpy as np
import pandas as pd
import pytest
from driving import coloured, pixels
from guiding import import_items, open_guide, step
from lab_making import CAP, cap_info, textgrid, write_brainvision, write_gifti, write_rows
from making import IDS, SIZES, noise, reference_fit, write_items, write_trials
from PySide6.QtWidgets import QWidget
from scipy.io import savemat
from seeing import cells_of

from syntrace.analysis.analyses.rsa.step import RSA, Fit
from syntrace.gui.panels.recordings.guide import Guide
from syntrace.gui.panels.recordings.word_times_dialog import WordTimesDialog

SENTENCE = "The dog found in the park was old."
V1_SAMPLES = 30 + 3 * np.arange(12)  # at 100 Hz
PLANTED = ("T7", "FC5", "CP5", "C3")


def select(hands, *choices):
    for box, text in choices:
        hands.select(box, text)
        hands.settle()


def untick(hands, keep_list, column, value):
    select(hands, (keep_list.column, column))
    values = keep_list.values
    rows = (n for n in range(values.count()) if values.item(n).text().startswith(value))
    hands.click_row(values, next(rows))
    hands.settle()


def column_of(table, number):
    return [table.item(row, number).text() for row in range(table.rowCount())]


def after_tab(widget):
    widget.setFocus()
    widget.window().focusNextChild()
    return widget.window().focusWidget()


def write_participant(lab, number):
    """Lacks one item, and hears a filler and a question. Returns each item's epoch at V1."""
    names, random = cap_info().ch_names, np.random.default_rng(number)
    heard = random.permutation([item for item in range(12) if item != number]).tolist()
    volts, epochs = random.standard_normal((32, 1500)), {}
    shapes = 4 * random.standard_normal((2, 4, 6))
    for place, item in enumerate(heard):
        sound = 52 + 100 * place  # 20 ms after its trigger
        word, turn = sound + V1_SAMPLES[item], [np.cos(SIZES[item] / 4), np.sin(SIZES[item] / 4)]
        volts[[*map(names.index, PLANTED)], word + 4 : word + 10] += np.tensordot(turn, shapes, 1)
        baseline = volts[:, sound - 20 : sound + 1].mean(axis=1, keepdims=True)
        epochs[item] = volts[:, word - 3 : word + 16] - baseline
    markers = [*((50 + 100 * place, 1) for place in range(12)), (1300, 9)]
    write_brainvision(lab / f"eeg/s{number + 1}.vhdr", names, 100, 1e-6 * volts, markers)
    rows = [["sound", IDS[item]] for item in heard]
    rows += [["sound", "filler"], ["question", "q1"]]
    write_rows(lab / f"logs/log_{number + 1}.tsv", ["kind", "stimulus"], *rows)
    return epochs


def test_a_lab_goes_from_its_folder_to_a_cluster(hands, choose, tmp_path):
    lab, window = tmp_path / "lab é", hands.root
    epochs = [write_participant(lab, number) for number in range(6)]
    for item, onset in zip(IDS, V1_SAMPLES / 100, strict=True):
        ends = [0.1, onset, *(onset + np.arange(1, 7) / 10)]
        words = list(zip(SENTENCE.lower().strip(".").split(), ends, strict=True))
        textgrid(lab / f"sounds/{item}.TextGrid", words, [onset + 0.05])
    import_items(hands, choose, write_items(lab / "i.tsv", sentence=[SENTENCE] * 12, size=SIZES))

    guide = open_guide(hands, choose, lab)
    step(hands, guide)
    assert guide.signals.spaces.montage.currentText() == "colin27_1005"  # by the names
    select(hands, (guide.signals.spaces.montage, "The file's own"))
    assert "Choose the montage" in guide.notice.text()
    assert not guide.ok_button.isEnabled()
    select(hands, (guide.signals.spaces.montage, CAP))
    assert coloured(pixels(guide.signals.chart)).any()
    step(hands, guide)

    choose(lab / "logs/log_1.tsv")
    hands.click(guide.trials.log.button)
    hands.settle()
    untick(hands, guide.trials.keep_events, "event", "Stimulus/S  9")
    assert "12 events, but log_1.tsv gives 13 rows" in guide.notice.text()
    assert not guide.ok_button.isEnabled()
    untick(hands, guide.trials.keep_log, "kind", "question")
    assert cells_of(guide.trials.table)[-1][:3] == ["12", "filler", "11.5000"]
    assert guide.trials.join.visibleRegion().boundingRect() == guide.trials.join.rect()
    assert after_tab(guide.trials.words.sets) is guide.trials.table
    step(hands, guide)

    hands.click(guide.cut.word_times)
    times = hands.dialog(WordTimesDialog)
    assert not times.tier.isEnabled()
    choose(*lab.glob("sounds/*"))
    hands.click(times.choose_grids)
    hands.settle()
    select(hands, (times.unique_tier, "UP"))
    assert after_tab(times.table) is times.ok_button
    hands.accept(times)
    hands.settle()
    assert hands.session.items.numbers("V1 uniqueness point")["s2"] == 380
    for row in (1, 0):  # V1 in place of the event
        hands.click_row(guide.cut.roles, row)
        hands.settle()
    for name, value in (("end_ms", 150), ("delay_ms", 20)):
        hands.enter(guide.cut.settings.editors[name], value)
    step(hands, guide)
    assert column_of(guide.review.files, 5) == [f"log_{n}.tsv" for n in range(1, 7)]
    for log, warned in (("log_1.tsv", True), ("log_2.tsv", False)):
        hands.click_row(guide.review.files, 1)
        choose(lab / "logs" / log)
        hands.click(guide.review.choosers["log"])
        hands.settle()
        assert ("Several participants share log_1.tsv" in guide.review.faults.text()) == warned
    step(hands, guide)

    panel = window.recordings
    assert column_of(panel.table, 0) == [f"s{n} (V1)" for n in range(1, 7)]
    hands.tab("Participants × items")
    missing = [row[:2] for row in panel.grid.plot.table()[1] if row[3] == "missing"]
    assert missing == [[f"s{n} (V1)", f"s{n}"] for n in range(1, 7)]
    hands.click_plot(panel.grid, 2, 2)
    assert (
        "No trial for 1 item: s3. No analysed item for 1 trial: filler."
        in panel.details.toPlainText()
    )
    assert "GB of memory" in panel.outlook.text()
    assert "a patch needs a radius of about" not in panel.outlook.text()

    analysis = hands.tab("Analysis")
    hands.click_row(analysis.measures, hands.session.study.measure_names.index("size"), 1)
    hands.enter(analysis.searchlight.editors["radius_mm"], 60)
    hands.select(analysis.searchlight.editors["noise"], "none")
    hands.settle()
    hands.click(analysis.run)
    hands.settle()
    assert coloured(pixels(hands.tab("Cortex").view)).any()
    assert hands.tabs_named("Scalp")
    assert "1 significant cluster: p < 0.05 over 6" in hands.tab("Clusters").verdict.text()

    info, standing = cap_info(), hands.session.standing
    places = 1000 * np.array([channel["loc"][:3] for channel in info["chs"]])
    patch = np.linalg.norm(places - places[info.ch_names.index("FC5")], axis=1) <= 60
    row = standing.enrolments[0].participant.space.channels.index("FC5")
    for task, own in zip(standing.tasks(RSA.name, "size"), epochs, strict=True):
        fit = hands.session.folder.results.read(task.key, Fit)
        expected = reference_fit(np.array([*own.values()]), patch, slice(6, 13), SIZES[[*own]])
        assert fit.values[row, fit.sample_at(60)] == pytest.approx(expected, abs=1e-5)
        assert fit.items == 11


def test_the_axes_of_a_square_array_are_chosen_and_its_mesh_too(hands, choose, tmp_path):
    data = noise(0)
    for name, values in (("ann", data), ("bo", noise(1))):
        contents = {"J": values.transpose(2, 1, 0), "item": IDS, "t": np.arange(12) / 100}
        savemat(tmp_path / f"{name}.mat", contents)
    import_items(hands, choose, write_items(tmp_path / "items.tsv"))
    guide = open_guide(hands, choose, tmp_path)
    step(hands, guide)
    form = guide.signals.arrays
    select(hands, (form.variable, "J (12 × 1,284 × 12)"))
    assert "Say which axis is which" in guide.notice.text()
    select(hands, *zip(form.axes, ("12 times", "1,284 sources", "12 trials"), strict=True))
    select(hands, (form.times, "In t, as seconds"))
    assert "a count does not tell which mesh" in guide.notice.text()
    select(hands, (form.on, "A mesh from a file"))
    choose(write_gifti(tmp_path / "cortex.gii"))
    hands.click(form.mesh.button)
    hands.settle()
    np.testing.assert_allclose(guide.signals.chart.plot.parts[0].marks[0].y, data[0, 0], atol=1e-6)
    step(hands, guide, 4)
    assert column_of(hands.root.recordings.table, 8) == ["Ready"] * 2
    assert hands.session.standing.enrolments[1].participant.space.name == "cortex.gii"


def test_items_come_from_everyones_trials_with_no_false_alarm(hands, choose, tmp_path):
    for name, own in (("ann", slice(0, 9)), ("bo", slice(2, 12))):
        metadata = pd.DataFrame({"id": IDS[own], "size": SIZES[own]})
        epochs = mne.EpochsArray(noise(len(name), 12, 32)[own], cap_info(), metadata=metadata)
        epochs.save(tmp_path / f"{name}-epo.fif")
    guide, panel = open_guide(hands, choose, tmp_path), hands.root.recordings
    step(hands, guide, 5)
    assert column_of(panel.table, 8) == ["Ready"] * 2
    assert "No item matches" not in panel.details.toPlainText()
    assert not panel.match.isVisible()
    hands.accept(hands.dialog())
    hands.settle()
    assert hands.session.items.numbers("size") == dict(zip(IDS, SIZES, strict=True))
    assert column_of(panel.table, 3) == ["3", "2"]

    before = hands.session.study
    hands.click(panel.options)
    guide = hands.dialog(Guide)
    step(hands, guide)
    hands.click(guide.signals.spaces.average)
    hands.click(guide.cancel)
    hands.settle()
    assert hands.session.study == before


def test_word_times_come_from_a_table_of_events_and_can_be_undone(hands, choose, tmp_path):
    import_items(hands, choose, write_items(tmp_path / "i.tsv", sentence=[SENTENCE] * 12))
    rows = [[9 + n / 4, 0.2, "s2", word] for n, word in enumerate(SENTENCE.split())]
    hands.tool("Recordings")
    hands.click(hands.root.recordings.word_times)
    times = hands.dialog(WordTimesDialog)
    select(hands, (times.source, "A table of word events"))
    choose(write_rows(tmp_path / "events.tsv", ["onset", "duration", "stim", "text"], *rows))
    hands.click(times.choose_events)
    hands.settle()
    assert times.summary.text() == "1 of 12 items have word times."
    hands.accept(times)
    assert hands.session.items.numbers("MV offset")["s2"] == 1700
    hands.tool("Undo")
    assert not hands.session.items.user_columns


def test_estimates_on_their_own_brain_are_offered_a_morph(hands, choose, tmp_path):
    vertices = [np.arange(20, 130_000, 1300)] * 2
    write_trials(tmp_path / "anna", noise(0, sources=200), vertices=vertices)
    guide = open_guide(hands, choose, tmp_path / "anna")
    step(hands, guide)
    assert "or morph them" in guide.notice.text()
    select(hands, (guide.signals.spaces.brain, "Their own: morph from FreeSurfer"))
    choose(tmp_path)
    hands.click(guide.signals.spaces.subjects_dir.button)
    hands.settle()
    assert "has no fsaverage" in guide.notice.text()
    assert not guide.ok_button.isEnabled()


def test_ids_are_taken_from_a_part_of_the_names_only_when_asked(hands, choose, tmp_path, qtbot):
    for person, numbers in ((1, (1, 2, 3, 4, 10)), (2, (2, 3, 4, 5, 10))):
        names = [f"sub-0{person}_item{number:02}" for number in numbers]
        write_trials(tmp_path / f"lab/sub-0{person}", noise(person, 5), names)
    import_items(hands, choose, write_items(tmp_path / "i.tsv", [*map(str, range(1, 13))]))
    hands.tool("Recordings")
    panel = hands.root.recordings
    choose(tmp_path / "lab")
    hands.click(panel.add_folder)
    hands.settle()
    assert "No item matches a trial" in panel.details.toPlainText()
    hands.click(panel.match)
    guide = hands.dialog(Guide)
    hands.settle()
    assert "choose it under “The id is”" in guide.trials.summary.text()
    select(hands, (guide.trials.id_part, "01 in sub-01_item[01]"))
    assert cells_of(guide.trials.table)[1] == ["2", "02", "sub-01_item02"]
    assert "1 of 12 items have one" in guide.trials.summary.text()
    hands.click(guide.trials.join)
    step(hands, guide, 3)
    second = hands.session.standing.enrolments[1].participant.match
    assert second.trials == {"2": (0,), "3": (1,), "4": (2,), "5": (3,), "10": (4,)}
    assert column_of(panel.table, 8) == ["Ready"] * 2
    assert hands.session.folder.load().recordings == hands.session.study.recordings
    assert not panel.match.isVisible()

    # Files that are renamed in another program are noticed on coming back.
    qtbot.addWidget(other := QWidget())
    other.show()
    other.activateWindow()
    hands.wait(other.isActiveWindow)
    hands.settle()
    for file in tmp_path.glob("lab/sub-01/*item10*"):
        file.rename(file.with_name(file.name.replace("item10", "item99")))
    hands.root.activateWindow()
    hands.wait(hands.root.isActiveWindow)
    hands.settle()
    assert column_of(panel.table, 2) == ["4", "5"]


def test_the_preview_marks_simulated_trials(hands, choose, tmp_path):
    write_trials(tmp_path / "anna", noise(0))
    for name in IDS:
        (tmp_path / f"anna/{name}-SIMULATED.txt").touch()
    hands.tool("Recordings")
    choose(tmp_path / "anna")
    hands.click(hands.root.recordings.add_folder)
    hands.settle()
    hands.click(hands.root.recordings.options)
    guide = hands.dialog(Guide)
    step(hands, guide)
    assert guide.signals.chart.title.endswith("(simulated)")
