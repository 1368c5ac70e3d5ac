"""Writing the stimulus files that are lines of text, not tables."""

from pathlib import Path

from syntrace.analysis.io.files import replacing


def write_plain_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8", newline="")
