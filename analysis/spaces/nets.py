"""One layout for a group's caps, and how each cap differs from it. Names alone prove nothing."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.spaces.sensors import (
    Sensor,
    SensorLayout,
    channel_key,
    sensor_layout,
    sphere_centre,
)

Cap = Sequence[Sensor]

_HEAD_MM = 95.0
# For three quarters of the namesakes, since a few may be digitised wrongly. MNE's montages of the
# 10-20 system differ by up to 37 mm, and its different nets by 53 mm or more.
_MOST_APART_MM = 45.0


def shared_layout(caps: Sequence[tuple[str, Sequence[Sensor]]]) -> SensorLayout:
    """One layout for a group, from each recording's kind of channel and sensors."""
    kinds = [kind for kind, _ in caps]
    usual = max(kinds, key=kinds.count)
    return sensor_layout(_usual_sensors([sensors for kind, sensors in caps if kind == usual]))


def _usual_sensors(caps: Sequence[Cap]) -> list[Sensor]:
    """Those that at least half of the commonest net's caps have, placed as on the first of them."""
    nets: list[list[Cap]] = []
    for cap in caps:
        if net := next((net for net in nets if _same_net(net[0], cap)), None):
            net.append(cap)
        else:
            nets.append([cap])
    first, *others = commonest = max(nets, key=len)
    counts = Counter(channel_key(sensor.name) for cap in commonest for sensor in cap)
    usual = {key for key, count in counts.items() if 2 * count >= len(commonest)}
    sensors = list(first)
    for cap in others:
        sensors += [each for each in lacking(sensors, cap) if channel_key(each.name) in usual]
    return [sensor for sensor in sensors if channel_key(sensor.name) in usual]


def check_same_net(path: Path, cap: Cap, usual: Cap) -> None:
    if _same_net(cap, usual):
        return
    remedy = "Analyse each net in a study of its own, or all on the cortex."
    if not _share_names(cap, usual):
        names = [sensor.name for sensor in cap if channel_key(sensor.name) not in _places(usual)]
        raise InputError(
            f"{path} has channels that the others lack ({listed(names)}). Use one kind of channel "
            f"throughout. {remedy}"
        )
    apart = _apart_mm(cap, usual)
    furthest = max(apart, key=apart.__getitem__)
    raise InputError(
        f"{path} was recorded with another net than the others: channels of one name lie at other "
        f"places ({furthest} by {apart[furthest]:.0f} mm). Check its montage. {remedy}"
    )


def lacking(cap: Cap, other: Cap) -> list[Sensor]:
    """The sensors that only `other` has, where they would lie on the head of `cap`."""
    own = _places(cap)
    extra = [sensor for sensor in other if channel_key(sensor.name) not in own]
    if not extra:
        return []
    _, here, there = _namesakes(cap, other)
    if not here.any():  # channels with no places
        return extra
    offsets = here - here.mean(axis=0), there - there.mean(axis=0)
    turn = _rotation(*offsets) * np.linalg.norm(offsets[0]) / np.linalg.norm(offsets[1])
    shift = here.mean(axis=0) - there.mean(axis=0) @ turn
    points = np.array([sensor[1:] for sensor in extra]) @ turn + shift
    return [Sensor(each.name, *point) for each, point in zip(extra, points.tolist(), strict=True)]


def _namesakes(cap: Cap, other: Cap) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The names that both have, and their (names, 3) positions in mm on each."""
    ours, theirs = _places(cap), _places(other)
    names = [sensor.name for sensor in cap if channel_key(sensor.name) in theirs]
    here, there = (np.array([side[channel_key(n)] for n in names]) for side in (ours, theirs))
    return names, here, there


def _apart_mm(cap: Cap, other: Cap) -> dict[str, float]:
    """Of each pair of namesakes, whatever the heads' sizes and the files' origins and axes."""
    names, here, there = _namesakes(cap, other)
    # Seen from each head's middle, or a patch of one net could be shrunk onto another.
    bearings = _bearings(here, cap), _bearings(there, other)
    turned = bearings[1] @ _rotation(*bearings)
    apart = _HEAD_MM * np.linalg.norm(bearings[0] - turned, axis=1)
    return dict(zip(names, apart.tolist(), strict=True))


def _same_net(cap: Cap, other: Cap) -> bool:
    if not _share_names(cap, other):
        return False
    apart = list(_apart_mm(cap, other).values())
    return bool(np.quantile(apart, 0.75) <= _MOST_APART_MM)


def _share_names(cap: Cap, other: Cap) -> bool:
    return 2 * len(_places(cap).keys() & _places(other)) >= min(len(cap), len(other))


def _places(cap: Cap) -> dict[str, tuple[float, float, float]]:
    return {channel_key(sensor.name): sensor[1:] for sensor in cap}


def _bearings(points: np.ndarray, cap: Cap) -> np.ndarray:
    offsets = points - sphere_centre(np.array([sensor[1:] for sensor in cap]))
    return offsets / np.linalg.norm(offsets, axis=1, keepdims=True).clip(1e-9)


def _rotation(onto: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The turn, never a mirroring, for which `points @ turn` best meets `onto` (Kabsch)."""
    left, _, right = np.linalg.svd(points.T @ onto)
    return left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
