"""The example study's story: a model-written text, whose simulated listeners follow surprisal."""

from pathlib import Path

import numpy as np

from syntrace import resources
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.response.model import ResponseModel
from syntrace.analysis.analyses.words.scoring import score_texts
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import write_text
from syntrace.analysis.io.tables import read_table
from syntrace.analysis.recordings.choices import STORY_BAND, STORY_EPOCH, Start, StorySettings
from syntrace.analysis.recordings.recording import STORY_SIMULATION_ENDING, Recording
from syntrace.analysis.recordings.store import EVENT
from syntrace.analysis.recordings.story_simulation import Response, SimulatedPart, StorySimulation
from syntrace.analysis.recordings.word_columns import with_word_times
from syntrace.analysis.recordings.word_times import Word
from syntrace.analysis.stimuli.editing import append
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.words import letters, sentence_starts

_MODEL = WordModel(lstm=True)
_SURPRISAL = "surprisal"
PLANTED = Response(predictor=_SURPRISAL, peak_ms=400, width_ms=70, microvolts=-0.6, channel="CP5")
_AT_ONSET = Response(peak_ms=110, width_ms=35, microvolts=3, channel="Cz")
_RATE_HZ = 64
_SEED = 0


def with_story_example(
    study: Study, folder: StudyFolder, threads: int, progress: Progress
) -> Study:
    """Everyone who is in the study hears it, as EEG that a template head takes to their cortex."""
    table = read_table(resources.FOLDER / "example-story.tsv")
    pairs = zip(table.texts("id"), table.texts("sentence"), strict=True)
    parts = tuple(Item(name, sentence=text) for name, text in pairs)
    texts, lstm, cache = [part.sentence for part in parts], study.lstm.source, folder.results.cache
    settings = study.word_settings
    scores = score_texts(_MODEL, texts, settings, threads, progress, lstm=lstm, cache=cache)
    usual = np.nanmean(np.concatenate([own.surprisal for own in scores]))
    random = np.random.default_rng(_SEED)
    spoken = {part.id: _as_if_spoken(part, random) for part in parts}
    heard = [
        SimulatedPart(
            event=part.id,
            onsets=tuple(word.onset / 1000 for word in spoken[part.id]),
            values={_SURPRISAL: np.nan_to_num(own.surprisal - usual).round(3).tolist()},
        )
        for part, own in zip(parts, scores, strict=True)
    ]
    listeners = [_listener(folder.path, name, heard, random) for name in study.participant_names]
    items = append(study.items, ItemTable(parts))
    told = (
        "The story is model-written too, and its word times and recordings are simulated: a "
        f"response to the LSTM's surprisal peaks {PLANTED.peak_ms:g} ms after each word, over the "
        "left of the scalp."
    )
    return study.edited(
        description=f"{study.description} {told}".strip(),
        items=items,
        own_words=with_word_times(study.own_words, items, spoken),
        word_models=study.models_with(_MODEL),
        recordings=(*study.recordings, *listeners),
        responses=[ResponseModel(predictors=(_MODEL.surprisal_column,))],
    )


def _as_if_spoken(part: Item, random: np.random.Generator) -> list[Word]:
    """A longer word lasts longer, and a pause comes before each sentence."""
    sizes = np.array([letters(word) for word in part.words])
    lasts = ((100 + 45 * sizes) * random.uniform(0.75, 1.25, len(sizes))).round()
    pauses = 400 * np.isin(np.arange(len(sizes)), sentence_starts(part.words))
    ends = np.cumsum(lasts + pauses)
    times = zip(part.words, (ends - lasts).tolist(), ends.tolist(), strict=True)
    return [Word(word, onset, np.nan, offset) for word, onset, offset in times]


def _listener(
    home: Path, name: str, heard: list[SimulatedPart], random: np.random.Generator
) -> Recording:
    recipe = StorySimulation(
        seed=int(random.integers(2**31)),
        parts=tuple(heard[at] for at in random.permutation(len(heard))),
        responses=(_AT_ONSET, PLANTED),
        rate_hz=_RATE_HZ,
    )
    file = home / "recordings" / f"{name}{STORY_SIMULATION_ENDING}"
    write_text(file, recipe.model_dump_json())
    return Recording(
        participant=name,
        epoch=STORY_EPOCH,
        path=file,
        space="template",
        grid="ico3",
        average_reference=True,
        band=STORY_BAND,
        id_column=EVENT,
        story=StorySettings(),
        starts=tuple(Start(part=part.event, event=part.event) for part in heard),
    )
