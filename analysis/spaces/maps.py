"""A value per source and time, and MNE's .stc files that hold one."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import replacing, stamp_of, stamped_digest, write_text
from syntrace.analysis.spaces.sensors import DIGEST_PREFIX, LAYOUT_FILE
from syntrace.analysis.spaces.space import Space

_ENDINGS = ("-lh.stc", "-rh.stc")
_MUST_AGREE = {
    "measure": "measure",
    "radius_mm": "patch radius",
    "controls": "controls",
    "methods": "time radius or noise normalisation",
    "period_ms": "period",
    "reading": "epochs, inverse or channels",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class SourceMap:
    """A space reads its places with `sources_of`, and writes them with `stored`."""

    left: np.ndarray
    right: np.ndarray
    start_ms: float
    step_ms: float
    values: np.ndarray  # (sources, times)
    simulated: bool = False

    @property
    def times_ms(self) -> np.ndarray:
        # Files keep times in single precision, so 5 ms steps would read as 4.9999999.
        return np.round(self.start_ms + self.step_ms * np.arange(self.values.shape[1]), 3) + 0.0

    def sample_at(self, time_ms: float) -> int:
        return int(np.abs(self.times_ms - time_ms).argmin())

    def about(self, measure: str, methods: str) -> dict[str, object]:
        """What an exported .stc file cannot say of itself."""
        facts = {field.name: getattr(self, field.name) for field in fields(self)}
        plain = {name: fact for name, fact in facts.items() if not isinstance(fact, np.ndarray)}
        return {"measure": measure, "methods": methods, **plain}

    def with_values(self, values: np.ndarray) -> "SourceMap":
        return SourceMap(
            left=self.left,
            right=self.right,
            start_ms=self.start_ms,
            step_ms=self.step_ms,
            values=values,
            simulated=self.simulated,
        )


def stc_stem(path: Path) -> str:
    """The name without "-lh.stc", "-rh.stc" or ".stc"."""
    ending = next((end for end in (*_ENDINGS, ".stc") if path.name.endswith(end)), "")
    return path.name.removesuffix(ending)


def stc_pair(path: Path) -> tuple[Path, Path]:
    left, right = (path.with_name(stc_stem(path) + ending) for ending in _ENDINGS)
    return left, right


def read_stc(path: Path) -> SourceMap:
    """Both hemispheres, given either one's file."""
    import mne

    pair = stc_pair(path)
    for file in pair:
        if not file.is_file():
            raise InputError(
                f"{file} was not found. A source estimate is a pair of files that end in "
                "-lh.stc and -rh.stc; put both in one folder."
            )
    try:
        estimate = mne.read_source_estimate(pair[0])
    except Exception as error:  # MNE asserts, or fails in NumPy, on a damaged file
        raise InputError(
            f"{pair[0]} or its -rh.stc partner is not a readable source estimate "
            f"({str(error) or 'the two do not agree'}). Save them again from MNE."
        ) from error
    return source_map_of(estimate, _simulated_mark(path).exists())


def source_map_of(estimate: Any, simulated: bool = False) -> SourceMap:
    return SourceMap(
        left=estimate.vertices[0].astype(np.int64),
        right=estimate.vertices[1].astype(np.int64),
        start_ms=float(np.float32(1000 * estimate.tmin)),
        step_ms=float(np.float32(1000 * estimate.tstep)),
        values=estimate.data,
        simulated=simulated,
    )


def check_made_on(path: Path, space: Space) -> None:
    """Channel numbers would pass for vertices, so a map of sensors needs its own layout."""
    if not (made_on := str(_about(path).get("mesh", ""))):
        return  # made elsewhere
    if made_on != space.digest and (space.from_recordings or made_on.startswith(DIGEST_PREFIX)):
        raise InputError(
            f"{path} was not made on {space.name}. A map of sensors needs the {LAYOUT_FILE} that "
            "was written with it as its mesh, and a map of sources needs a cortex."
        )


def check_alike(paths: Sequence[Path]) -> None:
    """Refuse maps that must not be pooled: made in different ways, or one person's twice."""
    for name, what in _MUST_AGREE.items():
        known = {path: about[name] for path in paths if name in (about := _about(path))}
        # The window's exports add the group test's methods to the searchlight's.
        first = min(known, key=lambda path: len(str(known[path])), default=paths[0])
        for path, value in known.items():
            if value != known[first] and not (
                name == "methods" and str(value).startswith(str(known[first]))
            ):
                raise InputError(
                    f"{path} and {first} differ in their {what}, as their -about.json files say, "
                    "so they cannot be pooled. Make all the maps with the same settings."
                )
    seen: dict[tuple[str, ...], Path] = {}
    for path in paths:
        files = filter(Path.is_file, stc_pair(path))
        contents = tuple(stamped_digest(stamp_of(file)) for file in files)
        if contents and (twin := seen.setdefault(contents, path)) != path:
            raise InputError(f"{path} holds the very same map as {twin}. Give each person once.")


def write_stc(path: Path, source_map: SourceMap, about: dict[str, object]) -> None:
    """Write the pair, and beside it `about` and any mark of simulation, which .stc cannot hold."""
    import mne

    estimate = mne.SourceEstimate(
        source_map.values,
        [source_map.left, source_map.right],
        source_map.start_ms / 1000,
        source_map.step_ms / 1000,
    )
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "map")
        estimate.save(scratch, ftype="stc", verbose="warning")
        for written, target in zip(stc_pair(scratch), stc_pair(path), strict=True):
            with replacing(target) as temporary:
                temporary.write_bytes(written.read_bytes())
    write_text(_about_file(path), json.dumps(about, indent=2, ensure_ascii=False))
    if source_map.simulated:
        write_text(_simulated_mark(path), "This map comes from simulated recordings.\n")
    else:
        _simulated_mark(path).unlink(missing_ok=True)


def _about(path: Path) -> dict[str, Any]:
    """Nothing for a map that was made elsewhere."""
    try:
        return dict(json.loads(_about_file(path).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _about_file(path: Path) -> Path:
    return path.with_name(f"{stc_stem(path)}-about.json")


def _simulated_mark(path: Path) -> Path:
    return path.with_name(f"{stc_stem(path)}-SIMULATED.txt")
