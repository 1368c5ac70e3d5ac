"""From a participant's own brain to the group's, by a saved morph or a FreeSurfer folder."""

import shutil
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.choices import GRID_SOURCES
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.stages.stage import Stage, check_present
from syntrace.analysis.recordings.store import refusing
from syntrace.analysis.spaces.numbering import split, two_lists
from syntrace.analysis.spaces.volume import grid_mark, other_grids


class SavedMorph(Stage):
    """Its matrices are read as they were saved, since MNE needs DIPY even to open a volume's."""

    def __init__(self, path: Path, recording: Recording, before: Contents) -> None:
        import h5io

        right, deep = split(before.right)
        with refusing(f"{path} is not a morph", "Choose the NAME-morph.h5 file that MNE wrote."):
            self._morph = morph = h5io.read_hdf5(path, allow_pickle=False)
            kind, own, subject = morph["kind"], morph["src_data"], morph["subject_from"]
            voxels = [np.flatnonzero(used) for used in own.get("inuse", ())]
            expected = two_lists([*own.get("vertices_from", ()), *voxels], kind, deep.directed)
        sources, remedy = recording.inverse or recording.path, "Choose this participant's own."
        if before.subject and subject and before.subject != subject:
            raise InputError(
                f'{path} morphs the brain of "{subject}", but {sources} lies on that '
                f'of "{before.subject}". {remedy}'
            )
        if not all(map(np.array_equal, expected, (before.left, before.right))):
            raise InputError(
                f"{path} was made for other vertices ({sum(map(len, expected)):,}) than those of "
                f"{sources} ({len(before.left) + len(before.right):,}). {remedy}"
            )
        self._cortical, self._directed = len(before.left) + len(right), deep.directed
        if kind == "surface":
            return
        if own["to_vox_map"] is None or morph.get("vol_morph_mat") is None:
            raise InputError(
                f"{path} lacks its matrix or the grid that it leads to. Compute it in MNE with "
                "precompute=True, and with the group's source space as src_to."
            )
        affine = 1000 * own["src_affine_ras"] @ own["src_affine_src"]
        if other_grids(before.grid, grid_mark(own["src_shape"][::-1], affine)):
            raise InputError(f"{path} was made for another grid than that of {sources}. {remedy}")

    def changes(self) -> dict[str, Any]:
        morph = self._morph
        left, right = two_lists(morph["vertices_to"], morph["kind"], self._directed)
        start, end = morph["subject_from"], morph["subject_to"]
        return {
            "left": tuple(left.tolist()),
            "right": tuple(right.tolist()),
            "subject": end,
            "grid": ()
            if morph["kind"] == "surface"
            else grid_mark(*morph["src_data"]["to_vox_map"]),
            "notes": (f"Sources were morphed from {start} to {end} as saved.",),
        }

    def apply(self, trial: np.ndarray) -> np.ndarray:
        cortex, volume = np.split(trial, [self._cortical])
        if not len(volume):
            return self._morph["morph_mat"] @ cortex
        matrix = self._morph["vol_morph_mat"]
        # Each direction is moved as a map of its own, as MNE does.
        volume = (matrix @ volume.reshape(matrix.shape[1], -1)).reshape(-1, trial.shape[1])
        return (
            np.concatenate([self._morph["morph_mat"] @ cortex, volume]) if len(cortex) else volume
        )


class FreeSurferMorph(Stage):
    def __init__(self, folder: Path, recording: Recording, before: Contents) -> None:
        import nibabel

        self._folder, self._before, self._grid = folder, before, recording.grid
        self._subject = subject = recording.subject
        sources = recording.inverse or recording.path
        if before.subject and before.subject != subject:
            raise InputError(
                f'{sources} lies on the brain of "{before.subject}", not that of '
                f"{folder / subject}. Choose its own FreeSurfer subject."
            )
        own = sphere_files(folder, subject)[:2]
        for file, numbers in zip(own, (before.left, before.right), strict=True):
            with refusing(f"{file} is not a FreeSurfer surface", "Restore it."):
                count = len(nibabel.freesurfer.read_geometry(file)[0])
            if max(numbers, default=0) >= count:
                raise InputError(
                    f"{sources} has a source at vertex {max(numbers)}, but {file} has only "
                    f"{count} vertices. Choose this participant's own FreeSurfer subject."
                )

    def changes(self) -> dict[str, Any]:
        sources = tuple(range(GRID_SOURCES[self._grid]))
        note = f"Sources were morphed from {self._subject} to fsaverage {self._grid} by MNE."
        return {"left": sources, "right": sources, "subject": "fsaverage", "notes": (note,)}

    def apply(self, trial: np.ndarray) -> np.ndarray:
        return self._matrix @ trial

    @cached_property
    def _matrix(self) -> Any:
        import mne

        vertices = [np.array(side, int) for side in (self._before.left, self._before.right)]
        blank = np.zeros((sum(map(len, vertices)), 1))
        with (
            refusing(
                f"MNE could not morph {self._folder / self._subject} to fsaverage",
                "Check the FreeSurfer folder, or choose a saved morph.",
            ),
            TemporaryDirectory() as copy,  # MNE writes its maps beside the subjects
        ):
            for file in morph_files(self._folder, self._subject):
                target = copy / file.relative_to(self._folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
            return mne.compute_source_morph(
                mne.SourceEstimate(blank, vertices, 0, 1, self._subject),
                subject_to="fsaverage",
                subjects_dir=copy,
                spacing=[np.arange(GRID_SOURCES[self._grid])] * 2,
                verbose="warning",
            ).morph_mat


def freesurfer_subjects(folder: Path) -> list[str]:
    return sorted(file.parents[1].name for file in folder.glob("*/surf/lh.sphere.reg"))


def morph_files(folder: Path, subject: str) -> list[Path]:
    """All that a morph is computed from."""
    names = (f"{subject}-fsaverage-morph.fif", f"fsaverage-{subject}-morph.fif")
    maps = filter(Path.is_file, (folder / "morph-maps" / name for name in names))
    return [*sphere_files(folder, subject), *maps]


def sphere_files(folder: Path, subject: str) -> list[Path]:
    """The subject's two registered spheres, then fsaverage's."""
    known = freesurfer_subjects(check_present(folder, "FreeSurfer folder"))
    if "fsaverage" not in known:
        raise InputError(f"{folder} has no fsaverage. Copy FreeSurfer's fsaverage folder into it.")
    if subject not in known:
        raise InputError(
            f'{folder} has no subject "{subject}" with surf/lh.sphere.reg. '
            f"Choose one of {listed(known)}."
        )
    return [
        check_present(folder / name / "surf" / f"{side}.sphere.reg", "surface")
        for name in (subject, "fsaverage")
        for side in ("lh", "rh")
    ]
