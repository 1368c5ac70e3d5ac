"""A study's table of words: its columns, its cache, the user's own columns, and the command."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import wordfreq
from making import TINY_BERT, command
from word_making import TEXTS, saved_model, tokenizer_of

from syntrace.analysis import api
from syntrace.analysis.analyses.balance.numbers import item_numbers
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.measures.column import ColumnMeasure
from syntrace.analysis.analyses.measures.tasks import Sources
from syntrace.analysis.analyses.words.joining import join_words, suggest_join
from syntrace.analysis.analyses.words.report import words_section
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.analyses.words.table import word_table
from syntrace.analysis.analyses.words.tasks import WordSources
from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import Table
from syntrace.analysis.models.transformer.depths import open_reader
from syntrace.analysis.models.transformer.encoder import Encoder
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.probes import LayerScore, ProbeCard, write_probes
from syntrace.analysis.models.words import batches
from syntrace.analysis.models.words.causal import CausalScorer
from syntrace.analysis.scripting.script import write_script
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.measure import MeasureError
from syntrace.analysis.stimuli.own_words import OwnWords
from syntrace.analysis.stimuli.words import sentence_starts
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.references import OH, SPEER
from syntrace.analysis.study.report_parts import Section
from syntrace.analysis.study.snapshot import Snapshot

ITEMS = ItemTable(
    (
        Item("b", sentence=TEXTS[1], roles={"critical": 1, "critical end": 2}),
        Item("a", sentence=TEXTS[2], roles={"critical": 1}),
        Item("c", sentence=TEXTS[4]),
    )
)
SURPRISAL = "Surprisal (tiny)"


@pytest.fixture
def plain(tmp_path):
    return saved_model(tmp_path / "tiny", tokenizer_of("bytes"))


@pytest.fixture
def now(tmp_path, plain):
    study = Study(items=ITEMS, word_models=[WordModel(folder=tmp_path / "tiny")])
    (folder := StudyFolder(tmp_path / "study")).save(study)
    return Snapshot(folder, study)


def edited(now, **changes):
    return Snapshot(now.folder, now.study.edited(**changes))


def with_first(**changes):
    return ItemTable((replace(ITEMS.items[0], **changes), *ITEMS.items[1:]))


def test_the_table_its_measures_its_script_and_its_report(now, plain):
    study = api.Study(now.folder.path)
    measures = [
        study.add_measure("words", column=SURPRISAL, role="critical", summary="sum"),
        study.add_measure("words", column="Length", role="critical+1"),
        study.add_measure("words", column="Frequency"),
    ]
    study.run()
    words, expected = (
        study.result("words")["words"],
        [plain.causal(i.sentence) for i in ITEMS.items],
    )
    np.testing.assert_allclose(
        words[[SURPRISAL, "Entropy (tiny)"]].T, np.hstack(expected), atol=2e-4
    )
    assert words.iloc[4, :3].tolist() == ["b", 5, "owls."]
    assert words["Length"].tolist()[4:9] == [4, 3, 4, 5, 4]
    assert words["Frequency"][4] == wordfreq.zipf_frequency("owls", "en") > 0
    assert words["word"][words["Frequency"].isna()].tolist() == [";"]
    summed, after, mean = (study.result("word measure", measure=m)["values"][m] for m in measures)
    np.testing.assert_allclose(summed, [expected[1][0, 1], expected[0][0, 1:3].sum(), np.nan], 1e-4)
    np.testing.assert_equal(after.to_numpy(), [5, 3, np.nan])
    np.testing.assert_allclose(mean, words.groupby("id")["Frequency"].mean())

    source = WordSources(Plan(now.study, [], now.folder.results))[SURPRISAL]
    assert source.load().of(["b#5", "a#1"]).tolist() == words[SURPRISAL][[4, 5]].tolist()
    exec(write_script(now, Address("words")), script := {})
    pd.testing.assert_frame_equal(script["result"]["words"], words)
    words_section(section := Section("Words"), now.folder.results, now.standing, Progress())
    assert {OH, SPEER} <= set(section.references)
    assert "corrected for the probability of a word boundary" in section.methods[0]
    assert len(section.exhibits[0].sheets[1].rows) == 16

    study.change(word_settings={"language": "de"})
    assert [*filter(None, study.status()["reason"])] == ["the language changed"]
    study.save()
    saved = StudyFolder(now.folder.path).load().edited(tested=measures)
    assert saved.with_word_columns(word_models=())["tested"] == measures[1:]


def test_only_what_is_new_is_read_and_a_cancelled_run_resumes(now, tmp_path, monkeypatch):
    read, score = [], CausalScorer.score

    def noting(self, texts, *rest):
        for at, scores in score(self, texts, *rest):
            read.append(" ".join(texts[at]))
            yield at, scores
            now.progress.cancel()

    def table(snapshot):
        read.clear()
        return word_table(snapshot, [SURPRISAL]).columns[SURPRISAL]

    monkeypatch.setattr(CausalScorer, "score", noting)
    monkeypatch.setattr(batches, "_PACKED_PIECES", 1)
    with pytest.raises(Cancelled):
        table(now)
    assert read == [TEXTS[2]]
    whole = table(edited(now))
    assert read == [TEXTS[1], TEXTS[4]]
    np.testing.assert_allclose(
        table(edited(now, items=with_first(included=False))), whole[5:], 1e-5
    )
    assert not read
    table(edited(now, items=with_first(sentence="The owls left.")))
    assert read == ["The owls left."]

    saved_model(tmp_path / "other", tokenizer_of("bytes"), seed=1)
    shutil.move(tmp_path / "other" / "model.safetensors", tmp_path / "tiny" / "model.safetensors")
    assert [s.reason for s in edited(now).standing.status.values()] == ["the model changed"]
    assert np.abs(table(edited(now)) - whole).min() > 1e-3
    for file in now.folder.results.cache.glob("words-*"):
        file.write_bytes(b"damaged" * 200)
    assert len(table(edited(now, items=with_first(id="z")))) == len(whole)


def test_models_of_one_name_get_different_titles():
    study = Study(word_models=[WordModel.named("gpt2")])
    study = study.edited(word_models=study.models_with(WordModel(model="lab/gpt2")))
    assert [model.title for model in study.word_models] == ["gpt2", "gpt2 2"]
    assert study.models_with(WordModel(model="lab/gpt2")) == study.word_models


def test_parse_depth_is_read_from_each_sentence_of_a_story(now, tmp_path):
    story = 'Dr. Li left. "Why?" she asked J. Doe. It rained'
    assert sentence_starts(story.split()) == [0, 3, 8]
    assert "Parse depth" not in now.study.word_columns
    fingerprint = Encoder(fetch_model(TINY_BERT, Progress())).fingerprint
    scores = [LayerScore(layer=n, root_accuracy=n % 2, spearman=n % 2) for n in range(3)]
    origin = {"trained_on": "", "scored_on": "", "settings": {}, "scores": scores}
    card = ProbeCard(model=TINY_BERT, fingerprint=fingerprint, **origin)
    write_probes(tmp_path / "probes", card, np.random.default_rng(0).normal(size=(3, 2, 128)))
    items = ItemTable((Item("s", sentence="Owls hunt. The mice, sadly, don't."),))
    now = edited(now, items=items, probes=tmp_path / "probes", word_settings={"parse_depth": True})
    reader = open_reader(now.study.bert_source.probes(), None, Progress())
    words = items.items[0].words
    expected = np.hstack(reader.depths([words[:2], words[2:]], Progress()))[1]
    np.testing.assert_allclose(word_table(now, ["Parse depth"]).columns["Parse depth"], expected)


def joined(*rows, columns=("Item", "word_pos", "Word", "cloze", "length"), own=None, **choices):
    table = Table("norms.csv", columns, [row.split() for row in rows])
    chosen = replace(suggest_join(ITEMS, table), **choices)
    return join_words(ITEMS, own or OwnWords(), table, chosen)


def test_own_columns_are_saved_and_stay_with_their_words(now):
    found = joined("a 1 owls 0.2 short", "b 2 QUESTIONED 0.5 long", "b 0 The NA x", "b 4 owls 1 x")
    assert (found.added, found.report) == (["cloze", "length (own)"], "4 of 16 words matched.")
    now.folder.save(now.study.edited(own_words=found.own_words))
    study = StudyFolder(now.folder.path).load()
    assert study.own_words == found.own_words
    assert study.word_columns[-1] == "cloze"

    def cloze(items):
        table = word_table(edited(now, items=items, own_words=study.own_words), ["cloze"])
        rows = {(item, at): value for item, at, _, value in table.rows() if not np.isnan(value)}
        return rows, table.notes

    assert cloze(ITEMS) == ({("b", 3): 0.5, ("b", 5): 1, ("a", 2): 0.2}, [])
    rows, [note] = cloze(with_first(sentence="The new suspect questioned the hens."))
    assert rows == {("b", 4): 0.5, ("a", 2): 0.2}
    assert '1 item changed after "cloze" was added: b.' in note
    assert cloze(with_first(sentence="Some mice always questioned it."))[0] == {("a", 2): 0.2}
    assert cloze(with_first(id="z"))[0] == {("z", 3): 0.5, ("z", 5): 1, ("a", 2): 0.2}
    labels = word_table(edited(now, own_words=study.own_words), ["length (own)"]).labels
    assert labels["length (own)"][:3] == ["x", "", "long"]
    assert study.own_words.without(found.added) == OwnWords()


def test_a_join_that_would_misplace_or_mislead_says_so():
    found = joined("a 2 owls 1 1", "b 1 The 2 1", "b 2 questioned 3 1", "q 1 The 1 1")
    assert 'line 4: the word is "questioned", but item "b" has "suspect"' in found.warnings[0]
    assert [*found.own_words.items] == ["a"]
    assert "matching no item: q" in found.report
    twice = "a 1 The 300 1", "a 1 The 400 1", "a 1 The -999 1"
    with pytest.raises(InputError, match="lines 2 and 3 are of the same word"):
        joined(*twice)
    found = joined(*twice, average=True)
    assert found.own_words.numbers("cloze", ITEMS)["a#1"] == 350
    assert "-999 stands apart" in found.warnings[0]
    for row, message in (("a 5 x 1 1", "has 4 words, and none there"), ("A 1 x 1 1", "if case")):
        with pytest.raises(InputError, match=message):
            joined(row)
    assert joined("A 1 The 1 1", loose=True).report.startswith("1 of 16")


def test_a_list_of_words_is_joined_by_spelling():
    found = joined("OWLS 4.5", "zebra 5", "questioned 2", columns=("Word", "concrete"))
    values = found.own_words.numbers("concrete", ITEMS)
    owls = dict.fromkeys(["b#5", "a#2", "c#6"], 4.5)
    assert {word: n for word, n in values.items() if n > 0} == {"b#3": 2, **owls}
    assert "by spelling" in found.report
    with pytest.raises(InputError, match="needs a column of item ids"):  # each is one item's value
        joined("1 owls 0.5", columns=("item", "word", "cloze"))
    with pytest.raises(InputError, match="is a word of the items"):
        joined("zebra 5", columns=("word", "concrete"))


def test_a_constant_measure_is_refused_only_by_the_brain(now):
    study = api.Study(now.folder.path)
    name = study.add_measure("words", column="Position", role="critical-1")
    study.run()
    assert study.result("word measure", measure=name)["values"][name].dropna().tolist() == [1, 1]
    now = edited(now, word_measures=[ColumnMeasure(column="Position", role="critical-1")])
    source = Sources(Plan(now.study, [], now.folder.results))[name]
    with pytest.raises(MeasureError, match="the same value for every item"):
        source.load()


def test_measures_of_the_sheet_tell_their_units(now):
    units = {
        ColumnMeasure(column=SURPRISAL, role="critical"): " (nats per word)",
        ColumnMeasure(column=SURPRISAL, role="critical", summary="sum"): " (nats)",
        ColumnMeasure(column=SURPRISAL, role="critical+1"): " (nats)",
        ColumnMeasure(column="Frequency"): " (Zipf)",
        ColumnMeasure(column="Length"): "",
        ColumnMeasure(column="Length", role="critical"): " (letters per word)",
    }
    study, names = now.study.edited(word_measures=[*units]), [each.name for each in units]
    found = item_numbers(study, now.folder.results, names, 1, Progress()).whole()
    assert [*found] == [each.name + unit for each, unit in units.items()]


def test_a_script_joins_a_file(now, tmp_path):
    (file := tmp_path / "own.csv").write_text("id;position;cloze\na;2;0,25\nb;1;0,5\n")
    (study := api.Study(now.folder.path)).change(own_words=file, word_models=[])
    assert study.result("words")["words"]["cloze"].dropna().to_dict() == {0: 0.5, 6: 0.25}
    study.change(own_words=None)
    assert "cloze" not in study.result("words")["words"]


@pytest.mark.parametrize("flags", [[], ["--no-boundary", "--language", "fr"]])
def test_the_command(tmp_path, plain, flags):
    (file := tmp_path / "in.tsv").write_text(f"id\tsentence\n007\t{TEXTS[2]}\n")
    assert command("words", file, "--model", tmp_path / "tiny", "--out", tmp_path, *flags) == 0
    words = pd.read_csv(tmp_path / "words.tsv", sep="\t", dtype={"id": str})
    assert [*words] == ["id", "position", "word", "surprisal", "entropy", "length", "frequency"]
    zipf = wordfreq.zipf_frequency("the", "fr" if flags else "en")
    assert words.iloc[0, [0, 1, 2, 5, 6]].tolist() == ["007", 1, "The", 3, zipf]
    expected = plain.causal(TEXTS[2], boundary=not flags)
    np.testing.assert_allclose(words[["surprisal", "entropy"]].T, expected, atol=2e-4)
    assert ("Oh and Schuler" in (tmp_path / "methods.txt").read_text("utf-8")) == (not flags)
