"""A user's file as bytes or as text."""

from pathlib import Path

from syntrace.analysis.errors import InputError

MAX_BYTES = 200_000_000

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"{path.name} is larger than {MAX_BYTES // 10**6} MB. Keep only what you need."
            )
        return path.read_bytes()
    except OSError as error:
        raise cannot_read(path, error) from error


def cannot_read(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path} could not be read ({error.strerror or error}). Check the name and place."
    )


def decode(content: bytes, name: str, remedy: str = "Save it as UTF-8 text.") -> str:
    from charset_normalizer import from_bytes

    # Tables are mostly digits and punctuation, which the default threshold takes for noise.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # Valid UTF-8 is no accident, though on a short table the ranking may favour cp1252.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or "\0" in str(match):
        raise InputError(f"{name} is not plain text in a known encoding. {remedy}")
    return str(match).removeprefix("\ufeff")


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path.name)
