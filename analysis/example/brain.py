"""The example study's Brain workspace: simulated participants, with effects of real measures."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.comparison.step import Comparison
from syntrace.analysis.analyses.influence.step import INFLUENCE
from syntrace.analysis.analyses.measures.depth import DepthMeasure, compute_measure
from syntrace.analysis.analyses.measures.tasks import depth_request
from syntrace.analysis.analyses.region_fit.step import RegionChoice
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.example.lesions import describe_lesions, with_lesions
from syntrace.analysis.io.files import write_text
from syntrace.analysis.models.transformer.quantities import OF_A_READING, Quantity
from syntrace.analysis.recordings.choices import time_column
from syntrace.analysis.recordings.recording import SIMULATION_ENDING, Recording
from syntrace.analysis.recordings.simulation import (
    Effect,
    Envelope,
    Simulation,
    centre_of,
    features_for,
)
from syntrace.analysis.recordings.word_times import POINTS
from syntrace.analysis.stimuli.editing import add_columns
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.measure import Measure

PARTICIPANTS = 12
UNRELATED = "unrelated"  # a column of random numbers
_EPOCHS = ("V1", "PP1", "MV")
_LAG_MS = 60
_KEPT_TRIALS = 0.8  # as if the others had been rejected
_EFFECT_RADIUS_MM = 30.0
_SEED = 0


class Planting(NamedTuple):
    epoch: str
    candidates: Sequence[Quantity]  # for its measure, each taken at the epoch's word
    region: str
    start_ms: float
    end_ms: float
    strength: float
    envelope: Envelope | None = None


def _of_words(*roles: str) -> list[Quantity]:
    return [Quantity(kind, role) for kind in ("word", "change") for role in roles]


_AT_V1 = (Quantity("vector"), Quantity("mismatch", "Passive"), Quantity("word", "V1"))
_LEADER, _FOLLOWER = (Quantity("word", "V1"),), _of_words("SN", "PP1", "PP2", "PP3")
# The first two overlap, and the second rises and falls after the first.
PLANTINGS = (
    Planting("MV", _LEADER, "left middle temporal", 60, 500, 0.17, Envelope()),
    Planting("MV", _FOLLOWER, "left superior temporal", 120, 560, 0.17, Envelope(lag_ms=_LAG_MS)),
    Planting("V1", _AT_V1, "left pars triangularis", 150, 300, 0.14),
    Planting("PP1", _of_words("SN", "V1"), "right supramarginal", 250, 400, 0.14),
    Planting("V1", (), "left inferior parietal", 350, 500, 0.2),  # of LSTM units
)


def with_brain_example(
    study: Study, folder: StudyFolder, threads: int, progress: Progress
) -> Study:
    """Measures that resemble each other fit each other's effects. Which do depends on the model,
    so each planting takes the candidate that is least like those before it."""
    layer = study.bert_source.probes().card.best_layer
    chosen: dict[Measure, DepthMeasure] = {}
    for planting, part in progress.each(PLANTINGS[:-1]):
        candidates = {}
        for (kind, of), each in part.each(planting.candidates):
            word, reading = ("", of) if kind in OF_A_READING else (of, "")
            depth = DepthMeasure(
                kind=kind, heard=planting.epoch, word=word, reading=reading, layer=layer
            )
            request = depth_request(study, depth, folder.results.cache)
            candidates[compute_measure(depth, request, threads, each)] = depth
        measure = least_like([*chosen], [*candidates])
        chosen[measure] = candidates[measure]
    study = study.edited(depth_measures=[*chosen.values()])
    study, units = with_lesions(study, PLANTINGS[-1].epoch, threads, progress.part(1, 1))
    study = with_plantings(study, folder.path, [*chosen, units])
    return study.edited(description=f"{study.description} {describe_lesions(study)}")


def least_like(others: Sequence[Measure], candidates: Sequence[Measure]) -> Measure:
    """By the closest of its RDM's rank correlations with theirs."""
    from scipy.stats import spearmanr

    from syntrace.analysis.stats.rdm import model_rdm

    def likeness(one: Measure) -> float:
        rdm, theirs = model_rdm(one.values), (model_rdm(other.of(one.ids)) for other in others)
        return max((abs(spearmanr(rdm, each).statistic) for each in theirs), default=0)

    return min(candidates, key=likeness)


