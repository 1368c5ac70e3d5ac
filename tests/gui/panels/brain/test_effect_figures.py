"""The figures and tables of a finished study, in the whole window."""

import shutil
import threading

import numpy as np
import pytest
from brain_making import PEOPLE, SOURCES, two_epoch_study
from driving import LEFT, WindowHands, coloured, pixels
from making import CENTRE, IDS, write_map
from PIL import Image
from pointing import position_of
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.gui import results
from syntrace.gui.panels.brain.frames import FramesDialog


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("finished"))
    folder.save(two_epoch_study(folder.path))
    run_study(folder, folder.load(), 1, Progress(), RunLog())
    return folder.path


@pytest.fixture
def hands(window, qtbot, choose, finished, tmp_path, monkeypatch):
    """With "size" in the MV epoch selected."""
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    hands = WindowHands(window, qtbot)
    choose(shutil.copytree(finished, tmp_path / "copy"))
    hands.click(window.start.open)
    hands.settle()
    hands.select(window.cortex.measure, "size (MV epoch)")
    hands.settle()
    yield hands
    window.close()


def test_the_cluster_figure_is_linked_and_takes_own_regions(hands, exported, choose, tmp_path):
    panel, selection = hands.tab("Cluster figure"), hands.session.selection
    chart, group = panel.chart, hands.session.results.loaded.group
    table = exported(chart.export_button, "figure.tsv")
    sums = table.groupby("quantity")["value"].sum()
    assert sums["vertex t-mass"] == pytest.approx(group.masses[0], rel=1e-5)
    assert sums["cluster t-mass"] == pytest.approx(group.masses[0], rel=1e-5)
    assert table[table["of"] == "MV offset"]["time_ms"].tolist() == [101]
    meanings = table.groupby("quantity")["meaning"].first()
    assert meanings["region t-mass"].startswith("mean t over the region, summed")
    picture = exported(chart.export_button, "figure.svg").read_text()
    assert "Vertex t-mass" in picture
    assert "mean t of the region, summed over time" in picture
    assert ">Onset<" in picture
    heat, bars, curve = (view.item.vb.sceneBoundingRect() for view in chart.views)
    assert heat.right() < bars.left()
    assert (bars.top(), bars.bottom()) == pytest.approx((heat.top(), heat.bottom()), abs=2)
    assert (heat.left(), heat.right()) == pytest.approx((curve.left(), curve.right()), abs=1)
    assert len(chart.plot.all_axes[1].named_ticks["y"]) == 2
    assert f"{panel.sums.drawn[0].name}: in the cluster from" in chart.hover(
        heat.topLeft() + QPointF(heat.width() / 2, 2)
    )

    hands.click_plot(chart, 90, 1)
    assert hands.root.cortex.time.text() == "90 ms"
    regions = hands.tab("Regions")
    assert regions.region.currentText() == panel.sums.drawn[1].name
    hands.tab("Cluster figure")
    QTest.mouseClick(
        chart.viewport(), LEFT, pos=chart.mapFromScene(position_of(chart.map_items[0], CENTRE))
    )
    assert hands.session.results.shown.source_at(selection.vertex.value) == list(SOURCES).index(
        CENTRE
    )

    (tmp_path / "mine.tsv").write_text(f"hemisphere\tvertex\tregion\nlh\t{CENTRE}\t<b>spot\n")
    (tmp_path / "bad.tsv").write_text("hemisphere\tvertex\tregion\nlh\t99999\tspot\n")
    for name in ("mine.tsv", "bad.tsv"):
        choose(tmp_path / name)
        hands.command(panel.atlas, "Choose region files…")
        hands.settle()
    assert "bad.tsv, line 2" in panel.notice.text()
    [spot] = panel.sums.drawn
    np.testing.assert_array_equal(spot.peak_t, group.values[list(SOURCES).index(CENTRE)])

    hands.tab("Regions")
    numbers = exported(regions.peak.export_button, "peak.tsv")
    values = numbers[(numbers["series"] == "Participants") & (numbers["position"] == 1)]
    fits = hands.session.results.loaded.fits.values()
    courses = np.array([fit.values[list(fit.left).index(CENTRE)] for fit in fits])
    at_peak = courses[:, courses.mean(axis=0).argmax()]
    np.testing.assert_allclose(values["Spearman ρ"], at_peak, atol=1e-5)
    assert values["group"].iloc[0].endswith(f"d = {at_peak.mean() / at_peak.std(ddof=1):.2f}")
    first, held_out = (float(word.split()[-1]) for word in regions.peak.plot.all_axes[0].words)
    assert ("held-out d is larger" in regions.remark.text()) == (held_out > first)


