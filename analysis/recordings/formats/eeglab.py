"""EEGLAB's files: the fields of events, the event at time 0, rejected epochs and the nose."""

from pathlib import Path
from typing import Any

import mne
import numpy as np

from syntrace.analysis.recordings.formats.axes import turn
from syntrace.analysis.recordings.formats.headers import eeglab_fields
from syntrace.analysis.recordings.formats.opened import Mark, Opened
from syntrace.analysis.recordings.store import EVENT, cell_text

_BOOKKEEPING = ("type", "latency", "duration", "urevent", "epoch")
# MNE takes the nose to be at +X. These are the axes that it then gives.
_AXES_BY_NOSE = {"+Y": "pr", "-X": "lp", "-Y": "al"}


def open_eeglab(path: Path) -> Opened:
    fields = eeglab_fields(path, "event", "chaninfo", "reject", "trials")
    events = _rows(fields.get("event"))
    if fields.get("trials", 1) > 1:
        opened = Opened(epochs := mne.read_epochs_eeglab(path), rejected=_rejected(fields))
        _name_by_time_zero(epochs, events)
    else:
        opened = Opened(raw := mne.io.read_raw_eeglab(path))
        rate = raw.info["sfreq"]
        opened.marks = [
            Mark((at - 1) / rate, _number(e, "duration") / rate, _text(e["type"]), _own_fields(e))
            for e in events
            if np.isfinite(at := _number(e, "latency"))
        ]
    described = fields.get("chaninfo")
    nose = str(described.get("nosedir")).upper() if isinstance(described, dict) else ""
    if nose in _AXES_BY_NOSE and opened.data.info["dig"]:
        turn(opened.data.info, _AXES_BY_NOSE[nose] + "s", opened.data.ch_names)
    return opened


def _name_by_time_zero(epochs: Any, events: list[dict[str, Any]]) -> None:
    """MNE joins the names of all events in an epoch, a response's among them."""
    import pandas as pd

    length, zero = len(epochs.times), -epochs.times[0] * epochs.info["sfreq"]
    nearest: dict[int, tuple[float, list[dict[str, Any]]]] = {}
    for event in events:
        if np.isfinite(place := _number(event, "latency") - 1):
            epoch = int(np.nan_to_num(_number(event, "epoch") - 1, nan=place // length))
            away = round(abs(place - epoch * length - zero), 3)
            if away < nearest.get(epoch, (np.inf,))[0]:
                nearest[epoch] = away, []
            if away == nearest[epoch][0]:
                nearest[epoch][1].append(event)
    rows = []
    for epoch in range(len(epochs)):
        _, own = nearest.get(epoch, (0, []))
        filled = {name: text for e in own[::-1] for name, text in _own_fields(e).items() if text}
        rows.append(filled | {EVENT: "/".join(dict.fromkeys(_text(e["type"]) for e in own))})
    if nearest:
        table = pd.DataFrame(rows)
        epochs.metadata = table[[EVENT, *table.columns.drop(EVENT)]]


def _rejected(fields: dict[str, Any]) -> list[int]:
    """By hand, or by ERPLAB, whose averages leave them out. Other marks are only proposals."""
    marks = fields["reject"] if isinstance(fields.get("reject"), dict) else {}
    flags = (np.ravel(marks.get(name, ())) for name in ("rejmanual", "rejglobal"))
    whole = (each for each in flags if len(each) == fields["trials"])
    return sorted({int(epoch) for each in whole for epoch in np.flatnonzero(each)})


def _rows(structure: Any) -> list[dict[str, Any]]:
    """pymatreader gives a list for each field, unless there is one event."""
    if not (isinstance(structure, dict) and "latency" in structure):
        return []
    if np.isscalar(structure["latency"]):
        return [structure]
    return [dict(zip(structure, row, strict=True)) for row in zip(*structure.values(), strict=True)]


def _own_fields(event: dict[str, Any]) -> dict[str, str]:
    return {name: _text(value) for name, value in event.items() if name not in _BOOKKEEPING}


def _text(value: Any) -> str:
    return cell_text(np.asarray(value).item()) if np.isscalar(value) else ""


def _number(event: dict[str, Any], name: str) -> float:
    value = event.get(name)
    return float(value) if isinstance(value, int | float | np.number) else np.nan