def with_plantings(study: Study, path: Path, measures: Sequence[Measure]) -> Study:
    """Write the recordings, with one of the measures at each of PLANTINGS."""
    ids, pairs = (
        [item.id for item in study.items.analysed()],
        [*zip(PLANTINGS, measures, strict=True)],
    )
    effects = [(planting.epoch, _effect(planting, measure, ids)) for planting, measure in pairs]
    random, recordings = np.random.default_rng(_SEED), []
    for number in range(1, PARTICIPANTS + 1):
        name = f"simulated-{number:02}"
        kept = np.sort(random.permutation(len(ids))[: round(_KEPT_TRIALS * len(ids))])
        for epoch in _EPOCHS:
            recipe = Simulation(
                seed=int(random.integers(2**31)),
                ids=tuple(ids[row] for row in kept),
                start_ms=-30,
                step_ms=10,
                samples=67,
                effects=tuple(effect.of_items(kept) for own, effect in effects if own == epoch),
            )
            file = path / "recordings" / f"{name}-{epoch}{SIMULATION_ENDING}"
            write_text(file, recipe.model_dump_json())
            recordings.append(Recording(participant=name, epoch=epoch, path=file))
    planted = [EffectKey(measure.name, planting.epoch) for planting, measure in pairs]
    every = (EffectKey(measure.name, epoch) for measure in measures for epoch in _EPOCHS)
    return study.edited(
        description=f"{study.description} {_description(planted)}",
        items=_with_word_times(study.items),
        recordings=tuple(recordings),
        tested=(*(measure.name for measure in measures), UNRELATED),
        skipped=tuple(effect for effect in every if effect not in planted),
        pair=tuple(planted[:2]),
        comparisons=[Comparison(planted[0].measure, *planted[1])],
        region_fits=[RegionChoice(planted[0].measure, PLANTINGS[0].region, planted[0].epoch)],
        wanted=(*study.wanted, INFLUENCE.name),
        # The simulated sources lie about 14 mm apart, so the published 10 mm would pool none.
        searchlight=SearchlightSettings(radius_mm=20),
    )


def _effect(planting: Planting, measure: Measure, ids: Sequence[str]) -> Effect:
    from syntrace.analysis.stats.rdm import model_rdm

    return Effect(
        measure=measure.name,
        centre=centre_of(planting.region),
        radius_mm=_EFFECT_RADIUS_MM,
        start_ms=planting.start_ms,
        end_ms=planting.end_ms,
        strength=planting.strength,
        features=features_for(model_rdm(measure.of(ids))).round(4).tolist(),
        envelope=planting.envelope,
    )


def _with_word_times(items: ItemTable) -> ItemTable:
    """As if spoken: a longer word lasts longer, and becomes unique in its second half."""
    random = np.random.default_rng(_SEED)
    columns: dict[str, list[str]] = {
        time_column(role, point): [] for role in _EPOCHS for point in POINTS
    }
    for item in items.items:
        letters = np.array([len(word) for word in item.words])
        lasts = (60 + 45 * letters) * random.uniform(0.85, 1.15, len(letters))
        for role in _EPOCHS:
            word = item.roles[role]
            times = lasts[:word].sum() + lasts[word] * np.array([0, random.uniform(0.55, 0.9), 1])
            for point, time in zip(POINTS, times, strict=True):
                columns[time_column(role, point)].append(f"{time:.0f}")
    return add_columns(items, columns)


def _description(planted: Sequence[EffectKey]) -> str:
    places = "; ".join(
        f'"{effect.measure}" around the {each.region}, {each.start_ms} to {each.end_ms} ms after '
        f"{each.epoch}"
        for effect, each in zip(planted, PLANTINGS, strict=True)
    )
    return (
        f"The recordings and the word times are simulated. Planted: {places}. The first two "
        f"overlap, and the second rises and falls {_LAG_MS} ms after the first: a directed "
        f'influence. The column "{UNRELATED}" holds random numbers.'
    )
