"""Lesions, comparisons and regions by mouse, from the form to the exports and the report."""

import numpy as np
import pandas as pd
import pytest
from driving import WindowHands, coloured, pixels
from lesion_making import IDS, LAYER_MEASURE, PEOPLE, lesion_study
from PySide6.QtGui import QFontMetrics
from scipy.stats import sem
from seeing import assert_can_be_collected, heights

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.rsa.trials_report import describe_trials
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.report.page import gather
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.study.report_parts import Section
from syntrace.gui.panels.brain.names import shortened


@pytest.fixture
def hands(window, qtbot, choose, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    folder, hands = StudyFolder(tmp_path / "study"), WindowHands(window, qtbot)
    study, _ = lesion_study(folder.path)
    folder.save(study.edited(lesions=(), lstm=study.lstm.edited(ablated=study.lesions[0].units)))
    choose(folder.path)
    hands.click(window.start.open)
    hands.settle()
    hands.tool("Brain")
    yield hands
    window.close()


@pytest.fixture
def saved(hands, choose, tmp_path):
    def save(button):
        choose(tmp_path / "saved.tsv")
        hands.export(button, ".tsv")
        hands.settle()
        return pd.read_csv(tmp_path / "saved.tsv", sep="\t")

    return save


def reported(hands, name):
    sections = gather(hands.session.folder.results, hands.session.standing, Progress())
    return next(section for section in sections if section.name == name).exhibits


def analysed(hands):
    """The report's items and trials. The first participant lacks an item."""
    describe_trials(section := Section("Brain"), hands.session.standing)
    [(sheet, _)] = section.samples
    return [(items, int(trials)) for *_, items, trials in sheet.rows]


HEARD = [(len(IDS) - 1,) * 2, *[(len(IDS),) * 2] * (PEOPLE - 1)]


def test_the_units_switched_off_are_lesioned_and_show_in_every_brain_panel(hands, saved, window):
    panel, session = hands.tab("Lesions"), hands.session
    units = panel.form.units.text()
    hands.enter(panel.form.units, "99")
    hands.click(panel.add)
    assert "run from 1 to 20" in panel.notice.text()
    hands.enter(panel.form.units, units)
    hands.select(panel.form.method, "Both, as two tests")
    hands.click(panel.add)
    hands.settle()
    assert [lesion.method for lesion in session.study.lesions] == ["ablate", "drop columns"]
    assert session.study.lesions[0].units == session.study.lstm.ablated
    assert "also exceeds that of 66 random lesions" in panel.remark.text()
    assert_can_be_collected(session, panel)
    loss, table = session.results.loaded.group, saved(panel.chart.export_button)
    assert table.query("series == 'Chosen'")["value"].item() == pytest.approx(loss.losses[0])
    assert len(table.query("series == 'Random'")) == 66  # every pair of the other twelve
    assert table.query("quantity == 'Vertex t-mass'")["value"].sum() == pytest.approx(
        loss.masses[0]
    )
    intact, fits = table.query("series == 'Intact ± SEM'"), loss.courses[0, 0]
    for end, sign in (("interval_low", -1), ("interval_high", 1)):
        assert intact[end].to_numpy() == pytest.approx(
            fits.mean(axis=0) + sign * sem(fits), abs=1e-5
        )
    assert saved(hands.tab("Clusters").export)["random_p"][0] == pytest.approx(1 / 67)
    figures = reported(hands, "Lesions")
    assert len(figures) == 4
    assert analysed(hands) == HEARD
    assert figures[1].sheets[0].rows[0] == (1, loss.p[0], loss.losses[0], 1 / 67)

    hands.click(panel.cortex)
    hands.settle()
    assert window.cortex.measure.currentText().startswith("Lesion of units")
    assert coloured(pixels(window.cortex.view)).any()
    assert "no fits of its own" in hands.tab("Regions").remark.text()
    assert not window.panels["Regions"].course.isVisible()
    assert hands.tab("Overview").summary.text().startswith("2 tests (2 lesions)")

    hands.tab("Lesions")
    session.edit("Seed", group=session.study.group.model_copy(update={"seed": 1}))
    panel.catch_up()
    assert not panel.chart.export_button.isEnabled()  # it has yet to be marked as stale
    hands.settle()
    assert panel.state.text() == "Out of date: the seed changed."
    assert set(saved(panel.chart.export_button)["note"]) == {"stale"}
    assert not reported(hands, "Lesions")
    hands.click(window.panels["Questions"].remove)
    assert [lesion.method for lesion in session.study.lesions] == ["drop columns"]
    hands.settle()
    assert panel.form.method.currentText() == "Drop their columns (a control)"
    assert "Columns dropped ± SEM" in panel.chart.plot.legend()


def test_recordings_with_no_measure_lead_to_join(hands, window):
    hands.session.edit("Clear", items=ItemTable(), word_measures=())
    hands.settle()
    assert "import or join a table" in window.cortex.empty_text.text()
    hands.click(window.cortex.empty_button)
    assert window.workspaces.current == "Stimuli"


def test_two_unticked_measures_are_compared(hands, saved, window):
    panel = hands.tab("Compare")
    hands.settle()
    for box in panel.measures:
        hands.select(box, "true")
    hands.click(panel.add)
    assert panel.notice.text() == "Choose two different measures."
    hands.select(panel.measures[1], "noisy")
    hands.click(panel.add)
    hands.settle()
    assert_can_be_collected(hands.session, panel)
    table = saved(panel.chart.export_button)
    drawn = {name.split(":")[0] for name in table["series"]}
    assert drawn == {"A beyond B"}  # A > B holds over these participants, but not over items
    hands.command(panel.cortex, "A beyond B")
    hands.settle()
    assert window.cortex.measure.currentText() == "true beyond noisy"
    assert hands.tab("Cluster figure").remark.text().startswith("true beyond noisy. ")
    [figure] = reported(hands, "Comparisons")
    assert "B > A: No cluster" in figure.caption
    assert "1 cluster passed over participants only" in figure.caption

    hands.session.edit("Test", tested=("true",))
    hands.tool("Run")
    hands.session.results.select(panel.keys(panel.chosen)[0])
    rdms = hands.tab("RDMs")
    assert "no fits of its own" in rdms.remark.text()
    assert f'but the test is "{panel.keys(panel.chosen)[0].name}"' in rdms.remark.text()
    hands.select(rdms.measure, "true")
    hands.settle()
    assert rdms.participant.count() > 1


@pytest.mark.parametrize("link", [" > ", " beyond "])
def test_a_comparison_that_is_cut_short_does_not_read_as_a_measure(qapp, link):
    metrics = QFontMetrics(qapp.font())
    room = metrics.horizontalAdvance("V1 depth at MV, layer 17")
    name = f"V1 depth at MV, layer 17{link}SN depth at MV, layer 17"
    text = shortened(name, [name], metrics, room)
    assert [side[:2] for side in text.split(link)] == ["V1", "SN"]
    assert metrics.horizontalAdvance(text) <= room


def test_a_regions_layers_and_ceiling_are_drawn_and_exported(hands, saved):
    panel = hands.tab("Region fit")
    hands.select(panel.measure, LAYER_MEASURE.name)
    hands.select(panel.region, "left superior temporal")
    hands.click(panel.add)
    hands.settle()
    assert_can_be_collected(hands.session, panel)
    table = saved(panel.export)
    [layers] = panel.layers.plot.parts
    assert layers.values == pytest.approx(table["mean_fit"].to_numpy().reshape(2, -1))
    assert heights(panel.course, "Layer 2 ± SEM") == pytest.approx(layers.values[1])
    assert heights(panel.course, "Noise ceiling, lower") == pytest.approx(table["ceiling_low"][:12])
    hands.click_plot(panel.layers, 3, 0)
    assert heights(panel.course, "Layer 1 ± SEM") == pytest.approx(layers.values[0])
    assert not panel.warning.text()
    assert analysed(hands) == HEARD
    [figure] = reported(hands, "Comparisons")
    assert np.array([row[5] for row in figure.sheets[0].rows]) == pytest.approx(table["mean_fit"])

    hands.session.edit("Test", tested=("true",))
    hands.settle()
    hands.select(panel.region, "the clusters of true")
    hands.click(panel.add)
    hands.settle()
    assert "chosen from the same data" in panel.warning.text()
    assert set(saved(panel.export)["note"]) == {"circular"}
