"""The LSTM workspace, by clicks, mostly on a network whose number unit is known."""

import numpy as np
import pytest
from driving import coloured, pixels
from lstm_making import NOUN_UNITS, NUMBER_UNIT, nounpp_items, torch_run, wired_network
from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMessageBox
from seeing import assert_can_be_collected, cells_of, heights

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.ablation import Sweep
from syntrace.analysis.models.agreement import Condition
from syntrace.analysis.models.lstm.network import write_network
from syntrace.analysis.models.lstm.published import PublishedFiles
from syntrace.analysis.stimuli.agreement import read_agreement, write_agreement
from syntrace.analysis.stimuli.trees import read_trees
from syntrace.gui import dialogs
from syntrace.gui.panels.lstm import model as model_panel
from syntrace.gui.tints import PROBLEM


def ranked(chart):
    """The units in the bars beside its plot, each with its value."""
    bars = sorted(chart.plot.all_axes[1].records(), key=lambda bar: bar["position"])
    return [(bar["x"], round(bar["y"], 6)) for bar in bars]


@pytest.fixture
def wired(hands, choose, tmp_path):
    write_network(tmp_path / "wired.safetensors", wired_network(), {})
    write_agreement(tmp_path / "nounpp.txt", nounpp_items())
    hands.tool("LSTM")
    choose(tmp_path / "wired.safetensors")
    hands.click(hands.tab("LSTM model").open)
    choose(tmp_path / "nounpp.txt")
    hands.click(hands.tab("Agreement items").import_button)
    hands.settle()
    return hands


def test_from_an_empty_study_to_the_top_unit_and_its_figure(hands, exported):
    hands.tool("LSTM")
    panel, traces = hands.tab("Ablation"), hands.root.panels["Traces"]
    hands.click(panel.empty_button)
    hands.settle()
    hands.select(panel.sweep.scope, "nounpp")
    hands.click(panel.sweep.result.button)
    hands.settle()
    hands.click_plot(panel.sweep.chart, 5, 0, axes=1)
    hands.settle()
    unit, loss = ranked(panel.sweep.chart)[0]
    assert traces.number.value() == int(unit)
    assert float(loss) > 10
    assert coloured(pixels(traces.chart)).mean() > 0.01
    assert [axes.y_name for axes in traces.chart.plot.all_axes] == ["Cell"]
    hands.select(traces.signal, "All signals")
    hands.settle()
    picture = exported(traces.chart.export_button, "traces.png")
    with Image.open(picture) as image:
        assert image.width == 2125  # 180 mm at 300 dpi
    numbers = exported(traces.chart.export_button, "traces.tsv")
    assert len(numbers) == 6 * 4 * 6  # signals, conditions, words


def test_pairs_that_differ_before_the_verb_are_shown_scored_and_exported(
    wired, choose, exported, tmp_path
):
    rows = ["The boys,The boy,know,know", "The boy,The boys,knows,knows", "The boy,,knows,knows"]
    (tmp_path / "own.csv").write_text("\n".join(["context,wrong_context,correct,wrong", *rows]))
    choose(tmp_path / "own.csv")
    panel = wired.tab("Agreement items")
    wired.click(panel.import_button)
    wired.settle()
    [box] = [box for box in panel.findChildren(QMessageBox) if box.isVisible()]
    assert "2 items and left out 1" in box.text()
    assert "own.csv, line 4" in box.text()
    box.accept()
    assert [list(row) for row in cells_of(panel.table)] == [
        ["own", "P", "The boys know / *The boy know"],
        ["own", "S", "The boy knows / *The boys knows"],
    ]
    exported(panel.export, "again.tsv")
    assert (
        wired.session.study.agreement.of("own").items
        == read_agreement(tmp_path / "again.tsv").items
    )
    sweep = wired.tab("Ablation").sweep
    wired.select(sweep.scope, "own")
    wired.click(sweep.result.button)
    wired.settle()
    assert ranked(sweep.chart)


