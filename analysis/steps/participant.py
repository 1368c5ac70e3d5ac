"""A recording joined to the items and placed on a mesh: what the searchlight starts from."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from syntrace.analysis.brain.matching import Match
from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.brain.recordings import Contents, Recording, reader_for
from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.wording import listed

FEWEST_ITEMS = 4  # three give three distances, whose rank correlation says nothing
MOST_ITEMS = 5000


@dataclass(frozen=True, eq=False)
class Participant:
    recording: Recording
    contents: Contents
    match: Match
    mesh: Mesh

    @property
    def name(self) -> str:
        return self.recording.participant

    @property
    def vertices(self) -> np.ndarray:
        return _locate(self.mesh, self.contents.left, self.contents.right, str(self.recording.path))

    def notes(self) -> list[str]:
        """How the data were read, for each fit to carry."""
        notes = []
        if self.recording.inverse:
            notes.append("Sources are minimum-norm estimates, normal to the cortex, at SNR 3.")
        if self.contents.needs_average_reference:
            notes.append("The EEG was re-referenced to the average, as MNE's inverse requires.")
        return notes

    def check(self) -> None:
        """Refuse, before anything runs, what cannot be analysed."""
        path, subject = self.recording.path, self.contents.subject
        if subject and self.mesh.subject and not _same_brain(subject, self.mesh.subject):
            raise InputError(
                f'{self.recording.inverse or path} lies on the brain of "{subject}", but '
                f'{self.mesh.name} is that of "{self.mesh.subject}". Choose its own source space '
                "as the mesh, or morph the sources to fsaverage."
            )
        if len(self.vertices) == 0:
            raise InputError(f"{path} has no sources. Save the source estimates again.")
        if self.contents.needs_average_reference and not self.recording.average_reference:
            raise InputError(
                f"The EEG in {path.name} does not have the average reference that MNE's inverse "
                "needs. Let Syntrace apply it; the file stays as it is."
            )
        matched = len(self.match.trials)
        if matched < FEWEST_ITEMS:
            lookalikes = f" {self.match.details(3)[0]}" if self.match.lookalikes else ""
            raise InputError(
                f"Only {matched} of the items match a trial in {path}, and RSA needs "
                f"{FEWEST_ITEMS}. Its trials have ids like {listed(self.contents.trial_ids, 3)}; "
                f"give the items the same ids.{lookalikes}"
            )
        if matched > MOST_ITEMS:
            raise InputError(
                f"{path} matches {matched:,} items, and RSA takes at most {MOST_ITEMS:,}. "
                "Choose fewer items."
            )

    def read_items(self, samples: slice, progress: Progress) -> tuple[list[str], np.ndarray]:
        """The items that have a signal, and their (items, sources, samples), repeats averaged."""
        groups = self.match.trials
        trials = reader_for(self.recording).trials([t for group in groups.values() for t in group])
        ids: list[str] = []
        data = np.empty(0)
        for item, _ in progress.each(list(groups)):
            repeats = [next(trials)[:, samples] for _ in groups[item]]
            # A rejected trial saved as NaN or zeros would otherwise spoil every source.
            if usable := [trial for trial in repeats if _has_signal(trial)]:
                if not ids:
                    data = np.empty((len(groups), *usable[0].shape), usable[0].dtype)
                data[len(ids)] = np.mean(usable, axis=0)
                ids.append(item)
        return ids, data[: len(ids)]


def _has_signal(trial: np.ndarray) -> bool:
    return bool((np.isfinite(trial) & (trial != 0)).any())


def _same_brain(one: str, other: str) -> bool:
    # The fsaverage family shares its vertex numbers; fsaverage_sym does not.
    return len({"fsaverage" if s.rstrip("34567") == "fsaverage" else s for s in (one, other)}) == 1


@lru_cache(maxsize=256)
def _locate(mesh: Mesh, left: tuple[int, ...], right: tuple[int, ...], owner: str) -> np.ndarray:
    return mesh.locate(np.array(left, dtype=int), np.array(right, dtype=int), owner)
