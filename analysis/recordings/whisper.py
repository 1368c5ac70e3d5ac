"""Word times from the JSON that Whisper and the programs built on it write."""

import json
import math
import re
from pathlib import Path
from typing import Any

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.text_files import read_plain_text
from syntrace.analysis.recordings.word_times import Transcript, Word

_LONGEST_WORD_S = 30  # Whisper hears no more at once, so a longer word is timed in another unit
_SOUND_SUFFIX = re.compile(r"(?:\.(?:wav|mp3|flac|ogg|m4a|aiff?))?(?:\.words)?\Z", re.IGNORECASE)


def read_whisper(path: Path) -> Transcript:
    try:
        content = json.loads(read_plain_text(path), parse_int=float)
    except (ValueError, RecursionError) as error:
        place = f", line {error.lineno}," if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(
            f"{path}{place} is damaged, or is not one piece of JSON. Choose the files as Whisper "
            "wrote them, one for each sentence."
        ) from error
    if isinstance(content, list):  # of faster-whisper's segments, or of words
        content = {"segments": content, "words": [e for e in _objects(content) if "word" in e]}
    if not isinstance(content, dict):
        content = {}
    segments = _objects(content.get("segments"))
    entries = (
        [entry for segment in segments for entry in _objects(segment.get("words"))]
        or _objects(content.get("word_segments"))
        or _objects(content.get("words"))
        or _objects(content.get("chunks"))
    )
    words = tuple(_word(entry, f"{path}, word {n}") for n, entry in enumerate(entries, 1))
    phrases = sum(len(word.text.split()) > 1 for word in words)
    if 2 * phrases < len(words) and not all(math.isnan(word.onset) for word in words):
        return Transcript(_SOUND_SUFFIX.sub("", path.stem), path.name, words)
    if any("text" in each for each in segments) or "chunks" in content or "text" in content:
        raise InputError(
            f"{path} is Whisper's JSON, but has no word times. Run Whisper again with "
            '--word_timestamps True; in transformers, use return_timestamps="word", and in the '
            'API, timestamp_granularities=["word"].'
        )
    raise InputError(
        f"{path} is JSON, but not Whisper's word times. Choose Whisper's files or TextGrids."
    )


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _word(entry: dict[str, Any], place: str) -> Word:
    """WhisperX gives a numeral no times, and transformers may give the last word no end."""
    text = entry.get("word", entry.get("text"))
    times = entry.get("timestamp", [entry.get("start"), entry.get("end")])
    match times:
        case [float() | None as start, float() | None as end]:
            start, end = (math.nan if time is None else time for time in (start, end))
            length = end - start
            if not (
                start < 0 or math.inf in (start, end) or length < 0 or length > _LONGEST_WORD_S
            ):
                spelled = text.strip() if isinstance(text, str) else ""
                return Word(spelled, 1000 * start, math.nan, 1000 * end)
    raise InputError(
        f"{place}: the JSON gives {str(times)[:60]}, which is not a word's start and end in "
        "seconds. Choose the file as Whisper wrote it."
    )
