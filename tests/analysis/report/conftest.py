"""One small study with something in every workspace, and with text that could pass for code."""

from dataclasses import replace

import numpy as np
import pytest
from bert_making import ITEMS, ROLES
from influence_making import influence_study
from lstm_making import (
    NUMBER_UNIT,
    RECENT_UNIT,
    nounpp_items,
    wired_network,
)
from making import command
from matplotlib.figure import Figure
from report_making import CONDITIONS, MEASURE, SENTENCE

from syntrace.analysis.analyses.agreement.steps import CURVE, RANDOM_GROUPS, SWEEP
from syntrace.analysis.analyses.bert.state import BertState
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.lstm.state import LstmState, RandomGroupSettings
from syntrace.analysis.analyses.measures.control import ControlMeasure
from syntrace.analysis.analyses.measures.depth import DepthMeasure
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.power.settings import PowerSettings
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
from syntrace.analysis.models.lstm.network import write_network
from syntrace.analysis.models.transformer.depth_table import every_stop, prefixes_at
from syntrace.analysis.models.transformer.prefix_cache import PrefixCache
from syntrace.analysis.report import page
from syntrace.analysis.stats.correlation import CorrelationSettings
from syntrace.analysis.stimuli.grammar import default_grammar, generate_trees
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.study.runner import RunLog, run_study

PINNED = (NUMBER_UNIT, RECENT_UNIT)
SMALL_PLAN = {"start_ms": 0, "end_ms": 10, "epoch_ms": 10, "fit": 0, "items": 8}
SMALL_PLAN |= {"fewest": 5, "most": 6, "studies": 3}


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("study"))
    study, model = influence_study(folder.path), folder.path / "wired.safetensors"
    write_network(model, wired_network(), {})
    sentences = [SENTENCE, *(item.sentence for item in ITEMS), "The cat seen in the yard was ill."]
    items = [
        replace(item, sentence=sentence, roles=ITEMS[0].roles, condition=CONDITIONS[at % 2])
        for at, (item, sentence) in enumerate(zip(study.items.items, sentences, strict=True))
    ]
    trees = generate_trees(default_grammar(), count=12, per_cell=0, seed=0, progress=Progress())
    groups = RandomGroupSettings(groups=9)
    study = study.edited(
        description="<img src=x>",
        items=ItemTable(
            (*items, replace(items[1], id="spare", included=False)), (MEASURE, "weight")
        ),
        tested=(MEASURE, "weight"),
        group=GroupSettings(permutations=100),
        item_test=ItemSettings(shuffles=21),
        depth_measures=[DepthMeasure(kind="word", word="V1", layer=3)],
        word_measures=[ControlMeasure(role="V1"), LstmMeasure(kind="layer", layer=1, role="SN")],
        power=PowerSettings(measure=MEASURE, **SMALL_PLAN),
        bert=BertState(correlation=CorrelationSettings(permutations=99)),
        lstm=LstmState(model=model, ablated=(NUMBER_UNIT,), pinned=PINNED, random_groups=groups),
        agreement=AgreementSet(tuple(nounpp_items())),
        trees=TreeSet(trees.sentences),
        wanted=[
            "influence",
            "simulated power",
            *(step.name for step in (SWEEP, CURVE, RANDOM_GROUPS, SYNTAX)),
        ],
    )
    folder.save(study)
    probes, random = study.bert_source.probes(), np.random.default_rng(0)
    prefixes = prefixes_at(items, every_stop(ROLES))
    depths = {words: random.random((len(probes.maps), len(words))) for words in prefixes}
    PrefixCache(folder.results.cache, probes).write(depths)
    for trial in list(folder.path.rglob("*-lh.stc")):
        trial.with_name(trial.name.replace("lh.stc", "SIMULATED.txt")).touch()
    run_study(folder, study, 1, Progress(), RunLog())
    return StudyFolder(folder.path)


@pytest.fixture(scope="session")
def out(folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    with pytest.MonkeyPatch.context() as patch:  # for speed; the test of sensors has all of it
        save = Figure.savefig
        patch.setattr(Figure, "savefig", lambda *given, **how: save(*given, **how | {"dpi": 40}))
        patch.setattr(page, "_FORMATS", ("png", "svg"))
        assert command("report", folder.path, "--out", out) == 0
    return out


@pytest.fixture
def undrawn(monkeypatch):
    """For speed, where only the page and the tables matter."""
    monkeypatch.setattr(page, "save_plot", lambda _, paths, *__: paths[0].touch())
