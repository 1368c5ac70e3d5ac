"""Makes the saved studies that every later version must open. It needs BERT base.

    python tests/studies/make_study.py

Run it once for each new format. The archive of a released format is never made again.
"""

import sys
import tempfile
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_LZMA, ZipFile

sys.path.insert(0, str(Path(__file__).parents[1]))

import cortex_study
import listening_study
import reading_study
import volume_study

from syntrace.analysis.study.folder import FORMAT

# A study has one space, so it takes several to hold everything.
OTHERS = {"listening": listening_study, "reading": reading_study, "volume": volume_study}


def add_study(archive, make):
    with tempfile.TemporaryDirectory() as place:
        make(folder := Path(place).resolve())
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            if (name := file.relative_to(folder)).parts[0] != "cache":
                archive.write(file, name)


def main():
    with ZipFile(whole := BytesIO(), "w", ZIP_DEFLATED, compresslevel=9) as archive:
        add_study(archive, cortex_study.make)
        for name, module in OTHERS.items():
            # Its many small files take half the room if they are compressed as one.
            with ZipFile(packed := BytesIO(), "w") as inner:
                add_study(inner, module.make)
            archive.writestr(f"others/{name}.zip", packed.getvalue(), ZIP_LZMA)
    (target := Path(__file__).with_name(f"format-{FORMAT}.zip")).write_bytes(whole.getvalue())
    print(f"{target} takes {target.stat().st_size / 1000:.0f} KB.")


if __name__ == "__main__":
    main()
