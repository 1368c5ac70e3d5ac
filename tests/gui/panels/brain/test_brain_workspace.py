"""From recordings to the cortex, in the whole window."""

import mne
import numpy as np
import pandas as pd
import pytest
from driving import LEFT, coloured, pixels
from epochs_making import sources_by_mne
from making import CENTRE, PLANTED, patch_of, planted, reference_fit, write_items, write_trials
from PIL import Image
from pointing import position_of
from PySide6.QtTest import QTest

from syntrace.gui.panels.recordings.guide import Guide


def tick_measure(hands, name):
    analysis = hands.tab("Analysis")
    hands.click_row(analysis.measures, hands.session.study.measure_names.index(name), 1)
    return analysis


def run(hands):
    hands.settle()
    hands.click(hands.root.panels["Analysis"].run)
    hands.settle()
    assert not hands.session.log.failed
    assert not hands.root.cortex.visibleRegion().isEmpty()
    return hands.root.cortex


def cortex_pixels(cortex):
    """Without the title and the colour bar."""
    return pixels(cortex.view)[30:, :-100]


def test_real_eeg_goes_from_an_empty_study_to_a_map_that_plays(
    hands, choose, shared_data, tmp_path
):
    epochs, inverse = (shared_data / "eeg-words" / f"subject04-{k}.fif" for k in ("epo", "inv"))
    window = hands.root
    hands.tool("Recordings")
    choose(epochs)
    hands.click(window.recordings.add_files)
    guide = hands.dialog(Guide)
    for _ in range(5):
        hands.settle()
        if guide.page is guide.trials:
            hands.select(guide.trials.id_columns.boxes[0], "association")
            hands.settle()
        hands.accept(guide)
    hands.accept(hands.dialog())
    hands.settle()
    assert [window.recordings.table.item(0, n).text() for n in (1, 2, 8)] == ["200", "200", "Ready"]

    editors = tick_measure(hands, "label").searchlight.editors
    hands.enter(editors["radius_mm"], 30)
    hands.select(editors["noise"], "none")
    cortex = run(hands)
    assert cortex.view.three_d
    assert "no group test for one participant" in hands.tab("Clusters").empty_text.text()

    first, sample = cortex_pixels(cortex), cortex.slider.value()
    assert coloured(first).mean() > 0.05
    hands.click(cortex.play)
    hands.wait(lambda: cortex.slider.value() != sample)
    hands.click(cortex.play)
    assert (np.abs(cortex_pixels(cortex) - first).max(axis=-1) > 10).mean() > 0.02

    choose(tmp_path / "fit-lh.stc")
    hands.command(cortex.export, "Source estimate (.stc)…")
    hands.settle()
    fit = mne.read_source_estimate(tmp_path / "fit-lh.stc")
    with mne.use_log_level("error"):
        sources, metadata = sources_by_mne(epochs, inverse)
    assert fit.data.shape == (1284, sources.shape[2] - 4)  # 30 ms at 50 Hz is 2 samples each side
    for source, time in [(0, 0), (CENTRE, 10), (900, 17), (1283, fit.data.shape[1] - 1)]:
        window_of = slice(time, time + 5)
        expected = reference_fit(sources, patch_of(source, 30), window_of, metadata["label"])
        assert fit.data[source, time] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("three_d", [True, False])
def test_a_source_estimate_opens_on_the_cortex(hands, choose, shared_data, monkeypatch, three_d):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", str(int(not three_d)))
    choose(shared_data / "source-estimates" / "meg_source_estimate-rh.stc")
    hands.menu("Open a source estimate…")
    hands.settle()
    cortex = hands.root.cortex
    assert cortex.view.three_d == three_d
    assert coloured(cortex_pixels(cortex)).mean() > 0.05
    QTest.mouseClick(cortex.view, LEFT, pos=position_of(cortex.view, CENTRE))
    hands.settle()
    assert not hands.root.panels["Time course"].visibleRegion().isEmpty()
    estimate = mne.read_source_estimate(shared_data / "source-estimates" / "meg_source_estimate")
    drawn = hands.root.panels["Time course"].plot.plot.all_axes[0].marks[0].y
    np.testing.assert_array_equal(drawn, estimate.data[CENTRE])


