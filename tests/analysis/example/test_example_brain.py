"""What the example plants. benchmarks/validation_example.py checks what comes out of it."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from syntrace import resources
from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.effects.word_lines import word_lines
from syntrace.analysis.example.brain import least_like, with_plantings
from syntrace.analysis.recordings.simulation import Simulation
from syntrace.analysis.stimuli.editing import add_columns
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.measure import Measure


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    items = ItemTable.from_tsv((resources.FOLDER / "example-stimuli.tsv").read_text("utf-8"), "")
    values = np.random.default_rng(0).random((5, len(items.items))).astype(str).tolist()
    items = add_columns(items, dict(zip("abcde", values, strict=True)))
    measures = [Measure.from_numbers(name, items.numbers(name)) for name in "abcde"]
    return with_plantings(Study(items=items), tmp_path_factory.mktemp("example"), measures)


def test_each_recording_carries_its_epochs_measures_for_its_own_items(study):
    planted, kept, seeds = set(), set(), set()
    for recording in study.recordings:
        recipe = Simulation.model_validate_json(recording.path.read_bytes())
        kept.add(recipe.ids)
        seeds.add(recipe.seed)
        for effect in recipe.effects:
            numbers = study.items.numbers(effect.measure)
            wanted = pdist([[numbers[item]] for item in recipe.ids])
            assert spearmanr(pdist(effect.features), wanted).statistic > 0.9
            planted.add((effect.measure, recording.epoch))
    assert (len(kept), len(seeds)) == (12, 36)
    assert planted == {("a", "MV"), ("b", "MV"), ("c", "V1"), ("d", "PP1"), ("e", "V1")}
    assert set(study.effects) - planted == {("unrelated", epoch) for epoch in ("V1", "PP1", "MV")}
    assert study.compared == (("a", "MV"), ("b", "MV"))


def test_words_follow_each_other_and_end_within_their_epoch(study):
    assert study.items.numbers("V1 offset") == study.items.numbers("PP1 onset")
    for epoch in study.epochs:
        onset, unique, offset = (line.mean_ms for line in word_lines(study.items, epoch))
        assert 0 == onset < unique < offset < 600


def test_the_candidate_least_like_every_other_is_chosen():
    one, two, third = np.random.default_rng(0).random((3, 40))
    ids = [str(number) for number in range(40)]
    others = [Measure("", ids, one), Measure("", ids[::-1], two[::-1])]
    candidates = [Measure("", ids, values) for values in (-one, two + third / 9, third)]
    assert least_like(others, candidates) is candidates[2]
