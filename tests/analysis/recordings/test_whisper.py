import json
import math

import pytest

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.whisper import read_whisper
from syntrace.analysis.recordings.word_times import read_textgrid, time_words

TIMES = [(" Hens", 0, 0.5), (" cluck.", 0.625, 1)]
WORDS = [{"word": word, "start": start, "end": end} for word, start, end in TIMES]
TEXTS = [{"text": word, "start": start, "end": end} for word, start, end in TIMES]
SEGMENT = {"text": " Hens cluck.", "start": 0, "end": 1}
FORMS = {
    "openai-whisper": {"segments": [{"words": WORDS[:1]}, {"words": WORDS[1:]}]},
    "WhisperX": {"segments": [SEGMENT | {"words": WORDS}], "word_segments": WORDS},
    "WhisperX's words": {"word_segments": WORDS},
    "whisper-timestamped": {"segments": [{"words": [{**TEXTS[0], "text": "[*]"}, *TEXTS]}]},
    "API": {"text": "Hens cluck.", "segments": [SEGMENT], "words": WORDS},
    "transformers": {"chunks": [{"text": word, "timestamp": times} for word, *times in TIMES]},
    "a list of segments": [SEGMENT | {"words": WORDS}],
    "a list of words": WORDS,
}


def saved(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


@pytest.mark.parametrize("form", FORMS)
def test_each_programs_words(tmp_path, form):
    transcript = read_whisper(saved(tmp_path / "s1.json", FORMS[form]))
    words = time_words({"s1": ["Hens", "cluck."]}, [transcript]).words["s1"]
    assert [(word.onset, word.offset) for word in words] == [(0, 500), (625, 1000)]


@pytest.mark.parametrize("name", ["s2.json", "s2.wav.json", "s2.wav.words.json"])
def test_joined_by_name_and_else_by_words(tmp_path, name):
    transcript = read_whisper(saved(tmp_path / name, FORMS["API"]))
    same = ["Hens", "cluck"]
    assert [*time_words({"s1": same, "s2": same}, [transcript]).words] == ["s2"]
    assert [*time_words({"a": ["Owls", "hunt"], "b": same}, [transcript]).words] == ["b"]


def test_a_word_without_times_shifts_no_other(tmp_path):
    content = {"word_segments": [{"word": "12"}, WORDS[0], {**WORDS[1], "end": None}]}
    transcript = read_whisper(saved(tmp_path / "a.json", content))
    words = time_words({"a": ["12", "hens", "cluck"]}, [transcript]).words["a"]
    assert [word.onset for word in words] == pytest.approx([math.nan, 0, 625], nan_ok=True)
    assert math.isnan(words[-1].offset)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"text": " Hens cluck.", "segments": [SEGMENT]}, "no word times.*--word_timestamps True"),
        ({"chunks": [{"text": " Hens cluck.", "timestamp": [0, 1]}]}, "no word times"),
        ({"text": "Hens cluck."}, "no word times"),
        ({"TaskName": "hear", "words": ["a"]}, "is JSON, but not Whisper's"),
        ([1, 2], "is JSON, but not Whisper's"),
        ("3", "is JSON, but not Whisper's"),
        ({"words": [{"text": "Hens", "start": 200, "end": 500}]}, "word 1: .* in seconds"),
        ({"words": [WORDS[0], {**WORDS[1], "end": 0.5}]}, "word 2: .* in seconds"),
        ({"words": [{**WORDS[0], "start": "soon"}]}, "word 1: .* in seconds"),
        ('{"segments":\n[', "line 2, is damaged"),
        ("[" * 100_000, "is damaged"),
    ],
    ids=range(11),
)
def test_refusals(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"a\.json.*{message}"):
        read_whisper(saved(tmp_path / "a.json", content))


def test_json_is_not_called_a_damaged_textgrid(tmp_path):
    with pytest.raises(InputError, match="is JSON, not a TextGrid"):
        read_textgrid(saved(tmp_path / "a.TextGrid", FORMS["API"]))
