"""Where the head lay in the MEG helmet, from one run to the next."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.core.wording import listed

_FAR_MM = 10
# The ears, the nasion, the back and the top, in metres of the head's own coordinates.
_SCALP = np.array([[-75, 0, 0], [75, 0, 0], [0, 100, 0], [0, -90, 40], [0, 0, 135]]) / 1000


def head_warnings(runs: Mapping[Path, Any]) -> list[str]:
    """`runs` maps each file to MNE's info."""
    places = {
        path: (_SCALP - move["trans"][:3, 3]) @ move["trans"][:3, :3]
        for path, info in runs.items()
        if (move := info["dev_head_t"]) and {"mag", "grad"} & {*info.get_channel_types()}
    }
    if len(places) < 2:
        return []
    first, *others = places
    apart = {p: 1000 * np.linalg.norm(places[p] - places[first], axis=1).max() for p in others}
    if not (far := [f"{path.name} ({mm:.0f} mm)" for path, mm in apart.items() if mm > _FAR_MM]):
        return []
    return [
        f"The head lay far from its place in {first.name} during {listed(far)}, so items differ "
        "by their run. Move the runs to one head position with MaxFilter, or on the cortex give "
        "each run its own inverse operator."
    ]