def test_the_sweep_the_decoder_and_the_connections_each_find_the_wired_unit(wired):
    selection = wired.session.selection
    sweep = wired.tab("Ablation").sweep
    wired.click(sweep.result.button)
    wired.settle()
    assert ranked(sweep.chart)[0][0] == str(NUMBER_UNIT)
    decoding = wired.tab("Decoding")
    assert ranked(decoding.chart)[0] == (str(NUMBER_UNIT), 1)
    connections = wired.tab("Connections")
    top = max(connections.separation.plot.all_axes[0].marks[1].y)
    wired.click_plot(connections.separation, NUMBER_UNIT, top)
    wired.settle()
    assert selection.unit.value == NUMBER_UNIT
    assert set(connections.gates.plot.all_axes[2].marks[1].keys) == set(NOUN_UNITS)
    wired.tab("Decoding")
    assert heights(decoding.chart, f"Unit {NUMBER_UNIT}")[1:5] == [1] * 4
    assert heights(decoding.chart, f"All but {NUMBER_UNIT}")[4] < 0.5
    for panel in (sweep, decoding):
        assert_can_be_collected(wired.session, panel)


def test_a_toggle_rescores_the_table_and_undo_takes_it_back(wired, exported):
    panel, traces = wired.tab("Ablation"), wired.root.panels["Traces"]
    accuracy = wired.root.panels["Accuracy"]
    wired.enter(traces.number, NUMBER_UNIT)
    wired.settle()
    wired.click(traces.off)
    wired.settle()
    table = exported(accuracy.export, "table.tsv").set_index("condition")
    assert list(table.intact_accuracy) == [1] * 4
    assert (
        table.ablated_accuracy["plural_singular"]
        < 0.2
        < 0.9
        < table.ablated_accuracy["plural_plural"]
    )
    panel.tabs.setCurrentWidget(groups := panel.random_groups)
    wired.settle()
    wired.enter(groups.form.editors["groups"], 40)
    wired.click(groups.result.button)
    wired.settle()
    assert (
        heights(groups.chart, f"Without {NUMBER_UNIT}")[2]
        == 100 * table.ablated_accuracy["plural_singular"]
    )
    tests = exported(groups.export).set_index("condition")
    assert tests.p["plural_singular"] < 0.3 < tests.p["plural_plural"]
    wired.enter(accuracy.units, "3, 99")
    assert 'has "99"' in accuracy.notice.text()
    wired.enter(accuracy.units, "3")
    wired.settle()
    assert "out of date" in groups.chart.title
    wired.tool("Undo")
    assert "out of date" not in groups.chart.title
    said = [each.text() for each in wired.root.findChildren(QLabel) if each.isVisible()]
    assert said.count(f"Unit {NUMBER_UNIT} is switched off.") == 1
    wired.click((banner := wired.root.units_off).switch_on)
    wired.settle()
    assert not wired.session.study.lstm.ablated
    assert not banner.text.isVisible()
    assert "out of date" in groups.chart.title
    assert PROBLEM not in groups.result.notice.styleSheet()
    assert not groups.result.button.isEnabled()
    panel.tabs.setCurrentWidget(panel.cumulative)
    wired.settle()
    wired.click(panel.cumulative.result.button)
    wired.settle()
    assert (
        heights(panel.cumulative.chart, "PS")[0]
        == 100
        > 50
        > heights(panel.cumulative.chart, "PS")[1]
    )


