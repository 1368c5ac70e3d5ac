"""Writers of MEG formats, with the sensors on a hemisphere. Tests use format_making."""

import json
import math
import struct

import numpy as np
from format_parts import START, block, hemisphere, lines, multiplexed, save, stored, tabbed

HELMET = 0.12  # radius in metres
# Nasion, left ear and right ear in metres, with x to the front and y to the left.
LANDMARKS = np.array([[0.095, 0, 0], [0, 0.075, 0], [0, -0.075, 0]])
REFERENCES = 3  # channels far from the head, which hold noise of their own


def _references(made):
    return np.random.default_rng(0).normal(0, 1e-12, (REFERENCES, made.length))


def _places(made):
    """The position and direction of each sensor, and then of each reference."""
    outward = hemisphere(len(made.names))
    return [*zip(HELMET * outward, outward, strict=True)] + [
        (np.array([0, 0, 0.25]), axis) for axis in hemisphere(REFERENCES)
    ]


def _ctf_sensor(kind, gain, place=(0, 0, 0), direction=(0, 0, 0)):
    coil = (*np.multiply(place, 100), *direction, 1, 2.5)
    return block(1328, (0, ">h6x4dh", kind, gain, 1, 1, 0, 1), (48, ">3d8x3d8xh6xd", *coil))


