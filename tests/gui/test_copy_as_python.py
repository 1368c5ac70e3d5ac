"""Each copied script is run, and must give the numbers that its panel shows."""

import numpy as np
import pytest
from bert_making import ITEMS, random_table
from brain_making import two_epoch_study
from lstm_making import NUMBER_UNIT, nounpp_items, wired_network
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication
from seeing import assert_can_be_collected, cells_of, heights

from syntrace.analysis.analyses.bert.state import BertState
from syntrace.analysis.analyses.lstm.state import LstmState
from syntrace.analysis.analyses.measures.depth import DepthMeasure
from syntrace.analysis.models.lstm.activity import SIGNAL_NAMES
from syntrace.analysis.models.lstm.network import write_network
from syntrace.analysis.models.transformer.prefix_cache import PrefixCache
from syntrace.analysis.models.transformer.source import BertSource
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.gui.views.plot_menu import PlotMenu


@pytest.fixture
def pasted(hands):
    """Click the button, if one is given, and run what is then on the clipboard."""

    def pasted(button=None):
        if button:
            hands.wait(lambda: button.isVisible() and button.isEnabled())
            if isinstance(button, PlotMenu):
                hands.command(button, "Copy as Python")
            else:
                hands.click(button)
        hands.settle()
        exec(QApplication.clipboard().text(), names := {})
        QApplication.clipboard().clear()
        return names["result"]

    QApplication.clipboard().clear()
    return pasted


def right_click(hands, start):
    panel = hands.root.panels["Study"]
    row = next(at for at, line in enumerate(hands.study_lines()) if line.startswith(start))
    hands.reach(panel.entries)
    panel.entries.scrollToItem(entry := panel.entries.item(row))
    at, view = panel.entries.visualItemRect(entry).center(), panel.entries.viewport()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, view.mapToGlobal(at))
    QApplication.sendEvent(view, event)
    return panel.menu


def test_the_lstm_panels(hands, pasted, tmp_path):
    write_network(model := tmp_path / "wired.safetensors", wired_network(), {})
    lstm = LstmState(model=model, ablated=(NUMBER_UNIT,), pinned=(NUMBER_UNIT,))
    hands.session.edit("Set up", lstm=lstm, agreement=AgreementSet(tuple(nounpp_items())))
    hands.tool("LSTM")
    panel = hands.tab("Ablation")
    hands.click(panel.sweep.result.button)
    hands.settle()
    assert pasted(panel.sweep.chart.export_button)["ranking"]["unit"][0] == NUMBER_UNIT
    worst = (
        pasted(hands.root.panels["Accuracy"].script)["scores"]
        .query("network == 'ablated'")["accuracy"]
        .min()
    )
    assert min(float(row[2]) for row in cells_of(hands.root.panels["Accuracy"].table)) == round(
        100 * worst, 1
    )

    hands.select(hands.root.panels["Traces"].signal, "All signals")
    hands.settle()
    chart = hands.root.panels["Traces"].chart
    traces = pasted(chart.export_button)["traces"].query("network == 'intact'")
    for axes, signal in zip(chart.plot.all_axes, SIGNAL_NAMES, strict=True):
        courses = traces[traces["signal"] == signal].groupby("condition", sort=False)["mean"]
        np.testing.assert_array_equal([c for _, c in courses], [m.y for m in axes.marks[1:]])

    chart = hands.tab("Decoding").chart
    together = pasted(chart.export_button)["together"].query("trained_at == 2")
    assert together["auc"].tolist() == heights(chart, "All units")
    assert together["auc_without"].tolist() == heights(chart, f"All but {NUMBER_UNIT}")

    chart = hands.tab("Connections").gates
    gates = pasted(chart.export_button)["gates"].query("gate == 'candidate' and abs(z) > 3")
    assert set(gates["sender"]) == set(chart.plot.all_axes[2].marks[1].keys) != set()

    hands.click(hands.tab("Units").predictions)
    chart = hands.tab("Units").surprisal
    words = pasted(chart.export_button)["words"]
    np.testing.assert_array_equal(words["surprisal"], chart.plot.all_axes[0].marks[0].y)
    panels = hands.root.panels
    for each in (panel.sweep, *(panels[name] for name in ("Traces", "Decoding", "Connections"))):
        assert_can_be_collected(hands.session, each)
    assert_can_be_collected(hands.session, panels["Units"])


