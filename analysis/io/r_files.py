"""The data frames in R's .rds and .rda files. They are parsed as data; nothing in them is run."""

import bz2
import gzip
import io
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.text_files import read_bytes

R_SUFFIXES = (".rds", ".rda", ".rdata")
MAX_R_BYTES = 1_000_000_000  # unpacked

Column = np.ndarray | list[str]  # numbers with NaN, or text with ""
Frame = list[tuple[str, Column]]

_PACKINGS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}


def read_frames(path: Path) -> dict[str, Frame]:
    """By their names in R, the largest first. The lone frame of an .rds file is named ""."""
    from rdata.parser import parse_data

    content = read_bytes(path, MAX_R_BYTES)
    try:
        content = _unpacked(content, path.name)
        parsed = parse_data(content, extension=".rda" if content.startswith(b"RD") else ".rds")
        frames = dict(_Objects(parsed.extra.encoding or "utf-8").frames(parsed.object, ""))
    except InputError:
        raise
    except Exception as error:  # the parser fails with many classes on a wrong file
        raise InputError(
            f"{path.name} is damaged, is no R data file, or holds a kind of object that cannot be "
            "read. In R, save the data frame alone with saveRDS() or write.csv()."
        ) from error
    if not frames:
        raise InputError(
            f"{path.name} holds no data frame with rows. In R, make one with as.data.frame() and "
            "save that."
        )
    return dict(sorted(frames.items(), key=lambda named: -sum(len(c) for _, c in named[1])))


def _unpacked(content: bytes, name: str) -> bytes:
    for start, packing in _PACKINGS.items():
        if content.startswith(start):
            with packing.open(io.BytesIO(content)) as file:
                pieces: list[bytes] = []
                while piece := file.read(10**6):
                    pieces.append(piece)
                    if len(pieces) > MAX_R_BYTES // 10**6:
                        raise InputError(
                            f"{name} unpacks to more than {MAX_R_BYTES // 10**6:,} MB. Save only "
                            "the data frame that you need, or a file for each participant."
                        )
            return b"".join(pieces)
    return content


class _Objects:
    """Walks the parsed tree. rdata's own conversion stops at any fitted model beside the data."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding

    def frames(self, node: Any, name: str) -> Iterator[tuple[str, Frame]]:
        if node.info.type.name == "LIST":  # the objects of an .rda file
            for own, inner in self._tagged(node).items():
                yield from self.frames(inner, own)
        elif node.info.type.name == "VEC":
            attributes = self._tagged(node.attributes)
            classes, names = (self._texts(attributes.get(key)) for key in ("class", "names"))
            parts = list(zip(names or map(str, range(1, 10**9)), node.value, strict=False))
            if "data.frame" in classes:
                frame = [column for own, inner in parts for column in self._columns(inner, own)]
                if frame and len(frame[0][1]):
                    yield name, frame
            elif not classes:
                for own, inner in parts:
                    yield from self.frames(inner, f"{name}${own}" if name else own)

    def _columns(self, node: Any, name: str) -> Iterator[tuple[str, Column]]:
        """None for a column of lists, and several for a matrix."""
        kind, attributes = node.info.type.name, self._tagged(node.attributes)
        if kind == "STR":
            cells: Column = self._texts(node)
        elif kind not in ("INT", "REAL", "LGL"):
            return
        elif "integer64" in self._texts(attributes.get("class")):  # whole numbers in doubles' bits
            wholes = np.asarray(node.value, float).view(np.int64).tolist()
            cells = ["" if whole == -(2**63) else str(whole) for whole in wholes]
        else:
            cells = np.ma.filled(np.ma.asarray(node.value).astype(float), np.nan)
            if kind == "LGL" or "levels" in attributes:
                levels = self._texts(attributes.get("levels")) or ["FALSE", "TRUE"]
                codes = np.nan_to_num(cells + 1 if kind == "LGL" else cells).astype(int)
                labels = ["", *levels]
                cells = [labels[code] for code in codes.tolist()]
        height, *rest = attributes["dim"].value.tolist() if "dim" in attributes else [len(cells)]
        if len(cells) == height:  # scale() gives a matrix of one column
            yield name, cells
        elif len(rest) == 1:
            titles = (
                self._texts(attributes["dimnames"].value[1]) if "dimnames" in attributes else []
            )
            for n, title in enumerate(titles or [f"{name}.{n + 1}" for n in range(rest[0])]):
                yield title, cells[n * height : (n + 1) * height]

    def _tagged(self, node: Any) -> dict[str, Any]:
        """A pair list, which is how R keeps attributes and saved objects."""
        found = {}
        while node is not None and node.info.type.name == "LIST":
            symbol = node.tag.referenced_object or node.tag
            found[self._text(symbol.value)], node = node.value
        return found

    def _texts(self, node: Any) -> list[str]:
        return list(map(self._text, node.value)) if node and node.info.type.name == "STR" else []

    def _text(self, node: Any) -> str:
        latin, utf8 = node.info.gp & 4, node.info.gp & 8
        encoding = "latin-1" if latin else "utf-8" if utf8 else self._encoding
        return str((node.value or b"").decode(encoding))
