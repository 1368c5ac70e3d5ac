"""Arcs from the selected sentence to an export, a script and a measure, by clicks."""

from dataclasses import replace

from bert_making import ITEMS, random_probes
from making import TINY_BERT
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from seeing import heights

from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.study.rebuilding import rebuild
from syntrace.analysis.study.snapshot import Snapshot


def test_arcs_follow_the_slider_in_two_sentences_and_become_a_measure(hands, exported, tmp_path):
    session = hands.session
    items = ItemTable(tuple(replace(item, set=str(at // 2)) for at, item in enumerate(ITEMS[:4])))
    session.edit("Set up", model=TINY_BERT, probes=random_probes(tmp_path / "probes"), items=items)
    hands.tool("BERT")
    panel, measures = hands.root.panels["Word by word"], hands.root.panels["Measures"]
    chart = panel.arcs.chart
    QTest.keyClick(panel.slider, Qt.Key.Key_Left)
    hands.settle()
    table = exported(chart.export_button)
    assert [*table.sentence.unique()] == [item.sentence for item in ITEMS[:2]]
    assert set(table.words_heard) == {6}
    revised = [sum(own.state == "revised") for _, own in table.groupby("sentence", sort=False)]
    assert chart.plot.all_axes[1].heading.startswith(f"s1, at “park”: {revised[1]} arc")
    assert chart.plot.title.endswith("layer 2 (finds 60% of treebank arcs)")
    again = rebuild(Snapshot(session.folder, session.study), chart.plot.reference)
    assert again.table() == chart.plot.table()
    hands.command(chart.export_button, "Copy as Python")
    hands.settle()
    exec(QApplication.clipboard().text(), names := {})
    assert [*names["result"]["arcs"].query("words_heard == 6").state] == [*table.state]

    hands.select(measures.kind, "Arcs revised")
    hands.click(measures.add)
    hands.settle()
    assert session.study.tested == ("Arcs revised at PP3, layer 2",)
    assert [*exported(measures.export)[session.study.tested[0]][:2]] == revised
    hands.select(measures.kind, "Tree distance")
    hands.settle()
    hands.select(measures.between[0], "V1")
    hands.click(measures.add)
    assert "V1 and MV at or before PP3" in measures.notice.text()
    hands.select(measures.between[1], "SN")
    hands.click(measures.add)
    hands.settle()
    assert measures.listed.currentItem().text().startswith("V1–SN tree distance")

    hands.enter(panel.arcs.sentence, "The dog that was found in the park was wet.")
    hands.settle()
    assert chart.plot.all_axes[1].heading.startswith("At “park”")
    hands.enter(
        panel.arcs.sentence, "The dog that was found in the park was wet and the cat was wet too."
    )
    hands.settle()
    assert chart.plot.shape == (2, 1)
    assert not panel.unfolding.isVisible()
    hands.click(panel.depth_map)
    QTest.keyClick(panel.slider, Qt.Key.Key_Left)
    hands.settle()
    assert panel.unfolding.isVisible()
    hands.select(panel.arcs.others, "(nothing)")
    hands.settle()
    assert len(chart.plot.all_axes) == 1
    assert heights(hands.tab("Layers").uuas, "Probes") == [0.5, 0.7, 0.6]

    session.edit("Older probes", probes=random_probes(tmp_path / "older", seed=None))
    hands.tab("Word by word")
    hands.settle()
    assert "For arcs, train them again" in panel.arcs.lack.text()
    assert not chart.isVisible()
    assert panel.unfolding.export_button.isEnabled()
