"""What an earlier release saved, as this one would have saved it."""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Any

import numpy as np

from syntrace.analysis.stats.verdict import Verdict

FORMAT = 2


def migrated(settings: dict[str, Any], version: int) -> dict[str, Any]:
    """study.json's settings. They are not yet validated, so they may hold anything."""
    if version < 2:
        settings = {name: value for name, value in settings.items() if name != "item_tested"}
        _interpolate(settings.get("recordings"))
    return settings


def _interpolate(recordings: object) -> None:
    """Format 1 wrote its default, which lost one person's bad channels to everyone."""
    for each in recordings if isinstance(recordings, list) else ():
        if isinstance(each, dict):
            if each.get("space") == "sensors":
                each["interpolate"] = True
            _interpolate(each.get("runs"))


def superseded(step: str, values: Mapping[str, Any]) -> str:
    """Why a result is stale although its key is current, which is so of few; otherwise ""."""
    if step == "rsa" and "screened" not in values and "hold NaN" in str(values.get("notes")):
        return "a trial with NaN is now left out, and not its sources"
    return ""


def migrated_result(kind: type[Any], parts: dict[str, Any]) -> dict[str, Any]:
    """A stale result's arrays and values, so that it can still be shown."""
    if not issubclass(kind, Verdict) or "p_participants" in parts:
        return parts
    # It was tested over participants alone. What came later is NaN for each cluster, or else 0.
    parts = dict(parts)
    parts["p_participants"] = p = parts.pop("p")
    required = (each for each in fields(kind) if each.default is MISSING)
    return {
        f.name: np.full(len(p), np.nan) if f.type is np.ndarray else 0 for f in required
    } | parts
