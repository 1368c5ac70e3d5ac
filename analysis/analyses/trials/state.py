"""What is known of each participant, and which codes stand for a missing value."""

from typing import Any

from pydantic import Field, FiniteFloat

from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed


class TrialsStudy(MeasuresStudy, frozen=True):
    # By column, each participant's cell: groups and covariates.
    covariates: dict[str, dict[str, str]] = Field(default={}, exclude_if=lambda given: not given)
    # By a column's qualified name, such as "rt (trial)": numbers that are read as blanks.
    missing_values: dict[str, tuple[FiniteFloat, ...]] = Field(
        default={}, exclude_if=lambda given: not given
    )

    @property
    def participant_names(self) -> list[str]:
        return list(dict.fromkeys(recording.participant for recording in self.recordings))

    def with_files_read(self, changes: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        # A misspelt name would leave nobody out, silently.
        if (
            isinstance(asked := changes.get("excluded"), list | tuple)
            and "recordings" not in changes
        ):
            names = self.participant_names
            for name in (name for name in asked if name not in names):
                raise InputError(f"No participant is named {name!r}. Choose among {listed(names)}.")
        return super().with_files_read(changes)
