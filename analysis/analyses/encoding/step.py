"""The stored result of an encoding model: every layer's scores, and the verdict on one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.encoding.gains import Tables, set_noun
from syntrace.analysis.analyses.encoding.layers import LayerScores
from syntrace.analysis.analyses.encoding.model import Encoding
from syntrace.analysis.analyses.encoding.trials import Cohort
from syntrace.analysis.analyses.encoding.vectors import Vectors
from syntrace.analysis.analyses.encoding.wording import fit_methods, layer_methods
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.core.wording import with_and
from syntrace.analysis.effects.gains import Gains, gain_methods
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings


class EncodingSettings(Settings, frozen=True):
    asked: Encoding = setting(Encoding(), "Encoding model", "")
    group: GroupSettings = setting(GroupSettings(), "Group test", "")
    item_test: ItemSettings = setting(ItemSettings(), "Test over items", "")


@dataclass(frozen=True, eq=False, kw_only=True)
class Encoded(Gains):
    """The estimates are the tested layer's partial r. The further scores pool all places.

    Their two networks are the trained one and the untrained one.
    """

    layers: Sequence[int]
    layer_r: np.ndarray  # (networks, layers, participants, times), with the controls
    layer_partial_r: np.ndarray  # likewise, beyond them
    chosen: np.ndarray  # (networks, folds): the layer that predicted each fold
    chosen_r: np.ndarray  # (networks, participants, times)
    chosen_partial_r: np.ndarray
    controls: Sequence[str]
    controls_r: np.ndarray  # (participants, times)
    explainable: np.ndarray  # likewise; NaN for one whose trials do not repeat
    run_methods: str

    @property
    def ceiling(self) -> np.ndarray:
        """(times,) r; NaN unless everyone has repeats, since the scores are everyone's mean."""
        return np.asarray(np.sqrt(np.maximum(self.explainable.mean(axis=0), 0)))

    @property
    def layer_text(self) -> str:
        """Such as "layer 8", or "layers 7 and 8" where the folds differ."""
        own = np.unique(self.chosen[0]).tolist()
        return f"layer{'s' if own[1:] else ''} {with_and(map(str, own))}"


@dataclass(frozen=True, eq=False)
class EncodingRequest:
    cohort: Cohort
    scores: LayerScores
    features: np.ndarray  # (folds, words, components): for each fold, those of its layer
    notes: Sequence[str]
    reading: str

    @classmethod
    def of(
        cls, asked: Encoding, cohort: Cohort, scores: LayerScores, shares: Mapping[str, Vectors]
    ) -> "EncodingRequest":
        if asked.named_layer not in (None, *scores.layers):
            raise InputError(
                f"{asked.model.title} has no layer {asked.named_layer}. Choose from "
                f"{scores.layers[0]} to {scores.layers[-1]}."
            )
        layers = np.array(scores.layers)[scores.chosen(asked.named_layer)[0]]
        found: dict[int, np.ndarray] = {}
        for vectors in shares.values():
            for fold in np.flatnonzero(np.isin(layers, vectors.numbers)).tolist():
                found[fold] = vectors.features[vectors.numbers.index(layers[fold]), fold].copy()
        features = np.array([found[fold] for fold in range(len(layers))])
        return cls(cohort, scores, features, vectors.notes, vectors.reading)


def _run(
    settings: EncodingSettings, request: EncodingRequest, threads: int, progress: Progress
) -> Encoded:
    asked, cohort, scores = settings.asked, request.cohort, request.scores
    tables, how = Tables(cohort), (settings.group, settings.item_test)
    table = tables.blank()
    for _, part in progress.part(0, 0.6).each(cohort.people):
        [gains], counts = tables.next_person([request.features], part)
        table.add(gains, counts)
    tested, layers = tables.tested(table, how, threads, progress.part(0.6, 1)), len(scores.layers)
    tested["notes"] += request.notes
    if asked.named_layer is not None and layers > 1:
        for name in ("p_participants", "p_items", "least_p_items"):
            tested[name] = np.minimum(1, layers * tested[name])
        tested["notes"].append(
            f"Each p is multiplied by the {layers} layers in the map. The best layer needs no such "
            "correction, and nor does one that is both the first and the last layer under Options."
        )
    chosen = scores.chosen(asked.named_layer)

    def of_chosen(values: np.ndarray) -> np.ndarray:
        return np.take_along_axis(values, chosen[:, None, None, :, None], 1).sum(axis=(1, 3))

    methods = (
        request.reading,
        fit_methods(asked, cohort),
        layer_methods(asked, layers, ceiling=bool(np.isfinite(scores.explainable).all(0).any())),
        gain_methods(*how, one_participant=len(cohort.people) == 1, noun=set_noun(cohort.split)),
    )
    return Encoded(
        **tested,
        quantity="Added prediction",
        layers=scores.layers,
        layer_r=scores.r.sum(axis=3),
        layer_partial_r=scores.partial_r.sum(axis=3),
        chosen=np.array(scores.layers)[chosen],
        chosen_r=of_chosen(scores.r),
        chosen_partial_r=of_chosen(scores.partial_r),
        controls=asked.controls,
        controls_r=scores.controls_r,
        explainable=scores.explainable,
        run_methods=" ".join(methods),
    )


ENCODING = Step("encoding", 1, Encoded, one_by_one(_run), lambda _: "", remote=True)