def test_a_marginal_cluster_is_shown_only_as_such_and_stale_figures_say_so(hands, exported):
    analysis, clusters = hands.tab("Analysis"), hands.tab("Clusters")
    hands.click(analysis.group.more)
    hands.enter(analysis.group.editors["cluster_p"], "0.005")
    panel = hands.tab("Cluster figure")
    assert panel.chart.title == "MV epoch: size (stale)"
    hands.click(hands.tab("Analysis").run)
    hands.settle()
    hands.tab("Cluster figure")
    assert panel.remark.text().startswith("No cluster is significant")
    assert clusters.table.item(0, 1).text().endswith("marginal")
    hands.click_row(clusters.table, 0)
    hands.settle()
    assert "marginal clusters (0.005 ≤ p < 0.1)" in hands.session.results.shown.title
    assert set(exported(panel.chart.export_button, "figure.tsv")["note"]) == {"marginal"}


def test_every_table_has_both_p_and_one_verdict(hands, exported):
    clusters = hands.tab("Clusters")
    assert (
        "1 significant cluster: p < 0.05 over 7 participants and 12 items"
        in clusters.verdict.text()
    )
    cells = [clusters.table.item(0, column).text() for column in (1, 2, 3, 4, 7)]
    assert cells == ["significant", "0.020", "0.016", "0.020", "0.080"]
    first = exported(clusters.export, "clusters.tsv").iloc[0]
    assert first[["measure", "epoch", "significant"]].tolist() == ["size", "MV", True]
    assert first[["p", "p_participants", "p_items", "corrected_p"]].tolist() == [
        0.02,
        2 / 128,
        0.02,
        0.08,
    ]

    analysis = hands.tab("Analysis")
    tree = analysis.measures
    box = tree.visualRect(tree.indexFromItem(tree.topLevelItem(1).child(0), 1))  # leave out V1
    QTest.mouseClick(tree.viewport(), LEFT, pos=QPoint(box.x() + 9, box.center().y()))
    hands.settle()
    assert clusters.table.item(0, 7).text() == "0.060"
    overview = hands.tab("Overview")
    assert overview.summary.text().startswith("3 tests of 2 measures in 2 epochs")
    hands.select(overview.form.editors["correction"], "Bonferroni")
    hands.settle()
    table = exported(overview.export, "all.tsv")
    np.testing.assert_allclose(table["corrected_p"], (3 * table["p"]).clip(upper=1), rtol=1e-5)
    assert table["p"].equals(table[["p_participants", "p_items"]].max(axis=1))
    hands.click_row(overview.table, 2)
    hands.settle()
    assert hands.session.results.loaded.effect == ("weight", "MV")

    hands.enter(analysis.item_test.editors["shuffles"], 20)
    hands.settle()
    assert "With 20 shuffles no cluster can reach p < 0.05" in analysis.outlook.text()
    assert "Stale: the shuffles changed" in clusters.verdict.text()


