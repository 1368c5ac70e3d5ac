from driving import WindowHands
from guiding import open_guide, step
from table_making import averages, serving, word_rows
from trial_making import SENTENCES

from syntrace.analysis.example.public_data import N400_AVERAGES
from syntrace.gui import studies
from syntrace.gui.panels.recordings.guide import Guide
from syntrace.gui.panels.start.real_examples import RealExamplesDialog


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


def test_a_folder_of_averages_stays_on_the_sensors_and_leads_by_its_erps_to_a_contrast(
    window, qtbot, choose, tmp_path
):
    (folder := tmp_path / "averages").mkdir()
    for n in (1, 2):
        averages(folder / f"p{n}-ave.fif", n)
    hands = WindowHands(window, qtbot)
    choose(tmp_path / "study")
    hands.click(window.start.erp)
    step(hands, open_guide(hands, choose, folder), 4)
    hands.wait(lambda: len(hands.session.standing.enrolments) == 2)
    for each in hands.session.standing.enrolments:
        assert (each.problem, each.participant.space.count) == ("", 32)
        assert each.participant.contents.averaged
    hands.settle()
    assert window.panels["Waveforms"].chart.title == "Grand averages by condition: 2 participants"
    hands.click(window.panels["Waveforms"].test)
    hands.settle()
    assert not window.panels["Contrast"].visibleRegion().isEmpty()


def test_a_real_example_is_credited_before_it_is_fetched_and_opens_answered(
    window, qtbot, tmp_path, monkeypatch
):
    hands, start, files = WindowHands(window, qtbot), window.start, {}
    for n in range(3):
        averages(path := tmp_path / f"p{n}-ave.fif", n, seconds=0.7)  # past its N400 window
        files[path.name] = path.read_bytes()
    monkeypatch.setattr(studies, "example_place", lambda title: tmp_path / title)

    def fetch():
        hands.click(start.real_example)
        dialog = hands.dialog(RealExamplesDialog)
        hands.click(list(dialog.choices)[1])
        assert "CC BY-NC" in dialog.credit.text()
        hands.accept(dialog)
        hands.settle()

    with serving(monkeypatch, tmp_path / "cache", N400_AVERAGES, files):
        files[path.name] = b"another file"
        fetch()
        assert "digest differs" in start.notice.text()
        files[path.name] = path.read_bytes()
        fetch()
    assert [each.state for each in hands.session.standing.status.values()] == ["current"] * 2
    assert not window.panels["Contrast"].visibleRegion().isEmpty()


def test_the_way_to_erps_proposes_the_sensors_and_keeps_the_inverse_at_hand(
    window, qtbot, choose, tmp_path
):
    hands = WindowHands(window, qtbot)
    choose(tmp_path / "study")
    hands.click(window.start.erp)
    for n in (1, 2):  # the second joins the first
        (folder := tmp_path / f"p{n}").mkdir()
        averages(folder / f"p{n}-ave.fif", n)
        (inverse := folder / f"p{n}-inv.fif").touch()
        step(hands, guide := open_guide(hands, choose, folder))
        assert (guide.draft.example.space, guide.draft.example.inverse) == ("sensors", None)
        if n == 1:
            step(hands, guide, 3)
    hands.select(guide.signals.spaces.space, "In the brain, by own inverse operators")
    hands.settle()
    assert guide.draft.example.inverse == inverse
    guide.reject()
