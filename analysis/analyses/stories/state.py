"""The sounds of a story's parts. Its text and times are items and words like any others."""

from pydantic import BaseModel, Field

from syntrace.analysis.analyses.trials.state import TrialsStudy
from syntrace.analysis.io.stored_path import StoredPath

ENVELOPE = "Envelope"  # the name of the sounds' loudness as a predictor


class Sound(BaseModel, frozen=True, extra="forbid"):
    part: str  # an item's id
    path: StoredPath = Field(title="Sound")


class StoriesStudy(TrialsStudy, frozen=True):
    sounds: tuple[Sound, ...] = Field(default=(), exclude_if=lambda sounds: not sounds)

    @property
    def story_epoch(self) -> str | None:
        """None if the study has no recording of a story."""
        return next((each.epoch for each in self.recordings if each.story), None)
