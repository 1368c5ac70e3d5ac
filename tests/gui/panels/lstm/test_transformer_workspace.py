"""The Units workspace on a transformer whose agreement head is known, by clicks."""

import numpy as np
import pytest
from circuit_making import SUBJECT_WORD, WIRED_HEAD, WIRED_NEURON, circuit_items, wired_model
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox
from seeing import assert_can_be_collected, cells_of, heights

from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.gui.panels.common.measure_dialog import MeasureDialog
from syntrace.gui.views.chart import Chart

FOLDER, LSTM = "A transformer in a folder…", "The bundled LSTM"


def pick_model(hands, start):
    picker = hands.root.units_model
    picker.menu().aboutToShow.emit()
    hands.command(picker, next(a.text() for a in picker.menu().actions() if start in a.text()))
    hands.settle()


def run(hands, panel, tab=None):
    if tab:
        panel.tabs.setCurrentWidget(tab)
        hands.settle()
    hands.click((tab or panel).result.button)
    hands.settle()
    return (tab or panel).chart


def titles_in_view(window):
    seen = (chart for chart in window.findChildren(Chart) if share_of_window(chart))
    return [chart.title for chart in seen if chart.ci.isVisible()]


def share_of_window(chart):
    box = chart.viewport().visibleRegion().boundingRect()
    return box.width() * box.height() / (1366 * 768)


@pytest.fixture
def wired(hands, choose, tmp_path):
    hands.session.edit("Items", agreement=AgreementSet(tuple(circuit_items())))
    hands.tool("LSTM")
    assert "few number units" in hands.root.units_model.text()
    choose(wired_model(tmp_path / "wired"))
    pick_model(hands, FOLDER)
    return hands


def test_from_the_picker_to_the_head_that_held_out_items_need(wired, exported):
    session, panels = wired.session, wired.root.panels
    shown = {name for name, dock in wired.root.workspaces.docks.items() if not dock.isHidden()}
    assert shown == {"Ablation", "Patching", "Decoding", "Traces", "Accuracy"}
    panel, traces, accuracy = panels["Ablation"], panels["Traces"], panels["Accuracy"]
    assert "(about " in panel.sweep.result.button.text()
    chart = run(wired, panel, panel.sweep)
    lost = chart.plot.all_axes[0].values
    assert np.unravel_index(lost.argmax(), (3, 4)) == (1, 2)
    assert share_of_window(chart) >= 0.5
    assert panel.tabs.tabBar().width() >= panel.tabs.tabBar().sizeHint().width()
    assert all(all(row) for row in cells_of(accuracy.table))  # no column waits for a unit
    wired.click_plot(chart, 2, 1)
    wired.settle()
    assert traces.label.text() == WIRED_HEAD
    assert heights(traces.chart, "SP")[1 + SUBJECT_WORD] > 0.9  # after the start token
    wired.click_plot(chart, lost.max() / 2, 0, axes=1)
    wired.settle()
    assert (session.study.transformer.ablated, session.study.lstm.ablated) == ((WIRED_HEAD,), ())
    assert [row[2] for row in cells_of(accuracy.table)] == ["100.0", "0.0", "0.0", "100.0"]
    assert not accuracy.table.horizontalScrollBar().maximum()
    tip = accuracy.table.model().index(1, 2).data(Qt.ItemDataRole.ToolTipRole)
    assert "100.0 intact and 0.0–" in tip
    table = exported(accuracy.export)
    assert (table.intact_margin - table.ablated_margin).mean() == pytest.approx(lost.max(), 1e-4)
    wired.enter(accuracy.units, "22")
    assert "no unit of this model" in accuracy.notice.text()
    wired.enter(accuracy.units, "l3ffn")

    assert heights(run(wired, panel, panel.cumulative), "PS")[:2] == [100, 0]
    wired.click(panel.cumulative.off)
    wired.settle()
    assert session.study.transformer.ablated == (WIRED_HEAD,)
    assert exported(panel.cumulative.chart.export_button, "curve.svg").stat().st_size
    chart = run(wired, panel, panel.random_groups)
    margin, share = (heights(chart, f"Without {WIRED_HEAD}", axes) for axes in (0, 1))
    assert share[1] == 0
    assert margin == pytest.approx(exported(panel.random_groups.export).margin.tolist(), abs=1e-4)
    assert "least for margin is" in panel.random_groups.remark.text()
    assert "holds out of its ranking" in panel.random_groups.remark.text()
    assert run(wired, panel, panel.neurons).plot.all_axes[0].words[0] == WIRED_NEURON
    patching, decoding = wired.tab("Patching"), panels["Decoding"]
    shares = run(wired, patching).plot.all_axes[0].values
    np.testing.assert_allclose(shares[:, [SUBJECT_WORD, -1]], [[1, 0]] * 2 + [[0, 1]] * 2, atol=0.1)
    wired.tab("Decoding")
    assert decoding.chart.plot.all_axes[0].values[2:, 4].tolist() == [1, 1]
    assert decoding.chart.plot.all_axes[0].values[0, 4] == pytest.approx(0.5)
    assert share_of_window(decoding.chart) >= 0.5
    for each in (panel, traces, patching, decoding):
        assert_can_be_collected(session, each)
    wired.click(traces.brain_test)
    form = (dialog := wired.dialog(MeasureDialog)).panel.form
    assert (form.labels.text(), form.own_layer.value()) == (WIRED_HEAD, 2)  # not the embedding
    dialog.reject()
    wired.click(wired.root.units_off.lesion)
    wired.settle()
    assert panels["Lesions"].isVisible()


def test_no_result_shows_under_another_models_name(wired, choose, tmp_path):
    session, panel = wired.session, wired.root.panels["Ablation"]
    wired.click_plot(run(wired, panel, panel.sweep), 2, 1)
    wired.settle()
    wired.click(wired.root.panels["Traces"].off)
    wired.settle()
    assert [title[:5] for title in titles_in_view(wired.root)] == ["wired"] * 2
    pick_model(wired, LSTM)
    assert not titles_in_view(wired.root)
    assert not wired.root.units_off.text.isVisible()
    pick_model(wired, "wired:")
    assert panel.sweep.chart.title in titles_in_view(wired.root)
    assert session.study.studied.ablated == (WIRED_HEAD,)

    choose(wired_model(tmp_path / "other"))
    (config := tmp_path / "other" / "config.json").write_text(config.read_text() + "\n")
    pick_model(wired, FOLDER)
    assert (session.study.studied.ablated, session.study.wanted) == ((), ())
    session.edit("As a script may", wanted=("head sweep",))
    wired.settle()
    assert not titles_in_view(wired.root)
    session.panel_wanted.emit("Connections")
    wired.settle()
    assert "only for the LSTM" in wired.root.panels["Connections"].empty_text.text()

    config.write_text('{"model_type": "mamba"}')
    choose(config.parent)
    pick_model(wired, LSTM)
    pick_model(wired, FOLDER)
    assert '"mamba"' in wired.dialog(QMessageBox).text()
    assert session.study.shown_transformer is None


def test_the_banner_comes_back_once_it_fits_the_bar_again(wired):
    banner = wired.root.units_off
    wired.enter(wired.root.panels["Accuracy"].units, WIRED_HEAD)
    wired.settle()
    banner.text.setText("Too wide for the bar. " * 20)
    wired.wait(lambda: not banner.isVisible())
    wired.enter(wired.root.panels["Accuracy"].units, "L3ffn")
    wired.settle()
    assert banner.isVisible()
