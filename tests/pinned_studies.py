"""The studies of models and of RSA whose results are pinned, a function for each family.

Only the stable interface is used here, so that the pins hold while the rest is rearranged.
"""

import html
import re
from pathlib import Path
from unittest.mock import patch
from zipfile import ZipFile

import mne
import numpy as np
import pandas as pd
from bert_making import toy_treebank
from circuit_making import circuit_items, wired_model
from making import BASE_BERT, TINY_BERT, write_trials
from matplotlib.figure import Figure

from syntrace.analysis import api
from syntrace.analysis.cli import main
from syntrace.analysis.stimuli.agreement import write_agreement

SAVED = Path(__file__).with_name("studies") / "format-2.zip"
UNPINNED_TABLES = ("digests.tsv", "items-and-trials-analysed.tsv")  # the Methods hold the second
WIDEST = 32  # a measure with more columns is a vector

IDS = [f"s{number}" for number in range(8)]
SIZES = np.array([3, 7, 0, 5, 2, 6, 1, 4.0])
OTHERS = np.array([0.31, 0.12, 0.57, 0.93, 0.86, 0.44, 0.05, 0.68])
LENGTHS = np.array([3, 6, 4, 9, 5, 8, 8, 2.0])
PEOPLE = [f"p{number}" for number in range(6)]
REGION = "left middle temporal"
LEFT = np.array([10, 31, 39, 83, 84, 85, 124, 129, 133, 151, 203, 204, 205, 289, 290, 331])
RIGHT = np.array([41, 91, 159, 357, 358, 359, 360, 361])
SENTENCE = "The boy near the cars greets the zyzzyva."


def _unpacked(folder):
    with ZipFile(SAVED) as archive:
        archive.extractall(folder / "saved")
    return folder / "saved"


def _fresh(folder, *kept):
    """A new study with the saved one's sentences and the settings named, and so no result."""
    saved, study = api.Study(_unpacked(folder)), api.Study(folder / "study", create=True)
    study.change(stimuli=saved.stimuli(), **{name: saved.settings()[name] for name in kept})
    return study


def _agreement_and_trees(folder):
    return [next((folder / "saved").glob(name)) for name in ("agreement-*", "trees-*")]


def _trials(person, places, effects):
    """Noise, in which the patterns of some places and samples follow each effect's features."""
    random = np.random.RandomState(person)
    data = random.standard_normal((len(IDS), places, 14))
    for where, when, features in effects:
        shapes = random.standard_normal((features.shape[1], *data[0, where, when].shape))
        data[:, where, when] += 3 * np.tensordot(features, shapes, 1)
    return data


def _turning(values):
    angle = 2.5 * (values - values.min()) / np.ptp(values)
    return np.column_stack([np.cos(angle), np.sin(angle)])


def _effects(places, layer=None):
    third = places // 3
    return [
        (slice(0, third), slice(1, 7), _turning(SIZES)),
        (slice(2 * third, places), slice(4, 11), _turning(OTHERS)),
        *([] if layer is None else [(slice(third, 2 * third), slice(9, 14), layer)]),
    ]


def _on_cortex(folder, layer=None):
    places = len(LEFT) + len(RIGHT)
    for seed, name in enumerate(PEOPLE):
        data = _trials(seed, places, _effects(places, layer))
        yield write_trials(folder / name, data, IDS, vertices=(LEFT, RIGHT))


def _on_sensors(folder, layer=None):
    montage = mne.channels.make_standard_montage("biosemi16")
    info = mne.create_info(montage.ch_names, 100, "eeg").set_montage(montage)
    for seed, name in enumerate(PEOPLE):
        data, path = 1e-6 * _trials(seed, 16, _effects(16, layer)), folder / f"{name}-epo.fif"
        epochs = mne.EpochsArray(data, info, metadata=pd.DataFrame({"id": IDS}), verbose="error")
        epochs.save(path, verbose="error")
        yield path


