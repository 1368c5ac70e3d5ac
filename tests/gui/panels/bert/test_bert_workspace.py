"""From sentences to depths, trajectories, constraints and measures, in the whole window."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bert_making import ITEMS, SENTENCES, tagged, toy_treebank
from driving import LEFT, coloured, pixels
from making import BASE_BERT, TINY_BERT, command
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy import stats
from seeing import assert_can_be_collected, cells_of, heights

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.gui.columns_dialog import ColumnsDialog


@pytest.fixture
def base(hands):
    """The smaller model is quicker."""
    fetch_model(BASE_BERT, Progress())
    hands.session.edit("Change model", model=BASE_BERT)
    return hands


@pytest.fixture
def ten(base):
    base.session.edit("Add items", items=ItemTable(ITEMS))
    base.tool("BERT")
    return base


def slide(hands, slider, value):
    while slider.value() != value:
        QTest.keyClick(slider, Qt.Key.Key_Right if value > slider.value() else Qt.Key.Key_Left)
    hands.settle()


def import_table(hands, choose, button, path, text):
    path.write_text(text)
    choose(path)
    hands.click(button)
    hands.accept(hands.dialog(ColumnsDialog))
    hands.settle()


def test_the_reduced_relatives_go_from_import_to_depths(
    base, choose, exported, shared_data, tmp_path
):
    window = base.root
    choose(shared_data / "garden-path" / "items_ClassicGP.csv")
    base.import_reduced_relatives(window.stimuli, "ambiguous", "MVRR_UAMB", "disambPositionAmb")
    base.tool("BERT")
    panel, item = window.panels["Word by word"], base.session.items.items[23]
    assert panel.items.count() == 24
    base.select(panel.items, item.id)
    slide(base, window.panels["Layer and word"].layer_slider, 7)

    (one := tmp_path / "one.tsv").write_text(f"id\tsentence\nx\t{item.sentence}\n")
    assert command("depths", one, "--model", BASE_BERT, "--out", tmp_path) == 0
    depths = pd.read_csv(tmp_path / "depths.tsv", sep="\t").query("layer == 7")
    by_prefix = depths.pivot_table("depth", "heard", "position").to_numpy()
    at_mv = by_prefix[item.roles["MV"], : item.roles["MV"] + 1]
    np.testing.assert_allclose(heights(panel.prefix, "Now"), at_mv, atol=1e-4)
    base.click(panel.depth_map)
    base.settle()
    np.testing.assert_allclose(panel.unfolding.plot.parts[0].values, by_prefix, atol=1e-4)
    assert coloured(pixels(panel.unfolding)).mean() > 0.15

    measures = window.panels["Measures"]
    base.select(measures.kind, "One word's depth")
    base.click(measures.add)
    base.settle()
    assert base.session.study.tested == ("V1 depth at MV, layer 7",)
    values = exported(measures.export)["V1 depth at MV, layer 7"]
    assert len(values) == 24
    assert values[23] == pytest.approx(at_mv[item.roles["V1"]], abs=1e-4)


def test_a_typed_sentence_needs_no_items_and_a_click_chooses_the_layer(base):
    base.tool("BERT")
    panel = base.root.panels["Word by word"]
    base.enter(panel.sentence, "The dog barked at <b>me</b>")
    base.settle()
    best = np.array(heights(panel.prefix, "Now"))
    assert best.argmin() == 2
    assert_can_be_collected(base.session, panel)
    base.click_plot(base.tab("Layers").plot, 2, 0.8)
    base.tab("Word by word")
    assert base.root.panels["Layer and word"].layer_slider.value() == 2
    assert np.abs(np.array(heights(panel.prefix, "Now")) - best).max() > 0.05


def test_a_wrong_model_folder_is_explained_in_the_panel(base, choose, tmp_path):
    base.tool("BERT")
    choose(tmp_path)
    base.click(base.tab("Layers").local)
    assert "has no config.json" in base.tab("Word by word").empty_text.text()


def test_pasted_sentences_reach_trajectories_and_correlations(base, exported):
    QApplication.clipboard().setText("\n".join(SENTENCES))
    QTest.keyClick(base.root.stimuli.sheet, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    base.settle()
    base.tool("BERT")
    space = base.tab("Trajectories").space
    points = exported(space.export_button).query("heard == 'MV' and series == 'All items'")
    assert len(points) == 10
    before = pixels(space)
    QTest.mousePress(space.viewport(), LEFT, pos=QPoint(100, 100))
    QTest.mouseMove(space.viewport(), QPoint(160, 110))
    QTest.mouseRelease(space.viewport(), LEFT, pos=QPoint(160, 110))
    assert (pixels(space) != before).mean() > 0.02

    constraints = exported(base.tab("Constraints").export)
    panel = base.tab("Correlations")
    expected = stats.spearmanr(points["V1 depth"], constraints["Passive index (counts)"]).statistic
    base.click_plot(panel.bars, 4, expected / 2)
    base.settle()
    assert panel.variable.currentText() == "Passive index (counts)"
    assert panel.heat.plot.parts[0].values[4, 8] == pytest.approx(expected)
    base.click_plot(panel.heat, 3, 1)
    base.settle()
    assert (base.session.selection.layer.value, base.session.selection.heard.value) == (3, "PP1")
    marks = panel.scatter.plot.parts[0].marks[0]
    base.click_plot(panel.scatter, marks.x[6], marks.y[6])
    assert base.session.selection.item.value == constraints["id"][6]


def test_the_sliders_drive_the_plots_and_the_tests_equal_scipy(ten, exported):
    sliders, distributions = ten.root.panels["Layer and word"], ten.tab("Distributions")
    slide(ten, sliders.layer_slider, 6)
    slide(ten, sliders.word_slider, 4)
    assert heights(distributions.positions, "Passive") == [2, 1, 2, 4, 4]
    points = {
        c: np.reshape(heights(distributions.positions, c), (5, 5))[:, :3] for c in ("Hi", "Lo")
    }
    assert heights(distributions.course, "Hi")[2] == pytest.approx(points["Hi"][:, 2].mean())

    ten.session.edit("Decline sets", propose_sets=False)
    panel = ten.tab("Trajectories")
    ten.select(panel.distance, "Euclidean")
    panel.tabs.setCurrentIndex(1)
    ten.settle()
    tests = exported(panel.export).set_index(["Landmark", "At", "Comparison"])
    expected = stats.ttest_ind(*(np.linalg.norm(p - [2, 1, 2], axis=1) for p in points.values()))
    assert tests.p["Passive", "PP2", "Hi − Lo"] == pytest.approx(expected.pvalue, rel=1e-4)
    paired = tuple(replace(item, set=str(at // 2)) for at, item in enumerate(ITEMS))
    ten.session.edit("Give sets", items=ItemTable(paired))
    ten.settle()
    test = (
        exported(panel.export)
        .set_index(["Landmark", "At", "Comparison"])
        .T["Passive", "PP2", "Hi − Lo"]
    )
    expected = stats.ttest_rel(*(np.linalg.norm(p - [2, 1, 2], axis=1) for p in points.values()))
    assert (test["Test"], test["Sets"], test["p"]) == (
        "paired",
        5,
        pytest.approx(expected.pvalue, rel=1e-4),
    )
    components = ten.tab("Components")
    assert "to PP2, layer 6" in components.scores.title
    assert len(heights(components.importance, "Importance")) == 5


def test_a_new_reading_is_drawn_and_measured_in_several_layers(ten):
    panel, measures = ten.tab("Readings"), ten.root.panels["Measures"]
    ten.click_row(panel.listed, 1)
    ten.click(panel.add)
    ten.name("<b>Low</b>")
    assert ten.tab("Trajectories").space.box.paths[-1].name == "Active = <b>Low</b>"
    ten.tab("Readings")
    ten.select(panel.links["PP3"], "SN")
    ten.settle()
    assert heights(panel.chart, "Depth", 2) == [2, 1, 0, 3, 3, 2]
    ten.select(panel.links["SN"], "Det")
    ten.settle()
    assert heights(panel.chart, "Depth", 2)[:3] == [1, 2, 0]
    ten.select(panel.links["MV"], "(a later root)")
    assert "a tree has one root" in panel.notice.text()
    ten.select(measures.kind, "Mismatch")
    ten.settle()
    ten.select(measures.reading, "<b>Low</b>")
    ten.enter(measures.more, 1)
    ten.click(measures.add)
    ten.tool("Run")
    assert [s.state for s in ten.session.standing.status.values()] == ["current"] * 3
    assert ten.session.study.tested[0] == "<b>Low</b> mismatch at MV, layer 7"
    ten.select(panel.links["PP3"], "V1")
    ten.settle()
    assert {s.reason for s in ten.session.standing.status.values()} == {"the reading changed"}
    ten.select(panel.links["V1"], "(not in this reading)")
    ten.settle()
    assert panel.chart.plot.all_axes[2].drawn[-1].text == "No word is joined to the root."


def test_a_measure_keeps_the_axes_that_it_was_added_with(ten, exported):
    panel, measures = ten.tab("Trajectories"), ten.root.panels["Measures"]
    ten.select(panel.axes_roles[0], "PP3")
    ten.select(measures.kind, "Landmark distance")
    ten.settle()
    ten.click(measures.add)
    ten.settle()
    values = exported(measures.export)["Passive landmark distance (PP3, SN, V1) at MV, layer 8"]
    assert values[::2].mean() == pytest.approx(heights(panel.distances, "Hi")[-1], abs=1e-5)
    ten.select(panel.axes_roles[0], "Det")
    ten.settle()
    assert list(exported(measures.export)[values.name]) == list(values)


def test_counts_come_from_a_corpus_or_a_table_and_a_lemma_is_corrected(ten, choose, tmp_path):
    panel = ten.tab("Constraints")
    (corpus := tmp_path / "c.conllu").write_text(
        tagged("dogs/dog/NOUN/2/nsubj seek/seek/VERB/0/root bones/bone/NOUN/2/obj")
    )
    choose(corpus)
    ten.click(panel.corpus)
    ten.settle()
    assert cells_of(panel.table)[0][1:7] == ["dog", "1 : 0 rare", "3", "found", "", ""]
    ten.enter(panel.lemmas["verb"], "seek")
    ten.settle()
    assert cells_of(panel.table)[0][4:9] == ["seek", "1 : 0 rare", "3", "1", "1"]
    import_table(ten, choose, panel.own, tmp_path / "norms.csv", "Lemma;Transitivity\nseek;2,5\n")
    assert cells_of(panel.table)[0][6] == "2.5"
    assert ten.session.folder.load().bert.counts.is_relative_to(ten.session.folder.path)


def test_responses_are_coded_and_correlated_with_the_counts(ten, choose, exported, tmp_path):
    constraints = ten.tab("Constraints")
    constraints.tabs.setCurrentWidget(panel := constraints.continuations)
    ten.settle()
    rows = [f"s{n},{'a bone' if at < n else 'in it'}\n" for n in range(6) for at in range(6)]
    text = "item,continuation\ns0,=home\n" + "".join(rows)
    import_table(ten, choose, panel.import_responses, tmp_path / "r.csv", text)
    ten.click(panel.guess)
    ten.settle()
    assert "1 uncoded and so left out, 36 guessed" in panel.summary.text()
    ten.click_row(panel.responses, 0)
    ten.click(panel.code["other"])
    ten.settle()
    assert [row[1:3] for row in cells_of(panel.indices)[:4:3]] == [["0", "0.857"], ["0.5", "0.5"]]
    constraints.tabs.setCurrentIndex(0)
    ten.settle()
    counted = exported(constraints.export)["Transitivity (counts)"][:6]
    correlations = ten.tab("Correlations")
    ten.select(correlations.measure, "Direct-object share (continuations)")
    ten.settle()
    assert f"ρ = {stats.spearmanr(range(6), counted).statistic:.2f}" in correlations.scatter.title


def test_probes_are_trained_stopped_resumed_and_used(hands, choose, tmp_path):
    hands.session.edit("Change model", model=BASE_BERT)
    hands.tool("BERT")
    layers = hands.tab("Layers")
    layers.tabs.setCurrentWidget(panel := layers.training)
    hands.settle()
    hands.enter(panel.model, TINY_BERT)
    choose(treebank := toy_treebank(tmp_path / "toy.conllu", 80, 0))
    hands.click(panel.train_on)
    hands.enter(panel.form.editors["epochs"], 80)
    hands.settle()
    hear = panel.loss.hear
    panel.loss.hear = lambda at, loss: (
        hear(at, loss),
        at == 90 and panel.loss.job.progress.cancel(),
    )
    hands.click(panel.loss.button)
    hands.settle()
    losses = heights(panel.loss.chart, "Loss")
    assert (panel.loss.button.text(), len(losses)) == ("Resume", 90)
    assert losses[79] < 0.3 * losses[0]
    panel.loss.hear = hear
    hands.click(panel.loss.button)
    hands.settle()
    assert hands.session.folder.load().model == TINY_BERT
    assert heights(layers.plot, "Probes") == heights(layers.plot, "Word position alone") == [1] * 3
    layers.tabs.setCurrentWidget(shown := layers.treebank)
    hands.settle()
    choose(treebank)
    hands.click(shown.empty_button)
    hands.settle()
    assert heights(shown.chart, "Treebank") == [2, 1, 0, 2, 1, 1]
    assert_can_be_collected(hands.session, shown)
    np.testing.assert_allclose(heights(shown.chart, "Probe"), [2, 1, 0, 2, 1, 1], atol=0.5)