def ctf(folder, made, trials=False):
    """Events are both on UPPT001 and in the marker file.

    The samples are stored in trials that follow on. With `trials` they are as long as the pauses
    allow (give evenly spaced ones), have a pre-trigger time, and SCLK01 jumps at each pause.
    """
    path = folder / "made.ds"
    size = math.gcd(made.length, *made.pauses) if trials else made.record
    before = size // 5 if trials else 0
    samples = np.arange(made.length)
    clock = 1 + (made.clock(samples) * made.rate if trials else samples)
    rows = stored([*made.data * 1e16, *_references(made) * 1e16, made.trigger, clock], ">i4")
    count = made.length // size
    save(path / "made.meg4", "MEG41CP\0", rows.reshape(-1, count, size).swapaxes(0, 1).tobytes())
    names = [*made.names, "BG1", "BG2", "BG3", "UPPT001", "SCLK01-177"]
    kinds = [5] * len(made.names) + [0] * REFERENCES
    header = block(
        1846,
        (0, "8s", b"MEG42RS"),
        (778, "255s255s", f"{START:%H:%M}".encode(), f"{START:%d/%m/%Y}".encode()),
        (1288, ">ih2x2d", size, len(names), made.rate, made.length / made.rate),
        (1312, ">h2xi", count, before),
    )
    save(
        path / "made.res4",
        header,
        *(struct.pack("32s", name.encode()) for name in names),
        *(_ctf_sensor(kind, 1e16, *at) for kind, at in zip(kinds, _places(made), strict=True)),
        _ctf_sensor(11, 1),
        _ctf_sensor(17, made.rate),  # so that the clock reads in seconds
        struct.pack(">h", len(made.names)),
        *(  # third-order compensation, not applied
            block(1992, (0, ">32s4s4xh31s", name.encode(), b"G3BR", 1, b"BG1"), (1592, ">d", 0.01))
            for name in made.names
        ),
    )
    coils = [
        f"measured {name} coil position relative to {frame} (cm):\n"
        + lines(*(f"\t{axis} = {100 * value}" for axis, value in zip("xyz", point, strict=True)))
        for frame, points in (("dewar", LANDMARKS - [0, 0, 0.02]), ("head", LANDMARKS))
        for name, point in zip(("nasion", "left ear", "right ear"), points, strict=True)
    ]
    save(path / "made.hc", *coils)
    markers = [
        lines("NAME:", code, "NUMBER OF SAMPLES:", len(found), "LIST OF SAMPLES:")
        + "TRIAL NUMBER\t\tTIME FROM SYNC POINT (in seconds)\n"
        + tabbed(*((at // size, (at % size - before) / made.rate) for at in found))
        for code, found in made.by_code.items()
    ]
    if markers:
        save(path / "MarkerFile.mrk", lines("NUMBER OF MARKERS:", len(markers)), *markers)
    return path


def kit(folder, made, suffix=".con", resting_high=True):
    """Eight trigger lines hold the code, lowest bit first. Names are cut to six letters."""
    channels = []
    names = [*made.names, *[""] * REFERENCES]
    for name, (place, (x, y, z)) in zip(names, _places(made), strict=True):
        angles = np.degrees([np.arccos(z), np.arctan2(y, x)])
        channels.append(
            struct.pack("<i5d16x6s14x", 2 if name else 257, *place, *angles, name.encode())
        )
    channels += [struct.pack("<ii72x", -1, line) for line in range(8)]
    count, volt, step = len(channels), 2**16 / 10, 1e-15
    high = (made.trigger >> np.arange(8)[:, None] & 1) != resting_high
    rows = [*made.data / step, *_references(made) / step, *high * 4 * volt]
    coils = np.vstack([LANDMARKS, [[0.08, 0.04, 0.04], [0.08, -0.04, 0.04]]])
    labels = [b"fidnz", b"fidt9", b"fidt10", *(b"hpi_%d" % n for n in range(1, 6))]
    points = [*zip(labels, [*LANDMARKS, *coils], strict=True)]
    points += [(b"", point) for point in 0.09 * hemisphere(20)]
    markers = b"".join(struct.pack("<4i24x3d", 0, 0, 0, 1, *at - [0, 0, 0.02]) for at in coils)
    system = block(
        736,
        (0, "<3i128s128si", 2, 4, 0, b"Made", b"Made", count),
        (528, "<i", int(START.timestamp())),
        (716, "<d3i", 10, 0, 16, 16),
    )
    sections = {
        1: [system],
        4: channels,
        5: [struct.pack("<2d", 0, step * volt)] * count,
        7: [bytes(4)],
        8: [struct.pack("<id2i", 1, made.rate, made.length, made.length)],
        9: [multiplexed(rows, "<i2")],
        12: [struct.pack("<i256xi", 1, len(coils)) + markers + bytes(256)],
        26: [struct.pack("<8s3d", label, *point) for label, point in points],
    }
    directory, body = struct.pack("<4i", 0, 16, 32, 32), b""
    for index in range(1, 32):
        items = sections.get(index, [])
        size = len(items[0]) if items else 0
        directory += struct.pack("<4i", 512 + len(body), size, len(items), len(items))
        body += b"".join(items)
    return save(folder / f"made{suffix}", directory, body)


def fil(folder, made):
    """The code is the height of the pulse on NI-TRIG-1."""
    channels = [(name, "MEGMAG", "fT", "good") for name in made.names]
    channels.append(("NI-TRIG-1", "TRIG", "V", "good"))
    save(folder / "made_channels.tsv", tabbed(("name", "type", "units", "status"), *channels))
    places = zip(made.names, _places(made), strict=False)
    rows = [(name, *1000 * place, *direction) for name, (place, direction) in places]
    save(folder / "made_positions.tsv", tabbed(("name", "Px", "Py", "Pz", "Ox", "Oy", "Oz"), *rows))
    coils = dict(zip(("nas", "lpa", "rpa"), (1000 * LANDMARKS).tolist(), strict=True))
    save(folder / "made_coordsystem.json", json.dumps({"HeadCoilCoordinates": coils}))
    about = {"SamplingFrequency": made.rate, "PowerLineFrequency": 50}
    save(folder / "made_meg.json", json.dumps(about))
    return save(folder / "made_meg.bin", multiplexed([*made.data * 1e15, made.trigger], ">f4"))


def _bti_transform(place=(0, 0, 0), direction=(0, 0, 1)):
    across = np.cross([1, 2, 3], direction)
    across = across / np.linalg.norm(across)
    axes = np.column_stack([across, np.cross(direction, across), direction, place])
    return np.vstack([axes, np.ones(4)]).astype(">f8").tobytes()  # the last row is of scales


def bti(folder, made):
    """The sensors are named A1, A2 and so on. Each stretch is an epoch."""
    names = [*(f"A{n + 1}" for n in range(len(made.names))), "MxA", "MyA", "MzA", "TRIGGER"]
    config = [block(112, (58, ">h", len(names)), (68, ">2h", 1, 2)), _bti_transform()]
    for kind, size in ((b"B_E_table_used", 60), (b"B_weights_used", 204)):  # both empty
        config.append(block(104, (4, "20s", kind), (64, ">I", size)))
        config.append(block(size + 4, (0, ">i", 2)))
    for n, (name, at) in enumerate(zip(names, [*_places(made), None], strict=True), 1):
        kind = {"A": 1, "M": 3, "T": 5}[name[0]]
        config.append(block(96, (0, ">16shH4x2f", name.encode(), n, kind, 1, 1)))
        config.append(bytes(48) + _bti_transform(*at) + bytes(40) if at else bytes(80))
    save(folder / "config", *config)
    points = np.vstack([LANDMARKS[[1, 2, 0, 1, 2]], 0.09 * hemisphere(20)])
    save(folder / "hs_file", struct.pack(">12xi", 20), points.astype(">f8").tobytes())
    data = multiplexed([*made.data, *_references(made), made.trigger], ">f4")
    data += bytes(-len(data) % 8)
    header = block(
        96,
        (8, ">h2xi", 3, len(made.stretches)),
        (28, ">f16xih", 1 / made.rate, 1, len(names)),
    )
    return save(
        folder / "c,rfDC",
        data,
        header,
        *(block(56, (0, ">i", stop - start)) for start, stop in made.stretches),
        *(
            block(104, (0, ">16sh2xf", name.encode(), n + 1, 1), (64, ">i", n))
            for n, name in enumerate(names)
        ),
        block(360, (60, ">i", int(START.timestamp()))),
        struct.pack(">q", len(data)),
    )


def artemis(folder, made):
    """The sensors are named MEG_001 and so on, which gives their places. The head has none."""
    names = [*(f"MEG_{n + 1:03}" for n in range(len(made.names))), "TRG_001"]
    header = tabbed(
        ["<start main header>"],
        ("DAQ Sample Rate", made.rate),
        *((key, "1") for key in ("Subject ID", "Purpose", "Notes", "Project Name")),
        *(
            (f"{key} Active?", "FALSE")
            for key in ("Temporal Filter", "Decimation", "Spatial Filter")
        ),
        *((f"Head Tracking Channel {n}", "OFF") for n in range(1, 5)),
        ["<end main header>"],
        ["<start per channel header>"],
        *((name, 1, 1, "Run", "DC", "FALSE", "FALSE") for name in names),
        ["<end per channel header>"],
        ["<start length>"],
        [made.length],
        ["<end length>"],
    )
    save(folder / "made.txt", header)
    return save(folder / "made.bin", multiplexed([*made.data * 1e15, made.trigger], ">f4"))