def test_rdms_are_sorted_by_condition_follow_the_click_and_warn_of_twins(hands, exported):
    panel, session = hands.tab("RDMs"), hands.session
    hands.settle()
    assert not panel.twins.text()
    QTest.mouseClick(hands.root.cortex.view, LEFT, pos=position_of(hands.root.cortex.view, CENTRE))
    hands.select(panel.participant, "p2")
    hands.settle()
    fit = session.results.loaded.fits["p2"]
    expected = fit.values[list(SOURCES).index(CENTRE), fit.sample_at(session.selection.time.value)]
    assert panel.data.title.startswith("p2, ")
    assert panel.data.title.endswith(f"ρ = {expected:.2f}")
    assert not panel.data.legend.keys
    hands.select(panel.participant, "p0")
    hands.settle()
    assert [*panel.data.legend.keys] == ["White stripes: 1 item with no trial or no value"]
    hands.select(panel.participant, "Mean of all")
    hands.settle()
    assert panel.data.title.startswith(f"Mean of {PEOPLE}")
    model = exported(panel.model.export_button, "model.tsv")
    assert model.columns[1:8].tolist() == ["s1", "s3", "s5", "s7", "s9", "s11", "s2"]
    sizes = session.items.numbers("size")
    assert model.set_index("Absolute difference").loc["s1", "s3"] == abs(sizes["s1"] - sizes["s3"])
    session.edit("Choose measures", controls=("twice size",))
    hands.settle()
    assert '"size" and "twice size" (ρ = 1.00)' in panel.twins.text()


def test_a_simulated_participants_rdm_is_marked_beside_a_real_ones_map(hands, tmp_path):
    session, recordings = hands.session, hands.session.study.recordings
    real, other = (r for r in recordings if r.epoch == "MV" and r.participant in ("p1", "p2"))
    made_up = shutil.copytree(other.path, tmp_path / "made up")
    for name in IDS:
        (made_up / f"{name}-SIMULATED.txt").touch()
    session.edit("Mix", recordings=[real, other.model_copy(update={"path": made_up})])
    session.run()
    panel = hands.tab("RDMs")
    session.selection.source.set(("fit", "p1"))
    session.selection.vertex.set(CENTRE)
    hands.settle()
    for participant, note in (("p2", "simulated"), ("p1", "")):
        hands.select(panel.participant, participant)
        hands.settle()
        assert panel.data.plot.note == note
    assert "Recordings: 2 participants (1 simulated)" in hands.study_lines()


def test_a_clusters_cursor_is_cleared_on_a_map_that_has_none(hands):
    assert hands.session.selection.vertex.value is not None
    hands.select(hands.root.cortex.measure, "weight (V1 epoch)")
    hands.settle()
    assert not len(hands.session.results.loaded.group.significant)
    assert hands.session.selection.vertex.value is None
    assert not hands.root.cortex.place.clear.isEnabled()


def test_a_time_course_with_no_values_says_so(hands):
    panel, results = hands.tab("Time course"), hands.session.results
    hands.session.selection.source.set(("t", ""))
    hands.settle()
    assert panel.plot.isVisible()
    results.loaded.group.values[:] = np.nan
    results.changed.emit()
    hands.settle()
    assert not panel.plot.isVisible()
    assert "missing or never vary" in panel.empty_text.text()


def test_a_plot_with_no_numbers_saves_no_table(hands, choose, tmp_path):
    panel = hands.tab("Time course")
    panel.plot.show_plot(Plot("Empty"))
    choose(tmp_path / "empty.tsv")
    hands.export(panel.plot.export_button, ".tsv")
    hands.settle()
    assert "no numbers" in panel.notice.text()
    assert not (tmp_path / "empty.tsv").exists()


def test_a_panel_behind_a_tab_reads_no_recording_until_it_is_raised(hands):
    panel = hands.root.panels["RDMs"]
    assert not panel.data.plot.parts
    hands.tab("RDMs")
    hands.settle()  # the models, the patch and its RDM are three jobs in a row
    assert panel.data.plot.all_axes[0].values.shape == (12, 12)