def test_a_typed_sentence_shows_what_torch_computes(wired):
    panel, network = wired.tab("Units"), wired_network()
    wired.select(panel.order, "Unit")
    wired.click(panel.predictions)
    wired.enter(panel.sentence, "The <b>zebra</b> knows.")
    assert panel.sentence.unknown_words() == ["<b>zebra</b>"]
    wired.enter(panel.sentence, "The girls near the car know.")
    wired.settle()
    warm_up = wired.session.study.lstm.source.warm_up
    words = ["The", "girls", "near", "the", "car", "know", "."]
    scores, _, cells = torch_run(network, [*warm_up, *words])
    np.testing.assert_allclose(panel.heat.plot.all_axes[0].values, cells[-7:].T, atol=1e-4)
    surprisal = -scores[np.arange(-8, -1), network.ids(words)]
    np.testing.assert_allclose(heights(panel.surprisal, "Surprisal"), surprisal, atol=1e-4)
    wired.click_plot(panel.heat, 1, 4)
    wired.settle()
    assert wired.session.selection.unit.value == 5
    assert heights(panel.expected, "Probability")[0] == pytest.approx(
        np.exp(scores[-6].max()), 1e-3
    )

    traces = wired.root.panels["Traces"]
    np.testing.assert_allclose(heights(traces.chart, "Unit 5"), cells[-7:, 4], atol=1e-4)
    wired.session.edit("Off", lstm=wired.session.study.lstm.edited(ablated=(3,)))
    wired.settle()
    without = torch_run(network, [*warm_up, *words], [3])[2]
    np.testing.assert_allclose(heights(traces.chart, "Unit 5"), without[-7:, 4], atol=1e-4)
    np.testing.assert_allclose(heights(traces.chart, "Unit 5 intact"), cells[-7:, 4], atol=1e-4)
    wired.select(traces.over, "A set")
    wired.settle()
    assert traces.chart.title.startswith("nounpp, mean")


def test_an_edited_lexicon_is_marked_previewed_generated_and_exported(hands, exported):
    hands.tool("LSTM")
    panel = hands.tab("Agreement items")
    panel.tabs.setCurrentWidget(panel.templates)
    panel.templates.selectAll()
    QTest.keyClicks(panel.templates, "mine: The zyzzy {animal 1} {verb 1}")
    panel.templates.commit()
    hands.settle()
    assert 'no class "animal"' in panel.fault.text()
    panel.lexicon.appendPlainText("animal: dog/dogs, wug/wugs")
    panel.lexicon.commit()
    hands.settle()
    assert panel.unknown.text() == "The model does not know: zyzzy, wug, wugs."
    assert [row[:2] for row in cells_of(panel.preview)] == [["mine", "S"], ["mine", "P"]]
    hands.enter(panel.form.editors["per_condition"], 5)
    hands.click(panel.generate)
    hands.settle()
    written = read_agreement(exported(panel.export, "mine.txt"))
    assert written.items == hands.session.study.agreement.items
    assert len(written.items) == 10


def test_blimp_pairs_that_cannot_be_scored_are_listed(hands, choose, tmp_path):
    pairs = [("Dogs bark.", "Dogs barks."), ("Dogs bark.", "Dog barks.")]
    lines = [f'{{"sentence_good": "{good}", "sentence_bad": "{bad}"}}\n' for good, bad in pairs]
    (tmp_path / "pairs.jsonl").write_text("".join(lines))
    hands.tool("LSTM")
    choose(tmp_path / "pairs.jsonl")
    hands.click(hands.tab("Agreement items").import_button)
    assert "line 2" in hands.dialog(QMessageBox).detailedText()
    assert len(hands.session.study.agreement.items) == 1


def test_tree_sentences_are_generated_drawn_and_regressed(hands, exported):
    hands.tool("LSTM")
    trees = hands.tab("Tree sentences")
    hands.enter(trees.form.editors["per_cell"], 8)
    hands.click(trees.generate)
    hands.settle()
    assert trees.grammar.unknown_words() == []
    hands.click_row(trees.table, 1)
    hands.settle()
    sentences = read_trees(exported(trees.export, "trees.txt"))
    drawn = exported(trees.drawing.export_button, "tree.tsv")
    assert tuple(drawn.depth) == sentences[1].depths
    assert np.nanmin(trees.counts.plot.all_axes[0].values[2:8, 7:13]) >= 8
    syntax = hands.tab("Syntax")
    hands.click(syntax.result.button)
    hands.settle()
    assert (
        np.mean(heights(syntax.folds, "Trained")) > np.mean(heights(syntax.folds, "Untrained")) > 0
    )
    assert tuple(heights(syntax.traces, "Open nodes", 1)) == sentences[1].depths
    for panel in (trees, syntax):
        assert_can_be_collected(hands.session, panel)


