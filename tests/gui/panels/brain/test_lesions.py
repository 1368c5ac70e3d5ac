"""A transformer's units meet the brain by mouse: as a lesion, a measure and a column of words."""

import pytest
from hook_making import wired_study

from syntrace.analysis.analyses.trials.predictors import predictors_of
from syntrace.gui.panels.brain.lesions import LOSS
from syntrace.gui.panels.common.measure_dialog import MeasureDialog, show_measures


def test_heads_that_are_off_cost_the_effect_of_surprisal_and_a_neuron_becomes_a_predictor(
    hands, exported, tmp_path
):
    study, session = wired_study(tmp_path)[0], hands.session
    model, own = (
        study.word_models[0],
        {name: getattr(study, name) for name in study.model_fields_set},
    )
    session.edit("Set up", **own, transformer={"model": model, "ablated": ["L2H3", "L3N5"]})
    hands.settle()
    hands.tool("Brain")
    hands.command(hands.root.panels["Questions"].new, LOSS.asks)
    hands.settle()
    panel = hands.tab("Lesions")
    form = panel.form
    assert (form.units.text(), form.of, form.layer.isVisible()) == (
        "L2H3, L3N5",
        "surprisal",
        False,
    )
    assert panel.outlook.text().startswith("It takes about")
    hands.select(form.lost, "A layer's fit")
    hands.settle()
    hands.enter(form.layer, "2")
    hands.settle()
    assert "L3N5 is in layer 3, which sends nothing to layer 2" in panel.outlook.text()
    hands.select(form.lost, "The effect of surprisal")
    hands.settle()
    hands.command(form.controls, "drift")
    form.controls.menu().hide()
    hands.enter(form.random, "21")
    hands.click(panel.add)
    hands.settle()
    assert session.study.lesions[0].controls == ("drift",)
    assert panel.remark.text().startswith("The loss is significant (p = 0.045)")
    assert not (panel.outlook.text() or panel.cortex.isVisible())
    table, loss = exported(panel.chart.export_button), panel.loaded.results.group
    assert table.query("series == 'Random'")["value"].tolist() == pytest.approx(loss.random_losses)

    show_measures(panel)
    dialog = hands.dialog(MeasureDialog).panel
    hands.select(dialog.form.kinds, "Transformer: heads or neurons")
    dialog.form.model.setText(str(model.folder))
    dialog.form.labels.setText("l3n5")
    hands.settle()
    hands.click(dialog.add)
    hands.settle()
    standing = session.standing
    assert "wired L3N5" in [p.name for p in predictors_of(standing.study, standing.enrolments, "")]
    assert "each word in turn" in dialog.about.toPlainText()
    assert len(exported(dialog.export)["wired L3N5"]) == loss.items
    hands.click(dialog.standardise)
    hands.click(dialog.remove)
    assert (session.study.word_activity, session.study.standardise_states) == ((), False)
