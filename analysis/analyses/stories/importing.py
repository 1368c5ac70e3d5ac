"""A story's texts, word times and sounds, from files into a study."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from syntrace.analysis.analyses.stories.state import Sound, StoriesStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.text_files import MAX_LINE_LENGTH, read_plain_text
from syntrace.analysis.recordings.continuous.envelope import sound_seconds
from syntrace.analysis.recordings.matching import plain_form
from syntrace.analysis.recordings.store import natural_order
from syntrace.analysis.recordings.story_times import read_transcripts, spoken, story_times
from syntrace.analysis.recordings.word_columns import with_word_times
from syntrace.analysis.recordings.word_times import Transcript, spelling
from syntrace.analysis.stimuli.editing import append
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.scripts import script_of

PART_COLUMNS = ("Part", "Words", "With a time", "Minutes", "Sound", "Remarks")
_LEAST_WORDS = 50  # a shorter item is taken for a sentence, unless it was brought as a part
_NO_TEXT = "The text is the transcript's. Without punctuation, a model's surprisal is less exact."


@dataclass(frozen=True)
class StoryFiles:
    """A text's or a sound's name says which part it is."""

    texts: tuple[Path, ...] = ()
    times: tuple[Path, ...] = ()
    sounds: tuple[Path, ...] = ()
    tier: str = ""  # of the TextGrids; by default the one that is named for words

    @classmethod
    def by_their_endings(cls, paths: Sequence[Path], tier: str = "") -> "StoryFiles":
        texts, sounds = ([p for p in paths if p.suffix.casefold() == e] for e in (".txt", ".wav"))
        times = (path for path in paths if path not in (*texts, *sounds))
        return cls(tuple(texts), tuple(times), tuple(sounds), tier)


class Brought(NamedTuple):
    changes: dict[str, object]  # for the study
    parts: list[str]
    remarks: dict[str, str]  # by part
    rows: list[list[str]]  # under PART_COLUMNS
    untimed: list[str]  # the parts that still lack word times


def likely_parts(study: StoriesStudy) -> list[str]:
    """Those that recordings start or sounds belong to, and any other long item."""
    known = {*study.story_parts, *(sound.part for sound in study.sounds)}
    chosen = (item for _, item in study.items.chosen())
    found = {item.id for item in chosen if item.id in known or len(item.words) >= _LEAST_WORDS}
    return sorted(found, key=natural_order)


def is_only_a_story(study: StoriesStudy) -> bool:
    """Then further recordings are of it too. Passages of under a minute may be trials instead."""
    if study.recordings:
        return all(each.story for each in study.recordings)
    parts, items = likely_parts(study), [item.id for _, item in study.items.chosen()]
    if not (parts and len(parts) == len(items)):
        return False
    return bool(study.sounds) or any(ms > 60_000 for ms in study.word_onsets().values())


def bring_story(study: StoriesStudy, files: StoryFiles, progress: Progress) -> Brought:
    """A part that the study has keeps whatever these files do not replace."""
    present = likely_parts(study)
    texts = _named((path.stem, _read_text(path)) for path in files.texts)
    read = progress.part(0, 0.2).each(files.times)
    transcripts = [own for path, _ in read for own in read_transcripts(path, files.tier)]
    remarks: dict[str, str] = {}
    if not texts:
        known = {item.id: item.words for item in study.items.analysed() if item.id in present}
        new = [own for own in transcripts if _part_of(own, known) is None]
        texts = _named((own.name, " ".join(w.text for w in spoken(own))) for own in new)
        remarks = {name: _NO_TEXT for name, text in texts.items() if "." not in text}
    items = _with_texts(study.items, texts, present)
    parts = sorted({*present, *texts}, key=natural_order)
    words = {item.id: item.words for item in items.analysed() if item.id in parts}
    timed, names = {}, {plain_form(part): part for part in parts}
    for transcript, _ in progress.part(0.2, 0.7).each(transcripts):
        if (part := _part_of(transcript, words)) is None and len(words) == len(transcripts) == 1:
            [part] = words
        if part is None or part in timed:
            fault = "has the words of no part" if part is None else f'times "{part}" a second time'
            raise InputError(
                f"{transcript.place} ({transcript.name}) {fault}. Choose one text and one set of "
                "times for each part, with the same name."
            )
        timed[part], remark = story_times(part, words[part], transcript)
        remarks[part] = f"{remarks.get(part, '')} {remark}".strip()
        names.setdefault(plain_form(transcript.name), part)
    study = study.edited(items=items, own_words=with_word_times(study.own_words, items, timed))
    sounds = {sound.part: sound for sound in study.sounds}
    for path, _ in progress.part(0.7, 1).each(files.sounds):
        alone = parts[0] if len(parts) == len(files.sounds) == 1 else ""
        if not (part := names.get(plain_form(path.stem), alone)):
            raise InputError(
                f"{path.name} has the name of no part ({listed(parts) or 'there is none yet'}). "
                "Name each sound as its text or its word times are named."
            )
        sounds[part] = _checked_sound(study, part, path)
    study = study.edited(sounds=tuple(sounds.values()))
    changes = {name: getattr(study, name) for name in ("items", "own_words", "sounds")}
    return Brought(changes, parts, remarks, *_rows(study, words, remarks))


def _read_text(path: Path) -> str:
    text = " ".join(read_plain_text(path).split())
    if text.startswith(("{\\rtf", "%PDF", 'File type = "ooText')) or not spelling(text):
        raise InputError(f"{path.name} holds no plain prose. Save the story's text as a .txt file.")
    return text


def _named(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for name, text in pairs:
        if (name := " ".join(name.split())) in texts or not (name and text):
            fault = f'Two parts are named "{name}"' if name in texts else "A part is blank"
            raise InputError(f"{fault}. Give each part its own name and its words.")
        if len(text) > MAX_LINE_LENGTH:
            raise InputError(
                f'The part "{name}" has more than {MAX_LINE_LENGTH:,} characters. Split it, with '
                "its times, at a pause."
            )
        texts[name] = text
    return texts


def _with_texts(table: ItemTable, texts: Mapping[str, str], parts: Collection[str]) -> ItemTable:
    kept = [item for item in table.items if not item.blank]
    for item in (item for item in kept if item.id in texts and item.id not in parts):
        if item.words not in ((), tuple(texts[item.id].split())):
            raise InputError(f'The stimuli have another item "{item.id}". Rename it, or the file.')
    changed = tuple(
        replace(item.with_sentence(texts[item.id]), included=True) if item.id in texts else item
        for item in kept
    )
    names = sorted(texts.keys() - {item.id for item in kept}, key=natural_order)
    new = ItemTable(tuple(Item(name, sentence=texts[name]) for name in names))
    return append(replace(table, items=changed), new) if texts else table


def _part_of(transcript: Transcript, words: Mapping[str, Sequence[str]]) -> str | None:
    """By its name; or else the one that has most of its pairs of words."""

    def pairs(texts: Iterable[str]) -> set[tuple[str, str]]:
        plain = [*filter(None, map(spelling, texts))]
        return set(pairwise(plain))

    if named := [part for part in words if plain_form(part) == plain_form(transcript.name)]:
        return named[0]
    heard = pairs(word.text for word in spoken(transcript))
    alike = [part for part, own in words.items() if 2 * len(heard & pairs(own)) > len(heard)]
    return alike[0] if len(alike) == 1 else None


def _checked_sound(study: StoriesStudy, part: str, path: Path) -> Sound:
    onsets = (ms for word, ms in study.word_onsets().items() if word.rpartition("#")[0] == part)
    last, seconds = max(filter(math.isfinite, onsets), default=0) / 1000, sound_seconds(path)
    if seconds < last:
        raise InputError(
            f'{path.name} lasts {seconds:.1f} s, but the last word of "{part}" starts at '
            f"{last:.1f} s. Choose the sound that the times are of."
        )
    return Sound(part=part, path=path)


def _rows(
    study: StoriesStudy, words: Mapping[str, Sequence[str]], remarks: Mapping[str, str]
) -> tuple[list[list[str]], list[str]]:
    """With the parts that lack word times."""
    onsets, sounds = study.word_onsets(), {sound.part: sound.path.name for sound in study.sounds}
    timed = {word.rpartition("#")[0] for word, ms in onsets.items() if math.isfinite(ms)}
    items, rows = {item.id: item for item in study.items.analysed()}, []
    for part in sorted(words, key=natural_order):
        cells, remark = ["0", ""], "It needs word times."
        if part in timed:
            script = script_of(items[part], onsets)
            cells = [f"{len(script.words):,}", f"{script.seconds / 60:.1f}"]
            remark = remarks.get(part, "")
        rows.append([part, f"{len(words[part]):,}", *cells, sounds.get(part, ""), remark])
    return rows, [row[0] for row in rows if row[0] not in timed]
