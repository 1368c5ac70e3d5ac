"""Writers of EDF, its relatives, and clinical EEG formats. Tests use format_making."""

import struct

import numpy as np
from format_parts import PULSE, START, block, lines, multiplexed, save, stored


def _padded(width, *values):
    texts = [str(value).encode().ljust(width) for value in values]
    assert all(len(text) == width for text in texts), "too long for the header"
    return b"".join(texts)


def _edf_header(made, version, reserved, signals):
    """A signal is a label, a unit, physical and digital limits, and its samples per record."""
    labels, units, physical, digital, samples = zip(*signals, strict=True)
    count, seconds = len(signals), f"{made.record / made.rate:.10g}"
    return b"".join(
        [
            version,
            _padded(80, "X X X X", "Startdate X X X X"),
            _padded(8, f"{START:%d.%m.%y}", f"{START:%H.%M.%S}", 256 * (count + 1)),
            _padded(44, reserved),
            _padded(8, made.length // made.record, seconds),
            _padded(4, count),
            _padded(16, *labels),
            b" " * 80 * count,
            _padded(8, *units),
            *(_padded(8, *ends) for pair in (physical, digital) for ends in np.transpose(pair)),
            b" " * 80 * count,
            _padded(8, *samples),
            b" " * 32 * count,
        ]
    )


def _records(made, rows):
    return np.ascontiguousarray(rows.reshape(len(rows), -1, made.record).swapaxes(0, 1))


def edf(folder, made):
    """With pauses it is EDF+D, whose events are timed by the clock and not by the samples."""
    notes = [f"+{made.clock(at):.6f}\x14\x14\0" for at in range(0, made.length, made.record)]
    for at, code in made.events:
        notes[at // made.record] += f"+{made.clock(at):.6f}\x14{code}\x14\0"
    room = max(map(len, notes)) // 2 + 1
    signals = [(name, "uV", (-3200, 3200), (-32000, 32000), made.record) for name in made.names]
    signals.append(("EDF Annotations", "", (-1, 1), (-32768, 32767), room))
    header = _edf_header(made, b"0       ", "EDF+D" if made.pauses else "EDF+C", signals)
    records = zip(_records(made, stored(made.microvolts * 10, "<i2")), notes, strict=True)
    body = (values.tobytes() + note.encode().ljust(2 * room, b"\0") for values, note in records)
    return save(folder / "made.edf", header, *body)


def bdf(folder, made):
    """In Status, bit 16 is high as each stretch starts, and bit 20 (CMS in range) always."""
    status = made.trigger | 1 << 20
    for start, _ in made.stretches:
        status[start : start + PULSE] |= 1 << 16
    whole = (-8388608, 8388607)
    signals = [(name, "uV", (-250000, 250000), (-8000000, 8000000)) for name in made.names]
    signals.append(("Status", "Boolean", whole, whole))
    header = _edf_header(made, b"\xffBIOSEMI", "24BIT", [(*s, made.record) for s in signals])
    records = _records(made, stored([*made.microvolts * 32, status], "<i4"))
    return save(folder / "made.bdf", header, records.view("u1").reshape(-1, 4)[:, :3].tobytes())


def gdf(folder, made):
    """Version 2.20. A pause is the event 0x7FFE, "start of a new segment"."""
    count = len(made.names)
    header = block(
        256,
        (0, "8s", b"GDF 2.20"),
        (184, "<H", count + 1),
        (236, "<qIIH", made.length // made.record, made.record, round(made.rate), count),
    )

    def each(form, *values):
        return b"".join(struct.pack(form, value) * count for value in values)

    marks = sorted([*made.events, *((at, 0x7FFE) for at in made.pauses)])
    return save(
        folder / "made.gdf",
        header,
        _padded(16, *made.names),
        bytes(86 * count),
        each("<H", 4275),  # µV
        each("<d", -1, 1, -1, 1),
        bytes(80 * count),
        each("<i", made.record, 16),  # 32-bit floats
        bytes(32 * count),
        _records(made, stored(made.microvolts, "<f4")).tobytes(),
        b"\1" + len(marks).to_bytes(3, "little") + struct.pack("<f", made.rate),
        *(struct.pack("<I", at + 1) for at, _ in marks),
        *(struct.pack("<H", code) for _, code in marks),
    )


def nihon_kohden(folder, made):
    """Each stretch is a block of whole tenths of a second. Up to 42 channels and 255 events."""
    version, count = b"EEG-1100C V01.00", len(made.names)
    blocks, places, place = [], [], 0x17FE
    for start, stop in made.stretches:
        tenths, rest = divmod((stop - start) * 10, round(made.rate))
        assert not rest and count <= 42
        rows = [*made.microvolts[:, start:stop] * 10.24 + 32768, np.zeros(stop - start)]
        head = block(39, (0, "B", 1), (26, "<HI", round(made.rate), tenths), (38, "B", count))
        channels = b"".join(struct.pack("B9x", n) for n in range(count))
        blocks.append(head + channels + multiplexed(rows, "<u2"))
        places.append((0x412 + 20 * len(places), "<I", place))
        place += len(blocks[-1])
    opening = [(0, "16s", version), (0x81, "<16sBI", version, 1, 0x400)]
    names = (f"{n:04}={name}" for n, name in enumerate(made.names))
    save(folder / "made.21E", lines("[ELECTRODE]", *names))
    date = f"{START:%Y%m%d%H%M%S}".encode()
    save(folder / "made.PNT", block(128, (0, "16s", version), (64, "14s", date)))
    logs = [struct.pack("x16sxBx", version, len(made.events))] * 2  # seconds, and their fractions
    for at, code in made.events:
        seconds, micro = divmod(round(at * 1e6 / made.rate), 10**6)
        time = f"{seconds // 3600:02}{seconds // 60 % 60:02}{seconds % 60:02}"
        logs[0] += struct.pack("20s25s", str(code).encode(), time.encode())
        logs[1] += struct.pack("24x21s", f"{micro:06}".encode())
    fractions = (0x92 + 22 * 20, "<I", 0x400 + len(logs[0]))
    save(folder / "made.LOG", block(0x400, *opening, fractions), *logs)
    header = block(0x17FE, *opening, (0x411, "B", len(blocks)), *places)
    return save(folder / "made.EEG", header, *blocks)


def persyst(folder, made):
    """A pause is a jump in [SampleTimes]."""
    save(folder / "made.dat", multiplexed(made.microvolts * 10, "<i2"))
    text = lines(
        "[FileInfo]",
        "File=made.dat",
        "FileType=Interleaved",
        f"SamplingRate={made.rate:g}",
        "HeaderLength=0",
        "Calibration=0.1",
        f"WaveformCount={len(made.names)}",
        "DataType=0",
        "[Patient]",
        "Sex=",
        "Hand=",
        "BirthDate=01/01/90",
        f"TestDate={START:%m/%d/%Y}",
        f"TestTime={START:%H:%M:%S}",
        "[ChannelMap]",
        *(f"{name}-Ref={n}" for n, name in enumerate(made.names, 1)),
        "[SampleTimes]",
        *(f"{at}={START.hour * 3600 + made.clock(at):.3f}" for at, _ in made.stretches),
        "[Comments]",
        *(f"{at / made.rate:.6f},0,0,65536,{code}" for at, code in made.events),
    )
    return save(folder / "made.lay", text)


def nicolet(folder, made):
    """The format holds no events."""
    header = lines(
        f"start_ts={START:%Y-%m-%d %H:%M:%S}.000",
        f"num_samples={made.length}",
        f"sample_freq={made.rate:g}",
        "conversion_factor=0.1",
        f"num_channels={len(made.names)}",
        f"elec_names=[{','.join(made.names)}]",
    )
    save(folder / "made.head", header)
    return save(folder / "made.data", multiplexed(made.microvolts * 10, "<i2"))
