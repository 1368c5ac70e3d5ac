"""A value per source and time, and MNE's files that hold one."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import file_name, replacing, stamp_of, stamped_digest, write_text
from syntrace.analysis.spaces.numbering import has_volume, mne_estimate, two_lists
from syntrace.analysis.spaces.sensors import DIGEST_PREFIX, LAYOUT_FILE
from syntrace.analysis.spaces.space import Space

_ENDINGS = ("-lh.stc", "-rh.stc")
WHOLE_ENDINGS = ("-stc.h5", "-vl.stc", "-vol.stc", "-vl.h5", "-vol.h5")  # of one file, not two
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
    """The name without an ending such as "-lh.stc"."""
    endings = (*_ENDINGS, *WHOLE_ENDINGS, ".stc", ".h5")
    return path.name.removesuffix(next((end for end in endings if path.name.endswith(end)), ""))


def stc_files(path: Path) -> tuple[Path, ...]:
    """The one file that holds a whole estimate, or else both hemispheres'."""
    if path.name.endswith((*WHOLE_ENDINGS, ".h5")):
        return (path,)
    return tuple(path.with_name(stc_stem(path) + ending) for ending in _ENDINGS)


def read_stc(path: Path) -> SourceMap:
    """Both hemispheres, given either one's file; or a volume or mixed estimate."""
    return read_with_subject(path)[0]


def read_with_subject(path: Path) -> tuple[SourceMap, str | None]:
    import mne

    first, *partner = files = stc_files(path)
    for file in files:
        if not file.is_file():
            pair = "A source estimate is a pair of files that end in -lh.stc and -rh.stc; put both"
            raise InputError(
                f"{file} was not found. {f'{pair} in one folder' if partner else 'Put it back'}."
            )
    try:
        estimate = mne.read_source_estimate(first)
    except Exception as error:  # MNE asserts, or fails in NumPy, on a damaged file
        raise InputError(
            f"{first}{' or its -rh.stc partner' if partner else ''} is not a readable source "
            f"estimate ({str(error) or 'the two do not agree'}). "
            f"Save {'them' if partner else 'it'} again from MNE."
        ) from error
    kind = "volume"
    if not isinstance(estimate, mne.VolSourceEstimate | mne.VolVectorSourceEstimate):
        kind = "mixed"  # of which a surface is the case with no structures
    left, right = two_lists(estimate.vertices, kind, directed=estimate.data.ndim == 3)
    source_map = SourceMap(
        left=left,
        right=right,
        start_ms=float(np.float32(1000 * estimate.tmin)),
        step_ms=float(np.float32(1000 * estimate.tstep)),
        values=_rows(first, estimate, kind),
        simulated=_simulated_mark(path).exists(),
    )
    return source_map, estimate.subject


def _rows(path: Path, estimate: Any, kind: str) -> np.ndarray:
    """(sources, times), in which a voxel's three directions follow each other."""
    data = estimate.data
    cortical = 0 if kind == "volume" else sum(map(len, estimate.vertices[:2]))
    # A file does not hold the cortex's normals, unless it is as `mne_estimate` makes it.
    if np.iscomplexobj(data) or (data.ndim == 3 and data[:cortical, :2].any()):
        raise InputError(
            f"{path} holds vectors on the cortex, or complex numbers. Save one real value per "
            'source, as pick_ori="normal" gives; or give the epochs with their inverse operator.'
        )
    if data.ndim == 2:
        return data
    return np.concatenate([data[:cortical, 2], data[cortical:].reshape(-1, data.shape[2])])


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
        files = filter(Path.is_file, stc_files(path))
        contents = tuple(stamped_digest(stamp_of(file)) for file in files)
        if contents and (twin := seen.setdefault(contents, path)) != path:
            raise InputError(f"{path} holds the very same map as {twin}. Give each person once.")


def map_path(folder: Path, name: str, space: Space) -> Path:
    """Where a command writes the map of that name."""
    return folder / file_name(name + space.map_ending)


def write_stc(path: Path, source_map: SourceMap, about: dict[str, object]) -> Path:
    """Write the pair, or one -stc.h5 file if the map has a volume, and return the first's path.

    Beside it go `about` and any mark of simulation, which neither can hold.
    """
    start, step = source_map.start_ms / 1000, source_map.step_ms / 1000
    estimate = mne_estimate(source_map.left, source_map.right, source_map.values, start, step)
    whole = has_volume(source_map.right) or path.name.endswith(WHOLE_ENDINGS[0])
    ending, kind = (WHOLE_ENDINGS[0], "h5") if whole else (_ENDINGS[0], "stc")
    path = path.with_name(stc_stem(path) + ending)
    with tempfile.TemporaryDirectory() as folder:
        estimate.save(Path(folder, "map"), ftype=kind, verbose="warning")
        scratch = Path(folder, f"map{ending}")
        for written, target in zip(stc_files(scratch), stc_files(path), strict=True):
            with replacing(target) as temporary:
                temporary.write_bytes(written.read_bytes())
    write_text(_about_file(path), json.dumps(about, indent=2, ensure_ascii=False))
    if source_map.simulated:
        write_text(_simulated_mark(path), "This map comes from simulated recordings.\n")
    else:
        _simulated_mark(path).unlink(missing_ok=True)
    return path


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
