"""A study's measures."""

from typing import Annotated

from pydantic import Field

from syntrace.analysis.analyses.measures.column import ColumnMeasure
from syntrace.analysis.analyses.measures.control import ControlMeasure
from syntrace.analysis.analyses.measures.depth import DepthMeasure
from syntrace.analysis.analyses.measures.hidden_state import HiddenMeasure
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.measures.surprisal import SurprisalMeasure
from syntrace.analysis.analyses.measures.transformer import TransformerMeasure
from syntrace.analysis.analyses.measures.tree import TreeMeasure
from syntrace.analysis.analyses.words.state import WordsStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.transformer.quantities import VECTORS

AnyMeasure = Annotated[
    LstmMeasure
    | HiddenMeasure
    | TransformerMeasure
    | SurprisalMeasure
    | ControlMeasure
    | ColumnMeasure
    | TreeMeasure,
    Field(discriminator="source"),
]


class MeasuresStudy(WordsStudy, frozen=True):
    depth_measures: tuple[DepthMeasure, ...] = ()
    word_measures: tuple[AnyMeasure, ...] = ()
    # A transformer's, in measures and lesions.
    standardise_states: bool = Field(default=True, exclude_if=bool)

    def entry_for_measure(self, source: str, settings: dict[str, object]) -> tuple[str, object]:
        """For a script's new measure: the setting that lists it, and its entry there."""
        if source in ("depth", "bert", "tree") and "layer" not in settings:
            raise InputError("A measure of BERT needs its layer. Give one, such as layer=14.")
        if source == "transformer" and not settings.keys() & {"units", "layer"}:
            raise InputError('Give the units, such as units="L8H5", or a layer, such as layer=8.')
        if source == "depth":
            return "depth_measures", settings
        return "word_measures", {"source": source, **settings}

    def removal_of(self, measure: str) -> dict[str, object]:
        return super().removal_of(measure) | {
            "depth_measures": [each for each in self.depth_measures if each.name != measure],
            "word_measures": [each for each in self.word_measures if each.name != measure],
        }

    def with_word_columns(self, **changes: object) -> dict[str, object]:
        """Those changes, and the removal of each measure whose column of words they take away."""
        study = self.edited(**changes)
        lost = set(self.word_columns) - set(study.word_columns)
        for measure in self.word_measures:
            if isinstance(measure, ColumnMeasure) and measure.column in lost:
                changes |= study.removal_of(measure.name)
                study = self.edited(**changes)
        return changes

    @property
    def measure_names(self) -> list[str]:
        names = [m.name for m in self.depth_measures] + [m.name for m in self.word_measures]
        names += self.items.numeric_columns
        return list(dict.fromkeys([*names, *self.constraint_names, *self.items.grouping_columns]))

    @property
    def scalar_measure_names(self) -> list[str]:
        """Those that are one number for each item, as a regression needs."""
        vectors = {m.name for m in self.depth_measures if m.kind in VECTORS}
        vectors |= {m.name for m in self.word_measures if m.is_vector}
        return [name for name in self.measure_names if name not in vectors]

    @property
    def required_roles(self) -> set[str]:
        roles = {role for m in self.depth_measures for role in (m.heard, m.word) if role}
        return roles.union(super().required_roles, *(each.roles for each in self.word_measures))