def test_the_bert_panels(hands, pasted, monkeypatch):
    """On made-up depths in the study's cache, so that BERT is never loaded."""
    monkeypatch.setattr(BertSource, "is_here", lambda source: False)
    probes = hands.session.study.bert_source.probes()
    depths = random_table(0, layers=len(probes.maps)).depths
    cache = PrefixCache(hands.session.folder.results.cache, probes)
    cache.write({words: values.astype("f4") for words, values in depths.items()})
    bert = BertState(correlation={"permutations": 100})
    hands.session.edit("Set up", items=ItemTable(ITEMS), bert=bert)
    hands.session.selection.averaged.set(True)
    hands.tool("BERT")
    panel = hands.tab("Trajectories")
    tests = pasted(panel.distances.export_button)["tests"]
    shown = {tuple(row[:3]): row[4] for row in cells_of(panel.tests)}
    found = {(t.reading, t.heard, t.comparison): f"{t.t:.2f}" for t in tests.itertuples()}
    assert found == shown != {}
    assert_can_be_collected(hands.session, panel)

    panel = hands.tab("Distributions")
    depths = pasted(panel.course.export_button)["depths"]
    own = depths.query("layer == @panel.layer and word == 'V1' and condition == 'Hi'")
    assert own.groupby("heard", sort=False)["depth"].mean().tolist() == pytest.approx(
        heights(panel.course, "Hi")
    )

    assert_can_be_collected(hands.session, panel)

    chart = hands.tab("Components").importance
    importance = pasted(chart.export_button)["importance"]["importance"]
    assert importance.tolist() == pytest.approx(heights(chart, "Importance"))
    assert_can_be_collected(hands.session, hands.root.panels["Components"])

    panel = hands.tab("Correlations")
    rows = pasted(panel.heat.export_button)["correlations"]
    rho = rows[rows["variable"] == panel.variable.currentText()]["rho"]
    drawn = panel.heat.plot.parts[0].values
    assert rho.tolist() == drawn[np.isfinite(drawn)].tolist() != []
    for name in ("Readings", "Layers", "Correlations"):
        assert_can_be_collected(hands.session, hands.tab(name))

    # No measure is offered against itself, even where the study holds it under a longer name.
    own = DepthMeasure(kind="word", word="V1", heard="MV", layer=panel.layer)
    hands.session.edit("Add measure", depth_measures=(own,))
    hands.settle()
    for measure in ("V1 depth", own.name, panel.variable.currentText()):
        hands.select(panel.measure, measure)
        hands.settle()
        assert panel.variable.findText(measure) == -1
        assert (panel.variable.findText(own.name) == -1) == measure.startswith("V1 depth")
        assert "ρ = 1.00" not in panel.scatter.title


def test_the_brain_panels_and_the_study_dock(hands, pasted, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    made, session = two_epoch_study(tmp_path), hands.session
    three = [each for each in made.recordings if each.epoch == "MV"][:3]
    session.edit("Set up", **dict(made) | {"recordings": three})
    session.run()
    hands.tool("Brain")
    results = session.results.loaded
    session.results.jump_to(results.clusters[0])

    hands.pick(right_click(hands, "Group test"), "Copy as Python")
    np.testing.assert_array_equal(pasted()["map"].data, results.group.values)
    menu = right_click(hands, "Fits")
    menu.setActiveAction(entry := menu.actions()[0])
    hands.wait(entry.menu().isVisible)
    hands.pick(entry.menu(), "p2, MV")
    np.testing.assert_array_equal(pasted()["map"].data, results.fits["p2"].values)

    hands.tab("Cortex")
    hands.select(hands.root.cortex.source, "Fit of p1")
    hands.settle()
    hands.command(hands.root.cortex.export, "Copy as Python")
    np.testing.assert_array_equal(pasted()["map"].data, results.fits["p1"].values)
    clusters = pasted(hands.tab("Clusters").script)["clusters"]
    assert clusters["mass"].tolist() == [cluster.mass for cluster in results.clusters]

    panel = hands.tab("Regions")
    courses = pasted(panel.course.export_button)["courses"].groupby("time_ms")["fit"]
    assert courses.mean().tolist() == pytest.approx(heights(panel.course, "Mean ± SEM"))

    panel = hands.tab("RDMs")
    order = [item.id for item in sorted(made.items.items, key=lambda item: item.condition)]
    data = pasted(panel.data.export_button)["rdm"]
    model = pasted(panel.model.export_button)["rdms"].query("measure == 'size'")
    for table, figure in ((data, panel.data), (model, panel.model)):
        square = table.pivot(index="id", columns="other_id", values="distance").loc[order, order]
        pairs = np.triu_indices(len(order), 1)
        [drawn] = figure.plot.all_axes
        np.testing.assert_allclose(square.to_numpy()[pairs], drawn.values[pairs], rtol=1e-6)

    session.edit("Seed", group=made.group.model_copy(update={"seed": 1}))
    hands.settle()
    hands.pick(right_click(hands, "Group test"), "Copy as Python")
    hands.settle()
    assert "is stale: the seed changed" in hands.root.panels["Study"].notice.text()
    assert not QApplication.clipboard().text()
