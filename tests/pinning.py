"""Computes every documented result on small inputs, and compares it with tests/pinned.

    python tests/pinning.py [FAMILY...]

remakes the pins. Do that only for a change of a result that CHANGELOG.md announces.
The families' studies are in pinned_studies.py and pinned_trial_studies.py.
"""

import hashlib
import json
import os
import re
import sys
import tempfile
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pinned_studies
import pinned_trial_studies

FAMILIES = {each.__name__: each for each in pinned_studies.FAMILIES + pinned_trial_studies.FAMILIES}
PINS = Path(__file__).with_name("pinned")
TIGHT, TORCH = 1e-6, 1e-4
ROUGH = 0.03  # of the mean and the RMS alone, where rounding breaks ties
MODEL_COMMANDS = ("agreement", "sweep", "tree-depth", "depths", "probe-score")
MODEL_TABLES = ("agreement-by", "activity", "gates", "number-decoded", "weights", "measure-lstm")
WHOLE, SAMPLES = 32, 12  # a column longer than the first is pinned by samples and sums


def pin_of(part):
    """What is kept of a part, by column."""
    if isinstance(part, pd.DataFrame):
        index = part.index.to_frame(index=False)
        return {
            "shape": list(part.shape),
            "columns": [str(name) for name in part],
            "index names": list(part.index.names),
            **{f"index {name}": _column(index[name]) for name in index if name != 0},
            **{f"column {name}": _column(part[name]) for name in part},
        }
    if isinstance(part, mne.SourceEstimate | mne.Evoked):
        if isinstance(part, mne.Evoked):
            places = {"channels": part.ch_names, "channel types": part.get_channel_types()}
        else:
            places = dict(zip(("left vertices", "right vertices"), part.vertices, strict=True))
        columns = {**places, "times": part.times, "data": part.data.ravel()}
        return {
            "type": "Evoked" if isinstance(part, mne.Evoked) else "SourceEstimate",
            "shape": list(part.data.shape),
            "comment": getattr(part, "comment", None),
            **{name: _column(pd.Series(values)) for name, values in columns.items()},
        }
    if isinstance(part, np.ndarray):
        return {"shape": list(part.shape), "data": _column(pd.Series(part.ravel()))}
    if isinstance(part, dict):
        return {name: _column(pd.Series([value])) for name, value in part.items()}
    return {"value": part}


def _column(column):
    random = np.random.RandomState(0)  # whose stream NumPy never changes
    short = len(column) <= WHOLE
    at = np.arange(len(column)) if short else random.choice(len(column), SAMPLES, replace=False)
    if column.dtype.kind != "f":
        values = [None if pd.isna(value) else value for value in column.tolist()]
        return {"exact": [values[i] for i in at]} | ({} if short else {"all": _digest(values)})
    values = column.to_numpy(float)
    finite = np.isfinite(values)
    pin = {"numbers": [_rounded(value) for value in values[at]]}
    if short:
        return pin
    known = np.where(finite, values, 0)
    return pin | {
        "blanks": _digest([str(value) for value in np.where(finite, 0, values)]),
        "mean": _rounded(known.mean()),
        "rms": _rounded(np.sqrt(np.mean(known**2))),
        # Random weights notice any one value, and any change of order.
        "weighted": _rounded(known @ random.standard_normal(len(known)) / np.sqrt(len(known))),
    }


def _rounded(value):
    return float(f"{value:.9g}") if np.isfinite(value) else str(value)


def _digest(values):
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:10]


def differences(now, then):
    """A line for each result, part or column that is not as pinned."""
    for result in _shared(now, then, "", found := []):
        for part in _shared(now[result], then[result], f"result {result!r}, ", found):
            new, old = now[result][part], then[result][part]
            place = f"result {result!r}, part {part!r}, "
            found += [
                f"{place}{name}: {new[name]}, but pinned {old[name]}"
                for name in _shared(new, old, place, found)
                if not _same(new[name], old[name], tolerance(result, part))
            ]
    return found


def _shared(now, then, place, found):
    found += [f"{place}{name!r} is gone" for name in then if name not in now]
    found += [f"{place}{name!r} is not pinned" for name in now if name not in then]
    return [name for name in then if name in now]


def tolerance(result, part):
    """Whatever a language model computes, it does in single precision."""
    family, name = result.split("/")[:2]
    if name == "decoding" and (part == "units" or "hidden" in result):
        return ROUGH  # an AUC ranks states, some of which are equal but for rounding
    if part == "number-decoded-across-time-each-unit.tsv":
        return ROUGH
    if name == "influence" or part.startswith("directed-influence"):
        return TORCH  # its factors are fitted in many steps, which gather rounding
    if family in ("responses", "signals", "amplitudes", "encoding"):
        return TORCH  # trials are held and fitted in single precision too
    if family in ("lstm", "transformer", "bert", "surprisal"):
        return TIGHT if name == "constraints" else TORCH
    if name == "report":
        return TORCH if part.startswith(MODEL_TABLES) else TIGHT
    return TORCH if name in MODEL_COMMANDS else TIGHT


def _same(new, old, within):
    if not (isinstance(old, dict) and "numbers" in old and new.keys() == old.keys()):
        return new == old
    if new.get("blanks") != old.get("blanks") or len(new["numbers"]) != len(old["numbers"]):
        return False
    if within == ROUGH:
        return all(np.isclose(new[name], old[name], rtol=ROUGH) for name in ("mean", "rms"))
    now, then = (
        np.array(
            [*pin["numbers"], *(pin.get(name, 0) for name in ("mean", "rms", "weighted"))]
        ).astype(float)
        for pin in (new, old)
    )
    sizes = np.abs(then[np.isfinite(then) & (then != 0)])
    usual = np.median(sizes) if len(sizes) else 0  # for a value that is near 0 by cancellation
    return np.allclose(now, then, rtol=within, atol=within * usual + 1e-12, equal_nan=True)


def pinned(family):
    return json.loads((PINS / f"{family}.json").read_bytes())


def computed(family, folder):
    """The family's pins as the code gives them now, by family/result/variant and part."""
    folder = folder.resolve()
    pins = {
        f"{family}/{name}": {
            part: pin_of(_placeless(value, folder)) for part, value in parts.items()
        }
        for name, parts in FAMILIES[family](folder)
    }
    return json.loads(json.dumps(pins))


def _placeless(value, folder):
    if isinstance(value, str):
        value = re.sub(re.escape(str(folder)) + r"\S*", "PATH", value)
        return re.sub(r"\b(?=\d*[a-f])[0-9a-f]{20}\b", "DIGEST", value)
    if isinstance(value, list):
        return [_placeless(each, folder) for each in value]
    if isinstance(value, pd.DataFrame):
        value = value.copy()
        for name in (name for name in value if value[name].dtype.kind == "O"):
            value[name] = value[name].map(lambda cell: _placeless(cell, folder))
    return value


def write(family, pins):
    """One line for each column, so that a change shows in a diff."""

    def text(value, depth):
        if depth == 3:
            return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        lines = (f"{json.dumps(name)}:{text(own, depth + 1)}" for name, own in value.items())
        return "{\n" + ",\n".join(lines) + "}"

    PINS.mkdir(exist_ok=True)
    (PINS / f"{family}.json").write_text(text(pins, 0) + "\n", "utf-8")


if __name__ == "__main__":
    for chosen in sys.argv[1:] or FAMILIES:
        with tempfile.TemporaryDirectory() as place:
            os.environ["SYNTRACE_PREFERENCES"] = str(Path(place) / "none.json")
            write(chosen, computed(chosen, Path(place)))
