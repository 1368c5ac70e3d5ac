"""The stored step that scores every layer at every time, trained and untrained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.encoding.model import Encoding
from syntrace.analysis.analyses.encoding.trials import Cohort, Part
from syntrace.analysis.analyses.encoding.vectors import Vectors
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.core.threads import spread
from syntrace.analysis.stats.encoding_scores import Pooled, Scores, explainable

NETWORKS = "trained", "untrained"


@dataclass(frozen=True, eq=False)
class LayerScores:
    """All places are pooled. A score's sum over the folds is the participant's."""

    layers: Sequence[int]
    r: np.ndarray  # (networks, layers, participants, folds, times), with the controls
    partial_r: np.ndarray  # likewise, beyond them
    merit: np.ndarray  # (networks, layers, folds), from each fold's training folds alone
    controls_r: np.ndarray  # (participants, times)
    explainable: np.ndarray  # likewise; NaN for one whose trials do not repeat

    def chosen(self, named: int | None) -> np.ndarray:
        """(networks, folds): places in `layers`. No fold has a say in its own best layer."""
        best = np.asarray(self.merit.argmax(axis=1))
        return best if named is None else np.full_like(best, self.layers.index(named))


@dataclass(frozen=True, eq=False)
class LayersRequest:
    cohort: Cohort
    networks: Sequence[Mapping[str, Vectors]]  # as in `NETWORKS`, each by its shares


def _run(_: Encoding, request: LayersRequest, threads: int, progress: Progress) -> LayerScores:
    cohort = request.cohort
    people, times = len(cohort.people), cohort.bins.shape[1]
    shape = len(Scores._fields), len(NETWORKS), people, cohort.split.fold_of.max() + 1, times
    found, (controls, shares) = dict[int, np.ndarray](), np.empty((2, people, times))
    stored = [(at, own, name) for at, own in enumerate(request.networks) for name in own]
    for at, bar in progress.each(range(people)):
        bar.update(0, f"Every layer: {cohort.people[at].observed.name}")
        for part, rest in cohort.parts(cohort.people[at], bar, pooled=True):
            pooled = Pooled(part.held)
            controls[at, part.times] = pooled.of_controls()
            shares[at, part.times] = explainable(part.held, part.words)
            for (network, own, name), piece in rest.each(stored):
                for layer, scores in _scored(pooled, part, own[name], threads, piece).items():
                    found.setdefault(layer, np.zeros(shape))[:, network, at, :, part.times] = scores
            del part, pooled
    r, partial_r, merit = np.stack([found[layer] for layer in sorted(found)], axis=2)
    return LayerScores(sorted(found), r, partial_r, merit.sum(axis=(2, 4)), controls, shares)


def _scored(
    pooled: Pooled, part: Part, vectors: Vectors, threads: int, progress: Progress
) -> dict[int, Scores]:
    found: dict[int, Scores] = {}

    def score(at: int) -> None:
        found[vectors.numbers[at]] = pooled.of(vectors.features[at][:, part.words], progress)

    spread(score, range(len(vectors.numbers)), threads, progress)
    return found


LAYER_SCORES = Step("layer scores", 1, LayerScores, one_by_one(_run), lambda _: "", remote=True)
