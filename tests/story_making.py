"""Small stories, with recordings in which each word leaves a known mark."""

import mne
import numpy as np

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.stories.source import story_source
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.choices import Start, StorySettings
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.story_simulation import CHANNELS, MONTAGE
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.own_words import ONSET, OwnWords
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.status import study_status

TEXTS = {
    "one": " ".join(["The keeper lit the lamp.", "Then a grey boat came round the point."] * 3),
    "two": " ".join(["Nobody was on the deck.", "She rang the old bell twice."] * 3),
}
STARTS = (Start(part="one", event="A"), Start(part="two", event="B"))
NAMES = list(CHANNELS[:6])


def onsets_of(part):
    """In seconds. The parts last 16 and 14 s."""
    count = len(TEXTS[part].split())
    return 0.5 + 0.4 * np.arange(count) + 0.01 * (np.arange(count) % 5)


def write_textgrid(path, words, onsets):
    rows = [(0, onsets[0], ""), *zip(onsets, [*onsets[1:], onsets[-1] + 0.3], words, strict=True)]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "0", str(rows[-1][1])]
    lines += ["<exists>", "1", '"IntervalTier"', '"words"', "0", str(rows[-1][1]), str(len(rows))]
    lines += [f'{start:.3f}\n{end:.3f}\n"{word}"' for start, end, word in rows]
    path.write_text("\n".join(lines) + "\n")
    return path


def story_raw(heard, seconds=40, rate=250.0, seed=0, marks=(), delay=0.0, noise_uv=1.0):
    """`heard` has (event, part, second). Each word gives Cz 20 µV at 200 ms; `marks` are added."""
    times = np.arange(round(seconds * rate)) / rate
    data = noise_uv * np.random.default_rng(seed).standard_normal((len(NAMES), len(times)))
    for _, part, start in heard:
        for onset in onsets_of(part):
            data[0] += 20 * np.exp(-0.5 * ((times - start - delay - onset - 0.2) / 0.03) ** 2)
    raw = mne.io.RawArray(1e-6 * data, mne.create_info(NAMES, rate, "eeg"), verbose="warning")
    notes = [*((start, 0, event) for event, _, start in heard if event), *marks]
    if notes:
        raw.set_annotations(mne.Annotations(*zip(*notes, strict=True)))
    return raw.set_montage(MONTAGE)


def saved(raw, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    raw.save(path, overwrite=True, verbose="warning")
    return path


def story_recording(path, **choices):
    usual = {"story": StorySettings(), "starts": STARTS, "id_column": "event", "space": "sensors"}
    name = path.name.partition("_")[0]
    return Recording(participant=name, epoch="story", path=path, **usual | choices)


def story_study(*recordings, **more):
    items = ItemTable(tuple(Item(part, sentence=text) for part, text in TEXTS.items()))
    onsets = {
        f"{part}#{at}": f"{1000 * onset:.0f}"
        for part in TEXTS
        for at, onset in enumerate(onsets_of(part), 1)
    }
    words = OwnWords().with_cells({ONSET: onsets}, items)
    return Study(items=items, own_words=words, recordings=recordings, **more)


def plan_of(study, folder):
    home = StudyFolder(folder / "study")
    return Plan(study, study_status(home, study, Progress()).enrolments, home.results)


def listeners_of(study, folder, names=()):
    return story_source(plan_of(study, folder), names).load()


def mean_response(part, row):
    """From 0 to 390 ms, over the words whose samples are all good."""
    data, length = part.read(0, part.samples)[row], round(0.4 * part.rate)
    kept = [at for at in part.onset_samples if part.good[at : at + length].all()]
    return np.mean([data[at : at + length] for at in kept], axis=0)
