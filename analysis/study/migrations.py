"""What an earlier release saved, as this one would have saved it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

FORMAT = 2
# The last revision of each step that tested over participants alone.
_BEFORE_THE_VERDICT = {"group": 1, "comparison": 1, "lesion": 2, "region fit": 1}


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


def migrated_result(step: str, revision: int, parts: dict[str, Any]) -> dict[str, Any]:
    """A stale result's arrays and values, so that it can still be shown."""
    if revision > _BEFORE_THE_VERDICT.get(step, 0):
        return parts
    parts = dict(parts)
    parts["p_participants"] = parts.pop("p")
    unknown = np.full(len(parts["p_participants"]), np.nan)
    parts |= {"p_items": unknown, "items": 0, "sets": 0}
    if step != "region fit":
        parts |= {"effect_sizes": unknown, "cohens_d": unknown, "least_p_items": 0.0}
    if step == "lesion":
        parts["intact_p"] = unknown
    return parts
