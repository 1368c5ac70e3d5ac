"""The choices that shaped a recording's signals, in sentences for a methods section."""

from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.choices import CHANNEL_WORDS
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.stores.stc_folder import MAGNITUDES
from syntrace.analysis.spaces.numbering import split

VOLUME_PATCHES = "In the volume, a patch reached its radius in a straight line, in one structure."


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
    notes += volume_notes(contents)
    if patches and len(deep.voxel):
        notes.append(VOLUME_PATCHES)
    notes += reference_notes(recording, contents)
    if recording.log:
        notes.append("Trials took their ids from a log, paired with them by order.")
    return [*notes, *dict.fromkeys(contents.notes)]


def volume_notes(contents: Contents) -> list[str]:
    deep = split(contents.right)[1]
    if not len(deep.voxel):
        return []
    kind = "magnitude" if MAGNITUDES in contents.warnings else "signed value"
    values = f"Each voxel had one {kind}."
    if deep.directed:
        values = (
            "Each voxel had three signed currents, along the head's rightward, forward and upward "
            "axes. A pattern pooled them, and any other analysis took each on its own."
        )
    return [values, "Voxels were neighbours if they shared a face and were of one structure."]


def reference_notes(recording: Recording, contents: Contents) -> list[str]:
    if contents.needs_average_reference or recording.space == "template":
        return ["The EEG was re-referenced to the average, as MNE's inverse requires."]
    if recording.average_reference and contents.channels == "eeg":
        return ["The EEG was re-referenced to the average."]
    if recording.reference:
        mean = "the mean of " if recording.reference[1:] else ""
        return [f"The EEG was re-referenced to {mean}{listed(recording.reference, 20)}."]
    return []
