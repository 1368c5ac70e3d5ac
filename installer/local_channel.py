"""A folder of conda packages, made from folders of files, for constructor to draw on.

As packages, files are replaced by an upgrade and removed by the uninstaller on every system, and
they escape the slow bzip2 that constructor applies to its `extra_files`.
"""

import hashlib
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

_ZSTD_LEVEL = 3


class LocalChannel:
    def __init__(self, folder: Path, platform: str) -> None:
        self.folder, self._platform = folder, platform
        self._records: dict[str, dict[str, Any]] = {}
        for subfolder in (platform, "noarch"):
            (folder / subfolder).mkdir(parents=True, exist_ok=True)

    def add(
        self, name: str, version: str, fill: Callable[[Path], None], *, reuse: bool = False
    ) -> str:
        """Package what `fill` puts in an empty prefix, and return the package's spec."""
        index = {"name": name, "version": version, "build": "0", "build_number": 0}
        index |= {"depends": [], "subdir": self._platform}
        file = self.folder / self._platform / f"{name}-{version}-0.conda"
        if not (reuse and file.exists()):
            print(f"Packing {name}", flush=True)
            with tempfile.TemporaryDirectory(dir=self.folder.parent) as scratch:
                (prefix := Path(scratch, "prefix")).mkdir()
                fill(prefix)
                _pack(prefix, index, Path(scratch, file.name)).replace(file)
        for algorithm in ("md5", "sha256"):
            with file.open("rb") as stream:
                index[algorithm] = hashlib.file_digest(stream, algorithm).hexdigest()
        self._records[file.name] = index | {"size": file.stat().st_size}
        return f"{name}=={version}"

    def publish(self) -> None:
        """List what was added, and drop what earlier builds left."""
        for file in self.folder.glob("*/*.conda"):
            if file.name not in self._records:
                file.unlink()
        for subfolder, records in ((self._platform, self._records), ("noarch", {})):
            listing = {"info": {"subdir": subfolder}, "packages": {}, "packages.conda": records}
            (self.folder / subfolder / "repodata.json").write_text(json.dumps(listing), "utf-8")


def _pack(prefix: Path, index: dict[str, Any], file: Path) -> Path:
    from conda_package_handling.api import create  # type: ignore[import-not-found]

    paths = [
        {
            "_path": path.relative_to(prefix).as_posix(),
            "path_type": "softlink" if path.is_symlink() else "hardlink",
            "size_in_bytes": path.lstat().st_size,
        }
        for path in sorted(prefix.rglob("*"))
        if path.is_symlink() or path.is_file()
    ]
    info = {"info/index.json": index, "info/paths.json": {"paths": paths, "paths_version": 1}}
    (prefix / "info").mkdir()
    for name, content in info.items():
        (prefix / name).write_text(json.dumps(content), "utf-8")
    names = [*info, *(path["_path"] for path in paths)]
    create(str(prefix), names, file.name, str(file.parent), compression_level=_ZSTD_LEVEL)
    return file
