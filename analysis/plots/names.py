"""Names made short enough for a figure."""

import textwrap


def brief(text: str, most: int = 32) -> str:
    """A name short enough for an axis. Both ends stay, since names often differ at the last."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(brief(text, 2 * width - 6), width)
