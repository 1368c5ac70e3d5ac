from guiding import open_guide, step
from table_making import averages, word_rows
from trial_making import SENTENCES

from syntrace.gui.panels.recordings.guide import Guide


def test_a_table_of_words_goes_in_as_one_step_and_can_be_changed(hands, choose, tmp_path):
    word_rows().to_csv(path := tmp_path / "all.csv", sep="\t", index=False)
    session, panel = hands.session, hands.root.recordings
    hands.tool("Recordings")
    choose(path)
    hands.click(panel.add_files)
    guide = hands.dialog(Guide)
    hands.settle()
    assert "3 participants; 57 of 72 rows kept" in guide.columns.view.summary.text()
    step(hands, guide, 2)
    assert {item.id: item.sentence for item in session.items.analysed()} == SENTENCES
    hands.wait(lambda: panel.table.rowCount() == 3)
    assert [len(each.participant.moments) for each in session.standing.enrolments] == [19] * 3

    hands.click(panel.options)
    page = (guide := hands.dialog(Guide)).columns
    hands.settle()
    hands.click_row(page.flags, 0)
    hands.settle()
    hands.select(page.signal, "baseline")
    step(hands, guide, 2)
    assert [
        (each.participant, each.keep_events, each.table.value_columns)
        for each in session.study.recordings
    ] == [(name, (), ("baseline",)) for name in ("1", "2", "10")]
    hands.menu("Undo")
    hands.menu("Undo")
    assert not (session.study.recordings or session.items.analysed())


def test_a_folder_of_averages_stays_on_the_sensors(hands, choose, tmp_path):
    (folder := tmp_path / "averages").mkdir()
    for n in (1, 2):
        averages(folder / f"p{n}-ave.fif", n)
    step(hands, open_guide(hands, choose, folder), 4)
    hands.wait(lambda: hands.root.recordings.table.rowCount() == 2)
    for each in hands.session.standing.enrolments:
        assert (each.problem, each.participant.space.count) == ("", 32)
        assert each.participant.contents.averaged
