"""Writers of the formats of research EEG. Tests use format_making."""

import math
import struct
from datetime import timedelta

import mffpy
import mne
import numpy as np
from antio.libeep import pyeep
from format_parts import LOST, START, block, hemisphere, lines, multiplexed, save, stored, tabbed
from mffpy.bin_writer import BinWriter
from scipy.io import savemat


def fif(folder, made):
    """A pause is skipped buffers."""
    kinds = ["eeg"] * len(made.names) + ["stim"]
    info = mne.create_info([*made.names, "STI 014"], made.rate, kinds)
    raw = mne.io.RawArray(np.vstack([made.data, made.trigger]), info, verbose=False)
    raw.annotations.append(np.array(made.pauses) / made.rate, LOST / made.rate, "BAD_ACQ_SKIP")
    buffer = math.gcd(made.record, LOST) if made.pauses else made.record
    folder.mkdir(parents=True, exist_ok=True)
    raw.save(folder / "made_raw.fif", buffer_size_sec=buffer / made.rate, verbose=False)
    return folder / "made_raw.fif"


def brainvision(folder, made, vectorised=False):
    values = stored(made.microvolts, "<f4")
    save(folder / "made.eeg", (values if vectorised else values.T).tobytes())
    marks = [
        (at, f"New Segment,,{at + 1},1,0,{_time(made.clock(at)):%Y%m%d%H%M%S%f}")
        for at, _ in made.stretches
    ] + [(at, f"Stimulus,S{code:3},{at + 1},1,0") for at, code in made.events]
    common = lines("[Common Infos]", "Codepage=UTF-8", "DataFile=made.eeg")
    save(
        folder / "made.vmrk",
        "Brain Vision Data Exchange Marker File, Version 1.0\n",
        common,
        "[Marker Infos]\n",
        *(f"Mk{n}={mark}\n" for n, (_, mark) in enumerate(sorted(marks), 1)),
    )
    return save(
        folder / "made.vhdr",
        "Brain Vision Data Exchange Header File Version 1.0\n",
        common,
        lines(
            "MarkerFile=made.vmrk",
            "DataFormat=BINARY",
            f"DataOrientation={'VECTORIZED' if vectorised else 'MULTIPLEXED'}",
            f"NumberOfChannels={len(made.names)}",
            f"DataPoints={made.length}",
            f"SamplingInterval={1e6 / made.rate}",
            "[Binary Infos]",
            "BinaryFormat=IEEE_FLOAT_32",
            "[Channel Infos]",
            *(f"Ch{n}={name},,1,µV" for n, name in enumerate(made.names, 1)),
        ),
    )


def _time(seconds):
    return START + timedelta(seconds=seconds)


def eeglab(folder, made, fdt=True):
    """A pause is a boundary half a sample before it, as long as the samples that are gone."""
    events = [(at + 1.0, str(code), 0.0) for at, code in made.events]
    events += [(at + 0.5, "boundary", float(made.rate)) for at in made.pauses]
    fields = {
        "nbchan": float(len(made.names)),
        "pnts": float(made.length),
        "trials": 1.0,
        "srate": float(made.rate),
        "xmin": 0.0,
        "xmax": (made.length - 1) / made.rate,
        "data": "made.fdt" if fdt else stored(made.microvolts, "f4"),
        "chanlocs": np.array([(name,) for name in made.names], [("labels", "O")]),
        "event": np.array(sorted(events), [("latency", "O"), ("type", "O"), ("duration", "O")]),
    }
    if fdt:
        save(folder / "made.fdt", multiplexed(made.microvolts, "<f4"))
    path = save(folder / "made.set")
    savemat(path, fields, appendmat=False)
    return path


def _din(code):
    """Net Station's four letters for a code: DIN7, DI12, D128."""
    return "DIN"[: 4 - len(str(code))] + str(code)


def egi_raw(folder, made):
    """Each code has a channel. With pauses, the event "epoc" starts each stretch."""
    marks = {_din(code): samples for code, samples in made.by_code.items()}
    if made.pauses:
        marks["epoc"] = [0, *made.pauses]
    rows = [np.isin(np.arange(made.length), samples) for samples in marks.values()]
    sizes = round(made.rate), len(made.names), 1, 0, 0, made.length, len(marks)
    header = struct.pack(">i6hi5hih", 4, *START.timetuple()[:6], 0, *sizes)
    return save(folder / "made.raw", header, *marks, multiplexed([*made.microvolts, *rows], ">f4"))


