"""The Surprisal workspace by clicks, with the bundled LSTM."""

import json
import math

import pytest
from PySide6.QtWidgets import QApplication

from syntrace.analysis.analyses.suites.report import suites_section
from syntrace.analysis.analyses.surprisal.report import surprisal_section
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.study.rebuilding import rebuild
from syntrace.analysis.study.report_parts import Section
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.gui import dialogs
from syntrace.gui.panels.common import word_models
from syntrace.gui.panels.surprisal.join_dialog import PeopleDialog
from syntrace.gui.panels.surprisal.word_join_dialog import WordJoinDialog

NOUNS = ("boy", "girl", "man", "woman", "doctor", "friend")


def test_from_a_typed_sentence_to_the_report(hands, choose, exported, tmp_path, monkeypatch):
    session, asked = hands.session, []

    def offer(name, text):
        (tmp_path / name).write_text(text)
        choose(tmp_path / name)

    sentence = hands.tab("Sentence")
    monkeypatch.setattr(word_models, "cached_folder", lambda name: None)
    monkeypatch.setattr(dialogs, "confirm", lambda *given: asked.append(given[1]))
    hands.click(sentence.empty_button)
    hands.settle()
    assert "550 MB" in asked[0] and not session.study.word_models
    hands.command(sentence.bar.models, "The study's LSTM")
    hands.settle()
    hands.enter(sentence.editors[0], "The boys greet the")
    hands.settle()
    assert sentence.context.text() == "Expected after “the”:"
    hands.click_plot(sentence.chart, 2, 0.5)
    hands.settle()
    assert sentence.context.text().startswith("“greet” has")
    assert sentence.expected.model().rowCount() == 10
    bits = sentence.chart.plot.all_axes[0].marks[0].y
    hands.select(sentence.bar.unit, "nats")
    hands.settle()
    assert sentence.chart.plot.all_axes[0].marks[0].y == pytest.approx(bits * math.log(2))

    suites = hands.tab("Test suites")
    pairs = (
        {"sentence_good": f"The {n} is here", "sentence_bad": f"The {n} are here"} for n in NOUNS
    )
    offer("verbs.jsonl", "\n".join(map(json.dumps, pairs)))
    hands.click(suites.empty_button)
    hands.settle()

    words = hands.tab("Words")
    offer("cloze.csv", "id,position,word,cloze\nverbs-1-acceptable,3,is,0.25\n")
    hands.click(words.add)
    hands.accept(hands.dialog(WordJoinDialog))
    hands.settle()
    words.table.horizontalHeader().setSortIndicator(
        2, words.table.horizontalHeader().sortIndicatorOrder()
    )
    table = exported(words.export)
    assert words.table.model().index(0, 2).data() == "are"
    assert table.dropna(subset="cloze").word.tolist() == ["is"]
    by_item = table.pivot_table("surprisal_lstm_nats", ["set", "position"], "condition")
    steps = (by_item.unacceptable - by_item.acceptable).unstack()
    assert f"({(steps.sum(axis=1) > 0).sum()} of 6;" in suites.answer.text()

    conditions = hands.tab("Conditions")
    assert conditions.steps.plot.all_axes[0].marks[0].y == pytest.approx(steps.mean())
    assert conditions.answer.text().startswith("At word 3")
    hands.select(conditions.baseline, "unacceptable")
    hands.settle()
    assert conditions.steps.plot.all_axes[0].marks[0].y == pytest.approx(-steps.mean())

    people = hands.tab("People")
    rows = (f"{name},V,{10 * step}\n" for name, step in steps.sum(axis=1).items())
    offer("ratings.csv", "set,roi,rating\n" + "".join(rows))
    hands.click(people.empty_button)
    dialog = hands.dialog(PeopleDialog)
    hands.settle()
    assert dialog.tabs.tabText(1) == "Not matched (6)" and not dialog.ok_button.isEnabled()
    hands.select(dialog.regions.boxes["V"], "(whole sentence)")
    hands.accept(dialog)
    hands.settle()
    assert "r = 1.00" in people.answer.text()
    hands.command(people.chart.export_button, "Copy as Python")
    hands.settle()
    exec(QApplication.clipboard().text(), script := {})
    assert script["result"]["answer"] == people.answer.text()

    snapshot, section = Snapshot(session.folder, session.study), Section("Surprisal")
    for chart in (sentence.chart, conditions.steps, people.chart, suites.chart):
        assert str(rebuild(snapshot, chart.plot.reference).table()) == str(chart.plot.table())
    for add in (surprisal_section, suites_section):
        add(section, session.folder.results, snapshot.standing, Progress())
    answers = [panel.answer.text() for panel in (conditions, people, suites)]
    assert [finding.text for finding in section.findings] == answers
    assert "had 2 tests of differences" in section.tests[0]
    assert "paired t" in section.methods[0] and "Welch" not in section.methods[0]