@pytest.fixture
def group(hands, choose, tmp_path):
    """Six participants with a planted effect, ready to run."""
    for number in range(6):
        write_trials(tmp_path / "lab" / f"p{number}", planted(number))
    choose(write_items(tmp_path / "items.tsv"))
    hands.click(hands.root.stimuli.import_button)
    hands.accept(hands.dialog())
    hands.tool("Recordings")
    choose(tmp_path / "lab")
    hands.click(hands.root.recordings.add_folder)
    hands.settle()
    editors = tick_measure(hands, "size").searchlight.editors
    hands.enter(editors["radius_mm"], 20)
    hands.enter(editors["radius_ms"], 10)
    hands.settle()
    return hands


def test_too_few_permutations_get_a_warning_at_once(group):
    form = group.root.panels["Analysis"].group
    group.enter(form.editors["permutations"], 20)
    assert "no cluster can have p < 0.05" in form.notice.text()
    group.enter(form.editors["permutations"], 21)
    assert not form.notice.text()


def test_a_planted_cluster_is_shown_and_exported(group, choose, tmp_path):
    cortex, clusters = run(group), group.tab("Clusters")
    assert clusters.verdict.text() == (
        "size. 1 significant cluster: p < 0.05 over 6 participants and 12 items."
    )
    group.session.selection.time.set(10.0)
    assert not coloured(cortex_pixels(cortex)).any()
    group.click_row(clusters.table, 0)
    group.settle()
    assert group.session.selection.vertex.value in PLANTED
    place = position_of(cortex.view, CENTRE)
    assert coloured(pixels(cortex.view))[place.y() - 9 : place.y() + 9, place.x()].any()

    course = group.root.panels["Time course"]
    for name, export in [
        ("cortex.png", lambda: group.export(cortex.export, ".png")),
        ("clusters.tsv", lambda: group.click(clusters.export)),
        ("course.tsv", lambda: group.export(group.tab("Time course").plot.export_button, ".tsv")),
        ("course.svg", lambda: group.export(course.plot.export_button, ".svg")),
    ]:
        choose(tmp_path / name)
        export()
        group.settle()
    with Image.open(tmp_path / "cortex.png") as picture:
        assert picture.width >= 1800
    assert pd.read_csv(tmp_path / "clusters.tsv", sep="\t")["p"][0] == pytest.approx(2 / 64)
    numbers = pd.read_csv(tmp_path / "course.tsv", sep="\t")
    means = numbers.groupby(["series", "Time (ms)"])["Spearman ρ"].mean()
    np.testing.assert_allclose(means["Participants"], means["Mean ± SEM"], atol=1e-5)
    assert "Time (ms)" in (tmp_path / "course.svg").read_text()


def test_an_edit_marks_results_stale_and_undo_makes_them_current(group):
    cortex = run(group)
    group.enter(group.root.panels["Analysis"].group.editors["vertex_p"], "0.02")
    group.settle()
    stale = "Group test: stale (the vertex threshold p changed)"
    assert {"Fits: current", stale} <= set(group.study_lines())
    assert "stale" in cortex.remark.text()
    group.tool("Undo")
    assert "Group test: current" in group.study_lines()
    group.tool("Redo")
    run(group)
    assert len(group.session.log.done) == 1
    assert group.session.folder.load().group.vertex_p == 0.02


def test_cancel_stops_a_run_and_the_next_one_resumes(group):
    analysis, jobs = group.root.panels["Analysis"], group.root.jobs
    group.enter(analysis.searchlight.editors["radius_mm"], 45)
    group.settle()
    group.click(analysis.run)
    group.wait(lambda: group.session.log.done)
    group.click(group.root.status.cancel)
    group.settle()
    assert "cancelled" in jobs.outcomes[-1].text()
    done = len(group.session.log.done)
    run(group)
    assert 0 < len(group.session.log.done) == 7 - done
