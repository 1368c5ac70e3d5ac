"""The saved study of RSA on the cortex, with the LSTM and BERT."""

from study_parts import copy_scripts

from syntrace.analysis.analyses.agreement.steps import CURVE, RANDOM_GROUPS, SWEEP
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.measures.depth import DepthMeasure
from syntrace.analysis.analyses.power.step import POWER
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.simulation import Effect, Simulation, centre_of
from syntrace.analysis.stimuli.grammar import default_grammar, generate_trees
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.stimuli.templates import (
    default_lexicon,
    default_templates,
    generate_agreement,
)
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.runner import RunLog, run_study

ROLES = ("Det", "SN", "V1", "PP1", "PP2", "PP3", "MV")
SENTENCES = (
    "The dog found in the park was wet.",
    "The dog walked in the park barked twice.",
    "The king killed at the gate had sons.",
    "The king arrived at the gate wanted wine.",
    "The child taken to the school cried loudly.",
    "The child moved to the school laughed loudly.",
    "The army defeated near the river fled north.",
    "The army marched near the café surrendered early.",
)
IDS = tuple(f"s{number}" for number in range(len(SENTENCES)))
SIZES = (3, 7, 0, 5, 2, 6, 1, 4)
SCRIPTED = (
    *map(Address, ("group", "lesion", "region fit", "simulated power", "sweep")),
    *map(Address, ("agreement", "constraints", "overview")),
    Address("rsa", measure="size", participant="simulated-0"),
    Address("traces", set="nounpp", units=[1, 2]),
    Address("region", measure="size", region="left middle temporal"),
)


def items():
    roles = {role: place for place, role in enumerate(ROLES)}
    rows = (
        Item(
            IDS[n], f"set {n // 2}", ("Hi", "Lo")[n % 2], text, roles, values=(f"{SIZES[n]}", "NA")
        )
        for n, text in enumerate(SENTENCES)
    )
    left_out = Item("out", sentence='="<unk>"', included=False, values=("", "=1+1"))
    return ItemTable((*rows, left_out), ("size", "note"))


def recordings(folder):
    effect = Effect(
        measure="size",
        centre=centre_of("left middle temporal"),
        radius_mm=40,
        start_ms=0,
        end_ms=10,
        strength=5,
        features=[(1, size / 2 - 2) for size in SIZES],
    )
    (folder / "recordings").mkdir()
    for seed in range(3):
        recipe = Simulation(seed=seed, ids=IDS, start_ms=0, step_ms=10, samples=2, effects=[effect])
        path = folder / "recordings" / f"simulated-{seed}.simulation.json"
        path.write_text(recipe.model_dump_json(), "utf-8")
        yield Recording(participant=f"simulated-{seed}", path=path)


def computed(folder):
    agreement = generate_agreement(default_templates(), default_lexicon(), ["nounpp"], 4, 0)
    trees = generate_trees(default_grammar(), count=12, per_cell=0, seed=0, progress=Progress())
    return Study(
        description="Model-written sentences and simulated participants.",
        items=items(),
        model="google-bert/bert-base-cased",
        depth_measures=[DepthMeasure(kind="word", word="SN", heard="V1", layer=8)],
        word_measures=[
            {"source": "control", "control": "length"},
            {"source": "lstm", "kind": "units", "units": [1, 2], "ablated": [3]},
        ],
        recordings=[*recordings(folder)],
        tested=["size"],
        controls=["Word length of MV"],
        searchlight={"radius_mm": 20, "radius_ms": 0, "noise": "variance"},
        group={"permutations": 8, "vertex_p": 0.05, "cluster_p": 0.2, "seed": 1},
        item_test={"shuffles": 20, "seed": 2},
        included_anyway=["simulated-0"],
        reporting={"correction": "Bonferroni", "marginal_p": 0.3},
        lesions=[{"units": [70, 71], "layer": 2, "random": 2}],
        comparisons=[("size", "LSTM units 1-2 hidden state at MV, without unit 3", "")],
        region_fits=[("SN depth at V1, layer 8", "left middle temporal", "")],
        influence={"choice": "fixed", "count": 2, "surrogates": 200},
        power={"measure": "size", "items": 8, "fewest": 2, "most": 3, "studies": 2}
        | {"start_ms": 0, "end_ms": 10, "epoch_ms": 10, "fit": 0.1},
        lstm={
            "ablated": [3],
            "pinned": [1, 2],
            "curve": {"most": 2},
            "random_groups": {"groups": 5},
        },
        agreement=AgreementSet(agreement.items),
        trees=TreeSet(trees.sentences),
        wanted=[step.name for step in (POWER, SWEEP, CURVE, RANDOM_GROUPS, SYNTAX)],
    )


def with_other_choices(study, folder):
    """Those that need a download or real recordings to run, so they have no results."""
    away = folder / "away"
    keep = [{"column": "event", "values": ["1"]}]
    continuous = Recording(
        participant="absent",
        epoch="MV",
        path=away / "run-1_raw.fif",
        runs=[Recording(participant="absent", path=away / "run-2_raw.fif")],
        channels="eeg",
        inverse=away / "inv.fif",
        method="dSPM",
        subjects_dir=away,
        subject="absent",
        events=away / "events.tsv",
        keep_events=keep,
        log=away / "log.tsv",
        keep_log=[keep[0] | {"all_but": True}],
        id_trim=(1, 0),
        cut={"role": "MV", "delay_ms": 26, "baseline_before": "word"},
    )
    layout = {"axes": ["trials", "sources", "times"], "start_ms": 0, "rate_hz": 100}
    array = Recording(participant="array", epoch="MV", path=away / "trials.npy", array=layout)
    bert = study.bert.edited(
        readings=[*study.bert.readings, {"name": "Mine", "links": [("SN", "V1")]}],
        noun_lemmas={"sons": "son"},
        shares=[{"id": "s0", "direct_object": 0.5}],
        responses=[("s0", "verb", "the ball", "direct object", False)],
        training_treebank=away / "train.conllu",
    )
    return study.edited(
        bert=bert,
        word_measures=[*study.word_measures, {"source": "bert", "layer": 2}, {"source": "causal"}],
        recordings=[*study.recordings, continuous, array],
        skipped=[("size", "MV")],
        pair=[("size", ""), ("size", "MV")],
        lstm=study.lstm.edited(training_texts=[away / "text.txt"]),
    )


def make(place):
    folder = StudyFolder(place)
    study = computed(folder.path)
    run_study(folder, study, 1, Progress(), RunLog())
    copy_scripts(folder, study, SCRIPTED)
    folder.save(with_other_choices(study, folder.path))
