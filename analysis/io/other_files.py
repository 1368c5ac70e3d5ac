"""Files that are given as tables and are something else, refused under their own names."""

import re

from syntrace.analysis.core.errors import InputError

SAVE_AS_TABLE = 'Save it as an Excel workbook or as "CSV UTF-8".'

_COPY_THE_TABLE = "Copy its table into a spreadsheet, and save that."
_TO_WORD_TIMES = 'In the Recordings panel, choose "Word times…" and give it there.'
_EPRIME = re.compile(r"\.(?:edat|emrg)\d?\Z", re.IGNORECASE)
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_SCALAR = rf"(?:{_STRING}|-?\d[\d.eE+-]*+|true|false|null)"
# By how it starts, so that damaged JSON is named too. "[1] The dog ran." is none.
_JSON = re.compile(
    rf"[\[\s]*+\{{\s*+(?:{_STRING}\s*+:|\}}[\]\s]*+\Z)"
    rf"|\s*+\[[\[\s]*+(?:(?:{_SCALAR}\s*+,\s*+)++{_SCALAR}\s*+[,\]]"
    rf"|{_SCALAR}?[\]\s]++(?:,\s*+\[|\Z))"
)
_WHISPER = re.compile(r'"(?:segments|word_segments|words|chunks)"\s*:\s*\[')
_TIMED = re.compile(r'"(?:start|timestamp)"\s*:')
_MARKUP = {
    r'File type ?= ?"ooTextFile.{,40}"TextGrid"': f"is a TextGrid, not a table. {_TO_WORD_TIMES}",
    r"<(?:!doctype html|html|head|body|table)[\s>](?=.*?<\w)": (
        f"is a web page (HTML), not a table. {_COPY_THE_TABLE}"
    ),
    r"<\?xml\s|<(\w{3,}+)[^<>]*+>\s*+<\w.*</\1>\s*\Z": (
        "is XML, not a table. Export a table from the program that wrote it."
    ),
    r"\{\\rtf": f"is a Rich Text document, not a table. {_COPY_THE_TABLE}",
}


def refuse_document(content: bytes, name: str) -> None:
    if _EPRIME.search(name):
        raise InputError(
            f"{name} is E-Prime's binary data file, which only E-Prime reads. Choose the .txt "
            "log that E-Prime saved beside it, or export it from E-DataAid as text."
        )
    zipped, compound = content.startswith(b"PK\x03\x04"), content.startswith(b"\xd0\xcf\x11\xe0")
    parts = content[-(2**16) :] if zipped else b""  # a zip file ends with their names
    kinds = {
        "a PDF": content.startswith(b"%PDF-"),
        "a Word document": (b"word/document.xml" in parts and b"xl/workbook" not in parts)
        or (compound and name.lower().endswith(".doc")),
        "an OpenDocument text": zipped and b"opendocument.text" in content[:100],
    }
    for kind in filter(kinds.get, kinds):
        raise InputError(f"{name} is {kind}, not a table. {_COPY_THE_TABLE}")


def is_json(text: str) -> bool:
    return bool(_JSON.match(text))


def refuse_markup(text: str, name: str) -> None:
    if is_json(text):
        if _WHISPER.search(text) and _TIMED.search(text):
            raise InputError(
                f"{name} is JSON with Whisper's word times, not a table. {_TO_WORD_TIMES}"
            )
        if '"region_meta"' in text or '"sentence_good"' in text:
            raise InputError(
                f"{name} is JSON with a test suite, not a table. Import it in the Surprisal "
                "workspace, under Test suites."
            )
        raise InputError(f"{name} is JSON, not a table. Convert it to CSV or an Excel workbook.")
    for start, fault in _MARKUP.items():
        if re.match(rf"\s*+(?:{start})", text, re.IGNORECASE | re.DOTALL):
            raise InputError(f"{name} {fault}")