def stored(study, *names):
    """Every planned result of these names, but only the last participant's fits."""
    study.save()  # for the tests that run it again elsewhere
    for row in study.status().itertuples():
        if row.step in names and row.participant in ("", PEOPLE[-1]):
            options = {name: getattr(row, name) for name in ("measure", "participant")}
            options = {name: value for name, value in options.items() if value}
            yield "/".join([row.step, *options.values()]), study.result(row.step, **options)


def live(study, name, **options):
    label = ", ".join(f"{option}={value}" for option, value in options.items())
    return f"{name}/{label}".rstrip("/"), study.result(name, **options)


def _command(out, *arguments):
    assert main([str(each) for each in (*arguments, "--out", out, "--threads", 1)]) == 0
    return sorted(path for path in out.rglob("*") if path.is_file())


def _table(path):
    table = pd.read_csv(path, sep="\t", keep_default_na=False, na_values=[""])
    # A file does not say whether a whole number is a count.
    return table.astype({name: float for name in table if table[name].dtype.kind == "i"})


def _files(out, *arguments):
    files = {path.relative_to(out).as_posix(): path for path in _command(out, *arguments)}
    parts = {"files": sorted(files)}
    for name, path in files.items():
        if name.endswith(".tsv"):
            parts[name] = _table(path)
        elif name.endswith("-lh.stc"):
            parts[name] = mne.read_source_estimate(path)
    return parts


def _report(saved, out):
    # Rendering the figures takes most of a report's time, and changes no table.
    with patch.object(Figure, "savefig", lambda _, path, **__: Path(path).touch()):
        _command(out, "report", saved)
    parts = {}
    for path in sorted((out / "tables").iterdir()):
        if (name := re.sub(r"^\d+-", "", path.name)) not in UNPINNED_TABLES:
            while name in parts:
                name += " again"
            parts[name] = _table(path)
    page = (out / "report.html").read_text("utf-8")
    methods = re.search(r'<h2 id="methods">.*?</h2>(.*?)<h2', page, re.DOTALL)[1]
    blocks = re.split(r"</(?:p|li|tr|h3)>", methods)
    lines = (" ".join(html.unescape(re.sub("<.*?>", " ", block)).split()) for block in blocks)
    return parts | {f"Methods, line {n}": line for n, line in enumerate(filter(None, lines), 1)}


def _report_tables(study, folder):
    """Of a study that has figures which the saved one lacks."""
    study.save()
    parts = _report(folder / "study", folder / "report")
    return {name: part for name, part in parts.items() if isinstance(part, pd.DataFrame)}


def lstm(folder):
    study = _fresh(folder, "lstm")
    items, trees = _agreement_and_trees(folder)
    study.change(agreement=items, trees=trees, lstm={"ablated": [22]})
    for settings in (
        {"kind": "units", "units": [1, 2], "ablated": [3]},
        {"kind": "units", "units": [22], "signal": "cell", "role": "V1"},
        {"kind": "depth"},
        {"kind": "surprisal"},
    ):
        study.add_measure("lstm", **settings)
    for control in ("length", "frequency"):
        study.add_measure("control", control=control)
    steps = ("sweep", "cumulative", "random groups", "tree depth")
    study.change(wanted=steps)
    study.run(threads=1)
    yield from stored(study, "word measure", *steps)
    yield live(study, "agreement")
    study.change(word_models=["lstm"])
    study.run("word scores", threads=1)
    yield live(study, "words")
    yield live(study, "activity", sentence=SENTENCE)
    yield live(study, "traces", set="nounpp", units=[1, 22])
    yield live(study, "decoding", set="nounpp")
    yield live(study, "decoding", set="nounpp", signal="hidden", without=[22])
    yield live(study, "connections", set="nounpp")
    yield live(study, "connections", set="nounpp", unit=70)


