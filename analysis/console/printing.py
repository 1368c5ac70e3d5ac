"""Clusters as the commands print them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from syntrace.analysis.console.flags import say
from syntrace.analysis.effects.sign_flips import Clusters


def print_clusters(
    found: Clusters, outcome: str, table: Mapping[str, Sequence[Any]], numbers: Sequence[int]
) -> None:
    """`table` is their `cluster_columns`."""
    for note in found.notes:
        say(note)
    print(f"  {outcome}{' (Simulated data.)' if found.simulated else ''}")
    for number in numbers:
        row = {name: column[number - 1] for name, column in table.items()}
        p = f"p = {row['p']:.4f} over participants"
        if "p_items" in row:
            own = {name: row[f"p_{name}"] for name in ("participants", "items")}
            tests = "".join(f"{name} {at:.4f}, " for name, at in own.items() if not math.isnan(at))
            p = f"p = {row['p']:.4f} ({tests}corrected {row['corrected_p']:.4f})"
        size = f"{row['effect_size']:.3g} {row.get('unit', '')}".strip()
        print(
            f"    {p}, {row['start_ms']:g} to {row['end_ms']:g} ms, {row['vertices']} vertices, "
            f"effect size {size}, peak t = {row['peak_t']:.1f} in "
            f"{row['peak_region']}"
        )
