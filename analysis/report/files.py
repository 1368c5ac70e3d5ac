"""A report's files: their names, its tables, and the move into place once all are written."""

import json
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from syntrace.analysis.io.files import cannot_write
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.study.report_parts import Sheet

PAGE = "report.html"
_LIST = ".report-files.json"
_OURS = re.compile(r"(figures|tables)/[a-z0-9-]+\.(png|svg|pdf|tsv)")


def slug(text: str) -> str:
    """Safe in any file system, link and shell. It need not be distinct: names also get a number."""
    return "-".join(re.findall("[a-z0-9]+", text.lower()))[:50].rstrip("-")


def write_sheet(path: Path, sheet: Sheet, simulated: bool) -> None:
    mark = ["simulated"] if simulated and "data" not in sheet.columns else []
    write_table(path, [*sheet.columns, *["data"] * len(mark)], ([*r, *mark] for r in sheet.rows))


@contextmanager
def drafting(out: Path) -> Iterator[Path]:
    """A folder whose files replace those of the report in `out`, unless the work stops first."""
    draft = out / f".{uuid.uuid4().hex}"
    try:
        for part in ("figures", "tables"):
            (draft / part).mkdir(parents=True)
        yield draft
        names = sorted(path.relative_to(draft).as_posix() for path in draft.glob("*/*"))
        # An earlier report's figure may be of a result that has since gone stale.
        for name in _earlier(out):
            (out / name).unlink(missing_ok=True)
        (out / _LIST).write_text(json.dumps(names), "utf-8")
        for name in (*names, PAGE):
            (out / name).parent.mkdir(exist_ok=True)
            (draft / name).replace(out / name)
    except OSError as error:
        raise cannot_write(out, error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _earlier(out: Path) -> list[str]:
    with suppress(FileNotFoundError, ValueError, TypeError):
        return [name for name in json.loads((out / _LIST).read_bytes()) if _OURS.fullmatch(name)]
    return []