def mff(folder, made):
    """Each stretch is an epoch. MNE reads only epochs that start and end on a millisecond."""
    path = folder / "made.mff"
    signal = BinWriter(round(made.rate))
    for start, stop in made.stretches:
        lost = LOST if start else 0
        values = stored(made.microvolts[:, start + lost : stop], "f4")
        signal.add_block(values, offset_us=round(lost * 1e6 / made.rate))
    writer = mffpy.Writer(str(path))
    writer.addxml("fileInfo", recordTime=START)
    writer.addbin(signal)
    events = [
        {"beginTime": _time(at / made.rate), "duration": 1000, "code": _din(code)}
        for at, code in made.events
    ]
    writer.addxml("eventTrack", name="DIN", trackType="STIM", events=events)
    writer.write()
    places = zip(made.names, 9.5 * hemisphere(len(made.names)), strict=True)
    points = [(name, 0, place) for name, place in places] + [
        ("Nasion", 2, (0, 9.5, 0)),
        ("Left periauricular point", 2, (-8, 0, 0)),
        ("Right periauricular point", 2, (8, 0, 0)),
    ]
    sensors = "".join(
        f"<sensor><name>{name}</name><number>{n}</number><type>{kind}</type>"
        f"<x>{x}</x><y>{y}</y><z>{z}</z></sensor>"
        for n, (name, kind, (x, y, z)) in enumerate(points, 1)
    )
    layout = f"<name>Made</name><sensors>{sensors}</sensors>"
    inside = {"sensorLayout": layout, "coordinates": f"<sensorLayout>{layout}</sensorLayout>"}
    for tag, text in inside.items():
        save(path / f"{tag}.xml", f'<{tag} xmlns="http://www.egi.com/{tag}_mff">{text}</{tag}>')
    return path


def neuroscan(folder, made, width):
    """Samples have `width` bytes. A pause is an event with no code and the flag 0xE0."""
    count, step = len(made.names), 0.1 if width == 2 else 0.001
    first = 900 + 75 * count
    data = multiplexed(made.microvolts / step, f"<i{width}")
    header = block(
        900,
        (0, "12s", b"Version 3.0"),
        (225, "10s12s", f"{START:%m/%d/%y}".encode(), f"{START:%H:%M:%S}".encode()),
        (370, "<H4xH", count, round(made.rate)),
        (864, "<i", made.length),
        (886, "<ifi", first + len(data), 0, 1),
    )
    channels = [
        block(75, (0, "10s", name.encode()), (19, "<2f", x, -y), (59, "<f8xf", 204.8, step))
        for name, (x, y, _) in zip(made.names, 100 * hemisphere(count), strict=True)
    ]
    marks = [(at, code, 0) for at, code in made.events] + [(at, 0, 0xE0) for at in made.pauses]
    table = b"".join(
        struct.pack("<HxBi11x", code, flag, first + (at + 1) * count * width)
        for at, code, flag in sorted(marks)
    )
    before_table = struct.pack("<Bii", 2, len(table), 0)
    return save(folder / "made.cnt", header, *channels, data, before_table, table)


def ant(folder, made, dated=True):
    """Events go in a .trg, pauses in a .seg. Opening a file that is not `dated` crashes antio."""
    path = save(folder / "made.cnt")
    channels = pyeep.create_channel_info()
    for name in made.names:
        pyeep.add_channel(channels, name, "CPz", "uV")
    handle = pyeep.write_cnt(str(path), round(made.rate), channels, 0)
    pyeep.add_samples(handle, made.microvolts.T.ravel().tolist(), len(made.names))
    pyeep.close(handle)
    pyeep.close_channel_info(channels)
    day = START.timestamp() / 86400 + 25569  # as spreadsheets count days
    if dated:
        text = lines("[StartDate]", f"{day:.6f}", "[StartFraction]", "0").encode()
        text += b"\n" * (len(text) % 2)
        body = path.read_bytes()[8:] + b"info" + struct.pack("<I", len(text)) + text
        save(path, "RIFF", struct.pack("<I", len(body)), body)
    events = (f"{at / made.rate:.6f} 0 {code}" for at, code in made.events)
    save(folder / "made.trg", lines(f"{1 / made.rate:.10f} {4 * len(made.names)}", *events))
    if made.pauses:
        later = [
            f"{day + made.clock(start) // 1 / 86400:.20e} {made.clock(start) % 1:e} {stop - start}"
            for start, stop in made.stretches[1:]
        ]
        save(folder / "made.seg", lines(f"NumberSegments= {len(made.stretches)}", *later))
    return path


def _curry_keys(name, **keys):
    return lines("", f"{name} START", *(f"   {k} = {v}" for k, v in keys.items()), f"{name} END")


