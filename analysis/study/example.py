"""The example study: model-written sentences, real BERT measures and simulated participants."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from syntrace import resources
from syntrace.analysis.bert.depth_table import every_stop
from syntrace.analysis.bert.depths import DEFAULT_MODEL, probes_for
from syntrace.analysis.brain.anatomy import fsaverage
from syntrace.analysis.brain.recordings import SIMULATION_ENDING, Recording
from syntrace.analysis.brain.simulation import Effect, Simulation, features_for, simulated_sources
from syntrace.analysis.files import replacing
from syntrace.analysis.progress import Progress
from syntrace.analysis.steps.depth import DEPTH, DepthMeasure
from syntrace.analysis.steps.measure import Measure
from syntrace.analysis.steps.rsa import SearchlightSettings
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.study.example_lstm import with_lstm_example
from syntrace.analysis.study.folder import StudyFolder
from syntrace.analysis.study.measures import depth_request
from syntrace.analysis.study.state import Study

PARTICIPANTS = 12
UNRELATED = "unrelated"  # a column of random numbers
_TITLE = "Example study with simulated participants."
_EFFECT_RADIUS_MM = 30.0
_EFFECT_STRENGTH = 0.16


class Planting(NamedTuple):
    measure: DepthMeasure
    region: str
    start_ms: float
    end_ms: float


def plantings() -> list[Planting]:
    layer = probes_for(DEFAULT_MODEL).card.best_layer
    vector = DepthMeasure(kind="vector", heard="MV", layer=layer)
    word = DepthMeasure(kind="word", word="V1", heard="MV", layer=layer)
    return [
        Planting(vector, "left pars triangularis", 150, 300),
        Planting(word, "left middle temporal", 350, 500),
    ]


def is_example(folder: StudyFolder) -> bool:
    return folder.exists and folder.load().description.startswith(_TITLE)


def create_example(
    folder: StudyFolder, model_folder: Path | None, threads: int, progress: Progress
) -> Study:
    """Write the study. Nothing is written until BERT has been read, so a failure leaves nothing."""
    folder.check_free()
    stimuli = resources.FOLDER / "example-stimuli.tsv"
    items = ItemTable.from_tsv(stimuli.read_text("utf-8"), stimuli.name)
    study, cache = Study(items=items, model_folder=model_folder), folder.results.cache
    # Into the cache, so that the BERT workspace opens filled in.
    stops = every_stop(items.role_names)
    study.bert_source.table(items.items, stops, cache, threads, progress.part(0, 0.8))
    effects = []
    for planting, part in progress.part(0.8, 0.8).each(plantings()):
        request = depth_request(study, planting.measure, cache)
        [measure] = DEPTH.run(planting.measure, [request], threads, part)
        effects.append(_effect(planting, measure))
    recordings = []
    for number in range(1, PARTICIPANTS + 1):
        name = f"simulated-{number:02}"
        recipe = Simulation(
            seed=number,
            ids=tuple(measure.ids),
            start_ms=-30,
            step_ms=10,
            samples=67,
            effects=tuple(effects),
        )
        path = folder.path / "recordings" / f"{name}{SIMULATION_ENDING}"
        with replacing(path) as temporary:
            temporary.write_text(recipe.model_dump_json(), "utf-8")
        recordings.append(Recording(participant=name, path=path))
    study = study.edited(
        description=_description(),
        depth_measures=tuple(planting.measure for planting in plantings()),
        recordings=tuple(recordings),
        tested=(*(planting.measure.name for planting in plantings()), UNRELATED),
        # The simulated sources lie about 14 mm apart, so the published 10 mm would pool none.
        searchlight=SearchlightSettings(radius_mm=20),
    )
    study = with_lstm_example(study, threads, progress.part(0.8, 1))
    folder.save(study)
    return study


def _effect(planting: Planting, measure: Measure) -> Effect:
    from syntrace.analysis.brain.rdm import model_rdm

    mesh = fsaverage()
    region = np.array([v for v in simulated_sources() if mesh.region(v) == planting.region])
    points = mesh.surfaces["inflated"][region]
    return Effect(
        measure=measure.name,
        centre=region[np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()],
        radius_mm=_EFFECT_RADIUS_MM,
        start_ms=planting.start_ms,
        end_ms=planting.end_ms,
        strength=_EFFECT_STRENGTH,
        features=features_for(model_rdm(measure.values)).round(4).tolist(),
    )


def _description() -> str:
    planted = "; ".join(
        f'"{each.measure.name}" around the {each.region} from {each.start_ms} to {each.end_ms} ms'
        for each in plantings()
    )
    return (
        f"{_TITLE} The sentences are model-written, and the BERT measures are real. Times count "
        f'from the main verb. Planted: {planted}. The column "{UNRELATED}" holds random numbers.'
    )