def transformer(folder):
    write_agreement(folder / "nounpp.txt", circuit_items()[:24])
    study = api.Study(folder / "study", create=True)
    own = {"model": wired_model(folder / "wired"), "ablated": "L2H3", "screen": {"best": 1}}
    study.change(agreement=folder / "nounpp.txt", transformer=own)
    study.change(transformer={"curve": {"most": 1}, "random_groups": {"groups": 5}})
    steps = ["head sweep", "neuron screen", "transformer cumulative", "transformer random groups"]
    study.change(wanted=[*steps, "patching"])
    study.run(threads=1)
    for name, parts in stored(study, *steps, "patching"):
        if "ranking" in parts:  # below the wired unit, rounding decides the order
            parts["ranking"] = parts["ranking"][:1]
        yield name, parts
    yield live(study, "transformer agreement")
    yield live(study, "transformer traces", units=["L2H3", "L3N5"])
    name, parts = live(study, "layer decoding")
    yield name, parts | {"layers": parts["layers"].query("trained_at == tested_at == 2")}


def bert(folder):
    study = _fresh(folder, "model", "depth_measures")  # BERT base, whose probes are bundled
    study.change(bert={"correlation": {"permutations": 200}})
    study.add_measure("depth", kind="vector", heard="MV", layer=7, neighbours=1)
    study.run(threads=1)
    yield from stored(study, "depth")
    yield live(study, "word by word", sentence="The dog found it.")
    yield live(study, "arcs", sentence="The dog found it.", layer=7)
    yield live(study, "probe scores")
    yield live(study, "depths")
    yield live(study, "depths", neighbours=1)
    yield live(study, "landmarks", layer=8)
    yield live(study, "components", heard="MV", layer=8, shuffles=20, seed=1)
    yield live(study, "correlations", measure="V1 depth")
    yield live(study, "constraints")
    yield "report", _report_tables(study, folder)
    # A study's model needs probes, though its hidden states do not depend on them.
    training = ["--model", TINY_BERT, "--epochs", 1, "--starts", 1]
    training += ["--dev", toy_treebank(folder / "dev.conllu", 5, 1)]
    _command(folder / "tiny", "probe-train", toy_treebank(folder / "toy.conllu", 20, 0), *training)
    study.change(model=TINY_BERT, probes=folder / "tiny" / "probes.safetensors", depth_measures=[])
    study.add_measure("bert", layer=2)
    study.add_measure("causal", model="distilbert/distilgpt2")
    study.run(threads=1)
    for name, parts in stored(study, "word measure"):
        if (values := parts["values"]).shape[1] > WIDEST:  # as one long column
            parts |= {"values": values.melt(ignore_index=False)}
        yield name, parts


def design(folder):
    study = api.Study(folder / "design", create=True)
    table = {"id": IDS, "set": [*"wwxxyyzz"], "condition": [*"ab"] * 4, "size": SIZES}
    study.change(stimuli=pd.DataFrame(table), balance={"measures": ["size"]}, lists={"seed": 1})
    yield live(study, "balance")
    yield live(study, "lists")


def _recorded(folder, recordings, radius_mm, **settings):
    study = _fresh(folder, "group", "item_test", "influence", "power")
    study.set_column("other", dict(zip(IDS, OTHERS, strict=True)))
    study.set_column("length", dict(zip(IDS, LENGTHS, strict=True)))
    study.add_measure("lstm", kind="layer", layer=2)
    study.run(threads=1)
    layer = study.result("word measure")["values"].to_numpy()
    layer = np.sign(layer) * (np.abs(layer) > 0.25) / 4  # the same on every processor
    for person, path in zip(PEOPLE, recordings(folder, layer), strict=True):
        study.add_recording(person, path, **settings)
    study.change(
        tested=["size", "other"],
        controls=["length"],
        included_anyway=PEOPLE,
        searchlight={"radius_mm": radius_mm, "radius_ms": 10, "noise": "covariance"},
        group={"permutations": 64},
        item_test={"shuffles": 40},
        comparisons=[["size", "other", ""]],
        lesions=[{"units": list(range(70, 100)), "layer": 2, "random": 3}],
        pair=[["size", ""], ["other", ""]],
        influence={"longest_lag_ms": 30, "starts": 2},
        wanted=["influence"],
    )
    return study


