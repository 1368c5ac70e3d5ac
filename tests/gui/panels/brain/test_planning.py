"""Planning a study by clicks, with no recordings."""

import pytest
from making import IDS, SIZES, command
from seeing import assert_can_be_collected, cells_of

from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.stimuli.items import Item, ItemTable

SMALL = {"start_ms": 0, "end_ms": 30, "epoch_ms": 40, "fit": 0.4, "items": 14}
SMALL |= {"fewest": 4, "most": 8, "studies": 2}


def test_a_study_is_planned_cancelled_read_and_exported(hands, exported, capsys):
    hands.tool("Brain")
    panel, session = hands.tab("Plan a study"), hands.session
    assert "needs a measure" in panel.empty_text.text()
    rows = (Item(name, values=("1", f"{size:g}")) for name, size in zip(IDS, SIZES, strict=True))
    searchlight = SearchlightSettings(radius_mm=20, radius_ms=10, noise="none")
    items = ItemTable(tuple(rows), ("flat", "<b>size</b>"))
    session.edit("Add", items=items, searchlight=searchlight)
    hands.settle()
    hands.select(panel.measure, "<b>size</b>")
    hands.select(panel.region, "right supramarginal")
    hands.settle()
    assert " min on " in panel.estimate.text()
    button = panel.result.button
    hands.click(button)
    hands.wait(lambda: session.running and button.text() == "Cancel")
    hands.click(button)
    hands.settle()
    assert (button.text(), panel.export.isEnabled()) == ("Simulate", False)

    hands.enter(panel.form.editors["end_ms"], 30)
    hands.settle()
    assert "No sample lies" in panel.estimate.text()
    assert not button.isEnabled()
    hands.click(panel.form.more)
    for name, value in SMALL.items():
        hands.enter(panel.form.editors[name], value)
    hands.settle()
    hands.click(button)
    hands.settle()
    assert "Simulated power: current" in hands.study_lines()
    for part in ("100% (95% CI 16% to 100%) with 8", "With 4 participants no", "used again"):
        assert part in panel.verdict.text()
    assert "1,284 sources over the whole cortex" in panel.methods.text()
    assert_can_be_collected(hands.session, panel)
    curve = exported(panel.chart.export_button)
    assert curve["Power (%)"].tolist() == [0, 100]
    assert "(simulated)" in exported(panel.chart.export_button, "curve.svg").read_text()
    hands.tab("Numbers")
    table = exported(panel.export)
    assert table[["participants", "found"]].to_numpy().tolist() == [[4, 0], [8, 2]]
    assert table["rho_obtained"][0] == pytest.approx(0.4, abs=0.15)  # of only 16 participants
    assert f"obtained: ρ = {table['rho_obtained'][0]:.3g}" in panel.verdict.text()
    assert set(table["region"]) == {"right supramarginal"}
    assert set(table["note"]) == set(curve["note"]) == {"simulated"}
    assert command("run", session.folder.path) == 0
    assert "Simulated power is 100%" in capsys.readouterr().out

    hands.enter(panel.form.editors["items"], 30)
    hands.settle()
    assert panel.chart.title == "Power for <b>size</b> (simulated, out of date)"
    assert set(exported(panel.export)["items"]) == {14}
    hands.click(panel.aside)
    hands.settle()
    assert not (session.standing.to_run or cells_of(panel.numbers) or panel.methods.text())
