"""The Influence panel, in the whole window."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from driving import coloured, pixels
from influence_making import PEOPLE, TIMES, influence_study
from seeing import assert_can_be_collected, cells_of

from syntrace.analysis.analyses.influence import step as influence


@pytest.fixture
def panel(hands, monkeypatch):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    hands.session.adopt(hands.session.folder, influence_study(hands.session.folder.path))
    hands.settle()
    return hands.tab("Influence")


def test_influence_is_run_cancelled_read_and_exported(hands, panel, choose, tmp_path, monkeypatch):
    def saved(name, press):
        choose(tmp_path / name)
        press()
        hands.settle()
        return pd.read_csv(tmp_path / name, sep="\t") if name.endswith(".tsv") else tmp_path / name

    def table(name):
        return saved(f"{name}.tsv", lambda: hands.command(panel.export, f"{name}…"))

    def until_cancelled(*_, progress, **__):
        reached.append(True)
        while True:
            progress.check()

    reached, button, common_points = [], panel.result.button, influence.common_points
    with monkeypatch.context() as patch:
        patch.setattr(influence, "find_links", until_cancelled)
        hands.click(button)
        hands.wait(lambda: reached and button.text() == "Cancel")
        hands.click(button)
        hands.settle()
    assert (button.text(), panel.verdict.text(), panel.export.isEnabled()) == ("Run", "", False)

    def as_simulated(request):
        for fit in request.maps.values():
            vars(fit).update(vars(replace(fit, simulated=True)))
        return common_points(request)

    monkeypatch.setattr(influence, "common_points", as_simulated)
    hands.click(button)
    hands.settle()
    assert "0 from B to A" in panel.verdict.text()
    assert "Directed influence: current" in hands.study_lines()
    links = table("Links")
    assert links.loc[0, ["from_effect", "to_effect", "significant"]].tolist() == [
        "size",
        "weight",
        "yes",
    ]
    arrows = panel.diagram.plot.parts[0].marks
    assert len(arrows) == (links["significant"] == "yes").sum()
    assert len(table("Time courses")) == PEOPLE * TIMES
    assert set(table("Factor maps")["note"]) == set(links["note"]) == {"simulated"}
    figures = panel.diagram, panel.matrix, panel.factors, panel.curves
    assert all("simulated" in figure.title for figure in figures)
    assert_can_be_collected(hands.session, panel)
    panel.tabs.setCurrentIndex(2)
    drawing = saved(
        "factors.svg", lambda: hands.export(panel.factors.export_button, ".svg")
    ).read_text()
    assert drawing.count("Time (ms)") == 1  # on every row, it would squeeze the heads and curves
    assert {v.item.getAxis("bottom").labelText for v in panel.factors.views[1::2]} == {"Time (ms)"}
    panel.tabs.setCurrentIndex(0)
    drawing = saved(
        "links.svg", lambda: hands.export(panel.diagram.export_button, ".svg")
    ).read_text()
    assert "B: weight" in drawing

    arrow = arrows[-1]  # the most significant lies on top
    hands.click_plot(panel.diagram, arrow.x[30], arrow.y[30])
    assert panel.links.selected_rows() == {0}
    hands.tab("Matrix")
    values = panel.matrix.plot.parts[0].values
    value = values[arrow.keys[0]]
    assert value == pytest.approx(links["granger_causality"][0], rel=1e-4)
    assert value == np.nanmax(values)
    hands.click_plot(panel.matrix, *arrow.keys[0])
    [row] = panel.links.selected_rows()
    assert cells_of(panel.links)[row][0] == f"{links['to'][0]} → {links['from'][0]}"
    hands.select(panel.test, "Published test")
    hands.settle()
    assert "published test is too liberal" in panel.meaning.text()
    assert set(table("Links")["test"]) == {"published"}
    hands.tab("Factors")
    assert coloured(pixels(panel.factors)[60:, :200]).mean() > 0.01

    hands.tab("Settings")
    hands.select(panel.form.editors["choice"], "fixed")
    hands.settle()
    hands.enter(panel.form.editors["count"], 40)
    hands.settle()
    assert "too few for 40 factors" in panel.result.notice.text()
    hands.enter(panel.form.editors["count"], 1)
    hands.select(panel.effects[0], "weight")
    hands.settle()
    assert panel.effects[1].currentText() == "size"
    assert all("out of date" in figure.title for figure in figures)
    hands.click(button)
    hands.settle()
    assert "0 from A to B, 1 from B to A" in panel.verdict.text()

    hands.session.edit("Remove", recordings=hands.session.study.recordings[:3])
    hands.settle()
    assert "at least 4 participants" in panel.obstacle.text()
    assert not (button.isEnabled() or panel.verdict.text() or cells_of(panel.links))