def test_two_effects_share_a_camera_and_a_time_and_the_pair_is_exported(hands, exported):
    panel = hands.tab("Two effects")
    for box, name in zip(panel.effects, ("size (MV epoch)", "weight (MV epoch)"), strict=True):
        hands.select(box, name)
        hands.settle()
    assert hands.session.folder.load().pair == (("size", "MV"), ("weight", "MV"))
    table = exported(panel.chart.export_button, "overlap.tsv").set_index("series")
    both = table.loc["Both"].set_index("time_ms")["value"]
    assert both[70] > 0
    assert f"up to {both.max():.0f} are in both at once" in panel.remark.text()
    assert both[30] == both[110] == 0
    one, other = (set(table.loc[f"{x}: significant clusters", "place"]) for x in "AB")
    assert set() < set(table.loc["Both at once", "place"]) <= one & other
    hands.click_plot(panel.chart, 40, 1)
    hands.settle()
    lit = [np.isfinite(item.overlay.values).any() for item in panel.chart.map_items]
    assert (lit, hands.session.selection.time.value) == (
        [True, False, False],
        pytest.approx(40, abs=2),
    )

    before, chart = position_of(panel.chart.map_items[1], CENTRE), panel.chart
    start = chart.mapFromScene(position_of(panel.chart.map_items[0], CENTRE))
    QTest.mousePress(chart.viewport(), LEFT, pos=start)
    for step in (10, 20, 30):
        QTest.qWait(20)
        QTest.mouseMove(chart.viewport(), start + QPoint(step, 0))
    QTest.mouseRelease(chart.viewport(), LEFT, pos=start + QPoint(30, 0))
    assert position_of(panel.chart.map_items[1], CENTRE).x() > before.x() + 3
    assert coloured(pixels(chart)).any()

    hands.select(panel.effects[1], "size (V1 epoch)")
    hands.settle()
    assert panel.chart.map_items[2].overlay.title == "Both, at any times"
    assert "no significant cluster in size (V1 epoch)" in panel.remark.text()


def test_a_movie_and_a_strip_show_the_cluster_only_in_its_time(hands, choose, tmp_path):
    cortex = hands.root.cortex
    for command, name in (("Movie…", "film.gif"), ("Strip of frames…", "strip.png")):
        hands.command(cortex.export, command)
        dialog = hands.dialog(FramesDialog)
        for setting, value in (("start_ms", 50), ("end_ms", 120)):
            dialog.form.editors[setting].setValue(value)
        choose(tmp_path / name)
        hands.enter(dialog.form.editors["every_ms"], 70)  # it counts, and accepts the dialog
        hands.settle()
    with Image.open(tmp_path / "film.gif") as movie:
        lit = []
        for frame in range(movie.n_frames):
            movie.seek(frame)
            lit.append(coloured(np.array(movie.convert("RGB"), int)[:, :-90]).any())
    assert lit == [True, False]
    with Image.open(tmp_path / "strip.png") as strip:
        halves = np.array_split(np.array(strip, int)[:, :-170], 2, axis=1)
    assert [coloured(half).any() for half in halves] == [True, False]


def test_an_opened_file_is_never_shown_under_a_measures_name(hands, choose, tmp_path):
    cortex = hands.root.cortex
    choose(write_map(tmp_path / "other", np.ones((1284, 1))))
    hands.menu("Open a source estimate…")
    hands.settle()
    assert hands.session.results.shown.title == "other"
    assert not cortex.measure.isVisible()
    hands.select(cortex.source, "Group t")
    hands.settle()
    assert cortex.measure.isVisible()
    assert f"Recordings: {PEOPLE} participants in 2 epochs" in hands.study_lines()


def test_nothing_of_the_last_test_is_exported_while_the_next_loads(hands, monkeypatch):
    gate, load, panels = threading.Event(), results.load_effect, hands.root.panels
    hands.session.results.jump_to(hands.session.results.loaded.clusters[0])
    monkeypatch.setattr(results, "load_effect", lambda *given: gate.wait(20) and load(*given))
    controls = {
        "Cortex": panels["Cortex"].export,
        "Clusters": panels["Clusters"].export,
        "Cluster figure": panels["Cluster figure"].chart.export_button,
        "Regions": panels["Regions"].course.export_button,
        "Time course": panels["Time course"].plot.export_button,
    }

    def exportable():
        for name in controls:
            hands.session.panel_wanted.emit(name)
            QTest.qWait(30)
            if gate.is_set():
                hands.settle()
        return {name for name, control in controls.items() if control.isEnabled()}

    gate.set()
    assert exportable() == set(controls)
    gate.clear()
    first = hands.session.results.effect
    hands.session.results.select(first._replace(measure="weight"))
    assert exportable() == set()
    hands.session.results.select(first)
    gate.set()
    assert exportable() == set(controls)
