"""A study's encoding models, and their lesions."""

from pydantic import Field

from syntrace.analysis.analyses.encoding.model import Encoding, EncodingLesion
from syntrace.analysis.analyses.trials.state import TrialsStudy
from syntrace.analysis.effects.state import EffectsStudy


class EncodingStudy(TrialsStudy, EffectsStudy, frozen=True):
    encodings: tuple[Encoding, ...] = Field(default=(), exclude_if=lambda given: not given)
    encoding_lesions: tuple[EncodingLesion, ...] = Field(
        default=(), exclude_if=lambda given: not given
    )

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        return super().renaming_of(old, new) | {
            field: [
                each.model_copy(
                    update={"controls": tuple(new if n == old else n for n in each.controls)}
                )
                for each in getattr(self, field)
            ]
            for field in ("encodings", "encoding_lesions")
        }
