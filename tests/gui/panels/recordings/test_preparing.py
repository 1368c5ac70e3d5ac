"""From a lab's raw files to clean trials, by clicks."""

import mne
import numpy as np
from driving import coloured, pixels
from guiding import open_guide, step
from lab_making import write_brainvision, write_rows
from seeing import heights
from sensor_reading import CODES, NAMES, volts

from syntrace.gui.panels.recordings.bad_channels import BadChannelsDialog


def then(hands, act, *arguments):
    act(*arguments)
    hands.settle()


def test_raw_eeg_is_masked_filtered_referred_and_cleaned(hands, choose, exported, tmp_path):
    (lab := tmp_path / "lab").mkdir()
    for number in (1, 2):
        data, codes = volts(number), np.zeros((1, 1400))
        data[0, 310:320] += 5e-4
        codes[0, 100:1300] = np.outer(range(1, 13), np.arange(100) < 5).ravel()
        codes[0, 450:650] += 256  # a button
        info = mne.create_info([*NAMES, "STI"], 100, ["eeg"] * 32 + ["stim"])
        mne.io.RawArray(np.vstack([data, codes]), info).save(lab / f"s{number}_raw.fif")
    items = write_rows(tmp_path / "i.tsv", ["id", "size"], *zip(CODES, range(12), strict=True))
    guide = open_guide(hands, choose, lab, items)
    step(hands, guide)

    form = guide.signals.spaces
    then(hands, hands.select, form.reference.boxes[0], "T7")
    then(hands, hands.select, form.reference.boxes[1], "T8")
    for name, hertz in (("highpass_hz", 0.3), ("lowpass_hz", 20)):
        form.band.editors[name].setFocus()
        then(hands, hands.enter, form.band.editors[name], hertz)
    assert "the mean of T7, T8" in guide.signals.summary.text()
    recorded, filtered = (heights(guide.signals.spectra, n) for n in ("as recorded", "filtered"))
    assert filtered[-1] < recorded[-1] - 30
    step(hands, guide)

    page = guide.trials
    then(hands, hands.select, page.id_columns.boxes[0], "event")
    assert "10 of 12 items" in page.summary.text()
    assert 261 in heights(page.chart, "kept events")
    then(hands, hands.click, page.bit_mask.boxes[8])
    assert "12 of 12 items" in page.summary.text()
    assert heights(page.chart, "kept events") == [*range(1, 13)]
    assert coloured(pixels(page.chart)).any()
    then(hands, hands.select, page.keep_events.column, "event")
    then(hands, hands.click_row, page.keep_events.values, 0)
    [keep] = guide.draft.example.keep_events
    assert [*map(keep.keeps, ("1", "2", "only in another file"))] == [False, True, True]
    then(hands, hands.click, page.keep_events.all)
    step(hands, guide)

    page = guide.cut
    then(hands, hands.click, page.rejection.rejecting)
    assert "Rejected 1 of 12 trials by amplitude, most at Fp1 (1)." in page.summary.text()
    trials = exported(page.amplitudes.export_button)
    assert trials.query("series == 'rejected'")["label"].tolist() == ["item 3, Fp1"]
    then(hands, hands.accept, guide)

    hands.click_row(guide.review.files, 1)
    hands.click(guide.review.mark_bad)
    hands.click_row((marking := hands.dialog(BadChannelsDialog)).channels, 0)
    hands.accept(marking)
    step(hands, guide)

    panel = hands.root.recordings
    assert [panel.table.item(n, 8).text() for n in (0, 1)] == [
        "Ready. 1 trial rejected, most at Fp1",
        "Ready",
    ]
    assert [each.bad_channels for each in hands.session.study.recordings] == [(), ("Fp1",)]
    for each in hands.session.study.recordings:
        assert (each.trigger_mask, each.reference, each.band.lowpass_hz) == (255, ("T7", "T8"), 20)


def test_a_bids_root_with_a_latin_square_needs_no_choice(hands, choose, tmp_path):
    root = tmp_path / "bids"
    write_rows(root / "task-read_channels.tsv", ["name", "type", "status"], ["Cz", "EEG", "bad"])
    for number in range(4):
        stem = root / f"sub-{number}/eeg/sub-{number}_task-read"
        write_brainvision(stem.with_name(f"{stem.name}_eeg.vhdr"), NAMES, 100, volts(number))
        order = enumerate([n * 5 % 13 for n in range(1, 13)], 1)
        rows = [[at, 0, "sentence", n, "ab"[(n + number) % 2]] for at, n in order]
        rows += [[4.1, 0.2, "BAD_blink", "n/a", "n/a"]] * (number == 1)
        columns = ["onset", "duration", "trial_type", "item", "condition"]
        write_rows(stem.with_name(f"{stem.name}_events.tsv"), columns, *rows)
    rows = ([n, c, len(n + c) + int(n)] for n in CODES for c in "ab")
    items = write_rows(tmp_path / "i.tsv", ["item", "condition", "size"], *rows)
    guide = open_guide(hands, choose, root, items)
    step(hands, guide, 5)
    panel = hands.root.recordings
    counts = [[panel.table.item(row, n).text() for n in (0, 2, 3)] for row in range(4)]
    assert counts[:2] == [["sub-0", "12", "0"], ["sub-1", "11", "1"]]
    hands.tab("Participants × items")
    states = [row[3] for row in panel.grid.plot.table()[1]]
    assert [*map(states.count, ("missing", "in another list", "left out"))] == [0, 48, 1]
