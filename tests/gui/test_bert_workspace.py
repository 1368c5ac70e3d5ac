"""From sentences to parse depths and measures, in the whole window."""

import numpy as np
import pandas as pd
import pytest
from driving import coloured, pixels
from making import command
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from syntrace.analysis.bert.depths import DEFAULT_MODEL
from syntrace.analysis.bert.hub import fetch_model
from syntrace.analysis.progress import Progress


@pytest.fixture(autouse=True, scope="module")
def downloaded():
    fetch_model(DEFAULT_MODEL, Progress())


def test_the_reduced_relatives_go_from_import_to_depths(hands, choose, shared_data, tmp_path):
    window = hands.root
    choose(shared_data / "garden-path" / "items_ClassicGP.csv")
    hands.import_reduced_relatives(window.stimuli, "ambiguous", "MVRR_UAMB", "disambPositionAmb")
    hands.tool("BERT")
    panel, item = window.panels["Word by word"], hands.session.items.items[23]
    assert panel.item.count() == 24
    hands.select(panel.item, item.id)
    hands.enter(panel.layer, 7)
    hands.settle()
    QTest.keyClick(panel.slider, Qt.Key.Key_Left)

    (tmp_path / "one.tsv").write_text(f"id\tsentence\nx\t{item.sentence}\n")
    assert command("depths", tmp_path / "one.tsv", "--out", tmp_path) == 0
    depths = pd.read_csv(tmp_path / "depths.tsv", sep="\t").query("layer == 7")
    by_prefix = depths.pivot_table("depth", "heard", "position").to_numpy()
    np.testing.assert_allclose(np.array(panel.prefix.series("Now")), by_prefix[-2, :-1], atol=1e-4)
    np.testing.assert_allclose(panel.unfolding.values, by_prefix, atol=1e-4)
    assert coloured(pixels(panel.unfolding)).mean() > 0.15

    measures = window.panels["Measures"]
    hands.select(measures.kind, "One word's depth")
    hands.click(measures.add)
    hands.settle()
    assert hands.session.study.tested == ("V1 depth at MV, layer 7",)
    choose(tmp_path / "values.tsv")
    hands.click(measures.export)
    hands.settle()
    values = pd.read_csv(tmp_path / "values.tsv", sep="\t")["V1 depth"]
    assert len(values) == 24
    assert values[23] == pytest.approx(by_prefix[item.roles["MV"], item.roles["V1"]], abs=1e-4)


def test_a_typed_sentence_needs_no_items_and_a_click_chooses_the_layer(hands):
    hands.tool("BERT")
    panel = hands.root.panels["Word by word"]
    hands.enter(panel.sentence, "The dog barked at <b>me</b>")
    hands.settle()
    best = np.array(panel.prefix.series("Now"))
    assert best.argmin() == 2
    hands.click_plot(hands.root.panels["Layers"].plot, 2, 0.8)
    hands.settle()
    assert panel.layer.value() == 2
    assert np.abs(np.array(panel.prefix.series("Now")) - best).max() > 0.05


def test_a_wrong_model_folder_is_explained_in_the_panel(hands, choose, tmp_path):
    hands.tool("BERT")
    choose(tmp_path)
    hands.click(hands.root.panels["Layers"].local)
    hands.settle()
    assert "has no config.json" in hands.root.panels["Word by word"].empty_text.text()
