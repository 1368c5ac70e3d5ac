"""What the user has decided in the BERT workspace, apart from the model and the measures."""

from typing import Self

from pydantic import BaseModel, Field, model_validator

from syntrace.analysis.io.stored_path import StoredPath
from syntrace.analysis.models.transformer.depths import DEFAULT_MODEL
from syntrace.analysis.models.transformer.probe_recipe import ProbeRecipe
from syntrace.analysis.models.transformer.probes import shipped_probes
from syntrace.analysis.models.transformer.quantities import USUAL_AXES, Geometry, Metric
from syntrace.analysis.models.transformer.readings import PRESETS, Reading
from syntrace.analysis.models.transformer.source import BertSource
from syntrace.analysis.models.transformer.treebank import Scheme
from syntrace.analysis.stats.correlation import CorrelationSettings
from syntrace.analysis.stimuli.constraints.continuations import SHARES, Response, Shares
from syntrace.analysis.stimuli.constraints.indices import OF_BOTH, OF_THE_NOUN, ConstraintSettings
from syntrace.analysis.study.state import BaseStudy

NEIGHBOURS = 2  # the paper uses its best layer with two on each side
FROM_COUNTS = {f"{name} (counts)": name for name in (*OF_THE_NOUN, *OF_BOTH)}
FROM_CONTINUATIONS = {f"{name} (continuations)": name for name in (*SHARES, *OF_BOTH)}


class BertState(BaseModel, frozen=True, extra="forbid"):
    readings: tuple[Reading, ...] = tuple(Reading(name=name) for name in PRESETS)
    trajectory: tuple[str, str, str] = USUAL_AXES
    metric: Metric = "cosine"
    constraints: ConstraintSettings = ConstraintSettings()
    counts: StoredPath | None = Field(default=None, title="Corpus counts")  # None: the bundled
    counts_origin: str = ""
    noun_lemmas: dict[str, str] = {}  # the user's corrections, by form
    verb_lemmas: dict[str, str] = {}
    shares: tuple[Shares, ...] = ()  # imported as such; responses, if any, take their place
    responses: tuple[Response, ...] = ()
    correlation: CorrelationSettings = CorrelationSettings()
    training_model: str = ""  # a name on the hub or a folder
    training_treebank: StoredPath | None = Field(default=None, title="Treebank")
    scoring_treebank: StoredPath | None = Field(default=None, title="Treebank")
    shown_treebank: StoredPath | None = Field(default=None, title="Treebank")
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


class BertStudy(BaseStudy, frozen=True):
    model: str = DEFAULT_MODEL
    model_folder: StoredPath | None = Field(default=None, title="BERT's folder")
    probes: StoredPath | None = Field(default=None, title="Probes")  # None for the shipped ones
    bert: BertState = BertState()

    @model_validator(mode="after")
    def _has_probes(self) -> Self:
        if not self.probes and self.model not in shipped_probes():
            raise ValueError(f"this Syntrace has no probes for {self.model}")
        return self

    @property
    def bert_source(self) -> BertSource:
        return BertSource(self.model, self.model_folder, self.probes)

    @property
    def geometry(self) -> Geometry:
        return self.bert.geometry(self.bert_source.probes().card.scheme)

    @property
    def constraint_names(self) -> list[str]:
        return self.bert.constraint_names(self.items.role_names)
