"""A study's response functions."""

from pydantic import Field

from syntrace.analysis.analyses.response.model import ResponseModel
from syntrace.analysis.analyses.stories.state import StoriesStudy
from syntrace.analysis.effects.state import EffectKey, EffectsStudy


class ResponseStudy(StoriesStudy, EffectsStudy, frozen=True):
    responses: tuple[ResponseModel, ...] = Field(default=(), exclude_if=lambda given: not given)

    def gains_of(self, model: ResponseModel) -> list[EffectKey]:
        return [EffectKey(model.name_of(name), self.story_epoch or "") for name in model.tested]

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        renamed = [each.renamed(old, new) for each in self.responses]
        return super().renaming_of(old, new) | {"responses": renamed}

    def removal_of(self, measure: str) -> dict[str, object]:
        """One that also tests other columns stays, and says what it lacks."""
        kept = [each for each in self.responses if each.tested != [measure]]
        return super().removal_of(measure) | {"responses": kept}
