"""A transformer's units and layers as measures, against plain hooks; and their standardising."""

import numpy as np
import pytest
from circuit_making import random_model
from hook_making import Hooked
from scipy.stats import zscore

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.measures.transformer import TransformerMeasure
from syntrace.analysis.analyses.measures.word_tasks import word_values
from syntrace.analysis.analyses.words.table import table_of
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.scripting.results import inputs_of
from syntrace.analysis.stats.rdm import standardised
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.snapshot import Snapshot

TEXTS = ["The boy near the cars", "The poets near trees", "The pilots know", "The judge greets us"]
ITEMS = ItemTable(
    tuple(Item(f"s{n}", sentence=text, roles={"Det": 0, "MV": 2}) for n, text in enumerate(TEXTS))
)
HEARD = [" ".join(text.split()[:3]) for text in TEXTS]


@pytest.mark.parametrize("kind", ["gpt_neox", "bert"])
def test_units_and_layers_equal_plain_hooks_on_the_words_heard_so_far(tmp_path, kind):
    hooked, store = (
        Hooked(random_model(model := tmp_path / "tiny", kind)),
        StudyFolder(tmp_path).results,
    )

    def plain(*labels, texts=HEARD):
        each = [[hooked.states(text, 2, label).mean(axis=0) for text in texts] for label in labels]
        return np.hstack(each)

    def measured(**settings):
        measure = TransformerMeasure(model=model, **settings)
        return word_values(Study(items=ITEMS), measure, store, 1, Progress())

    assert measured(layer=2).values == pytest.approx(zscore(plain(None)), abs=1e-3)
    group = measured(units="L3N2 L2H2 L1attn")
    assert group.values == pytest.approx(zscore(plain("L1attn", "L2H2", "L3N2")), abs=1e-3)
    assert (group.name, group.columns[-1]) == ("tiny L1attn, L2H2, L3N2 at MV", "L3N2")
    assert measured(units="L3N2").values == pytest.approx(plain("L3N2")[:, 0], abs=1e-4)
    lengths = np.linalg.norm(plain("L2H2"), axis=1)
    assert measured(units="L2H2", summary="length").values == pytest.approx(lengths, abs=1e-4)
    axis = np.linalg.eigh(np.corrcoef(plain("L2H2").T))[1][:, -1]
    scores = zscore(zscore(plain("L2H2")) @ axis * np.sign(axis[abs(axis).argmax()]))
    assert measured(units="L2H2", summary="component").values == pytest.approx(scores, abs=1e-3)
    for settings, fault in (({"role": "Det"}, "same value"), ({"units": "L4H1"}, "no unit of")):
        with pytest.raises(InputError, match=fault):
            measured(**settings)

    study = Study(items=ITEMS, word_activity=[{"model": model, "units": ["L3N2"]}])
    every = [" ".join(text.split()[: n + 1]) for text in TEXTS for n in range(len(text.split()))]
    column = table_of(study, store, ["tiny L3N2"], 1, Progress()).about["tiny L3N2"]
    assert column.values == pytest.approx(plain("L3N2", texts=every)[:, 0], abs=1e-4)
    assert column.unit == ""


def test_a_result_from_before_standardising_goes_stale_and_its_script_stops(tmp_path):
    random_model(tmp_path / "tiny", "gpt2")
    measure, folder = (
        TransformerMeasure(model=tmp_path / "tiny", layer=1),
        StudyFolder(tmp_path / "s"),
    )
    folder.save(old := Study(items=ITEMS, word_measures=[measure], standardise_states=False))
    (study := api.Study(folder.path)).run()
    copied = {"options": {}, "inputs": inputs_of(Snapshot(folder, old), Address("word measure"))}
    api.reproduce(folder.path, "word measure", settings=study.settings(), **copied)
    study.change(standardise_states=True)
    assert study.status()["reason"].tolist() == ["the standardising of hidden states changed"]
    with pytest.raises(InputError, match="standardising of hidden states changed"):
        api.reproduce(folder.path, "word measure", settings=study.settings(), **copied)


def test_standardising_tames_large_dimensions_and_amplifies_no_dead_one():
    random = np.random.default_rng(0)
    live, noise = random.normal(size=(2, 30, 3))
    states = np.hstack([live * [1, 80, 0.2] + 50, noise * [0, 1e-3, 1e-7] + [3, 900, 0]])
    found = standardised(np.vstack([states, np.full(6, np.nan)]))
    assert found[:-1, :3] == pytest.approx(zscore(live))
    assert not found[:-1, 3:].any()
    assert np.isnan(found[-1]).all()
