"""Reading a result's arrays.npz, which may be damaged or a stranger's, within its own size."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from zipfile import ZIP_STORED, ZipFile

import numpy as np
from numpy.lib import format as npy

_CHUNK = 1 << 22


def checksums(archive: ZipFile) -> dict[str, int]:
    """As the archive states them. Reading a member to its end tests its own."""
    return {member.filename: member.CRC for member in archive.infolist()}


def check_arrays(archive: ZipFile) -> None:
    for _, file in _members(archive):
        while file.read(_CHUNK):
            pass


def read_arrays(archive: ZipFile) -> dict[str, np.ndarray]:
    return {name: npy.read_array(file, allow_pickle=False) for name, file in _members(archive)}


def _members(archive: ZipFile) -> Iterator[tuple[str, IO[bytes]]]:
    """NumPy allocates whatever a header claims, so each claim is first held against the file."""
    members, size = archive.infolist(), Path(str(archive.filename)).stat().st_size
    if sum(max(member.file_size, member.compress_size) for member in members) > size:
        raise ValueError("its arrays are larger than the file")
    for member in members:
        if member.compress_type != ZIP_STORED:
            raise ValueError("it is compressed")
        with archive.open(member) as file:
            if npy.read_magic(file) != (1, 0):
                raise ValueError("it holds no plain array")
            shape, _, kind = npy.read_array_header_1_0(file)
            claimed = math.prod(shape) * kind.itemsize
            if kind.hasobject or not kind.itemsize or claimed != member.file_size - file.tell():
                raise ValueError("an array is not what its header says")
            file.seek(0)
            yield member.filename.removesuffix(".npy"), file
