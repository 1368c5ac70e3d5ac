"""From EEG to fsaverage with no anatomy of the participant's own, and no download.

The inner skull is fsaverage's, from MNE's wheel; the outer skull and the scalp are enlargements.
"""

import tempfile
import threading
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.threads import single_threaded_blas
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.recordings.choices import GRID_SOURCES
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.stages.channels import ChannelStage, eeg_info
from syntrace.analysis.recordings.stages.inverse import kernel_of
from syntrace.analysis.recordings.stages.stage import SensorStage
from syntrace.analysis.recordings.store import refusing
from syntrace.analysis.spaces.anatomy import fsaverage

LIMITS = (
    "The head was a template (fsaverage's inner skull, enlarged for skull and scalp) with equal "
    "noise at every electrode, so places are approximate to a few centimetres."
)
_SHELLS = {"inner_skull": 1.0, "outer_skull": 1.07, "outer_skin": 1.14}
_FEWEST_ELECTRODES = 16
_REACH_MM = (60, 140)  # from the middle of the brain
_ONE_AT_A_TIME = threading.Lock()  # or each new preview would solve the head again


class TemplateStage(SensorStage):
    averages = True

    def __init__(self, recording: Recording, info: Any) -> None:
        self._recording, self.info, self._count = recording, info, GRID_SOURCES[recording.grid]
        self._place(ChannelStage(recording, info, "eeg"))

    def do_without(self, dead: Sequence[str]) -> str:
        info = self.info.copy()
        info["bads"] = [*info["bads"], *dead]
        self._place(ChannelStage(self._recording, info, "eeg"))
        vars(self).pop("_kernel", None)
        return f"Left out {counted(len(dead), 'flat or NaN channel')}: {listed(dead)}."

    def _place(self, channels: ChannelStage) -> None:
        recording, self._channels, self.rows = self._recording, channels, channels.rows
        if len(channels.good) < _FEWEST_ELECTRODES:
            raise InputError(
                f"{recording.path} has {len(channels.good)} good electrodes, and a template head "
                f"needs {_FEWEST_ELECTRODES}. Analyse it on the sensors."
            )
        if channels.fiducials is None:
            raise InputError(
                f"{recording.path} does not say where the ears and nasion are, so its electrodes "
                "cannot be put on the template head. Choose the montage that the cap followed."
            )
        points = np.array([channels.positions[name] for name in channels.good])
        self.electrodes = _on_fsaverage(points, channels.fiducials)
        # MNE would move any electrode onto the scalp, from however far away.
        offsets = 1000 * self.electrodes - fsaverage().surfaces["white"].mean(axis=0)
        reach = np.median(np.linalg.norm(offsets, axis=1))
        if not (_REACH_MM[0] < reach < _REACH_MM[1] and offsets[:, 2].max() > _REACH_MM[0]):
            raise InputError(
                f"The electrodes of {recording.path} do not lie on the head that its ears and "
                "nasion mark. Choose the montage that the cap followed."
            )

    def changes(self) -> dict[str, Any]:
        sources = tuple(range(self._count))
        notes = (*self._channels.changes()["notes"], LIMITS)
        return {"left": sources, "right": sources, "subject": "fsaverage", "notes": notes}

    def apply(self, trial: np.ndarray) -> np.ndarray:
        return self._kernel @ self._channels.apply(trial)

    @cached_property
    def _kernel(self) -> np.ndarray:
        import mne

        recording = self._recording
        with (
            _ONE_AT_A_TIME,
            single_threaded_blas(),
            refusing(
                f"MNE could not put {recording.path} on the template head",
                "Choose the montage that the cap followed, or analyse it on the sensors.",
            ),
        ):
            info, forward = template_forward(self.electrodes.tobytes(), self._count)
            noise = mne.make_ad_hoc_cov(info, verbose="warning")
            inverse = mne.minimum_norm.make_inverse_operator(
                info, forward, noise, fixed=True, depth=None, use_cps=False, verbose="warning"
            )
            return kernel_of(inverse, info, recording.method, recording.snr, average=False)


@lru_cache(maxsize=2)
def template_forward(packed_electrodes: bytes, count: int) -> tuple[Any, Any]:
    """The average-referenced info and the forward solution. Cached, since caps are shared."""
    import mne

    electrodes = np.frombuffer(packed_electrodes).reshape(-1, 3)
    info = eeg_info({f"E{n}": point for n, point in enumerate(electrodes)})
    blank = mne.EvokedArray(np.zeros((len(electrodes), 1)), info, verbose="warning")
    info = blank.set_eeg_reference(projection=True, verbose="warning").info
    mesh = fsaverage()
    white, vertices = mesh.surfaces["white"].astype(float), np.arange(count)
    vertices = np.concatenate([vertices, vertices + mesh.left_count])
    surface = {"rr": white / 1000, "tris": mesh.triangles}
    normals = mne.surface.complete_surface_info(surface, do_neighbor_tri=False, verbose="warning")
    places = {"rr": surface["rr"][vertices], "nn": normals["nn"][vertices]}
    space = mne.setup_volume_source_space(pos=places, verbose="warning")
    forward = mne.make_forward_solution(info, None, space, _head(), meg=False, verbose="warning")
    if forward["nsource"] != len(vertices):
        raise RuntimeError("some sources lie outside the skull")
    return info, mne.convert_forward_solution(
        forward, surf_ori=True, force_fixed=True, use_cps=False, verbose="warning"
    )


@cache
def _head() -> Any:
    import mne

    [skull] = mne.read_bem_surfaces(_bundled("inner_skull-bem"), verbose="warning")
    centre = skull["rr"].mean(axis=0)
    with tempfile.TemporaryDirectory() as subjects:
        (folder := Path(subjects, "template", "bem")).mkdir(parents=True)
        for name, scale in _SHELLS.items():
            points = 1000 * (centre + scale * (skull["rr"] - centre))
            mne.write_surface(folder / f"{name}.surf", points, skull["tris"], verbose="warning")
        model = mne.make_bem_model("template", ico=3, subjects_dir=subjects, verbose="warning")
    return mne.make_bem_solution(model, verbose="warning")


def _on_fsaverage(points: np.ndarray, fiducials: np.ndarray) -> np.ndarray:
    """Turned, moved and scaled so that the ears and the nasion meet fsaverage's."""
    import mne
    from scipy.spatial.transform import Rotation

    marks, _ = mne.io.read_fiducials(_bundled("fiducials"), verbose="warning")
    target = np.array([mark["r"] for mark in sorted(marks, key=lambda m: m["ident"])], float)
    ours, theirs = fiducials - fiducials.mean(axis=0), target - target.mean(axis=0)
    if not ours.any():  # some files hold zeros in their place
        return np.zeros_like(points)
    turn = Rotation.align_vectors(theirs, ours)[0]
    scale = np.linalg.norm(theirs) / np.linalg.norm(ours)
    return scale * turn.apply(points - fiducials.mean(axis=0)) + target.mean(axis=0)


def _bundled(name: str) -> Path:
    return Path(str(files("mne") / "data" / "fsaverage" / f"fsaverage-{name}.fif"))
