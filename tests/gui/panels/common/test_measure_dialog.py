"""Making measures at a word by clicks, from each workspace."""

from dataclasses import replace

import numpy as np
import pytest
from bert_making import ITEMS
from lstm_making import torch_run
from making import BASE_BERT
from PySide6.QtTest import QTest

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stimuli.grammar import generate_trees
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.sets import TreeSet
from syntrace.gui.panels.common.measure_dialog import MeasureDialog


@pytest.fixture
def opened(hands):
    timed = tuple(replace(item, values=("100", f"{300 + n}")) for n, item in enumerate(ITEMS))
    hands.session.edit("Set up", items=ItemTable(timed, ("V1 onset", "V1 offset")), model=BASE_BERT)

    def opened(button):
        hands.settle()
        hands.click(button)
        hands.settle()
        return hands.dialog(MeasureDialog).panel

    return opened


def add(hands, panel, kind=None):
    if kind:
        hands.select(panel.form.kinds, kind)
    hands.settle()
    hands.click(panel.add)
    hands.settle()
    return panel.listed.currentItem().text()


def type_in(editor, text):
    editor.selectAll()
    QTest.keyClicks(editor, text)


def test_a_unit_becomes_a_measure_that_is_exported_goes_stale_and_is_removed(
    hands, opened, exported
):
    session = hands.session
    hands.tool("LSTM")
    session.selection.unit.set(22)
    panel = opened(hands.tab("Units").brain_test)
    name = add(hands, panel)
    assert name == "LSTM unit 22 cell at MV"
    assert session.study.tested == (name,)
    assert "Values: current" in hands.study_lines()
    assert "the cell of unit 22" in panel.about.toPlainText()
    source = session.study.lstm.source
    network = source.network(Progress())
    cells = [torch_run(network, [*source.warm_up, *item.words[:7]])[2][-1, 21] for item in ITEMS]
    np.testing.assert_allclose(exported(panel.export)[name], cells, atol=1e-4)

    for ablated, message in (("22", "the same value"), ("<b>", 'Without units has "<b>"')):
        type_in(panel.form.ablated, ablated)
        add(hands, panel)
        assert message in panel.notice.text()
    session.edit("Warm-up", lstm=session.study.lstm.edited(warm_up="It rains."))
    hands.settle()
    assert panel.about.toPlainText().startswith("Stale: the warm-up changed")
    hands.click(panel.remove)
    assert (session.study.word_measures, session.study.tested) == ((), ())


def test_every_other_kind_is_added_by_clicks(hands, opened, exported):
    session, panels = hands.session, hands.root.panels
    grammar = session.study.lstm.grammar
    trees = generate_trees(grammar, count=15, per_cell=0, seed=0, progress=Progress())
    session.edit("Set up", trees=TreeSet(trees.sentences))
    hands.tool("LSTM")
    panel = opened(hands.tab("Syntax").brain_test)
    assert add(hands, panel) == "LSTM decoded depth at MV"
    assert add(hands, panel, "LSTM: surprisal") == "LSTM surprisal at MV"
    type_in(panel.form.ablated, "3, 1-2")
    name = add(hands, panel, "LSTM: a whole layer")
    assert name == "LSTM layer 1 hidden state at MV, without units 1-3"
    assert exported(panel.export).shape == (len(ITEMS), 65)
    panel.window().close()

    hands.tool("BERT")
    panel = opened(panels["Measures"].hidden)
    assert add(hands, panel) == "BERT hidden state at MV, layer 8"
    hands.click(panel.form.every_layer)
    add(hands, panel)
    assert panel.listed.count() == 3 + 13
    hands.select(panel.form.kinds, "GPT-2 or the like: surprisal")
    type_in(panel.form.model, "distilbert/distilgpt2")
    assert add(hands, panel) == "Surprisal at MV, distilbert/distilgpt2"
    hands.click(panel.onward)

    panel = opened(panels["Analysis"].more)
    hands.select(panel.form.role, "V1")
    names = [add(hands, panel, f"Word {kind}") for kind in ("length", "frequency", "duration")]
    assert session.study.controls == tuple(names)
    assert exported(panel.export)["Word duration of V1"].tolist() == list(range(200, 210))
    hands.select(panel.form.kinds, "A column of the table of words")
    hands.select(panel.form.column, "Length")
    hands.select(panel.form.region, "MV to +1")
    hands.select(panel.form.summary, "Sum")
    name = add(hands, panel)
    assert name == "Length summed over MV to +1"
    assert exported(panel.export)[name].tolist()[:3] == [6, 6, 7]
