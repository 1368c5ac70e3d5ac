"""One kind of channel with its positions, for an analysis on the scalp."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.recordings.choices import CHANNEL_WORDS, Channels
from syntrace.analysis.recordings.formats.axes import NAMES_THAT_ARE_PLACES
from syntrace.analysis.recordings.formats.listening import heeding
from syntrace.analysis.recordings.formats.opened import channel_types
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.stages.interpolation import (
    check_enough,
    interpolated_note,
    interpolation,
    some_channels,
)
from syntrace.analysis.recordings.stages.stage import SensorStage
from syntrace.analysis.recordings.store import refusing
from syntrace.analysis.spaces.sensors import Sensor, channel_key, sphere_centre

_FEWEST, _AUXILIARY = 4, 8
_HEAD_RADII = (0.05, 0.2)  # metres, helmets included
_USUAL_RADIUS = 0.09
# Most formats call every channel EEG, and some give these a position too.
_NOT_ON_THE_SCALP = re.compile(
    r"(?:[hvlr]?eog|[hv]eo[glru]?$|eye|e[ck]g|emg|gsr|eda$|resp|temp|plet|audio|photo|trig|status)"
    r"|(?:exg|erg|bip)\d"
)
_OLD_NAMES = {"t3": "t7", "t4": "t8", "t5": "p7", "t6": "p8"}


def channel_kinds(info: Any) -> list[Channels]:
    """The default first. MEG systems record the eyes and the heart as a few channels of EEG."""
    counts = Counter(info.get_channel_types())
    present = [kind for kind in CHANNEL_WORDS if counts[kind]]
    return sorted(present, key=lambda kind: counts[kind] <= _AUXILIARY)


def montage_names() -> list[str]:
    import mne

    return mne.channels.get_builtin_montages()


def fitting_montage(info: Any) -> str:
    """For EEG that has no positions, but names of the 10-20 system; otherwise ""."""
    places = _scalp_channels(info, "eeg" if "eeg" in channel_kinds(info) else "misc")
    if 2 * len(_lost(places)) <= len(places):
        return ""
    known = montage_places(NAMES_THAT_ARE_PLACES)
    named = sum(channel_key(name) in known for name in places)
    return NAMES_THAT_ARE_PLACES if 2 * named > len(places) else ""


class ChannelStage(SensorStage):
    """Its rows are in the order of the channels' names, whatever the file's."""

    def __init__(
        self, recording: Recording, info: Any, kind: Channels = "", wanted: Sequence[Sensor] = ()
    ) -> None:
        self._recording, self.info, self._notes = recording, info, list[str]()
        path, kinds = recording.path, channel_kinds(info)
        # FieldTrip files do not say of what kind a channel is, but a montage's are EEG.
        self._untyped = bool(recording.montage) and "eeg" not in kinds
        if self._untyped:
            kinds.append("eeg")
        self.kind: Channels = kind or recording.channels or (kinds[0] if kinds else "eeg")
        if not kinds and "misc" in info.get_channel_types():
            raise InputError(
                f"{path} does not say which of its channels are EEG, or where they lie. "
                "Choose the montage that the cap followed."
            )
        if self.kind not in kinds:
            present = listed(dict.fromkeys(info.get_channel_types())) or "annotations"
            raise InputError(
                f"{path} has no {CHANNEL_WORDS[self.kind]} channels, only {present}. "
                "Choose another kind of channel, or a recording of scalp EEG or MEG."
            )
        self.positions, self.fiducials = self._place()
        self.averages = recording.average_reference and self.kind == "eeg"
        self.reference = self._reference_rows()
        self._interpolating = recording.interpolate and recording.space == "sensors"
        self._use([name for name in self.positions if name not in info["bads"]])
        if bad := [name for name in self.positions if name not in self.good]:
            self._notes.append(self._fate(bad, "bad"))
        names = {channel_key(name): name for name in self.positions}
        for sensor in wanted:
            name = names.setdefault(channel_key(sensor.name), sensor.name)
            self.positions.setdefault(name, np.array(sensor[1:]) / 1000)
        own = list(self.positions) if self._interpolating else self.good
        self._given = [names[channel_key(sensor.name)] for sensor in wanted] or own

    def changes(self) -> dict[str, Any]:
        return {
            "left": tuple(n for n, name in enumerate(self.positions) if name in self._given),
            "sensors": tuple(Sensor(n, *(1000 * p).tolist()) for n, p in self.positions.items()),
            "channels": self.kind,
            "notes": tuple(self._notes),
        }

    def apply(self, trial: np.ndarray) -> np.ndarray:
        level = trial[list(self.reference)].mean(axis=0) if self.reference else 0
        trial, names = trial[self.rows] - level, self.good
        if self._interpolating and len(self.good) < len(self.positions):
            trial, names = self._interpolation @ trial, list(self.positions)
        if self.averages:
            trial = trial - trial.mean(axis=0)
        if names == self._given:
            return trial
        row = {name: number for number, name in enumerate(names)}
        blank = np.full_like(trial[:1], np.nan)  # which the searchlight leaves out
        return np.vstack([trial, blank])[[row.get(name, -1) for name in self._given]]

    def do_without(self, dead: Sequence[str]) -> str:
        self._use([name for name in self.good if name not in dead])
        vars(self).pop("_interpolation", None)
        return self._fate(dead, "flat or NaN")

    def _reference_rows(self) -> list[int]:
        recording, info = self._recording, self.info
        if recording.reference and (
            self.averages or self.kind != "eeg" or recording.space != "sensors"
        ):
            raise InputError(
                f"{recording.path} cannot be referred to {listed(recording.reference)}. That is "
                "for EEG on the sensors, in place of the average reference. Leave it out."
            )
        rows = {channel_key(name): row for row, name in enumerate(info.ch_names)}
        for name in recording.reference:
            if (row := rows.get(channel_key(name))) is None or info.ch_names[row] in info["bads"]:
                fault = "has no channel" if row is None else "marks as bad its channel"
                raise InputError(
                    f'{recording.path} {fault} "{name}", so that cannot be the reference. '
                    "Choose another, or the average."
                )
        return [rows[channel_key(name)] for name in recording.reference]

    def _use(self, good: list[str]) -> None:
        path = self._recording.path
        if len(good) < _FEWEST:
            raise InputError(f"{path} has fewer than {_FEWEST} good channels. Mark fewer as bad.")
        if self._interpolating:
            own = sum(name in self.info.ch_names for name in self.positions)
            remedy = "Leave that participant out, or turn interpolation off."
            check_enough(path, len(good), own, remedy)
        self.good, self.rows = good, [self.info.ch_names.index(name) for name in good]

    def _leave_out(self, names: Sequence[str], why: str) -> None:
        self._notes.append(f"Left out {counted(len(names), 'channel')} {why}: {listed(names)}.")

    def _fate(self, names: Sequence[str], fault: str) -> str:
        if self._interpolating:
            return interpolated_note(names, fault, [self.kind])
        return f"Left out {counted(len(names), f'{fault} channel')}: {listed(names)}."

    @cached_property
    def _interpolation(self) -> np.ndarray:
        eeg = self.kind == "eeg"
        info = eeg_info(self.positions) if eeg else some_channels(self.info, self.positions)
        return interpolation(info, self.positions.keys() - self.good, self._recording.path)

    def _place(self) -> tuple[dict[str, np.ndarray], np.ndarray | None]:
        """In metres: each channel that has a place, and the left ear, nasion and right ear."""
        import mne

        info, path = self.info, self._recording.path
        wanted = "misc" if self._untyped and self.kind == "eeg" else self.kind
        places, digitised = _scalp_channels(info, wanted), info["dig"] or []
        if len(places) < _FEWEST:
            raise InputError(
                f"{path} has only {counted(len(places), f'{CHANNEL_WORDS[self.kind]} channel')} on "
                f"the scalp, and a pattern needs {_FEWEST}. Export the recording with all its "
                "channels."
            )
        kinds = channel_types(info).items()
        if others := [name for name, kind in kinds if kind == self.kind and name not in places]:
            self._leave_out(others, "not on the scalp")
        if (montage := self._recording.montage) and self.kind == "eeg":
            known, digitised = _montage(montage)
            places = {name: known.get(channel_key(name), np.zeros(3)) for name in places}
            self._notes.append(f"Electrodes were placed by the {montage} montage.")
        lost = _lost(places)
        if 2 * len(lost) > len(places) or len(places) - len(lost) < _FEWEST:
            raise InputError(
                f"The {montage} montage has no place for {listed(lost)} of {path}. "
                "Choose the one that the cap followed."
                if montage and self.kind == "eeg"
                else f"{path} has no positions for {listed(lost)}. "
                "Choose the montage that the cap followed."
            )
        if lost:
            self._leave_out(lost, "with no position")
        names = sorted(places.keys() - set(lost), key=channel_key)
        if len({*map(channel_key, names)}) < len(names):
            raise InputError(f"{path} has two channels for one place. Rename or drop one.")
        points = np.array([places[name] for name in names])
        scale = _to_metres(points)
        if scale != 1:
            self._notes.append(f"Positions were scaled by {scale:.3g} to the size of a head.")
        cardinal = mne.io.constants.FIFF.FIFFV_POINT_CARDINAL
        marks = {int(each["ident"]): each["r"] for each in digitised if each["kind"] == cardinal}
        marked = {1, 2, 3} <= {*marks}
        fiducials = scale * np.array([marks[n] for n in (1, 2, 3)]) if marked else None
        return dict(zip(names, scale * points, strict=True)), fiducials


def _scalp_channels(info: Any, kind: str) -> dict[str, np.ndarray]:
    kinds = zip(info["chs"], info.get_channel_types(), strict=True)
    places = {each["ch_name"]: each["loc"][:3] for each, own in kinds if own == kind}
    return {name: p for name, p in places.items() if not _NOT_ON_THE_SCALP.match(channel_key(name))}


def _lost(places: dict[str, np.ndarray]) -> list[str]:
    """Those with no position. Files that have none often give every channel the same."""
    crowds = Counter(tuple(point) for point in places.values())
    return [
        name
        for name, point in places.items()
        if not (np.isfinite(point).all() and point.any()) or crowds[tuple(point)] > 3
    ]


def montage_places(name: str) -> dict[str, np.ndarray]:
    """In metres, by `channel_key`."""
    return _montage(name)[0]


@cache
def _montage(name: str) -> tuple[dict[str, np.ndarray], Any]:
    """Its places by `channel_key`, and its digitised points."""
    import mne

    with refusing(f'MNE has no montage "{name}"', "Choose another."), heeding([]):
        standard = mne.channels.transform_to_head(mne.channels.make_standard_montage(name))
    known = {channel_key(n): p for n, p in standard.get_positions()["ch_pos"].items()}
    renamed = {old: known[new] for old, new in _OLD_NAMES.items() if new in known}
    return renamed | known, standard.dig


def eeg_info(positions: dict[str, np.ndarray]) -> Any:
    import mne

    info = mne.create_info(list(positions), 1000.0, "eeg")
    montage = mne.channels.make_dig_montage(positions, coord_frame="head")
    return info.set_montage(montage, verbose="warning")


def _to_metres(points: np.ndarray) -> float:
    """Files keep positions in cm, in mm, or on a unit sphere, whatever their format says."""
    radius = float(np.median(np.linalg.norm(points - sphere_centre(points), axis=1)))
    fitting = (s for s in (1, 0.01, 0.001) if _HEAD_RADII[0] <= s * radius <= _HEAD_RADII[1])
    return next(fitting, _USUAL_RADIUS / radius if radius else 1)