def _brain_results(study, region):
    study.change(region_fits=[["size", region, ""]])
    study.run(threads=1)
    yield from stored(study, "rsa", "group", "comparison", "lesion", "region fit", "influence")
    yield live(study, "overview")
    yield live(study, "region", measure="size", region=region)
    yield live(study, "model rdms", measures=["size", "other"])


def brain(folder):
    study = _recorded(folder, _on_cortex, 20)
    yield from _brain_results(study, REGION)
    at = {"hemisphere": "right", "vertex": int(RIGHT[1]), "time_ms": 50}
    yield live(study, "data rdm", measure="size", participants=PEOPLE[:2], **at)
    yield "report", _report_tables(study, folder)
    study.run("simulated power", threads=1)
    yield live(study, "simulated power")


def sensors(folder):
    study = _recorded(folder, _on_sensors, 70, space="sensors")
    (regions := folder / "regions.tsv").write_text(
        "channel\tregion\nFp1\tfront\nFp2\tfront\nFz\tfront\n"
    )
    study.change(regions=[regions])
    yield from _brain_results(study, "front")
    yield live(study, "data rdm", measure="size", participants=PEOPLE[:2], vertex=2, time_ms=50)


def commands(folder):
    _unpacked(folder)
    (items, trees), out = _agreement_and_trees(folder), folder / "out"
    yield "agreement", _files(out / "agreement", "agreement", items, "--ablate", "22,105")
    yield "sweep", _files(out / "sweep", "sweep", items, "--units", "1-3,22")
    yield "tree-depth", _files(out / "tree-depth", "tree-depth", trees, "--seed", 1)
    (sentences := folder / "sentences.tsv").write_text(
        "id\tsentence\na\tThe dog barked.\nb\tGo on\n"
    )
    yield "depths", _files(out / "depths", "depths", sentences, "--model", BASE_BERT)
    treebank = toy_treebank(folder / "toy.conllu", 6, 0)
    yield "probe-score", _files(out / "probe-score", "probe-score", treebank, "--model", BASE_BERT)
    table = pd.DataFrame({"id": IDS, "size": SIZES, "other": OTHERS, "length": LENGTHS})
    table.to_csv(folder / "items.tsv", sep="\t", index=False)
    test = ["--vertex-p", 0.05, "--cluster-p", 0.2, "--permutations", 40, "--seed", 1]
    rsa = ["--items", folder / "items.tsv", "--measure", "size", "--radius-ms", 10, *test]
    rsa += ["--shuffles", 40, *(word for name in PEOPLE for word in ("--include", name))]
    own = ["--measure", "other", "--control", "length", "--radius-mm", 20, "--noise", "none"]
    yield "rsa/cortex", _files(out / "cortex", "rsa", *_on_cortex(folder), *rsa, *own)
    own = ["--space", "sensors", "--radius-mm", 70, "--noise", "variance"]
    yield "rsa/sensors", _files(out / "sensors", "rsa", *_on_sensors(folder), *rsa, *own)
    for space, mesh in (("cortex", []), ("sensors", ["--mesh", out / "sensors" / "sensors.tsv"])):
        maps = sorted((out / space).glob("*/size-lh.stc"))
        yield (
            f"clusters/{space}",
            _files(out / f"{space} clusters", "clusters", *maps, *test, *mesh),
        )


def report(folder):
    yield "report", _report(_unpacked(folder), folder / "report")


FAMILIES = lstm, transformer, bert, design, brain, sensors, commands, report
