"""The choices that shaped a recording's signals, in sentences for a methods section."""

from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.choices import CHANNEL_WORDS
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.spaces.numbering import split


def reading_notes(recording: Recording, contents: Contents, *, patches: bool = True) -> list[str]:
    notes, (right, deep) = [], split(contents.right)
    if contents.sensors:
        if patches and contents.channels:
            notes.append(
                f"Patches are of {CHANNEL_WORDS[contents.channels]} channels on the scalp."
            )
    elif recording.inverse or recording.space == "template":
        method = "minimum-norm" if recording.method == "MNE" else recording.method
        normal = ", normal to the cortex," if len(contents.left) + len(right) else ""
        notes.append(f"Sources are {method} estimates{normal} at SNR {recording.snr:g}.")
    if len(deep.voxel):
        notes += _volume_notes(deep.directed, patches)
    notes += reference_notes(recording, contents)
    if recording.log:
        notes.append("Trials took their ids from a log, paired with them by order.")
    return [*notes, *dict.fromkeys(contents.notes)]


def _volume_notes(directed: bool, patches: bool) -> list[str]:
    notes = ["In the volume, a cluster joins voxels that share a face and are of one structure."]
    if patches:
        notes.append("There, a patch reaches its radius in a straight line, within one structure.")
    if directed:
        use = "pooled in each patch" if patches else "each analysed and clustered on its own"
        notes.append(
            f"Each voxel has three signed currents, along the head's rightward, forward and "
            f"upward axes, which were {use}."
        )
    return notes


def reference_notes(recording: Recording, contents: Contents) -> list[str]:
    if contents.needs_average_reference or recording.space == "template":
        return ["The EEG was re-referenced to the average, as MNE's inverse requires."]
    if recording.average_reference and contents.channels == "eeg":
        return ["The EEG was re-referenced to the average."]
    if recording.reference:
        mean = "the mean of " if recording.reference[1:] else ""
        return [f"The EEG was re-referenced to {mean}{listed(recording.reference, 20)}."]
    return []