def test_an_old_checkpoint_asks_for_its_vocabulary(hands, choose, shared_data):
    hands.tool("LSTM")
    panel, legacy = hands.tab("LSTM model"), shared_data / "lstm-legacy"
    for vocabulary, opens in ((shared_data / "lstm-published", False), (legacy, True)):
        choose(legacy / "model.pt")
        choose(vocabulary / "vocab.txt")
        hands.click(panel.open)
        hands.settle()
        assert ("50,001" in panel.notice.text()) != opens
        assert ("Layers of 16, 16 units" in panel.summary.text()) == opens


def test_the_published_model_comes_after_its_licence_and_a_retry(hands, monkeypatch, tmp_path):
    write_network(model := tmp_path / "wired.safetensors", network := wired_network(), {})
    (words := tmp_path / "vocab.txt").write_text("\n".join(network.words))
    notices, answers = [], [PublishedFiles(model, words), None]

    def fetch(progress):
        if files := answers.pop():
            return files
        raise InputError("It could not be downloaded.")

    monkeypatch.setattr(dialogs, "confirm", lambda _, text, action: not notices.append(text))
    monkeypatch.setattr(model_panel, "fetch_published", fetch)
    hands.tool("LSTM")
    panel = hands.tab("LSTM model")
    for expected in (None, model):
        hands.click(panel.fetch)
        hands.settle()
        assert hands.session.study.lstm.model == expected
        assert panel.notice.isVisible() == (expected is None)
    assert "CC BY-NC" in notices[0]


def test_training_shows_its_loss_stops_and_resumes(hands, choose, tmp_path):
    (text := tmp_path / "owls.txt").write_text(
        "".join(f"The owl{n % 9} hoots.\n" for n in range(900))
    )
    hands.tool("LSTM")
    model = hands.tab("LSTM model")
    model.tabs.setCurrentWidget(panel := model.training)
    choose(text)
    hands.settle()
    hands.click(panel.choose)
    for name, value in (("width", 8), ("steps", 400)):
        hands.enter(panel.form.editors[name], value)
    hands.settle()
    hear = panel.loss.hear
    panel.loss.hear = lambda step, loss: (
        hear(step, loss),
        step == 50 and panel.loss.job.progress.cancel(),
    )
    hands.click(panel.loss.button)
    hands.settle()
    assert (panel.loss.button.text(), len(heights(panel.loss.chart, "Loss"))) == ("Resume", 50)
    panel.loss.hear = hear
    hands.click(panel.loss.button)
    hands.settle()
    losses = heights(panel.loss.chart, "Loss")
    assert losses[-1] < 0.6 * losses[0]
    assert "Layers of 8, 8 units" in model.summary.text()


def test_the_sweeps_table_and_map_show_one_set_and_only_counted_losses(wired, monkeypatch):
    conditions = Condition("a", "singular"), Condition("a", "plural"), Condition("b", "singular")
    intact = np.array([0.9, 0.55, 1.0])
    ablated = intact - [[0.05, 0.5, 0], [0.2, 0, 0], [0, 0, 0.4]]
    swept = Sweep(np.arange(1, 4), conditions, intact, intact, ablated, ablated, ablated)
    sweep = wired.tab("Ablation").sweep
    monkeypatch.setattr(sweep.result, "get", lambda ready: swept)
    sweep.refresh()
    for shown, rows, losses, number_units in (
        ("All sets", 3, [("3", 40), ("2", 20), ("1", 5)], [0, 1]),
        ("a", 2, [("2", 20), ("1", 5), ("3", 0)], [0]),
    ):
        wired.select(sweep.mapped, shown)
        wired.settle()
        assert len(sweep.chart.plot.all_axes[0].values) == rows
        assert ranked(sweep.chart) == losses
        assert sweep.chart.plot.all_axes[1].marks[0].x.tolist() == number_units
    assert "Other sets add 3. The ranking omits" in sweep.remark.text()
