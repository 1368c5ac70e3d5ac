"""Who counts, by clicks in the whole window."""

import numpy as np
from guiding import open_guide, step
from making import write_items
from people_making import IDS, eeg, epochs_of, people, saved, study_of

from syntrace.gui.panels.recordings.guide import Guide


def items_in(lab, ids=IDS):
    return write_items(lab / "items.tsv", ids, size=np.arange(40) % 7)


def test_someone_with_few_items_is_included_and_left_out_again(hands, choose, tmp_path):
    people(tmp_path, 2)
    saved(tmp_path, "s3", epochs_of(eeg(3, 5), IDS[:5]))
    step(hands, open_guide(hands, choose, tmp_path, items_in(tmp_path)), 5)
    panel = hands.root.recordings
    assert panel.table.item(2, 8).text() == "Left out: 5 items, where others have 40"
    assert len(hands.session.standing.enrolled("")) == 2
    hands.click_row(panel.table, 2)
    hands.settle()
    assert len(hands.session.standing.enrolled("")) == 3
    assert panel.table.item(2, 8).text() == "Included: 5 items, where others have 40"
    hands.click_row(panel.table, 2)
    hands.settle()
    assert len(hands.session.standing.enrolled("")) == 2


def test_one_task_and_stage_is_ticked_and_another_can_be_chosen(hands, choose, tmp_path):
    kinds = ("task-rest", "task-words", "task-words_proc-clean")
    for seed, (person, kind) in enumerate((p, k) for p in ("sub-01", "sub-02") for k in kinds):
        saved(tmp_path / person / "eeg", f"{person}_{kind}", epochs_of(eeg(seed)))
    guide = open_guide(hands, choose, tmp_path, items_in(tmp_path))
    hands.settle()
    assert [each.path.name for each in guide.draft.files] == [
        f"sub-0{n}_task-words_proc-clean-epo.fif" for n in (1, 2)
    ]
    hands.select(guide.files.version, "words, as recorded (2)")
    step(hands, guide, 5)
    assert [(each.path.name, each.runs) for each in hands.session.study.recordings] == [
        (f"sub-0{n}_task-words-epo.fif", ()) for n in (1, 2)
    ]


def test_a_counter_named_id_waits_for_the_users_choice(hands, choose, tmp_path):
    numbers = np.arange(1, 41)
    order = np.random.default_rng(0).permutation(numbers)
    saved(tmp_path, "s1", epochs_of(eeg(1), id=numbers, item=order))
    guide = open_guide(hands, choose, tmp_path, items_in(tmp_path, numbers))
    step(hands, guide, 2)
    assert "no column that is plainly the item ids" in guide.notice.text()
    assert not guide.ok_button.isEnabled()
    hands.select(guide.trials.id_columns.boxes[0], "item")
    step(hands, guide, 3)
    [person] = hands.session.standing.enrolled("")
    assert person.contents.trial_ids == tuple(map(str, order))


def test_options_overwrite_nobodys_choices_unless_they_are_selected(hands, tmp_path):
    first, second = people(tmp_path, 2)
    study = study_of([first, second.changed(average_reference=True)])
    hands.session.edit("Add", items=study.items, recordings=study.recordings)
    hands.tool("Recordings")
    panel = hands.root.recordings
    hands.click(panel.options)
    assert "different choices" in panel.notice.text()
    hands.click_row(panel.table, 1, 1)
    hands.click(panel.options)
    guide = hands.dialog(Guide)
    step(hands, guide, 5)
    assert hands.session.study.recordings == study.recordings
    hands.click_row(panel.table, 0, 1)
    hands.click(panel.options)
    step(hands, hands.dialog(Guide), 5)
    assert hands.session.study.recordings == study.recordings  # the first stays in its row