def _curry_list(name, rows):
    head = _curry_keys(name, ListNrRows=len(rows))
    return f"{head}\n{name} START_LIST\n{tabbed(*rows)}{name} END_LIST\n"


def curry(folder, made, version):
    count = len(made.names)
    parts = "Year", "Month", "Day", "Hour", "Min", "Sec"
    header = _curry_keys(
        "DATA_PARAMETERS",
        DataByteOrder="INTEL",
        DataSampOrder="SAMP",
        AmplifierInfo="Made",
        FileVersion=version * 100,
        DataFormat="FLOAT" if version == 7 else 6,
        NumSamples=made.length,
        NumTrials=1,
        NumChannels=count,
        **{f"Start{part}": n for part, n in zip(parts, START.timetuple(), strict=False)},
        StartMillisec=0,
        SampleTimeUsec=1e6 / made.rate,
        SampleFreqHz=made.rate,
    ) + _curry_keys("DEVICE_PARAMETERS", DataUnit="uV", NumChanThisGroup=count)
    labels = _curry_list("LABELS", [[name] for name in made.names])
    labels += _curry_list("SENSORS", hemisphere(count) * [-95, -95, 95])  # x left, y back
    numbers = [(at, 0, code, -1, at, at, 0, 0, 0, 0, 0) for at, code in made.events]
    events = _curry_list("NUMBER_LIST", numbers) + _curry_list("REMARK_LIST", [[]] * len(numbers))
    if version == 7:
        files = {"dap": header, "rs3": labels, "cef": events}
    else:
        files = {"cdt.dpa": header + labels, "cdt.cef": events}
    for suffix, text in files.items():
        if made.events or text != events:
            save(folder / f"made.{suffix}", text)
    path = folder / ("made.dat" if version == 7 else "made.cdt")
    return save(path, multiplexed(made.microvolts, "<f4"))


def nedf(folder, made):
    montage = "".join(f"<Channel{n}>{name}</Channel{n}>" for n, name in enumerate(made.names, 1))
    header = (
        "<nedf><NEDFversion>1.4</NEDFversion>"
        "<NumberOfChannelsOfAccelerometer>3</NumberOfChannelsOfAccelerometer><EEGSettings>"
        f"<TotalNumberOfChannels>{len(made.names)}</TotalNumberOfChannels>"
        f"<EEGSamplingRate>{round(made.rate)}</EEGSamplingRate>"
        f"<NumberOfRecordsOfEEG>{made.length}</NumberOfRecordsOfEEG>"
        f"<EEGMontage>{montage}</EEGMontage></EEGSettings></nedf>"
    )
    values = stored(made.data.T * 6 * 8388607 / 2.4, ">i4").copy().view("u1")
    three_bytes = values.reshape(made.length, -1, 4)[..., 1:].reshape(made.length, -1)
    frames = np.hstack([three_bytes, stored(made.trigger[:, None], ">i4").view("u1")])
    # The accelerometer comes before every five samples.
    fives = (bytes(6) + frames[at : at + 5].tobytes() for at in range(0, made.length, 5))
    return save(folder / "made.nedf", header.encode().ljust(10240, b"\0"), *fives)


def bci2000(folder, made):
    """In steps of 0.1 µV, which MNE takes for volts. The names are in the file; MNE drops them."""
    count = len(made.names)
    first = "BCI2000V= 1.1 HeaderLen= {:6} SourceCh= {} StatevectorLen= 2 DataFormat= int16\r\n"
    rest = lines(
        "[ State Vector Definition ]",
        "StimulusCode 16 0 0 0",
        "[ Parameter Definition ]",
        f"Source int SamplingRate= {made.rate:g}Hz",
        f"Source floatlist SourceChGain= {count}{' 0.1' * count}",
        f"Source floatlist SourceChOffset= {count}{' 0' * count}",
        f"Source list ChannelNames= {count} {' '.join(made.names)}",
        "",
    ).replace("\n", "\r\n")
    size = len(first.format(0, count) + rest)
    data = multiplexed([*made.microvolts * 10, made.trigger], "<i2")
    return save(folder / "made.dat", first.format(size, count), rest, data)


def eximia(folder, made):
    """Always 60 named channels at 1450 Hz. An event is a pulse on Trig1: its code is lost."""
    assert len(made.names) == 60 and made.rate == 1450
    rows = np.zeros((64, made.length))
    rows[1], rows[4:] = 3277 * (made.trigger > 0), made.microvolts * 65535 / 5000
    return save(folder / "made.nxe", multiplexed(rows, "<i2"))
