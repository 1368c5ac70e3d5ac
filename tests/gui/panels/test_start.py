"""The start page, before there is any study."""

from driving import WindowHands
from seeing import heights

from syntrace.analysis.models.transformer.source import BertSource


def test_a_sentence_is_read_with_no_study(window, qtbot):
    hands, trying = WindowHands(window, qtbot), window.start.trying
    hands.settle()
    verb, singular = heights(trying.chart, "Surprisal")[5], heights(trying.chart, "Unit 105", 1)[4]
    assert "teaching" in trying.chart.title
    hands.enter(trying.sentence, "The boys near the cars greets zyzzy.")
    hands.settle()
    # As the page says.
    assert heights(trying.chart, "Surprisal")[5] > verb + 2
    assert singular < 0 < heights(trying.chart, "Unit 105", 1)[4]
    assert "does not know zyzzy" in trying.remark.text()
    assert trying.sentence.unknown_words() == ["zyzzy."]
    hands.enter(trying.sentence, " ")
    hands.settle()
    assert trying.fault.text() == "Type a sentence of 1 to 200 words."
    assert not hands.session.is_open


def test_each_starting_point_makes_a_study_and_opens_its_panel(
    window, qtbot, choose, tmp_path, monkeypatch
):
    monkeypatch.setattr(BertSource, "is_here", lambda source: False)
    hands, start = WindowHands(window, qtbot), window.start
    hands.click(start.units)  # and cancel the choice of a folder
    assert start.isVisible()
    panels = {start.units: "Ablation", start.structure: "Word by word", start.brain: "Recordings"}
    for choice, panel in panels.items():
        choose(tmp_path / panel)
        hands.click(choice)
        hands.settle()
        assert hands.session.folder.path == tmp_path / panel
        assert not window.panels[panel].visibleRegion().isEmpty()
        assert bool(hands.session.study.agreement.items) == (panel == "Ablation")
        hands.menu("Close study")
        hands.settle()
    assert start.trying.chart.export_button.isVisible()
