"""Reading the tensors in a file made by `torch.save`, without torch and without running its code.

A pickle runs code by naming something to call. Here every name but OrderedDict yields an inert
stand-in that only remembers what it was given. The tensors are then read off the stand-ins.
"""

import math
import pickle
import struct
from collections import OrderedDict
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from syntrace.analysis.io.archives import TooLarge, open_archive
from syntrace.analysis.models.lstm.pickle_limits import check_pickle

MAX_BYTES = 4_000_000_000

_MAX_SHARING = 4  # times over that tensors may use the stored values; tied weights make 2
_LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
_STORED_AS = {
    "Float": "<f4",
    "Double": "<f8",
    "Half": "<f2",
    "BFloat16": "<u2",
    "Long": "<i8",
    "Int": "<i4",
    "Short": "<i2",
    "Char": "i1",
    "Byte": "u1",
    "Bool": "u1",
}


class _StandIn:
    name = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __new__(cls, *arguments: Any, **_: Any) -> "_StandIn":
        made = super().__new__(cls)
        made.arguments = arguments
        return made

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __call__(self, *_: Any) -> "_StandIn":
        return _StandIn()

    def _drop(self, *_: Any) -> None:
        """What goes into a dict or list of the file's own class is not needed."""

    __setitem__ = append = extend = _drop


@dataclass(frozen=True)
class _Storage:
    key: str
    start: int  # of a view into a larger storage


class _Reader(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        check_pickle(file)
        super().__init__(file, encoding="latin1")  # reads any string that Python 2 wrote
        self.kinds: dict[str, str] = {}

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        return type("StandIn", (_StandIn,), {"name": name})

    def persistent_load(self, record: Any) -> Any:
        if record[0] == "module":  # (tag, class, source file, source text)
            return record[1]
        _, kind, key, _device, _size, *view = record
        self.kinds[str(key)] = kind.name.removesuffix("Storage")
        return _Storage(str(key), view[0][1] if view and view[0] else 0)


def widen_bfloat16(bits: np.ndarray) -> np.ndarray:
    return (bits.astype(np.uint32) << 16).view(np.float32)


def read_tensors(file: IO[bytes]) -> dict[str, np.ndarray]:
    """The tensors of the recurrent model in the file, if any. A damaged file may raise anything."""
    zipped = file.read(2) == b"PK"
    file.seek(0)
    content, storages = _read_zip(file) if zipped else _read_legacy(file)
    tensors = {key: _array(record, storages) for key, record in _find_model(content, set()).items()}
    stored = sum(map(len, storages.values()))
    if sum(tensor.size for tensor in tensors.values()) > _MAX_SHARING * stored:
        raise TooLarge
    return tensors


def _read_zip(file: IO[bytes]) -> tuple[Any, dict[str, np.ndarray]]:
    with open_archive(file, MAX_BYTES) as archive:
        names = archive.namelist()
        folder = names[0].split("/")[0]
        if f"{folder}/byteorder" in names and archive.read(f"{folder}/byteorder") != b"little":
            raise ValueError("big-endian")
        with archive.open(f"{folder}/data.pkl") as pickled:
            reader = _Reader(pickled)
            content = reader.load()
        return content, {
            key: _values(archive.read(f"{folder}/data/{key}"), kind)
            for key, kind in reader.kinds.items()
        }


def _read_legacy(file: IO[bytes]) -> tuple[Any, dict[str, np.ndarray]]:
    """Five pickles (magic, version, system, content, storage keys), then each storage's bytes."""
    if _Reader(file).load() != _LEGACY_MAGIC:
        raise ValueError("not made by torch")
    for _ in ("version", "system"):
        _Reader(file).load()
    reader = _Reader(file)
    content, storages = reader.load(), {}
    for key in map(str, _Reader(file).load()):
        (count,), kind = struct.unpack("<q", file.read(8)), reader.kinds[key]
        storages[key] = _values(file.read(count * np.dtype(_STORED_AS[kind]).itemsize), kind)
        if len(storages[key]) != count:
            raise EOFError
    return content, storages


def _values(content: bytes, kind: str) -> np.ndarray:
    values = np.frombuffer(content, _STORED_AS[kind])
    return widen_bfloat16(values) if kind == "BFloat16" else values


def _tensor_record(thing: Any) -> tuple[Any, ...] | None:
    """(storage, offset, shape, strides), however this version of torch wrapped it.

    Tensors and parameters have been saved both as calls and as objects with a state. In every
    form the storage, or the wrapped tensor, comes first.
    """
    if not isinstance(thing, _StandIn):
        return None
    for fields in (thing.arguments, thing.state):
        if isinstance(fields, tuple) and fields:
            if isinstance(fields[0], _Storage):
                return fields[:4]
            if record := _tensor_record(fields[0]):
                return record
    return None


def _own_tensors(thing: Any, prefix: str = "") -> dict[str, tuple[Any, ...]]:
    """Those of a state dict, or of a module and its children."""
    found = {}
    if isinstance(thing, _StandIn) and isinstance(thing.state, dict):
        found = _own_tensors(thing.state.get("_parameters"), prefix)
        found |= _own_tensors(thing.state.get("_buffers"), prefix)
        for name, child in thing.state.get("_modules", {}).items():
            found |= _own_tensors(child, f"{prefix}{name}.")
    elif isinstance(thing, dict):
        for name, value in thing.items():
            if record := _tensor_record(value):
                found[f"{prefix}{name}"] = record
    return found


def _find_model(thing: Any, seen: set[int]) -> dict[str, tuple[Any, ...]]:
    """Training scripts often save the model in a dict or list, beside the optimiser."""
    if id(thing) in seen:
        return {}
    seen.add(id(thing))
    tensors = _own_tensors(thing)
    if any("weight_ih" in name for name in tensors):
        return tensors
    inside = list(thing.values()) if isinstance(thing, dict) else thing
    for part in inside if isinstance(inside, list | tuple) else ():
        if tensors := _find_model(part, seen):
            return tensors
    return {}


def _array(record: tuple[Any, ...], storages: dict[str, np.ndarray]) -> np.ndarray:
    storage, offset, shape, strides = record
    shape = shape.arguments[0] if isinstance(shape, _StandIn) else shape  # a torch.Size
    values = storages[storage.key]
    if not 0 < math.prod(map(int, shape)) <= len(values):
        raise ValueError("a tensor is empty, or larger than its storage")
    size = values.itemsize
    # Unlike as_strided, this refuses a view that reaches outside the buffer.
    return np.ndarray(
        shape,
        values.dtype,
        values,
        (int(storage.start) + int(offset)) * size,
        [int(s) * size for s in strides],
    )
