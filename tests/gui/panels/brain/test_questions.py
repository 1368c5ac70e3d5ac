"""The Brain workspace as a list of questions."""

import re
from types import SimpleNamespace

import pytest
from driving import WindowHands
from PySide6.QtGui import QFontMetrics
from saved_studies import unpacked

from syntrace.gui.panels.brain.answers import answer_of_test
from syntrace.gui.panels.brain.fit import FIT
from syntrace.gui.panels.brain.lesions import LOSS
from syntrace.gui.panels.brain.names import shortened
from syntrace.gui.panels.brain.planning import HOW_MANY
from syntrace.gui.panels.brain.region_fit import IN_REGION
from syntrace.gui.panels.brain.two_measures import BETTER, in_words


@pytest.fixture
def hands(window, qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    window.studies.open(unpacked(tmp_path / "study", 2).path)
    (hands := WindowHands(window, qtbot)).settle()
    yield hands
    window.close()


def choose_kind(hands, kind):
    panel = hands.root.panels["Questions"]
    hands.click_row(panel.entries, next(at for at, q in panel.listed.items() if q.kind is kind))
    hands.settle()


def open_panels(hands):
    docks = hands.root.workspaces.docks
    return {name for name, dock in docks.items() if dock.isVisible()} - {"Questions", "Answer"}


def test_each_question_brings_its_own_panels_and_answer(hands):
    window, answer = hands.root, hands.root.panels["Answer"].answer
    for kind, words in (
        (LOSS, "cluster"),
        (BETTER, "four tests"),
        (IN_REGION, "cluster"),
        (HOW_MANY, "Simulated power"),
        (FIT, "Simulated data. No cluster is significant in 3 participants"),
    ):
        choose_kind(hands, kind)
        assert open_panels(hands) == set(kind.opens)
        assert not window.panels[kind.opens[0]].visibleRegion().isEmpty()
        assert words in answer.text()
    hands.tab("Clusters")
    assert window.height() == 768
    assert "stale" not in window.status.summary.text()
    hands.enter(window.panels["Analysis"].group.editors["vertex_p"], "0.02")
    hands.settle()
    assert answer.text().startswith("Out of date (the vertex threshold p changed). ")
    assert "results stale" in window.status.summary.text()
    [stale] = re.findall(r"(\d+) results stale", window.status.summary.text())
    assert f", {stale} of them stale." in window.panels["Analysis"].outlook.text()


def test_only_choosing_a_question_changes_the_selected_test(hands):
    session, questions = hands.session, hands.root.panels["Questions"]
    first = session.results.effect
    for name in ("Lesions", "Compare"):
        session.panel_wanted.emit(name)
        hands.tab(name)
        assert (session.results.effect, open_panels(hands)) == (first, {name})
    choose_kind(hands, LOSS)
    [lesion] = session.study.lesions
    assert session.results.effect == lesion.effect
    hands.command(questions.new, LOSS.asks)
    hands.settle()
    assert not (hands.root.panels["Lesions"].loaded or questions.remove.isEnabled())
    choose_kind(hands, LOSS)
    hands.click(questions.remove)
    hands.settle()
    assert (session.study.lesions, open_panels(hands)) == ((), set(FIT.opens))

    questions.measures.popup(questions.new.pos())
    hands.pick(questions.measures, "SN depth at V1, layer 8")
    hands.settle()
    assert session.results.effect.measure == "SN depth at V1, layer 8"
    hands.click(questions.remove)
    assert len(session.study.effects) == 2  # it is still tested in its other epoch


@pytest.mark.parametrize("room", [60, 120, 200])
def test_no_two_names_are_cut_alike(qapp, room):
    metrics = QFontMetrics(qapp.font())
    depths = [f"V1 depth at {role}, layer {n}" for role in ("MV", "PP1") for n in (1, 17)]
    names = [*depths, *(f"{one} > {other}" for one in depths for other in depths if one != other)]
    names += [f"a_very_long_column_name_with_{n}_in_its_very_middle_part" for n in (1, 2)]
    names = [f"{name} ({epoch} epoch)" for name in names for epoch in ("MV", "V1")]
    cut = [shortened(name, names, metrics, room) for name in names]
    assert len(set(cut)) == len(names)
    assert max(map(metrics.horizontalAdvance, cut)) <= room + 1


def test_a_stale_answer_does_not_read_as_having_passed_the_correction():
    def answer(stale):
        group = SimpleNamespace(significant=[1], times_ms=[0], test_p=0.02, simulated=False)
        peak = SimpleNamespace(peak_region="Cz")
        return answer_of_test(SimpleNamespace(group=group, leading=peak, corrected="", stale=stale))

    assert "correction" not in answer({})
    assert "may not pass the correction" in answer({"": "the sentences changed"})


def test_a_comparison_is_answered_in_words():
    assert in_words({1: "", 3: "weakly"}) == (
        "B fits better than A in a cluster; B adds to what A explains (weakly)."
    )
    assert in_words({2: "", 3: ""}) == (
        "Neither fits significantly better; each adds to what the other explains."
    )
    assert in_words({0: "weakly", 1: ""}).startswith("A fits better than B in a cluster (weakly), ")


def test_a_map_that_an_edit_made_stale_cannot_be_exported_until_it_says_so(hands):
    choose_kind(hands, FIT)
    session, cortex, seen = hands.session, hands.tab("Cortex"), []

    def look():
        cortex.catch_up()
        seen.append((cortex.export.isEnabled(), bool(session.results.shown.stale)))

    look()
    session.standing_changed.connect(look)
    session.edit("Change", group=session.study.group.model_copy(update={"vertex_p": 0.02}))
    look()
    hands.settle()
    look()
    assert (seen[0], seen[-1]) == ((True, False), (True, True))
    assert (True, False) not in seen[1:]
