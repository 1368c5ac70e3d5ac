"""Small recordings and studies made for tests, and the plain reference for a fit."""

import mne
import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.cli import main
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.stimuli.items import Item, ItemTable

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
BASE_BERT = "google-bert/bert-base-cased"
ICO3 = np.arange(642)
CENTRE = next(v for v in ICO3 if fsaverage().region(v) == "left superior temporal")
PLANTED = np.intersect1d(fsaverage().within(np.array([CENTRE]), 35).indices, ICO3)
PLANTED_SAMPLES = slice(4, 8)  # 40 to 70 ms at 100 Hz
IDS = [f"s{number}" for number in range(1, 13)]
SIZES = np.random.default_rng(0).permutation(12).astype(float)


def noise(seed, items=12, sources=1284, samples=12):
    return np.random.default_rng(seed).standard_normal((items, sources, samples)).astype("f4")


def planted(seed, values=SIZES):
    """Noise in which patterns around CENTRE turn from one shape to another with the value."""
    data = noise(seed, len(values))
    angle = 2.5 * (values - values.min()) / np.ptp(values)
    shapes = np.random.default_rng([seed, 1]).standard_normal((2, len(PLANTED), 4))
    mixture = np.column_stack([np.cos(angle), np.sin(angle)])
    data[:, PLANTED, PLANTED_SAMPLES] += 3 * np.tensordot(mixture, shapes, 1)
    return data


def write_map(stem, values, vertices=(ICO3, ICO3), start=0.0, step=0.01):
    stem.parent.mkdir(parents=True, exist_ok=True)
    estimate = mne.SourceEstimate(values, list(vertices), start, step)
    estimate.save(stem, ftype="stc", overwrite=True, verbose="error")
    return stem.with_name(f"{stem.name}-lh.stc")


def write_trials(folder, data, ids=IDS, **layout):
    for name, trial in zip(ids, data, strict=True):
        write_map(folder / name, trial, **layout)
    return folder


def write_items(path, ids=IDS, **columns):
    columns = {"id": ids, **(columns or {"size": SIZES})}
    rows = [columns, *zip(*columns.values(), strict=True)]
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")
    return path


def reference_fit(data, patch, samples, values):
    patterns = data[:, patch, samples].reshape(len(data), -1).astype(float)
    model = pdist(np.asarray(values, float)[:, None], "cityblock")
    return spearmanr(pdist(patterns, "correlation"), model).statistic


def patch_of(source, radius_mm):
    """Indices among both hemispheres' ico-3 sources."""
    vertices = np.concatenate([ICO3, ICO3 + 10242])
    return fsaverage().within(vertices[[source]], radius_mm)[:, vertices].sorted_indices().indices


def small_study(folder, participants=6):
    other = np.random.default_rng(5).random(len(IDS))
    items = ItemTable(
        tuple(
            Item(name, values=(f"{size:g}", f"{value:.3f}"))
            for name, size, value in zip(IDS, SIZES, other, strict=True)
        ),
        ("size", "other"),
    )
    recordings = tuple(
        Recording(participant=f"p{n}", path=write_trials(folder / f"p{n}", planted(n)))
        for n in range(participants)
    )
    return Study(
        items=items,
        recordings=recordings,
        tested=("size",),
        searchlight=SearchlightSettings(radius_mm=20, radius_ms=10, noise="none"),
        group=GroupSettings(permutations=200),
    )


def command(*arguments):
    return main([str(argument) for argument in arguments])


def refusal(capsys, *arguments):
    """The one message with which a command exits 2."""
    capsys.readouterr()
    assert command(*arguments) == 2
    errors = capsys.readouterr().err
    assert "Traceback" not in errors
    [message] = [line for line in errors.splitlines() if line.startswith("syntrace: ")]
    return message
