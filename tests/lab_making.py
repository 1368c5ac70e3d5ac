"""Recordings saved as other programs save them, and reading them back."""

from functools import partial

import h5py
import mne
import nibabel
import numpy as np
from making import IDS
from scipy.io import savemat

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.joining import join, measure_swings
from syntrace.analysis.recordings.reading import RecordingReader
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.sensors import sensor_layout

CAP = "biosemi32"


def cap_info(rate=100, cap=CAP):
    montage = mne.channels.make_standard_montage(cap)
    return mne.create_info(montage.ch_names, rate, "eeg").set_montage(montage)


def write_rows(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")
    return path


def write_brainvision(path, names, rate, volts, markers=()):
    """`markers` are pairs of a sample and a trigger code."""
    path.parent.mkdir(parents=True, exist_ok=True)
    data, marks = path.with_suffix(".eeg"), path.with_suffix(".vmrk")
    (1e6 * volts.T).astype("<f4").tofile(data)
    common = f"\n[Common Infos]\nCodepage=UTF-8\nDataFile={data.name}\n"
    path.write_text(
        f"Brain Vision Data Exchange Header File Version 1.0\n{common}MarkerFile={marks.name}\n"
        f"DataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels={len(names)}\n"
        f"SamplingInterval={1e6 / rate}\n[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32\n"
        "[Channel Infos]\n" + "".join(f"Ch{n}={name},,1,µV\n" for n, name in enumerate(names, 1)),
        "utf-8",
    )
    lines = (f"Mk{n}=Stimulus,S{c:3},{at + 1},1,0\n" for n, (at, c) in enumerate(markers, 1))
    marks.write_text(
        f"Brain Vision Data Exchange Marker File, Version 1.0\n{common}[Marker Infos]\n"
        + "".join(lines),
        "utf-8",
    )
    return path


def write_edf(path, names, rate, microvolts, markers):
    """Whole microvolts in one record: EDF+ with annotations, or BioSemi's BDF with triggers."""
    biosemi, samples = path.suffix == ".bdf", microvolts.shape[1]
    size, seconds = 2 + biosemi, samples // rate
    most = 2 ** (8 * size - 1) - 1

    def packed(values):
        return values.astype("<i4", order="C").view("u1").reshape(-1, 4)[:, :size].tobytes()

    if biosemi:
        status = np.full(samples, 2**20)  # a bit of the amplifier's own, and no trigger
        status[[at for at, _ in markers]] += [code for _, code in markers]
        last = packed(status)
    else:
        notes = "".join(f"+{at / rate}\x14{code}\x14\0" for at, code in markers)
        last = f"+0\x14\x14\0{notes}".encode().ljust(size * samples, b"\0")
    labels = [*names, "Status" if biosemi else "EDF Annotations"]
    fields = [("X X X X", 80), ("Startdate X X X X", 80), ("01.01.20", 8), ("00.00.00", 8)]
    fields += [(256 * (len(labels) + 1), 8), ("24BIT" if biosemi else "EDF+C", 44)]
    fields += [(1, 8), (seconds, 8), (len(labels), 4), *((label, 16) for label in labels)]
    ranges = [(-most, 8), (most, 8)] * 2
    for field in (("", 80), ("uV", 8), *ranges, ("", 80), (samples, 8), ("", 32)):
        fields += [field] * len(labels)
    header = "".join(f"{value:<{width}}" for value, width in fields).encode()
    path.write_bytes(
        (b"\xffBIOSEMI" if biosemi else b"0       ") + header + packed(microvolts) + last
    )
    return path


def write_eeglab_epochs(path, names, rate, volts, ids):
    count, _, samples = volts.shape
    events = [(name, 1.0 + n * samples, n + 1.0) for n, name in enumerate(ids)]
    epochs = [(n + 1.0, name, 0.0) for n, name in enumerate(ids)]

    def records(fields, rows):
        return np.array(rows, [(field, object) for field in fields])

    contents = {
        "data": 1e6 * volts.transpose(1, 2, 0),
        **{"nbchan": len(names), "pnts": samples, "trials": count, "srate": float(rate)},
        **{"xmin": 0.0, "xmax": (samples - 1) / rate},
        "chanlocs": records(["labels"], [(name,) for name in names]),
        "event": records(["type", "latency", "epoch"], events),
        "epoch": records(["event", "eventtype", "eventlatency"], epochs),
    }
    savemat(path, {"EEG": contents}, appendmat=False)
    return path


def cells(arrays):
    """A MATLAB cell array."""
    held = np.empty(len(arrays), object)
    for number, array in enumerate(arrays):
        held[number] = array
    return held


def write_mat73(path, **variables):
    """MATLAB's HDF5 files have a text header, and keep their axes in reverse."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in variables.items():
            stored = file.create_dataset(name, data=np.atleast_2d(values).astype(float).T)
            stored.attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    return path


def write_gifti(path, scale=1.0, right_first=False):
    """fsaverage's ico-3 grid as one surface that holds both hemispheres."""
    grid = fsaverage().grids[0]
    vertices, triangles = np.unique(grid, return_inverse=True)
    points = scale * fsaverage().surfaces["white"][vertices] * (-1 if right_first else 1, 1, 1)
    arrays = [
        nibabel.gifti.GiftiDataArray(points.astype("f4"), "pointset"),
        nibabel.gifti.GiftiDataArray(triangles.reshape(grid.shape).astype("i4"), "triangle"),
    ]
    nibabel.GiftiImage(darrays=arrays).to_filename(path)
    return path


def textgrid(path, words, points=(), start=0):
    """In Praat's short form. `words` are pairs of a label and its end."""
    end, starts = words[-1][1], [start, *(end for _, end in words)]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", start, end, "<exists>", 2]
    lines += ['"IntervalTier"', '"words"', start, end, len(words)]
    for begins, (label, ends) in zip(starts, words, strict=False):
        lines += [begins, ends, f'"{label}"']
    lines += ['"TextTier"', '"UP"', start, end, len(points)]
    lines += [line for point in points for line in (point, '"up"')]
    return write_rows(path, *([line] for line in lines))


def enrolled(path, ids=IDS, onsets=None, mesh=None, **choices):
    recording = Recording(participant="p", path=path, **choices)
    stored = RecordingReader(recording).contents()
    mesh = sensor_layout(stored.sensors) if stored.sensors else mesh or fsaverage()
    participant = join(
        recording, stored, ids, mesh, onsets or {}, partial(measure_swings, progress=Progress())
    )
    participant.check()
    return participant


def signals(participant, ids=IDS):
    """(items, sources, samples), in the order of `ids`."""
    found, data, _ = participant.read_items(slice(None), Progress())
    return data[[found.index(item) for item in ids]]


def assert_same(ours, theirs, share=1e-5):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=share * np.abs(theirs).max())
