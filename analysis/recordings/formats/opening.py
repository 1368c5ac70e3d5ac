"""Which reader opens which file. MNE's own choice hides the reason of a failure, or crashes.

This and the readers import MNE, so import it only to open a file.
"""

from collections.abc import Callable
from pathlib import Path

import mne

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.formats import eeg, meg
from syntrace.analysis.recordings.formats.averages import open_averages
from syntrace.analysis.recordings.formats.edf import open_edf
from syntrace.analysis.recordings.formats.eeglab import open_eeglab
from syntrace.analysis.recordings.formats.fieldtrip import open_fieldtrip
from syntrace.analysis.recordings.formats.headers import is_bci2000, is_bti, is_neuroscan
from syntrace.analysis.recordings.formats.listening import heeding
from syntrace.analysis.recordings.formats.neuroscan import open_neuroscan
from syntrace.analysis.recordings.formats.opened import Opened, annotated
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.store import holds_averages

_HANDLED = (
    "contains 'boundary' events"  # they break the recording
    "|epoch has multiple events"  # the one at time 0 names it
    "|Importing FieldTrip data without an info|does not have an elec or grad"  # a montage can
    "|Cannot guess the correct type of channel"  # place such channels, or they are left out
    "|Fiducial point nasion not found"  # the template head asks for a montage
)
_MAIN_FILES = {".fdt": [".set"], ".dat": [".vhdr", ".lay"], ".vmrk": [".vhdr"], ".eeg": [".vhdr"]}


def open_sensors(recording: Recording) -> Opened:
    """Projectors are not yet applied, since a sidecar may mark more channels as bad."""
    path, warnings = recording.path, list[str]()
    for ending in _MAIN_FILES.get(path.suffix.casefold(), ()):
        if (main := path.with_suffix(ending)).is_file():
            raise InputError(f"{path} is only a part of a recording. Choose {main.name} instead.")
    with heeding(warnings, _HANDLED):
        if recording.fieldtrip:
            opened = open_fieldtrip(path, recording.fieldtrip)
        elif is_neuroscan(path):
            opened = open_neuroscan(path, recording.sample_bits)
        elif is_bti(path):
            opened = meg.open_bti(path)
        else:
            ending = Path(path.name.casefold().removesuffix(".gz")).suffix
            opened = _READERS.get(ending, _open_any)(path)
    if len(opened.pieces) > 1:  # MNE drops the events that the gaps push past its end
        warnings = [text for text in warnings if "outside data range" not in text]
    opened.warnings += warnings
    return opened


def _open_fif(path: Path) -> Opened:
    stem = path.name.casefold().partition(".fif")[0]
    if holds_averages(path):
        return open_averages(path)
    if not stem.endswith("epo"):
        try:
            return annotated(mne.io.read_raw_fif(path))
        except ValueError as error:
            if "Internal Active Shielding" in str(error):
                raise InputError(
                    f"{path} was recorded with active shielding, which distorts the signals "
                    "until MaxFilter has processed them. Choose the file that MaxFilter wrote."
                ) from error
            if "No raw data" not in str(error):
                raise
    return Opened(mne.read_epochs(path, proj=False, preload=False))


def _open_dat(path: Path) -> Opened:
    return eeg.open_bci2000(path) if is_bci2000(path) else eeg.open_curry(path)


def _open_any(path: Path) -> Opened:
    return annotated(mne.io.read_raw(path))


_READERS: dict[str, Callable[[Path], Opened]] = {
    ".fif": _open_fif,
    ".vhdr": eeg.open_brainvision,
    ".set": open_eeglab,
    ".edf": open_edf,
    ".bdf": open_edf,
    ".gdf": open_edf,
    ".raw": eeg.open_egi,
    ".mff": eeg.open_egi,
    ".cnt": eeg.open_ant,
    ".cdt": eeg.open_curry,
    ".dat": _open_dat,
    ".nedf": eeg.open_nedf,
    ".eeg": eeg.open_nihon_kohden,
    ".lay": eeg.open_persyst,
    ".data": eeg.open_nicolet,
    ".nxe": eeg.open_eximia,
    ".ds": meg.open_ctf,
    ".con": meg.open_kit,
    ".sqd": meg.open_kit,
    ".bin": meg.open_fil_or_artemis,
}
