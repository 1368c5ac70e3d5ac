"""What an earlier release saved, as this one would have saved it."""

from typing import Any

FORMAT = 1


def migrated(settings: dict[str, Any], version: int) -> dict[str, Any]:
    """study.json's settings. They are not yet validated, so they may hold anything."""
    return settings
