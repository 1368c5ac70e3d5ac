"""What the user has decided in the BERT workspace, apart from the model and the measures."""

from typing import Self

from pydantic import BaseModel, model_validator

from syntrace.analysis.bert.probe_recipe import ProbeRecipe
from syntrace.analysis.bert.quantities import USUAL_AXES, Geometry, Metric
from syntrace.analysis.bert.readings import PRESETS, Reading
from syntrace.analysis.bert.treebank import Scheme
from syntrace.analysis.constraints.continuations import SHARES, Response, Shares
from syntrace.analysis.constraints.indices import OF_BOTH, OF_THE_NOUN, ConstraintSettings
from syntrace.analysis.correlation import CorrelationSettings
from syntrace.analysis.stored_path import StoredPath

FROM_COUNTS = {f"{name} (counts)": name for name in (*OF_THE_NOUN, *OF_BOTH)}
FROM_CONTINUATIONS = {f"{name} (continuations)": name for name in (*SHARES, *OF_BOTH)}


class BertState(BaseModel, frozen=True, extra="forbid"):
    readings: tuple[Reading, ...] = tuple(Reading(name=name) for name in PRESETS)
    trajectory: tuple[str, str, str] = USUAL_AXES
    metric: Metric = "cosine"
    constraints: ConstraintSettings = ConstraintSettings()
    counts: StoredPath | None = None  # None for the bundled ones
    counts_origin: str = ""
    noun_lemmas: dict[str, str] = {}  # the user's corrections, by form
    verb_lemmas: dict[str, str] = {}
    shares: tuple[Shares, ...] = ()  # imported as such; responses, if any, take their place
    responses: tuple[Response, ...] = ()
    correlation: CorrelationSettings = CorrelationSettings()
    training_model: str = ""  # a name on the hub or a folder
    training_treebank: StoredPath | None = None
    scoring_treebank: StoredPath | None = None
    shown_treebank: StoredPath | None = None
    training: ProbeRecipe = ProbeRecipe()

    @model_validator(mode="after")
    def _readings_differ(self) -> Self:
        if len({reading.name for reading in self.readings}) < len(self.readings):
            raise ValueError("two readings have the same name")
        return self

    def geometry(self, scheme: Scheme) -> Geometry:
        return Geometry(self.trajectory, self.metric, self.readings, scheme)

    def constraint_names(self, roles: tuple[str, ...]) -> list[str]:
        counted = {self.constraints.noun, self.constraints.verb} & set(roles)
        continued = self.shares or self.responses
        return [*(FROM_COUNTS if counted else ()), *(FROM_CONTINUATIONS if continued else ())]

    def edited(self, **changes: object) -> "BertState":
        return BertState(**{**dict(self), **changes})
